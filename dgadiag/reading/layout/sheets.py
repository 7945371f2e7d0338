"""Sorts a workbook's sheets, so that none with numbers is passed over in silence."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dgadiag.dga.names import KEY_GASES
from dgadiag.errors import InputError
from dgadiag.reading.grid import HEAD_ROWS, Grid, filled, matches
from dgadiag.reading.layout.header import best_row, count_gases, find_table, gases_by_position
from dgadiag.reading.layout.long_format import gas_column
from dgadiag.reading.options import ReadOptions, option_hint
from dgadiag.reading.spelling.numbers import BLANK, DASH, TEXT, cell_kinds
from dgadiag.reading.spelling.titles import own_name
from dgadiag.reading.table import SampleTable, TableOrigin, naming

_ALL = len(KEY_GASES)
_FEWEST_NUMBERS = 3  # A cover page may have a year and a report's number.
_FEWEST_HEADERS = 3  # cells; fewer are a title
# A file's tables, and the rows with numbers of each visible sheet in which none is found.
Found = tuple[list[SampleTable], list[Grid]]


class _Sheet(NamedTuple):
    grid: Grid
    gases: int  # how many key gases it has
    start: Grid  # itself, or the sheet that it continues


def find_tables(file: str, grids: list[Grid], options: ReadOptions, first_only: bool) -> Found:
    """With `first_only`, the tables are the first and those that continue it."""
    sheets = _counted([grid for grid in grids if any(map(any, grid.head()))], options)
    if not sheets:
        raise InputError(f"{file}: {'that sheet ' if options.sheet else ''}is empty.")
    first = max(sheets, key=lambda sheet: sheet.gases)  # Hidden sheets come last.
    # One gas too few is a missing value, where another sheet shows that the workbook has them all.
    needed = _ALL - (first.gases == _ALL and not first_only)
    tables, unread, others = [], [], []
    for sheet in sheets:
        is_wanted = not sheet.grid.hidden and (sheet.start is first.start or not first_only)
        if sheet is first or (is_wanted and sheet.gases >= needed):
            tables.append(_find_table(file, sheet, options, padded=first.gases == _ALL))
        elif sheet.gases >= needed:
            others.append(repr(sheet.grid.sheet))
        elif not sheet.grid.hidden and len(rows := _number_rows(sheet.grid)):
            unread.append(rows)
    if len(tables) == 1:
        tables[0].origin = tables[0].origin._replace(sheet=None)
    if others:
        tables[0].notes.append(
            f"Read sheet {first.grid.sheet!r}, and not {', '.join(others)}, where gases stand too. "
            f"To read one of those: {option_hint('sheet', 'NAME')}."
        )
    return tables, unread


def _find_table(file: str, sheet: _Sheet, options: ReadOptions, padded: bool) -> SampleTable:
    name, start = sheet.grid.sheet, sheet.start.sheet
    origin = TableOrigin(file, name, name if own_name(name or "") else start)
    with naming(origin):
        table = find_table(sheet.grid, origin, options)
    if name != start:
        table.notes.append(f"Without a header, so read as going on from {start!r}.")
    if padded and sheet.gases < _ALL:
        absent = min(set(KEY_GASES) - {*table.gases, *options.columns}, default=KEY_GASES[0])
        table.notes.append(f"No column for {absent}, which is read as missing.")
        table.body = table.body.widened(len(table.headers) + 1)
        table.headers, table.gases = [*table.headers, absent], [*table.gases, absent]
        table.measures.append(None)
    return table


def _counted(grids: list[Grid], options: ReadOptions) -> list[_Sheet]:
    """A sheet that goes on from the last table without a header gets that table's header."""
    sheets: list[_Sheet] = []
    for grid in grids:
        last = next((sheet.start for sheet in reversed(sheets) if sheet.gases == _ALL), None)
        if last and (headed := _under_header_of(last, grid, options)):
            sheets.append(_Sheet(headed, _ALL, last))
            continue
        count = count_gases(grid.head(), options)
        if count < _ALL and gas_column(grid, options) is not None:
            count = _ALL  # Sorted by test, its first rows do not show them all.
        if gases_by_position(options) and len(_number_rows(grid)):
            count = min(count + len(gases_by_position(options)), _ALL)
        sheets.append(_Sheet(grid, count, grid))
    return sheets


def _under_header_of(last: Grid, grid: Grid, options: ReadOptions) -> Grid | None:
    """`grid` below the header of `last`, if it has none and its columns hold the same kinds."""
    header, across = best_row(last.head(), options)
    if across < _ALL and gas_column(last, options) is None:
        return None
    start, own_start = _first_values(last, header), _first_values(grid, 0)
    above = grid.rows(range(own_start))
    if any(sum(map(bool, row)) >= _FEWEST_HEADERS for row in above):
        return None
    width = max(len(last.columns), len(grid.columns))
    last, body = last.widened(width), grid.widened(width).take(np.arange(own_start, len(grid)))
    numeric = _numeric_columns(last.take(np.arange(start, len(last))))
    if not any(numeric) or numeric != _numeric_columns(body):
        return None
    return replace(last.first(start).above(body), sheet=grid.sheet, hidden=grid.hidden)


def _first_values(grid: Grid, start: int) -> int:
    """The first row from `start` that has a number among several cells."""
    head = grid.first(HEAD_ROWS)
    cells = sum(filled(column).astype(int) for column in head.columns)
    rows = np.flatnonzero(_numbers(head).any(axis=0) & (cells >= _FEWEST_HEADERS))
    return next((int(row) for row in rows if row >= start), len(head))


def _numeric_columns(body: Grid) -> list[bool]:
    numbers = _numbers(body.first(HEAD_ROWS))
    return (2 * numbers.sum(axis=1) > numbers.any(axis=0).sum()).tolist()


def _number_rows(grid: Grid) -> Grid:
    # One cell may hold a whole line of a text file.
    lines = [matches(column, r"(.*[,;\t| ]\d+){5}.*") for column in grid.columns]
    counts = (_numbers(grid) + _FEWEST_NUMBERS * np.array(lines)).sum(axis=0)
    return grid.take(np.flatnonzero(counts if counts.sum() >= _FEWEST_NUMBERS else []))


def _numbers(grid: Grid) -> np.ndarray:
    """Columns by rows: which cells hold a number, or a result such as `ND`."""
    return ~np.isin([cell_kinds(column) for column in grid.columns], (BLANK, DASH, TEXT))
