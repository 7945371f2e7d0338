"""Classifiers, their tuning and the model file."""
