"""Gives each compartment a history of its own, and sets aside those that are no main tank."""

import re
from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from dgadiag.dga.keys import gas_keys
from dgadiag.dga.names import DATE, ID
from dgadiag.reading.equipment.columns import TANK_HEADERS, titled, where, with_part
from dgadiag.reading.equipment.copies import filled_from_copies
from dgadiag.reading.equipment.identity import unit_numbers
from dgadiag.reading.options import COMPARTMENT
from dgadiag.reading.problems import Problem
from dgadiag.reading.result import Reading
from dgadiag.reading.spelling import equipment
from dgadiag.reading.spelling.equipment import is_main_tank, is_other_equipment, says_only
from dgadiag.reading.spelling.headers import names_rows
from dgadiag.reading.words import find, folded, is_one_of, pattern, tokens

_KIND_HEADERS = "header.kind", "header.point", "header.equipment"
_ABOUT_PARTS = "word.finding", *equipment.OTHER  # Such a column tells what failed or is fitted.
_NUMBERED_TANK = re.compile(r"(\d|\b[A-Ca-c])$")  # "Tank 1" and "Tank 2" are two main tanks.


def with_compartments(reading: Reading, columns: list[pd.Series], named: str | None) -> Reading:
    """`named` is the header that the user gives for the compartment."""
    for _, given in reading.details(COMPARTMENT).items():
        reading = _set_apart(reading, given.rename(named or "The gases' headers"), are_tanks=True)
        columns = [cells.mask(reading.in_tables_with(given)) for cells in columns]
    for sheets in titled(reading, COMPARTMENT):
        reading = _set_apart(reading, sheets)
    unknown = []
    for cells in columns:
        header = str(cells.name)
        if is_one_of(header, *TANK_HEADERS):
            reading = _set_apart(reading, cells, are_tanks=not _counts_phases(reading, cells))
        elif not find(header, *_ABOUT_PARTS):
            parts = cells if _lists_parts(cells) else _remarked_parts(reading, cells)
            reading = _set_apart(reading, parts)
            unknown += [] if find(header, "word.remark", "header.site") else [cells]
    if ID not in reading.table:
        return reading
    if unknown and (parting := _parting_column(reading, unknown)) is not None:
        reading = _set_apart(reading, parting, are_tanks=True)
    return reading.with_problems(Problem.OTHER_EQUIPMENT, _parts_among(reading.table[ID]))


def _parting_column(reading: Reading, columns: list[pd.Series]) -> pd.Series | None:
    """A column in unknown words that tells apart the samples which one id has on one date."""
    table = reading.table
    visits = table.reindex(columns=[ID, DATE]).dropna().join(reading.identity)
    visits = visits[visits.duplicated(keep=False)]
    # Files overlap, and a copy of a sample is no second sample.
    copies = visits.index[visits.assign(gases=gas_keys(table.loc[visits.index])).duplicated()]
    for cells in columns if len(visits) else ():
        own = cells[reading.in_tables_with(cells)].drop(copies, errors="ignore")
        own_visits = visits[visits.index.isin(own.index)]
        repeats = own_visits.duplicated().sum()
        if repeats >= max(2, len(own) / 10) and own.notna().mean() > 0.9:
            recurs = own.to_frame(0).join(table[ID]).duplicated().mean() >= 1 / 3
            if recurs and own_visits.assign(cells=own).duplicated().sum() <= repeats / 10:
                return cells
    return None


def _set_apart(reading: Reading, cells: pd.Series, are_tanks: bool = False) -> Reading:
    """Unless the cells `are_tanks`, they count only where some name other equipment."""
    if cells.isna().all():
        return reading
    if cells.hasnans:
        cells = _completed(reading, cells)
    main, other = where(cells, is_main_tank), where(cells, is_other_equipment)
    unknown = ~main & ~other & where(cells, lambda text: not equipment.is_numbering(text))
    if unknown.any() and not is_one_of(str(cells.name), "header.phase"):
        other |= unknown & _beside_main_tank(reading, cells)
    apart = cells.mask(main & ~where(cells, _NUMBERED_TANK.search))
    if not other.any() and not (are_tanks and apart.nunique() + main.any() > 1):
        return reading
    return with_part(reading, COMPARTMENT, apart, other)


def _beside_main_tank(reading: Reading, cells: pd.Series) -> np.ndarray:
    """The rows whose word mostly stands under an id that has a main tank too.

    A blank cell is the main tank only beside another sample of its day. Alone, it is a gap.
    """
    is_main = where(cells, lambda text: is_main_tank(text) and find(text, *equipment.MAIN))
    units = unit_numbers(reading)
    beside = np.isin(units, units[is_main])
    if DATE in reading.table and cells.hasnans:
        days = reading.table[DATE].dt.normalize()
        beside |= (cells.isna().groupby([units, days]).transform("max") == 1).to_numpy()
    return (pd.Series(beside).groupby(cells).transform("mean") >= 0.5).to_numpy()


def _completed(reading: Reading, cells: pd.Series) -> pd.Series:
    """In a file that lacks the column, a unit with only one tank in the others has that tank."""
    units, lacking = unit_numbers(reading), ~reading.in_tables_with(cells)
    cells = filled_from_copies(cells.astype("str"), reading.table, units)
    if not lacking.any():
        return cells
    known = cells.mask(where(cells, is_other_equipment) | (units < 0))
    tanks = known.groupby(units)
    is_only = (tanks.transform("nunique") == 1) & ~np.isin(units, units[cells.isna() & ~lacking])
    return cells.fillna(tanks.transform("first").where(is_only & lacking))


def _counts_phases(reading: Reading, cells: pd.Series) -> bool:
    """A number that never varies within a transformer counts its phases, and names none."""
    if ID not in reading.table or not all(map(str.isdigit, cells.dropna().unique())):
        return False
    return bool((cells.groupby(reading.table[ID]).nunique() <= 1).all())


def _lists_parts(cells: pd.Series) -> bool:
    """Whether a column says of each sample where it was taken, by its header or its cells."""
    header = str(cells.name)
    if cells.nunique() > equipment.MOST_KINDS or find(header, "word.remark"):
        return False
    if is_one_of(header, *_KIND_HEADERS):
        return True
    main = where(cells, lambda text: says_only(text, *equipment.MAIN))
    known = main | where(cells, is_other_equipment)
    return not names_rows(header) and bool(main.any()) and known.sum() >= 0.3 * cells.count()


def _remarked_parts(reading: Reading, cells: pd.Series) -> pd.Series:
    """The cells that hold a part's name and nothing else, as the remark "OLTC" does."""
    marked = where(cells, lambda text: says_only(text, "equipment.part"), pattern("equipment.part"))
    if not marked.any() or find(str(cells.name), "word.remark"):
        return cells.where(marked)
    # Not so a column that gives each transformer's type of tap changer, in all its samples.
    units = unit_numbers(reading)
    varies = np.isin(units[marked], units[~marked & (units >= 0)]).mean() > 0.5
    has_types = cells.str.contains(pattern("equipment.off_circuit"), case=False).any()
    return cells.where(marked & (varies or (marked.mean() <= 0.5 and not has_types)))


def _parts_among(ids: pd.Series) -> pd.Series:
    """Ids like `T1 OLTC` beside a `T1`, and like `T1 anything` beside a `T1 main tank`."""
    names = pd.Series(ids.unique()).dropna()
    kinds = *equipment.OTHER, *equipment.MAIN_TANK
    if not where(names, lambda name: find(name, *kinds), pattern(*kinds)).any():
        return ids[:0]
    units = set(map(folded, names))
    splits = [(name, stem, rest) for name in names for stem, rest in _splits(name)]
    numbered = [(stem, rest) for _, stem, rest in splits if stem[-1].isdigit()]
    mains = {stem for stem, rest in numbered if says_only(rest, *equipment.MAIN_TANK)}
    parts = set()
    for name, stem, rest in splits:
        is_unknown = stem in mains and not is_main_tank(rest) and not equipment.is_numbering(rest)
        if is_unknown or (stem in units and says_only(rest, *equipment.OTHER)):
            parts.add(name)
    return ids[ids.isin(parts)]


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a name as a folded stem, and words after it or before it."""
    words = tokens(name)
    for cut in range(1, len(words)):
        for stem, rest in permutations([words[:cut], words[cut:]]):
            yield "".join(stem), " ".join(rest)
