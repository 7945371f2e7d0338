"""What each zone means, and how it is scored against a sample's true class."""

from typing import NamedTuple


class Zone(NamedTuple):
    meaning: str
    family: str | None = None
    fault: str | None = None


ZONES = {
    "N": Zone("normal", "N", "N"),
    "PD": Zone("partial discharge", "PD", "PD"),
    "D1": Zone("low-energy discharge", "discharge", "D1"),
    "D2": Zone("high-energy discharge", "discharge", "D2"),
    "D1/D2": Zone("discharge of low or high energy", "discharge"),
    "D": Zone("discharge", "discharge"),
    "T1": Zone("thermal fault below 300 °C", "thermal", "T1"),
    "T2": Zone("thermal fault of 300 to 700 °C", "thermal", "T2"),
    "T3": Zone("thermal fault above 700 °C", "thermal", "T3"),
    "T3-H": Zone("thermal fault above 700 °C, in oil only", "thermal", "T3"),
    "O": Zone("overheating below 250 °C", "thermal", "T1"),
    "C": Zone("hot spot that may carbonise paper", "thermal"),
    "S": Zone("stray gassing of the oil", "thermal"),
    "T": Zone("thermal fault", "thermal"),
    "T1/T2": Zone("thermal fault below 700 °C", "thermal"),
    "T-oil": Zone("overheated oil", "thermal"),
    "T-paper": Zone("overheated paper", "thermal"),
    "DT": Zone("mix of discharge and thermal fault"),
    "ND": Zone("no diagnosis"),
    "involved": Zone("paper may be involved in the fault"),
    "ageing": Zone("mild overheating of paper, or oil oxidation"),
}
_OTHER = Zone("")


def family_of(zone: str) -> str | None:
    """N, PD, discharge or thermal, for a class or a zone; None if it is in no one family."""
    return ZONES.get(zone, _OTHER).family


def class_of(zone: str) -> str | None:
    """The class that a zone is scored as; None if it names no single class."""
    return ZONES.get(zone, _OTHER).fault


def abstains(zone: object) -> bool:
    """Whether the method gave no answer: ND, or the blank of one that does not apply."""
    return zone == "ND" if isinstance(zone, str) else True
