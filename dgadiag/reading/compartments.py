"""Gives each compartment and fluid a history of its own, and sets aside those out of scope.

It runs on all the files together, because one month's file shows too little to decide by.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial, reduce

import numpy as np
import pandas as pd

from dgadiag.data.names import DATE, ID
from dgadiag.reading import equipment
from dgadiag.reading.column_names import is_row_numbering
from dgadiag.reading.equipment import MOST_KINDS, where
from dgadiag.reading.grid import quoted
from dgadiag.reading.identity import filled_from_copies, filled_within, parted, unit_numbers
from dgadiag.reading.options import COMPARTMENT, FLUID, cure
from dgadiag.reading.result import PART, Reading
from dgadiag.reading.words import folded
from dgadiag.text import counted

# Keys of `Reading.descriptions` that no folded header can equal.
NAMED = {COMPARTMENT: "named compartment", FLUID: "named fluid"}
TITLED = {COMPARTMENT: "titled compartment", FLUID: "titled fluid"}
AFFIX = "gas affix"

Descriptions = Mapping[str, pd.Series]
Units = Callable[[], np.ndarray]  # Few files need them, and they take time.


def set_apart(reading: Reading) -> Reading:
    """The reading with each row's part, and the reasons of the rows that are out of scope."""
    table, notes = reading.table, list(reading.notes)
    units = cache(partial(unit_numbers, reading))
    parts, reasons = _compartments(reading, units, notes)
    fluids = _other_fluids(reading, units, parts, notes)
    if fluids is not None:
        parts.append(fluids)
        reasons.append("out of scope: " + fluids.dropna() + " is not mineral oil")
    if (affix := reading.descriptions.get(AFFIX)) is not None:
        parts.append(affix.reindex(table.index))
        reasons.append(_not_main_tank(affix))
    if ID in table:
        ids = _open_to_guess(table[ID], reading.descriptions, COMPARTMENT)
        if (are_parts := equipment.named_parts(ids)).any():
            reasons.append(_not_main_tank(ids[are_parts]))
    if ID in table and DATE in table and (parting := _parting(reading, parts)) is not None:
        parts.append(_completed(parting, table, units))
        notes.append(
            f"{_source(parting)} tells apart samples of one id and date, and so their "
            f"histories. To join them: {cure('column', f'{COMPARTMENT}=')}."
        )
    identity = reading.identity.assign(**{PART: _together(parts)}) if parts else reading.identity
    set_aside = reduce(pd.Series.combine_first, reasons, reading.set_aside)
    return replace(reading, identity=identity, set_aside=set_aside, notes=notes)


def _compartments(
    reading: Reading, units: Units, notes: list[str]
) -> tuple[list[pd.Series], list[pd.Series]]:
    """The part of each row that is not the main tank's, and the reasons of those out of scope."""
    table, described = reading.table, reading.descriptions
    found = equipment.compartment_columns(table, _kinds(described, COMPARTMENT))
    parts, reasons = [], []
    for given in _sources(described, COMPARTMENT, found):
        cells = _completed(given, table, units)
        main = where(cells, equipment.is_main_tank)
        other = where(cells, equipment.is_other_equipment)
        # "Tank 1" and "Tank 2" are two main tanks.
        numbered = where(cells, lambda text: bool(re.search(r"(\d|\b[A-Ca-c])$", text)))
        apart = cells.mask(main & ~numbered)
        if other.any() or apart.nunique() + main.any() > 1:
            parts.append(apart)
            reasons.append(_not_main_tank(cells[other]))
            notes.append(_note(given, COMPARTMENT, other.sum()))
    return parts, reasons


def _other_fluids(
    reading: Reading, units: Units, parts: list[pd.Series], notes: list[str]
) -> pd.Series | None:
    """Each row's fluid where it is not mineral oil, if any is not."""
    table, described = reading.table, reading.descriptions
    columns = _sources(described, FLUID, equipment.fluid_columns(_kinds(described, FLUID)))
    telling = [cells for cells in columns if where(cells, equipment.is_other_fluid).any()]
    if not telling:
        return None
    fluids = reduce(pd.Series.fillna, (cells.reindex(table.index) for cells in columns))
    if fluids.hasnans:  # Oil stays in its tank, whether or not each report names it.
        tanks = parted(units(), _together(parts)) if parts else units()
        codes, words = pd.factorize(filled_from_copies(fluids, table, tanks))
        codes = filled_within(tanks, codes, table.get(DATE))
        fluids = pd.Series(words.array.take(codes, allow_fill=True), table.index)
    other = where(fluids, equipment.is_other_fluid)
    notes.append(_note(telling[0], FLUID, other.sum()))
    return fluids.where(other)


def _parting(reading: Reading, parts: list[pd.Series]) -> pd.Series | None:
    table, texts = reading.table, _unnamed(reading.descriptions, COMPARTMENT)
    if not texts:
        return None
    known = [table[[ID, DATE]], reading.identity, *(part.rename(n) for n, part in enumerate(parts))]
    return equipment.parting_column(table, pd.concat(known, axis="columns"), texts)


def _completed(given: pd.Series, table: pd.DataFrame, units: Units) -> pd.Series:
    """A column on every row. In a file that lacks it, a unit with only one tank has that tank."""
    cells = given.reindex(table.index)
    if not cells.hasnans or given.isna().all():
        return cells
    cells = filled_from_copies(cells, table, units())
    if len(given) == len(table):
        return cells
    in_scope = cells.mask(where(cells, equipment.is_other_equipment) | (units() < 0))
    tanks = in_scope.groupby(units())
    only = tanks.transform("first").where(tanks.transform("nunique") == 1)
    return cells.fillna(only.mask(table.index.isin(given.index)))


def _sources(described: Descriptions, role: str, found: list[pd.Series]) -> list[pd.Series]:
    """The surest first: the column that the user names, those `found`, and the sheets' names."""
    sources = described.get(NAMED[role]), *found, described.get(TITLED[role])
    return [cells for cells in sources if cells is not None]


def _unnamed(described: Descriptions, role: str) -> list[pd.Series]:
    """The columns that have no role yet."""
    taken = {*NAMED.values(), *TITLED.values(), AFFIX}
    found = (_open_to_guess(c, described, role) for key, c in described.items() if key not in taken)
    return [cells for cells in found if len(cells)]


def _open_to_guess(cells: pd.Series, described: Descriptions, role: str) -> pd.Series:
    """The cells of the files for which the user has not said which column has the role."""
    named = described.get(NAMED[role])
    return cells if named is None else cells[~cells.index.isin(named.index)]


def _kinds(described: Descriptions, role: str) -> list[pd.Series]:
    return [
        cells
        for cells in _unnamed(described, role)
        if not is_row_numbering(str(cells.name)) or folded(str(cells.name)) == "equipment"
        if cells.nunique() <= MOST_KINDS
    ]


def _together(parts: list[pd.Series]) -> pd.Series:
    return reduce(lambda a, b: (a + ", " + b).fillna(a).fillna(b), parts)


def _not_main_tank(parts: pd.Series) -> pd.Series:
    return "out of scope: " + parts + " is not a main tank"


def _source(cells: pd.Series) -> str:
    return "A sheet's name" if cells.name is None else quoted(str(cells.name))


def _note(cells: pd.Series, role: str, out_of_scope: int) -> str:
    effect = "histories apart"
    if out_of_scope:
        effect = f"{counted(out_of_scope, 'sample')} out of scope"
    return (
        f"{_source(cells)} is read as the {role}, which sets {effect}. "
        f"If it is not: {cure('column', f'{role}=')}."
    )
