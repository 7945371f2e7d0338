"""Runs units of work on local processes or a cluster. Knows nothing of DGA."""
