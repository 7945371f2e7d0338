"""Analyses each arm as an experiment of its own, and compares the arms."""
