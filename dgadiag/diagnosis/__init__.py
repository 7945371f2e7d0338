"""Samples in, verdicts out."""

from dgadiag.diagnosis.findings import Diagnosis, diagnose

__all__ = ["Diagnosis", "diagnose"]
