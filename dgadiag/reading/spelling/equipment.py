"""Whether a text names a main tank, other equipment or a fluid."""

import re

from dgadiag.reading.words import find, pattern, without

MOST_KINDS = 40  # A column with more distinct cells holds names or remarks.
OTHER = "equipment.part", "equipment.other"
MAIN_TANK = "equipment.main", "equipment.tank"
MAIN = "equipment.transformer", *MAIN_TANK
NO_NAME = rf"[-–—?]*|#?n/a|{pattern('cell.no_name')}"
_MARK = re.compile(r"[a-zа-я]?\d*|\d+[a-z]|i+")  # as in "Bushing H1"
_PHASE = re.compile(r"[abcrstuvwавс]|l?\d+|abc|i+")
_BESIDE = "beside_equipment", "equipment.tank", "equipment.outlet"


def is_other_equipment(text: str) -> bool:
    """As "OLTC No. 2" is, and "Transformer with OLTC" is not."""
    found = find(text, *OTHER)
    return found is not None and not find(found.string[: found.start()], "equipment.having")


def is_main_tank(text: str) -> bool:
    """As "Power transformer" and "Bottom valve" are, and "Switch tank" is not."""
    if is_other_equipment(text):
        return False
    places = "equipment.tank", "equipment.outlet"
    return bool(find(text, "equipment.transformer", "equipment.main")) or says_only(text, *places)


def says_only(text: str, *kinds: str) -> bool:
    """Whether a text names one of these kinds and nothing else, as "OLTC leak" does not."""
    rest = without(text, *kinds, *_BESIDE)
    return bool(find(text, *kinds)) and all(map(_MARK.fullmatch, rest))


def is_numbering(text: str) -> bool:
    """Whether a text only numbers a tank or a phase, as "2" and "Phase B" do."""
    return all(map(_PHASE.fullmatch, without(text, "beside_equipment")))
