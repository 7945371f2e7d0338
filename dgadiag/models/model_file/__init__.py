"""Trained models as plain numbers, which predict without the library that fitted them.

The fields of these dataclasses are the model file's format: a change to one needs a migration.
"""
