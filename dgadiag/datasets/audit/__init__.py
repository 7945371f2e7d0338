"""What in a data set could mislead an experiment."""

from dgadiag.datasets.audit.sections import AuditSection, audit

__all__ = ["AuditSection", "audit"]
