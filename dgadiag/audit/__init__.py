"""What in a data set could mislead an experiment."""

from dgadiag.audit.findings import Section, audit

__all__ = ["Section", "audit"]
