"""Whether a text names a main tank, other equipment or a fluid."""

import re

from dgadiag.reading.words import find, pattern, without

MOST_KINDS = 40  # A column with more distinct cells holds names or remarks.
OTHER = "equipment.part", "equipment.other"
MAIN_TANK = "equipment.main", "equipment.tank"
MAIN = "equipment.transformer", *MAIN_TANK
NO_NAME = rf"[-–—?]*|#?n/a|{pattern('cell.no_name')}"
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
    return bool(find(text, *kinds)) and is_numbering(" ".join(without(text, *kinds, *_BESIDE)))


def is_numbering(text: str) -> bool:
    """Whether a text only numbers or letters a thing, as "Phase B" and "H1" do."""
    rest = without(text, "beside_equipment")
    return all(re.fullmatch(r"\w?\d*|\d+\w?|abc|i+", word) for word in rest)
