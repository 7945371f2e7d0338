"""Tables without gases that say what happened to a transformer, and when."""

from pathlib import Path

import numpy as np
import pandas as pd

from dgadiag.dga.names import DATE, ID
from dgadiag.errors import InputError
from dgadiag.reading.formats import read_grids
from dgadiag.reading.formats.sources import read_bytes, source_name
from dgadiag.reading.grid import TextRows, filled
from dgadiag.reading.options import SITE, ReadOptions
from dgadiag.reading.problems import worded
from dgadiag.reading.spelling.headers import role_of
from dgadiag.reading.table import naming
from dgadiag.reading.values.cells import SampleColumn
from dgadiag.reading.words import folded, is_one_of


def read_dated_rows(source: str | Path, options: ReadOptions) -> pd.DataFrame:
    """The rows by their number in the file: `id`, `date`, any `site`, and the rest as text.

    Other headers are in lower case, without spaces. Only `dates` and `encoding` of the options
    apply. A date that cannot be read is refused, and a blank one is missing.
    """
    with naming(source_name(source)):
        how = ReadOptions(encoding=options.encoding)
        grid = next(read_grids(read_bytes(source), how, _has_header, []))
        top = next((row for row, cells in enumerate(grid.head()) if _has_header([cells])), None)
        if top is None:
            raise InputError("has no header with the columns id and date.")
        used = np.any([filled(cells) for cells in grid.columns], axis=0)
        body = grid.take(np.flatnonzero(used & (np.arange(len(grid)) > top)))
        columns: dict[str, SampleColumn] = {}
        for position, header in enumerate(grid.head()[top]):
            columns.setdefault(_name(header), SampleColumn(body, position, header, _name(header)))
        table = pd.DataFrame({name: column.text() for name, column in columns.items() if name})
        table[DATE] = columns[DATE].dates(options.dates, True, [])
        for problems in columns[DATE].problems:
            row, _, *facts = problems.iloc[0]
            raise InputError(f"{worded(body.places[row], body.transposed, *facts)}.")
        return table.set_axis(body.places)


def _has_header(rows: TextRows) -> int:
    return any({ID, DATE} <= set(map(_name, row)) for row in rows)


def _name(header: str) -> str:
    role = SITE if is_one_of(header, "header.site") else role_of(header)
    return role if role in (ID, DATE, SITE) else folded(header)
