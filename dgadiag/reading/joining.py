"""Makes one history of several files and sheets."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from dgadiag.data.keys import gas_keys
from dgadiag.data.names import DATE, GASES, ID
from dgadiag.reading.compartments import TITLED, set_apart
from dgadiag.reading.dates import names_period
from dgadiag.reading.identity import is_one_log, names_site, transformer_numbers
from dgadiag.reading.options import COMPARTMENT, SITE
from dgadiag.reading.result import ALSO_IN, FILE, NAME, SHEET, Reading, in_row_order, part_name
from dgadiag.reading.sheet_names import is_period_or_default
from dgadiag.reading.sites import with_sites
from dgadiag.text import counted


class Part(NamedTuple):
    file: str
    sheet: str | None  # if several of the file's are read
    reading: Reading
    title: str | None = None  # the sheet's name, even if it is the only one

    @property
    def name(self) -> str:
        return part_name(self.file, self.sheet)


def join(parts: Sequence[Part], guess_sites: bool) -> Reading:
    """One reading, in which a sample that several parts hold stands once."""
    if len(parts) == 1:
        return set_apart(parts[0].reading)
    notes = [f"Read as one history: {', '.join(part.name for part in parts)}."]
    notes += [f"{part.name}: {note}" for part in parts for note in part.reading.notes]
    parts = _borrow_ids(parts, notes)
    readings = _name_logs(parts, notes)
    sizes = [len(reading.table) for reading in readings]
    origins = pd.DataFrame([part[:2] for part in parts], columns=[FILE, SHEET], dtype="str")
    numbers = np.repeat(np.arange(len(parts)), sizes)
    joined = replace(
        concatenate(readings),
        name=", ".join(dict.fromkeys(part.file for part in parts)),
        notes=notes,
        origins=origins.dropna(axis="columns", how="all").take(numbers).reset_index(drop=True),
    )
    if guess_sites:
        lacking = np.repeat([_lacks_site(part.reading) for part in parts], sizes)
        joined = with_sites(joined, numbers, _site_sheets(parts), lacking)
    return _without_copies(set_apart(joined), numbers)


def _lacks_site(reading: Reading) -> bool:
    """Not so a sheet of tap changers, which is out of scope at any site."""
    known = reading.identity
    return NAME in known and SITE not in known and TITLED[COMPARTMENT] not in reading.descriptions


def _site_sheets(parts: Sequence[Part]) -> list[str | None]:
    """The name of each part's sheet, where it may be that of a site."""
    # A lone sheet is mostly named by the program that wrote it.
    chosen = {part.sheet for part in parts}
    titles = (part.title for part in parts)
    return [title if title and (title in chosen or names_site(title)) else None for title in titles]


def concatenate(readings: Sequence[Reading]) -> Reading:
    """The readings end to end, under the first one's name and notes."""
    starts = np.cumsum([0, *(len(reading.table) for reading in readings)])
    shifted = list(zip(readings, starts, strict=False))

    def stacked(kind: str) -> pd.DataFrame:
        return pd.concat([getattr(reading, kind) for reading in readings], ignore_index=True)

    def cells(kind: str) -> pd.DataFrame:
        found = ((getattr(reading, kind), start) for reading, start in shifted)
        return in_row_order(part.assign(row=part["row"] + start) for part, start in found)

    def by_row(parts: list[pd.Series | None]) -> pd.Series:
        pairs = zip(parts, starts, strict=False)
        return pd.concat([p.set_axis(p.index + start) for p, start in pairs if p is not None])

    def by_key(kind: str) -> dict[str, pd.Series]:
        found: list[dict[str, pd.Series]] = [getattr(reading, kind) for reading in readings]
        names = {key: cells.name for part in found for key, cells in part.items()}
        return {key: by_row([part.get(key) for part in found]).rename(names[key]) for key in names}

    table = stacked("table")
    dates = [reading.date_text for reading in readings]
    return replace(
        readings[0],
        table=table,
        places=np.concatenate([reading.places for reading in readings]),
        date_text=by_row(dates).reindex(table.index) if DATE in table else None,
        problems=cells("problems"),
        flags=cells("flags"),
        headers={k: header for r in reversed(readings) for k, header in r.headers.items()},
        sideways=np.concatenate([reading.sideways for reading in readings]),
        unread=by_key("unread"),
        descriptions=by_key("descriptions"),
        identity=stacked("identity"),
        set_aside=by_row([reading.set_aside for reading in readings]),
        detection_limits=stacked("detection_limits"),
        origins=stacked("origins"),
    )


def _borrow_ids(parts: Sequence[Part], notes: list[str]) -> list[Part]:
    """In one month's file no code repeats, but the other files show which column holds the ids."""
    tables = [part.reading.table for part in parts]
    known = [table[ID].dropna().unique() for table in tables if ID in table]
    found = list(parts)
    for number, (part, table) in enumerate(zip(parts, tables, strict=True)):
        if known and ID not in table:
            shares = table.select_dtypes("string").isin(np.concatenate(known)).mean()
            if shares.max() >= 0.5:
                name = shares.idxmax()
                notes.append(f"{part.name}: {name!r} holds the others' ids, and is read as id.")
                found[number] = part._replace(reading=_with_ids(part.reading, table[name]))
    return found


def _with_ids(reading: Reading, ids: pd.Series | str) -> Reading:
    table, identity = reading.table.assign(**{ID: ids}), reading.identity.assign(**{NAME: ids})
    return replace(reading, table=table, identity=identity)


def count_shared_transformers(first: Reading, second: Reading) -> int:
    numbers = transformer_numbers(concatenate([first, second]))
    both = np.intersect1d(numbers[: len(first.table)], numbers[len(first.table) :])
    return int(np.count_nonzero(both >= 0))


def _name_logs(parts: Sequence[Part], notes: list[str]) -> list[Reading]:
    """Logs without ids are one transformer's, or else each is named after its sheet or file."""
    logs = {n: part for n, part in enumerate(parts) if _may_be_log(part.reading)}
    readings = [part.reading for part in parts]
    if not logs or (len(logs) == len(parts) and _continue_each_other(parts)):
        return readings
    names = {n: part.sheet or Path(part.file).stem for n, part in logs.items()}
    if len(set(names.values())) < len(names) and not all(map(_has_own_sheet, logs.values())):
        names = {n: part.name for n, part in logs.items()}
    for number, name in names.items():
        readings[number] = _with_ids(readings[number], name)
    notes.append(
        f"Without ids, so each read as one transformer of that name: {', '.join(names.values())}. "
        "To join or part them otherwise, add an id column."
    )
    return readings


def _may_be_log(reading: Reading) -> bool:
    table = reading.table
    return ID not in table and DATE in table and (len(table) == 1 or is_one_log(set_apart(reading)))


def _has_own_sheet(part: Part) -> bool:
    return part.sheet is not None and not is_period_or_default(part.sheet)


def _continue_each_other(parts: Sequence[Part]) -> bool:
    """Whether logs cover different times, and agree where they meet. Lone samples show neither."""
    if any(map(_has_own_sheet, parts)):
        return False
    tables = sorted((part.reading.table for part in parts), key=lambda table: table[DATE].min())
    for early, late in pairwise(tables):
        overlap = late[late[DATE] <= early[DATE].max()]
        if len(overlap) and np.isin(gas_keys(overlap), gas_keys(early)).mean() < 0.5:
            return False
    periods = all(names_period(part.sheet or Path(part.file).stem) for part in parts)
    return periods or max(map(len, tables)) > 1


def _without_copies(reading: Reading, parts: np.ndarray) -> Reading:
    """Keeps the fullest copy of each sample. Equal rows of one part are replicates, and stay."""
    table = reading.table
    keys = pd.DataFrame({"gases": gas_keys(table)})
    if ID in table:
        keys["unit"] = transformer_numbers(reading)
    if DATE in table:
        days = table[DATE].dt.normalize()
        timed = (table[DATE] > days).groupby(parts).any()
        keys[DATE] = table[DATE] if timed.all() else days
    keys["replicate"] = keys.groupby([parts, *keys], dropna=False).cumcount()
    samples = keys.groupby(list(keys), dropna=False).ngroup()
    fullness = table[table.columns.intersection(GASES)].count(axis="columns")
    fullest = fullness.groupby(samples).transform("idxmax").to_numpy()
    copies = np.flatnonzero(fullest != np.arange(len(table)))
    if not len(copies):
        return reading
    places = reading.place_names(copies)
    also_in = (places + "; ").groupby(fullest[copies]).sum().str.removesuffix("; ")
    note = (
        f"Counted once: {counted(len(copies), 'sample')} that another file or sheet also holds, "
        f"the first at {places.iloc[0]}. The column {ALSO_IN} lists them."
    )
    origins = reading.origins.assign(**{ALSO_IN: also_in})
    noted = replace(reading, origins=origins, notes=[*reading.notes, note])
    return noted.take(fullest == np.arange(len(table)))
