"""Runs the registered stages together: their config, their plan and their folder."""
