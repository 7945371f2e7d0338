"""Reads several files, and every sheet of theirs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from dgadiag.data.names import DATE
from dgadiag.errors import InputError
from dgadiag.reading.compartments import TITLED
from dgadiag.reading.grid import Grid
from dgadiag.reading.joining import Part, join
from dgadiag.reading.options import FLUID, SITE, ReadOptions
from dgadiag.reading.result import Reading, part_name
from dgadiag.reading.roles import NoColumn
from dgadiag.reading.rows import NoSamples
from dgadiag.reading.samples import read_rows, sheets_with_gases
from dgadiag.reading.sources import DEFAULTS, names_data_set, read_bytes, read_file, source_name
from dgadiag.reading.thresholds import may_name_limits


def read_files(sources: Sequence[str | Path], options: ReadOptions = DEFAULTS) -> Reading:
    """Several files, and every sheet of theirs that holds gases, as one history."""
    notes: list[str] = []
    parts: list[Part] = []
    lacking: list[NoColumn] = []  # A header that the user names may be that of some parts only.
    for source in sources:
        if names_data_set(source):
            parts.append(Part(str(source), None, read_file(source, options)))
        else:
            parts += _read_sheets(source, options, notes, lacking)
    for error in lacking:
        if sum(other.role == error.role for other in lacking) >= len(parts):
            raise error
    if not parts:
        raise InputError(notes[0])
    reading = join(parts, guess_sites=options.columns.get(SITE) != "")
    return replace(reading, notes=notes + reading.notes)


def _read_sheets(
    source: str | Path, options: ReadOptions, notes: list[str], lacking: list[NoColumn]
) -> list[Part]:
    name = source_name(source)
    found: list[str] = []
    try:
        grids = sheets_with_gases(read_bytes(source), options, found)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    parts = []
    for grid in grids:
        sheet = grid.sheet if len(grids) > 1 else None
        try:
            reading = _read_part(part_name(name, sheet), grid, options, found, lacking)
        except NoSamples as error:
            notes.append(str(error))
        else:
            if sheet and may_name_limits(sheet) and DATE not in reading.table:
                reason = f"doubtful: the sheet {sheet!r} may hold limits, and no samples"
                reading = replace(reading, set_aside=pd.Series(reason, reading.table.index, "str"))
            parts.append(Part(name, sheet, replace(reading, name=name), grid.sheet))
            found = []
    if any(TITLED[FLUID] in part.reading.descriptions for part in parts):
        return [part._replace(reading=_mineral_by_default(part.reading)) for part in parts]
    return parts


def _mineral_by_default(reading: Reading) -> Reading:
    """A workbook that keeps its esters on one sheet has none on the others."""
    default = {TITLED[FLUID]: pd.Series("mineral oil", reading.table.index, "str")}
    return replace(reading, descriptions=default | reading.descriptions)


def _read_part(
    name: str, grid: Grid, options: ReadOptions, notes: list[str], lacking: list[NoColumn]
) -> Reading:
    """Where a named column is absent, the part is read as if it had not been named."""
    try:
        return read_rows(name, grid, options, True, notes.copy())
    except NoColumn as error:
        absent = NoColumn(f"{name}: {error}", error.role)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    columns = {role: header for role, header in options.columns.items() if role != absent.role}
    try:
        reading = _read_part(name, grid, replace(options, columns=columns), notes, lacking)
    except NoSamples:
        raise
    except InputError:
        raise absent from None
    lacking.append(absent)
    return reading
