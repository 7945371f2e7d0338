"""Tables without gases that say what happened to a transformer, and when."""

from pathlib import Path

import numpy as np
import pandas as pd

from dgadiag.data.names import DATE, ID
from dgadiag.errors import InputError
from dgadiag.reading.cells import Column
from dgadiag.reading.column_names import detail_role, ranked_role
from dgadiag.reading.formats import read_grids
from dgadiag.reading.grid import Rows, filled
from dgadiag.reading.options import SITE, ReadOptions
from dgadiag.reading.sources import read_bytes, source_name
from dgadiag.reading.words import folded


def read_dated_rows(source: str | Path, options: ReadOptions) -> pd.DataFrame:
    """The rows by their number in the file: `id`, `date`, any `site`, and the rest as text.

    Other headers are in lower case, without spaces. Only `dates` and `encoding` of the options
    apply. A date that cannot be read is refused, and a blank one is missing.
    """
    try:
        return _read(read_bytes(source), options)
    except InputError as error:
        raise InputError(f"{source_name(source)}: {error}") from None


def _read(content: bytes, options: ReadOptions) -> pd.DataFrame:
    grids, _ = read_grids(content, ReadOptions(encoding=options.encoding), _has_header, [])
    grid = next(grids)
    head = grid.head()
    top = next((row for row, cells in enumerate(head) if _has_header([cells])), None)
    if top is None:
        raise InputError("has no header with the columns id and date.")
    used = np.any([filled(cells) for cells in grid.columns], axis=0)
    body = grid.take(np.flatnonzero(used & (np.arange(len(grid)) > top)))
    columns: dict[str, Column] = {}
    for position, header in enumerate(head[top]):
        columns.setdefault(_name(header), Column(body, position, header, _name(header)))
    table = pd.DataFrame({name: column.text() for name, column in columns.items() if name})
    table[DATE] = columns[DATE].dates(options.dates, True, list[str]().append)
    for problems in columns[DATE].problems:
        raise InputError(f"{problems['message'][0]}.")
    return table.set_axis(body.places)


def _has_header(rows: Rows) -> int:
    return any({ID, DATE} <= set(map(_name, row)) for row in rows)


def _name(header: str) -> str:
    role, _ = ranked_role(header) or (detail_role(header), 0)
    return role if role in (ID, DATE, SITE) else folded(header)
