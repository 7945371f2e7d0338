"""Stores units of work and runs them on local processes or a cluster. Knows nothing of DGA."""
