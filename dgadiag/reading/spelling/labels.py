"""The class that a label means."""

import re
from collections.abc import Sequence

from dgadiag.dga.names import CLASSES
from dgadiag.reading.words import find, mentioned, without

FAMILIES = {"discharge": ("PD", "D1", "D2"), "thermal": ("T1", "T2", "T3")}
_BY_DEGREE = {
    ("discharge", "low"): "D1",
    ("discharge", "high"): "D2",
    ("thermal", "low"): "T1",
    ("thermal", "medium"): "T2",
    ("thermal", "high"): "T3",
}
_TEMPERATURE = re.compile(r"[37]00 ?[°º℃]? ?C?", re.IGNORECASE)
_CODE = re.compile(r"\b(?:PD|D[12]|T[123])\b")
# The code beside its explanation: "Hot spot (T3)" or "T3: hot spot".
_EXPLAINED_CODE = re.compile(rf"\({_CODE.pattern}\)$|^{_CODE.pattern} ?[-–:(] ?[^\W\d]{{3}}")
_GLOSS = re.compile(r"([^(（]*[^(（ ]) ?[(（]([^()\d]+)[)）]")
_NO_LABEL = re.compile(r"[-–—?]*|#?n/?a|nan|null", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")
_DGALAB_CODES = {str(code): name for code, name in enumerate(CLASSES)}


def classes_of(labels: Sequence[str], own: dict[str, str], dgalab_codes: bool) -> list[str | None]:
    """The class of each of a column's labels. Those that differ only in case are one class."""
    spellings = {name.strip().casefold(): name.strip() for name in own.values()}
    classes = []
    for label in labels:
        name = class_of(label, own, dgalab_codes)
        if name and name not in CLASSES:
            if name.casefold() not in spellings:
                name = fault_named(name) or name
            name = spellings.setdefault(" ".join(name.casefold().split()), name)
        classes.append(name)
    return classes


def class_of(label: str, own: dict[str, str], dgalab_codes: bool) -> str | None:
    """The class of a label: by the user's `own` map, by its usual name, or else as written."""
    whole = _WHOLE_NUMBER.fullmatch(label)
    plain = whole[1] if whole else label
    relaxed = {text.strip().casefold(): name for text, name in own.items()}
    usual = _DGALAB_CODES.get(plain, plain) if dgalab_codes and plain.isdigit() else _usual(plain)
    # By the class too, so that `T1: T1/T2` merges T1 however the file spells it.
    mapped = own.get(label, relaxed.get(plain.casefold(), relaxed.get((usual or "").casefold())))
    return usual if mapped is None else _usual(mapped.strip())


def fault_named(label: str) -> str | None:
    """The class that a label names or, if it names no more than that, the family."""
    if "?" in label or "+" in label:  # "T1?" is a doubt and "T1+" a class of its own.
        return None
    if name := _described(label):
        return name
    gloss = _GLOSS.fullmatch(label[:300])
    # "Normal (aged)" is normal, but the gloss in "Arcing (low energy)" may change the class.
    changing = "class", "family", "degree", "equipment.having"
    if gloss and not find(gloss[2], *changing) and (name := _described(gloss[1])) in CLASSES:
        return name
    codes = set(_CODE.findall(label))
    return codes.pop() if len(codes) == 1 and _EXPLAINED_CODE.search(label) else None


def _usual(label: str) -> str | None:
    if _NO_LABEL.fullmatch(label):
        return None
    name = fault_named(label)
    return name if name in CLASSES else label


def _described(label: str) -> str | None:
    """The one class or family that all the words of a label agree on."""
    if without(_TEMPERATURE.sub(" ", label), "class", "family", "degree", "bound", "beside_label"):
        return None
    classes, families = mentioned(label, "class"), mentioned(label, "family")
    families |= {family for family, members in FAMILIES.items() if classes.intersection(members)}
    if "N" in classes:
        return None if families else "N"
    if len(families) != 1:
        return None
    (family,) = families
    if classes != {"PD"}:  # A partial discharge is one at any energy.
        classes |= {_BY_DEGREE.get((family, degree), "") for degree in _degrees(label)}
    if not classes:
        return family
    return classes.pop() or None if len(classes) == 1 else None


def _degrees(label: str) -> set[str]:
    """Low, medium and high, as the label's words and temperatures say."""
    degrees, bounds = mentioned(label, "degree"), mentioned(label, "bound")
    match sorted(set(re.findall("[37]00", label))):
        case ["300", "700"]:
            return degrees | {"medium"}
        case ["300"] if bounds == {"below"}:
            return degrees | {"low"}
        case ["700"] if bounds == {"above"}:
            return degrees | {"high"}
        case []:
            return degrees
    return {"unclear"}
