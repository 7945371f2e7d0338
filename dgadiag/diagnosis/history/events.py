"""What an engineer knows of a transformer, and its samples cannot show."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from dgadiag.dga.names import DATE, ID
from dgadiag.diagnosis.history.timeline import NONE, SECONDS, at, clock, days_of
from dgadiag.errors import InputError, unknown
from dgadiag.reading import (
    NO_TRANSFORMER,
    SITE,
    Reading,
    ReadOptions,
    name_keys,
    qualifiers,
    read_dated_rows,
    transformer_numbers,
)

EVENTS = ("degassed", "repaired", "closed", "retired", "bad sample")
DEGASSED, REPAIRED, CLOSED, RETIRED, BAD_SAMPLE = EVENTS
# Samples after `retired` come from another transformer under the same id.
NEW_OIL, CLOSING = (DEGASSED, RETIRED), (REPAIRED, CLOSED, RETIRED)


@dataclass(frozen=True)
class Events:
    """In order of transformer and day. An event comes after the samples of its own day."""

    transformer: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    day: np.ndarray = field(default_factory=lambda: np.zeros(0))
    name: np.ndarray = field(default_factory=lambda: np.zeros(0, str))

    def last(
        self, names: tuple[str, ...], transformers: np.ndarray, days: np.ndarray
    ) -> np.ndarray:
        """The last such event of each transformer before each day, as its day's last second."""
        chosen = np.flatnonzero(np.isin(self.name, names))
        ends = self.day + 1 - 1 / SECONDS
        found = np.searchsorted(clock(self.transformer, ends)[chosen], clock(transformers, days))
        found = at(chosen, found - 1, NONE)
        return np.where(at(self.transformer, found) == transformers, at(ends, found), np.nan)

    def bad_samples(self, transformers: np.ndarray, days: np.ndarray) -> np.ndarray:
        next_day = np.nan_to_num(np.floor(days)) + 1
        return np.floor(self.last((BAD_SAMPLE,), transformers, next_day)) == np.floor(days)


def unit_names(reading: Reading, rows: np.ndarray) -> pd.Series:
    """Each row's id, with what tells apart the transformers that share it: "T1, North"."""
    file = pd.Series(Path(reading.name).name, reading.table.index, "str")
    name = reading.table.get(ID, file).iloc[rows]
    for _, place in qualifiers(reading).iloc[rows].items():
        name = (name + ", " + place.astype("str")).fillna(name)
    return name


def read_events(path: Path, reading: Reading, options: ReadOptions) -> Events:
    """The events of the transformers in `reading`."""
    if DATE not in reading.table:
        raise InputError("--events needs dated samples. Give --column date=HEADER.")
    table = read_dated_rows(path, options)
    if "event" not in table:
        raise InputError(f"{path} has no column `event`. Give it the columns id, date and event.")
    try:
        return _matched(table, reading)
    except InputError as error:
        raise InputError(f"{path} {error}") from None


def _matched(table: pd.DataFrame, reading: Reading) -> Events:
    for column in (ID, DATE, "event"):
        for row in table.index[table[column].isna()]:
            raise InputError(f"row {row} has no {column}.")
    names = table["event"].str.lower().str.replace(r"[\s_-]+", " ", regex=True).str.strip()
    for row, name in table["event"][~names.isin(EVENTS)].items():
        raise InputError(f"row {row}: {unknown('event', name, EVENTS)}")

    numbers, days = transformer_numbers(reading), np.floor(days_of(table))
    transformers = _transformers(table, reading, numbers)
    sampled = pd.MultiIndex.from_arrays([numbers, np.floor(days_of(reading.table))])
    no_sample = ~pd.MultiIndex.from_arrays([transformers, days]).isin(sampled)
    for row, line in table[(names == BAD_SAMPLE) & no_sample].iterrows():
        raise InputError(f"row {row}: {line[ID]!r} has no sample on {line[DATE]:%Y-%m-%d}.")
    order = np.lexsort((days, transformers))
    return Events(transformers[order], days[order], names.to_numpy(str)[order])


def _transformers(table: pd.DataFrame, reading: Reading, numbers: np.ndarray) -> np.ndarray:
    """The transformer of each event, by its id or its name in the ranked list."""
    rows = np.flatnonzero((numbers != NO_TRANSFORMER) & reading.reasons().isna())
    if ID not in reading.table and len(np.unique(numbers[rows])) == 1:  # A log needs no name.
        return np.full(len(table), numbers[rows[0]])
    units = unit_names(reading, rows)
    known = pd.DataFrame({"number": numbers[rows], "unit": units})
    known = pd.concat([known.assign(name=units), known.assign(name=reading.table.get(ID, units))])
    known = known.dropna().drop_duplicates(["name", "number"])
    given = table[ID]
    placed = (given + ", " + table[SITE]).fillna(given) if SITE in table else given
    keys = name_keys(pd.concat([known["name"], placed, given]))
    known["key"], placed_keys, given_keys = np.split(keys, [len(known), len(known) + len(table)])
    known = known.drop_duplicates(["key", "number"])
    keys = np.where(np.isin(placed_keys, known["key"]), placed_keys, given_keys)

    for row, name in given[~np.isin(keys, known["key"])].items():
        raise InputError(f"row {row}: no transformer with samples has the id {name!r}.")
    shared = known[known.duplicated("key", keep=False)]
    for position in np.flatnonzero(np.isin(keys, shared["key"])):
        each = " or ".join(map(repr, shared.loc[shared["key"] == keys[position], "unit"][:3]))
        raise InputError(
            f"row {table.index[position]}: several transformers have the id "
            f"{given.iloc[position]!r}. Add a column `site`, or name one as the ranked list "
            f"does, such as {each}. In a CSV file, put that name in double quotes."
        )
    return known.drop_duplicates("key").set_index("key")["number"].loc[keys].to_numpy()
