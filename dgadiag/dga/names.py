"""The names that clean tables use."""

KEY_GASES = ("h2", "ch4", "c2h6", "c2h4", "c2h2")
GASES = (*KEY_GASES, "co", "co2", "o2", "n2")
CLASSES = ("N", "PD", "D1", "D2", "T1", "T2", "T3")

# Columns that describe a sample and are never features.
ID, DATE, LABEL, SOURCE = "id", "date", "fault", "source"


def in_class_order(labels: set[str]) -> list[str]:
    """The usual classes from normal to hottest, then any others by name."""
    return [name for name in CLASSES if name in labels] + sorted(labels - set(CLASSES))
