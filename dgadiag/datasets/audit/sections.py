"""The audit in words and tables."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd

from dgadiag.classical import METHODS
from dgadiag.datasets.audit import checks
from dgadiag.datasets.audit.swaps import swap_notes
from dgadiag.datasets.leaks import disguised_labels
from dgadiag.dga.copies import near_copies, near_pairs
from dgadiag.dga.keys import shared_rows
from dgadiag.dga.names import CLASSES, DATE, GASES, ID, KEY_GASES, LABEL, SOURCE, in_class_order
from dgadiag.reading import (
    UNREADABLE,
    Problem,
    Reading,
    stacked,
    transformer_numbers,
)
from dgadiag.text import counted

SHOWN = 10
SHOWN_CELLS = 20


class WarningLine(str):
    """A line that the terminal shows in colour."""


def _warning(text: str) -> str:
    return WarningLine(f"Warning: {text}")


@dataclass(frozen=True)
class AuditSection:
    title: str
    lines: list[str] = field(default_factory=list)
    table: pd.DataFrame | None = None


def audit(reading: Reading, other: Reading | None = None) -> list[AuditSection]:
    """The findings on one file, and on what it shares with `other`."""
    sections = [_overview(reading), _columns(reading), *_cells(reading)]
    if LABEL in reading.table:
        sections += [_classes(reading.table[LABEL]), _label_origin(reading.table)]
    sections += [
        _swaps(reading),
        _duplicates(reading),
        _near_copies(reading),
        _correlations(reading.table),
    ]
    return sections if other is None else [*sections, _overlap(reading, other)]


def _overview(reading: Reading) -> AuditSection:
    table = reading.table
    key = table[list(KEY_GASES)]
    lines = []
    if ID in table:
        numbers = transformer_numbers(reading)[reading.reasons().isna()]
        lines.append(f"{counted(len(np.unique(numbers[numbers >= 0])), 'transformer')}.")
    if DATE in table and table[DATE].notna().any():
        lines.append(f"Dated {table[DATE].min():%Y-%m-%d} to {table[DATE].max():%Y-%m-%d}.")
    for what, rows in {
        "A key gas is missing": key.isna().any(axis="columns"),
        "No key gas is detected": (key == 0).all(axis="columns"),
    }.items():
        if rows.any():
            lines.append(f"{what} in {counted(rows.sum(), 'sample')}: {_places(reading, rows)}.")
    if LABEL not in table:
        lines.append("No label column. Experiments need one: --column fault=HEADER.")
    return AuditSection(f"{reading.name}: {counted(len(table), 'sample')}", lines)


def _columns(reading: Reading) -> AuditSection:
    unreadable = reading.problems_of(UNREADABLE)["column"].value_counts()
    kinds = {"f": "number", "M": "date"}
    rows = [
        {
            "header": " ".join(reading.headers.get(name, "").split()),
            "read as": name if name in (*GASES, ID, DATE, LABEL, "age") else "other",
            "kind": "ppm" if name in GASES else kinds.get(column.dtype.kind, "text"),
            "missing": max(column.isna().sum() - unreadable.get(name, 0), 0),
            "undetected": (column == 0).sum() if name in GASES else None,
            "unreadable": unreadable.get(name, 0),
        }
        for name, column in reading.table.items()
    ]
    table = pd.DataFrame(rows).astype({"undetected": "Int64"})
    unnamed = table["header"] == ""
    table.loc[unnamed, "header"] = reading.table.columns[unnamed]
    return AuditSection("Columns", table=table)


def _cells(reading: Reading) -> list[AuditSection]:
    unreadable = reading.problems_of(UNREADABLE)
    in_gas = unreadable["column"].isin(GASES)
    kinds = {
        "Gas cells that cannot be read": unreadable[in_gas],
        "Other cells that cannot be read": unreadable[~in_gas],
        "Cells above the instrument's range, flagged": reading.problems_of([Problem.LOWER_BOUND]),
    }
    return [
        AuditSection(title, reading.first_messages(found, SHOWN_CELLS))
        for title, found in kinds.items()
        if len(found)
    ]


def _classes(labels: pd.Series) -> AuditSection:
    counts = labels.value_counts()
    counts = counts[in_class_order(set(counts.index))]
    shown = counts[: len(CLASSES) + SHOWN]
    table = pd.DataFrame({"class": shown.index, "samples": shown.to_numpy()})
    lines = []
    if len(counts) > len(shown):
        lines.append(f"and {len(counts) - len(shown):,} more classes")
    if unusual := [repr(name) for name in shown.index if name not in CLASSES]:
        lines.append(f"Kept as written: {', '.join(unusual)}. To rename: --label TEXT=CLASS.")
    if unlabelled := labels.isna().sum():
        lines.append(f"No label in {counted(unlabelled, 'sample')}.")
    return AuditSection("Classes", lines, table)


def _label_origin(table: pd.DataFrame) -> AuditSection:
    lines = []
    if rule := checks.closest_rule(table):
        agreement = (
            f"{rule.method} ({METHODS[rule.method].title}) agrees with {rule.agreed:,} of the "
            f"{rule.compared:,} distinct samples ({rule.share:.1%}) where both name a fault"
        )
        if rule.share >= checks.RULE_AGREEMENT:
            lines.append(
                _warning(
                    f"the labels were probably made by a rule: {agreement}. A model trained "
                    "on them learns that rule, and its accuracy says nothing about real faults."
                )
            )
        else:
            lines.append(f"No classical method reproduces the labels. The closest: {agreement}.")
    else:
        lines.append("Too few labels of the usual classes to compare with the classical methods.")
    candidates = table.drop(columns=[ID, DATE, LABEL, SOURCE], errors="ignore")
    lines += [
        _warning(f"{name!r} is the label in disguise. Experiments refuse it as a feature.")
        for name in disguised_labels(candidates, table[LABEL])
    ]
    return AuditSection("Labels", lines)


def _swaps(reading: Reading) -> AuditSection:
    if LABEL not in reading.table:
        return AuditSection("Swapped gases", ["None.", "Without labels, a swap would not show."])
    return AuditSection(
        "Swapped gases", [_warning(note) for note in swap_notes(reading)] or ["None."]
    )


def _duplicates(reading: Reading) -> AuditSection:
    repeats = checks.find_repeats(reading.table)
    copies = len(repeats) - repeats["key"].nunique()
    if not copies:
        return AuditSection("Duplicates", ["None."])
    later = repeats.index[repeats["key"].duplicated()]
    lines = [
        f"{counted(copies, 'duplicate')} of an earlier sample's key gases, which leaves "
        f"{len(reading.table) - copies:,} distinct: {_places(reading, later)}."
    ]
    conflicts = repeats[repeats["conflict"]]
    if groups := conflicts["key"].nunique():
        lines.append(f"Conflicting labels in {counted(groups, 'group')} of duplicates:")
        first = conflicts[conflicts["key"].isin(conflicts["key"].unique()[:SHOWN])]
        described = (
            f"{_places(reading, group.index)}: {', '.join(group[LABEL].dropna().unique()[:SHOWN])}"
            for _, group in first.groupby("key", sort=False)
        )
        lines += [f"  {line}" for line in _first(described, groups)]
    return AuditSection("Duplicates", lines)


def _near_copies(reading: Reading) -> AuditSection:
    pairs = np.sort(near_pairs(reading.table[: checks.MOST_ROWS]))
    if not len(pairs):
        return AuditSection("Near-copies", ["None."])
    pairs = pairs[np.lexsort(pairs.T[::-1])]
    lines = [f"{counted(len(pairs), 'pair')} with four equal gases, or all five within rounding:"]
    lines += [f"  {line}" for line in _first((_places(reading, p) for p in pairs), len(pairs))]
    if len(reading.table) > checks.MOST_ROWS:
        lines.append(f"Only the first {checks.MOST_ROWS:,} samples were compared.")
    return AuditSection("Near-copies", lines)


def _correlations(table: pd.DataFrame) -> AuditSection:
    title = f"Strongly correlated features (|r| of {checks.STRONG_CORRELATION} or more)"
    if len(table) < checks.FEWEST_PAIRS:
        return AuditSection(title, ["Too few samples to tell."])
    pairs = checks.strong_correlations(table.select_dtypes("number"))
    if pairs.empty:
        return AuditSection(title, ["None."])
    return AuditSection(title, _first([], len(pairs), SHOWN_CELLS), pairs[:SHOWN_CELLS])


def _overlap(reading: Reading, other: Reading) -> AuditSection:
    table = reading.table
    shared = shared_rows(table, other.table)
    where = f": {_places(reading, shared)}" if shared.any() else ""
    lines = [f"{shared.sum():,} of {counted(len(table), 'sample')} also occur there{where}."]
    if (near := near_copies(table, other.table)).any():
        lines.append(f"{near.sum():,} more with a near-copy there: {_places(reading, near)}.")
    if ID in table and ID in other.table:
        numbers = transformer_numbers(stacked([reading, other]))
        both = np.intersect1d(numbers[: len(table)], numbers[len(table) :])
        lines.append(f"{counted(int((both >= 0).sum()), 'transformer')} in both.")
    if shared.any():
        lines.append(_warning("neither is an independent test of a model trained on the other."))
    elif near.any():
        lines.append(_warning("near-copies flatter a test. Experiments leave them out of it."))
    return AuditSection(f"Overlap with {other.name}", lines)


def _places(reading: Reading, rows: np.ndarray | pd.Series | pd.Index) -> str:
    """Where the user finds the first of some samples."""
    positions = np.arange(len(reading.table))[np.asarray(rows)]
    more = " and others" if len(positions) > SHOWN else ""
    return ", ".join(map(reading.place, positions[:SHOWN])) + more


def _first(lines: Iterable[str], total: int, shown: int = SHOWN) -> list[str]:
    kept = list(islice(lines, shown))
    return kept + ([f"and {total - shown:,} more"] if total > shown else [])
