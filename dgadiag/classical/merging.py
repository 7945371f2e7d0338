"""Scores a zone against classes that merge several faults, such as `T1/T2` or `discharge`."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from dgadiag.classical.method import NO_DIAGNOSIS
from dgadiag.classical.scoring import ZONES, class_of, family_of
from dgadiag.dga.names import CLASSES

DISCHARGES, THERMAL = frozenset({"D1", "D2"}), frozenset({"T1", "T2", "T3"})
WORDS = {
    **{name.lower(): frozenset({name}) for name in CLASSES},
    **dict.fromkeys(["d", "discharge", "discharges", "dischargefault"], DISCHARGES),
    **dict.fromkeys(["t", "thermal", "thermalfault", "overheating"], THERMAL),
    "d12": DISCHARGES,
    "t12": frozenset({"T1", "T2"}),
    "t23": frozenset({"T2", "T3"}),
}
BETWEEN_NAMES = re.compile(r"\bor\b|[-–/_+,|&]|(?<=\d)(?= *[dt]\d)")
# The other zones span one fault, or their whole family.
SPANS = {"T1/T2": WORDS["t12"], "DT": DISCHARGES | THERMAL}


def faults_in(name: str, merged: Mapping[str, Sequence[str]]) -> frozenset[str]:
    """The usual classes that a class stands for, by its name and by what was `merged` into it."""
    parts = [WORDS.get(part.replace(" ", "")) for part in BETWEEN_NAMES.split(name.lower())]
    named = frozenset[str]().union(*filter(None, parts)) if all(parts) else frozenset[str]()
    if named & DISCHARGES and named & THERMAL:  # `D2+T3` is a mixed fault, not either of the two.
        named = frozenset()
    return named | frozenset(merged.get(name, ()))


def faults_spanned(zone: str) -> frozenset[str]:
    if fault := class_of(zone):
        return frozenset({fault})
    by_family = {"discharge": DISCHARGES, "thermal": THERMAL}
    return SPANS.get(zone) or by_family.get(family_of(zone) or "", frozenset())


def right_zones(name: str, merged: Mapping[str, Sequence[str]]) -> set[str]:
    """The answers that are right for a class: those that lie wholly inside it."""
    faults = faults_in(name, merged)
    inside = (zone for zone in ZONES if frozenset() < faults_spanned(zone) <= faults)
    return {name, *inside} - {NO_DIAGNOSIS}


def normal_classes(classes: Iterable[str], merged: Mapping[str, Sequence[str]]) -> list[str]:
    return [name for name in classes if "N" in faults_in(name, merged)]


def family_of_class(name: str, merged: Mapping[str, Sequence[str]]) -> str | None:
    families = set(map(family_of, faults_in(name, merged))) or {family_of(name)}
    return families.pop() if len(families) == 1 else None


def unnameable(
    zones: Collection[str], classes: Collection[str], merged: Mapping[str, Sequence[str]]
) -> list[str]:
    """The classes for which none of a method's `zones` is right."""
    return [name for name in classes if right_zones(name, merged).isdisjoint(zones)]
