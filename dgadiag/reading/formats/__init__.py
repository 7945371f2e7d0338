"""Turns a file of any format, which its content tells, into grids of text."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from dgadiag.errors import InputError
from dgadiag.reading.formats import workbooks
from dgadiag.reading.formats.delimited import read_delimited
from dgadiag.reading.formats.encoding import as_utf8
from dgadiag.reading.grid import HEAD_ROWS, Grid, TextRows, filled, matches
from dgadiag.reading.options import ReadOptions


def read_grids(
    content: bytes, options: ReadOptions, score: Callable[[TextRows], int], notes: list[str]
) -> Iterator[Grid]:
    """A workbook's sheets, the hidden ones last, or else one grid. `score` chooses a separator."""
    if content.startswith((workbooks.ZIP, workbooks.OLD_EXCEL)):
        return (_unwrapped(sheet, score) for sheet in workbooks.read_sheets(content, options.sheet))
    if not content or content.isspace():
        raise InputError("is empty.")
    if content.startswith(workbooks.PARQUET):
        return iter([workbooks.read_parquet(content)])
    grid = read_delimited(as_utf8(content, options.encoding, notes), score)
    return iter([_unwrapped(grid, score)])


def _unwrapped(grid: Grid, score: Callable[[TextRows], int]) -> Grid:
    """A CSV that a spreadsheet opened with the wrong separator has each line in one cell."""
    used = list(islice((cells for cells in grid.columns if filled(cells).any()), 2))
    if len(used) != 1 or not matches(used[0][:HEAD_ROWS], r".*[,;\t|].*").any():
        return grid
    try:
        inner = read_delimited("\n".join(used[0].to_pylist()).encode(), score)
    except InputError:
        return grid  # It holds prose.
    if len(inner.columns) < 2 or score(inner.head()) <= score(grid.head()):
        return grid
    return replace(inner, sheet=grid.sheet, hidden=grid.hidden)
