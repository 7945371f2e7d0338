"""Chooses the column that names the transformers: the one whose names come back over time.

One month's file shows too little of that, so tables with the same headers are judged together.
"""

from collections import defaultdict
from dataclasses import replace
from enum import IntEnum
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from dgadiag.dga.names import DATE, ID
from dgadiag.reading.grid import Grid
from dgadiag.reading.layout.roles import assign, counts_rows, free_columns, top_rows
from dgadiag.reading.spelling.dates import looks_like_date, read_dates
from dgadiag.reading.spelling.equipment import MAIN, OTHER, says_only
from dgadiag.reading.spelling.headers import names_rows, role_of
from dgadiag.reading.spelling.labels import fault_named
from dgadiag.reading.spelling.numbers import key_gases
from dgadiag.reading.table import SampleTable
from dgadiag.reading.words import find, has_stem, is_made_of, is_one_of

_QUANTITY = r"(?i)[<>~]?[-+]?[\d.,/x ]+(?:[kmµ]?(?:va?|w|l|g|hz|a)|°?[cf]|%|ppm|years?)?"
_LONG_NUMBER = r"\d{3,}(?:[1-9]\d|0[1-9])"  # A rating in kVA ends in 00.
_NAMES_OTHER = "stem.no_id", "stem.method", "stem.sampling", "stem.made", "stem.installed"
_NO_NAMES = "N", "PD", "D1", "D2"  # Of the classes, T1, T2 and T3 may be transformers.


class _Header(IntEnum):
    """What a header says of its column, the most telling first."""

    SURE = 0  # "Transformer" or "Serial number"
    ANY = 1  # "ID" or "Group"
    EQUIPMENT = 2  # "Equipment", "TX code" or "Sampling point"
    COUNTER = 3  # "ID" or "Serial no", above 1, 2, 3 and so on
    UNKNOWN = 4


def assign_ids(tables: list[SampleTable]) -> None:
    alike, known = defaultdict(list), set[str]()
    # The tables that show their ids best go first, since the others may know theirs by them.
    for table in sorted(tables, key=lambda t: (ID not in map(role_of, t.headers), -len(t.body))):
        alike[tuple(table.headers)].append(table)
    for first, *others in sorted(alike.values(), key=lambda group: ID not in group[0].roles):
        pool = replace(first, body=reduce(Grid.above, map(top_rows, others), top_rows(first)))
        if ID not in first.roles:
            column = _choose([_Candidate(pool, first, c) for c in free_columns(first, ID)], known)
            for table in (first, *others):
                assign(table, ID, column)
        if ID in first.roles and len(alike) > 1:
            known.update(pool.body.text(first.roles[ID]))


def _choose(candidates: list["_Candidate"], known: set[str]) -> int | None:
    """The candidates come in the order of their headers. `known` has other tables' ids."""
    if candidates and candidates[0].header == _Header.SURE:
        return candidates[0].column
    candidates = [candidate for candidate in candidates if candidate.may_name]
    claim = next((c for c in candidates if c.header < _Header.UNKNOWN), None)
    if candidates == [claim]:
        return candidates[0].column
    # Codes under `ID` may name transformers that were sampled once. Numbers rarely do.
    is_open = claim is None or claim.cells.str.isdigit().all()
    ranks: list[tuple] = []
    for each in candidates:
        is_known = not each.is_quantity and each.cells.isin(known).mean() >= 0.5
        is_rival = each.comes_back and (is_open or each.names_transformers)
        if each is claim or each.header == _Header.EQUIPMENT or is_known or is_rival:
            ranks.append((not is_known, *each.rank(), len(ranks), each.column))
    return min(ranks)[-1] if ranks else None


class _Candidate:
    """A column of a `pool`, which holds the top rows of the `first` table and of those like it."""

    def __init__(self, pool: SampleTable, first: SampleTable, column: int) -> None:
        self.pool, self.first, self.column = pool, first, column
        self.title, self.cells = pool.headers[column], pool.body.text(column)
        self.words = self.cells.drop_duplicates()[:30].tolist()

    @cached_property
    def header(self) -> _Header:
        is_vague = is_one_of(self.title, "header.any_id")
        may_count = is_vague or is_one_of(self.title, "header.serial")
        if may_count and counts_rows(top_rows(self.first).text(self.column)):
            return _Header.COUNTER
        if is_one_of(self.title, "header.equipment", "header.point"):
            # These head kinds of equipment as often, which have no numbers and share their days.
            is_alone = DATE in self.pool.roles and self.same_day < 0.1
            is_name = is_alone or self.cells.str.contains(r"\d").any()
            return _Header.EQUIPMENT if is_name and not self._holds_kinds() else _Header.UNKNOWN
        if role_of(self.title) == ID:
            return _Header.ANY if is_vague else _Header.SURE
        is_unit = is_made_of(self.title, "word.unit", "word.number")
        return _Header.EQUIPMENT if is_unit else _Header.UNKNOWN

    @property
    def may_name(self) -> bool:
        """Not so a column that is mostly blank, or whose header or cells tell something else."""
        if 2 * sum(bool(find(word, "word.crew")) for word in self.words) > len(self.words):
            return self.names_transformers
        if self.header in (_Header.SURE, _Header.ANY, _Header.COUNTER):
            return True
        is_measured = self.cells.str.fullmatch(r"[-+]?\d+[.,]\d+").all()
        if 2 * len(self.cells) <= len(self.pool.body) or is_measured or self._holds_kinds():
            return False
        if is_one_of(self.title, "header.point") and self.same_day > 0.7:  # The same valve of each.
            return self.names_transformers
        is_sample = is_one_of(self.title, "header.sample")
        if self.header == _Header.EQUIPMENT or self.names_transformers or is_sample:
            return DATE in self.pool.roles or not has_stem(self.title, *_NAMES_OTHER)
        is_known = self.title and (names_rows(self.title) or is_one_of(self.title, "header.site"))
        has_faults = 4 * sum(fault_named(w) in _NO_NAMES for w in self.words) >= len(self.words)
        return not (is_known or has_faults or has_stem(self.title, *_NAMES_OTHER))

    @cached_property
    def comes_back(self) -> bool:
        """Under an unknown header it takes more, since ratings and makes come back too."""
        cells, is_dated = self.cells, DATE in self.pool.roles
        repeats = cells.duplicated().sum() >= max(1, len(cells) / 10)
        if not repeats or self.same_day > 0.7 or self.header == _Header.COUNTER:
            return False
        if self.header < _Header.UNKNOWN:
            return True
        if cells.str.len().median() > 40 or looks_like_date(cells.iloc[0]):
            return False
        if self.is_quantity:
            return is_dated and self._numbers_units()
        count, is_code = cells.nunique(), cells.str.contains(r"\d").mean() >= 0.8
        if is_code and ((2 * count) ** 2 >= len(cells) or self.names_transformers):
            return True
        return (is_code or (count >= 5 and is_dated)) and self.is_alike

    def rank(self) -> tuple:
        """The least is the id."""
        if not self.comes_back:
            return True, self.header == _Header.EQUIPMENT and self.same_day > 0.7, self.header
        # A job's samples lie close in time, and a crew's share their days.
        days = self.days.groupby(self.cells)
        spans = (days.max() - days.min()) / max(np.ptp(self.days), 1)
        is_doubtful = spans.mean() < 0.5 or self.same_day >= 0.3
        by_words = self.header, not self.names_transformers
        by_cells = not self.is_alike, round(self.same_day, 1), -round(spans.mean(), 1)
        return False, is_doubtful, by_words, by_cells, -self.cells.nunique()

    @cached_property
    def days(self) -> pd.Series:
        """Without dates, each row counts as a day of its own."""
        body, column = self.pool.body, self.pool.roles.get(DATE)
        if column is None:
            return pd.Series(np.arange(len(body)))
        dates = pd.Series(read_dates(body.columns[column]).values(None))
        return (dates - dates.min()).dt.days.fillna(pd.Series(np.arange(len(body))))

    @cached_property
    def same_day(self) -> float:
        """The share of repeats that fall on one day. A crew has many, and a transformer few."""
        visits = pd.DataFrame({"name": self.cells, "day": self.days}).dropna()
        return visits.duplicated().sum() / max(self.cells.duplicated().sum(), 1)

    @cached_property
    def is_quantity(self) -> bool:
        cells = self.cells
        return (cells.str.fullmatch(_QUANTITY) & ~cells.str.fullmatch(_LONG_NUMBER)).mean() > 0.5

    @cached_property
    def names_transformers(self) -> bool:
        """Whether the cells are like `TX01` or `North T2`."""
        named = [find(word, "equipment.transformer", "equipment.initial") for word in self.words]
        return 2 * sum(map(bool, named)) > len(named)

    @cached_property
    def levels(self) -> pd.DataFrame:
        levels = np.log1p(key_gases(self.pool.body, self.pool.roles).clip(0)).loc[self.cells.index]
        return levels.loc[:, levels.nunique() > 1]

    @cached_property
    def is_alike(self) -> bool:
        """Whether most of the gases' variance lies between the names: a unit resembles itself."""
        return 2 * self.levels.groupby(self.cells).var().mean().sum() < self.levels.var().sum()

    def _holds_kinds(self) -> bool:
        """Whether cells name compartments or fluids. TX1 and CB1 are names."""
        words = [word for word in self.words if not any(map(str.isdigit, word))]
        kinds = sum(says_only(word, *MAIN, *OTHER, "fluid") for word in words)
        kinds += sum(says_only(word, "equipment.outlet") for word in self.words)
        return 4 * kinds >= max(len(self.words), 1)

    def _numbers_units(self) -> bool:
        """Whether small whole numbers tell the gases as names do, and not by their size."""
        if self.cells.nunique() < 10 or not self.cells.str.fullmatch("[0-9]{1,9}").all():
            return False
        numbers = self.cells.astype(int)
        if numbers.between(1900, 2100).all() or (numbers % 5 == 0).mean() > 0.5:  # years, ratings
            return False
        return self.is_alike and self.levels.corrwith(numbers.rank()).abs().max() <= 0.3
