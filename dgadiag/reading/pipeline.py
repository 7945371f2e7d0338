"""Takes files through the four steps: formats, layout, values and equipment."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dgadiag.catalogue import CATALOGUE
from dgadiag.dga.names import GASES, SOURCE
from dgadiag.errors import InputError
from dgadiag.reading.equipment import tell_apart
from dgadiag.reading.formats import read_grids
from dgadiag.reading.formats.encoding import visible
from dgadiag.reading.formats.sources import names_data_set, read_bytes, source_name
from dgadiag.reading.grid import Grid, texts
from dgadiag.reading.layout import lay_out
from dgadiag.reading.layout.header import count_gases
from dgadiag.reading.layout.sheets import Found, find_tables
from dgadiag.reading.options import ReadOptions
from dgadiag.reading.result import FILE, TABLE, Reading, stacked
from dgadiag.reading.table import SampleTable, TableOrigin, naming
from dgadiag.reading.values.samples import read_values, unread_rows

DEFAULTS = ReadOptions()


def read_file(
    source: str | Path, options: ReadOptions = DEFAULTS, *, need_dates: bool = True
) -> Reading:
    """Read all that can be read of a file's first table. A fault of the whole raises `InputError`.

    Without `need_dates`, dates that read two ways are left out instead of refused.
    """
    if names_data_set(source):
        return tell_apart(_read_data_set(str(source), options, need_dates), options)
    tables, unread = _find_tables(source, options, first_only=True)
    reading = _join(_read_tables(tables, options, need_dates), options)
    names = [str(rows.sheet) for rows in unread]
    notes = [
        f"Not read: the numbers in {name!r}, where no header names the key gases." for name in names
    ]
    return replace(reading.with_notes(*notes), unread_sheets=names)


def read_files(sources: Sequence[str | Path], options: ReadOptions = DEFAULTS) -> Reading:
    """Several files, and every sheet of theirs, as one history."""
    parts, tables, reported = [], [], []
    for source in sources:
        if names_data_set(source):
            parts.append(_read_data_set(str(source), options, need_dates=True))
        else:
            found, unread = _find_tables(source, options, first_only=False)
            tables += found
            reported += [unread_rows(source_name(source), rows) for rows in unread]
    parts += _read_tables(tables, options, need_dates=True)
    return stacked([_join(parts, options), *reported])


def read_samples(source: str | Path, **options: Any) -> pd.DataFrame:
    """The clean table of a file or catalogue set: one row per sample, gases in ppm.

    `options` are the fields of `ReadOptions`. A missing value is NaN; a gas cell that cannot be
    read raises `InputError`. If some rows are out of scope or in doubt, `problem` says why.

    >>> len(read_samples("synthetic")[["h2", "c2h2", "fault"]])
    300
    """
    reading = read_file(source, ReadOptions(**options))
    reading.require_readable(GASES)
    return reading.with_reasons(reading.table)


def read_cells(cells: Mapping[str, str], options: ReadOptions) -> Reading:
    """One sample that comes from no file, as its cells by their headers."""
    grid = Grid([texts([name, visible(text)]) for name, text in cells.items()], np.array([1, 2]))
    tables = find_tables("sample", [grid], options, first_only=True)[0]
    return _join(
        [read_values(table, options, False) for table in lay_out(tables, options)], options
    )


def _find_tables(source: str | Path, options: ReadOptions, first_only: bool) -> Found:
    name, notes = source_name(source), list[str]()
    with naming(name):
        score = partial(count_gases, options=options)
        grids = list(read_grids(read_bytes(source), options, score, notes))
    tables, unread = find_tables(name, grids, options, first_only)
    tables[0].notes += notes
    return tables, unread


def _read_tables(
    tables: list[SampleTable], options: ReadOptions, need_dates: bool
) -> list[Reading]:
    parts = []
    for table in lay_out(tables, options) if tables else ():
        with naming(table.origin):
            parts.append(read_values(table, options, need_dates))
    return parts


def _join(parts: list[Reading], options: ReadOptions) -> Reading:
    reading = stacked(parts)
    if len(parts) > 1:
        notes = [f"Read as one history: {', '.join(map(str, reading.sources))}."]
        notes += [f"{part.sources[0]}: {note}" for part in parts for note in part.notes]
        reading = replace(reading, notes=notes)
    return tell_apart(reading, options)


def _read_data_set(name: str, options: ReadOptions, need_dates: bool) -> Reading:
    entry = CATALOGUE[name]
    if entry.table:
        raise InputError(
            f"{name} has no gases. It serves experiments: dgadiag run CONFIG --data {name}"
        )
    paths, parts = entry.fetch(), []
    for path in paths:
        part = stacked(_read_tables(_find_tables(path, options, True)[0], options, need_dates))
        part = part.with_columns({SOURCE: part.table.get(SOURCE, path.name)})
        parts.append(part.with_details({FILE: path.name} if len(paths) > 1 else {}))
    # Its files are one table, which has no copies to drop and no sites to ask about.
    reading = replace(stacked(parts), sources=[TableOrigin(name)], notes=[entry.credit(name)])
    reading = reading.with_details({TABLE: 0})
    if entry.without:
        from dgadiag.catalogue.subsets import rows_kept  # Slow to import.

        reading = reading.only(rows_kept(entry, reading.table, read_file(entry.without).table))
    return reading
