"""What a classical method leaves in the results folder."""

from dgadiag.results.records import Answers, Kind

LEVELS_FIRST = "classical.levels_first"  # The setting of a rule that a check of levels precedes.


class Zones(Answers):
    limits: dict[str, list[float]] = {}  # By ratio, if they were tuned.


ZONED = Kind("classical", Zones)
