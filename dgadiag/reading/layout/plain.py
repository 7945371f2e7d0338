"""What stands above the values of a table without gases: titles, and a header of several rows."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from dgadiag.errors import InputError
from dgadiag.reading.grid import HEAD_ROWS, Grid, TextRows, filled, texts
from dgadiag.reading.spelling.numbers import BLANK, DASH, PLAIN, cell_kinds

_LOOKED_AT = 30  # columns at either side
_ENOUGH_ROWS = 12  # to tell that a word does not come again


def rows_of_one_width(rows: TextRows) -> int:
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def tidy_grid(grid: Grid, header: bool | None, notes: list[str]) -> tuple[Grid, bool | None]:
    """Without blank rows and titles; and `header`, or True if there surely is one.

    A row of another length than the rest is refused.
    """
    used = np.zeros(len(grid), dtype=bool)
    for column in grid.columns:
        used |= filled(column)
        if used.all():
            break
    if used.sum() < 2 or len(grid.columns) < 2:
        raise InputError("needs at least two rows and two columns: features and a label.")
    grid = grid if used.all() else grid.take(np.flatnonzero(used))
    grid, header = _tidy_top(grid, header, notes)
    if grid.fields is not None:
        usual = np.bincount(grid.fields).argmax()
        odd = np.flatnonzero(grid.fields != usual)
        if len(odd):
            raise InputError(
                f"{grid.row_name(odd[0])} has {grid.fields[odd[0]]:,} cells, and most rows have "
                f"{usual:,}. Correct or remove it."
            )
    return grid, header


def _tidy_top(grid: Grid, header: bool | None, notes: list[str]) -> tuple[Grid, bool | None]:
    """The grid without titles and with at most one header row, and whether it surely has one."""
    top = _Top(grid)
    end = top.count_rows_above_values()
    titles = [row for row in range(end) if top.is_title(row)]
    names = [row for row in range(end) if row not in titles]
    if header is False or not names:
        end = next((row for row in range(end) if row not in titles), end)
        if end:
            notes.append(f"Skipped as a title: {grid.row_names(range(end))}.")
        return (grid.take(np.arange(end, len(grid))) if end else grid), header
    if end == 1:
        return grid, header

    main = max(names, key=lambda row: (top.used[row, top.numeric].sum(), top.used[row].sum()))
    others = [row for row in range(end) if row != main]
    notes.append(f"Read as a title or part of the header: {grid.row_names(others)}.")
    merged = _merge(grid, main, [row for row in others if row in names or row == main - 1])
    body = grid.take(np.r_[main, end : len(grid)])
    pairs = zip(merged, body.columns, strict=True)
    columns = [pa.concat_arrays([texts([name]), cells[1:]]) for name, cells in pairs]
    if body.fields is not None:
        body = replace(body, fields=np.r_[max(body.fields[0], top.width), body.fields[1:]])
    return replace(body, columns=columns), True


def _merge(grid: Grid, main: int, others: list[int]) -> list[str]:
    """Other rows give the names that the main one lacks, and tell apart those that it repeats."""
    names = pd.Series(grid.rows([main])[0], dtype="str").replace("", None)
    for row in sorted(others, key=lambda row: abs(row - main)):
        cells = pd.Series(grid.rows([row])[0], dtype="str").replace("", None)
        repeated = names.duplicated(keep=False) & names.notna()
        longer = cells.ffill() + " " + names if row < main else names + " " + cells
        names = names.mask(repeated, longer.fillna(names))
        if cells.count() > 1:
            names = names.fillna(cells)
    return names.fillna("").tolist()


class _Top:
    """The first rows of a grid, in its outer columns."""

    def __init__(self, grid: Grid) -> None:
        head = [column[:HEAD_ROWS] for column in grid.columns]
        if len(head) > 2 * _LOOKED_AT:
            head = head[:_LOOKED_AT] + head[-_LOOKED_AT:]
        cells = pd.DataFrame([column.to_pylist() for column in head]).T
        kinds = cell_kinds(pa.concat_arrays(head)).reshape(len(head), -1).T
        self.used = np.column_stack([filled(column) for column in head])
        self.is_number = kinds == PLAIN
        self.is_text = ~np.isin(kinds, (PLAIN, BLANK, DASH))
        self.recurs = cells.apply(lambda c: c.duplicated(keep=False)).to_numpy(bool) & self.is_text
        lower = slice(len(cells) // 2, None)
        self.numeric = self.is_number[lower].sum(axis=0) > self.is_text[lower].sum(axis=0)
        self.in_table = self.used[lower].any(axis=0)
        self.few_words = len(cells) >= _ENOUGH_ROWS and self.recurs[lower].mean() > 0.9
        self.fields = None if grid.fields is None else grid.fields[:HEAD_ROWS]
        self.width = 0 if self.fields is None else int(np.median(self.fields[lower]))

    def count_rows_above_values(self) -> int:
        end, complete = 0, False
        for row in range(len(self.used) - 1):
            # Among few words, only the first full row can be told from a row of values.
            may_follow = not complete or self.numeric.any() or self.few_words
            if may_follow and self._holds_names(row):
                end = row + 1
                complete |= self._is_full(row) and not self.is_title(row)
            elif self._is_full(row) or complete:
                break
            elif self.is_title(row):
                end = row + 1
        return end

    def is_title(self, row: int) -> bool:
        """A lone cell, or a line of words that is not as long as the table's rows."""
        if self.recurs[row].any() or not self.is_text[row].any():
            return False
        ragged = self.fields is not None and self.fields[row] != self.width
        if ragged and not self.is_number[row].sum() > self.is_text[row].sum():
            return not self._is_full(row) or self._holds_names(row + 1)
        return self.used[row].sum() == 1 and not self.used[row, self.in_table][-1]

    def _holds_names(self, row: int) -> bool:
        if row and not (self.is_text[row] | self.is_number[row]).any():
            return True  # Dashes, where the columns have no units.
        if not self.numeric.any():
            return bool(self.is_text[row].any()) and not self.recurs[row].any()
        words, numbers = self.is_text[row, self.numeric], self.is_number[row, self.numeric]
        return words.sum() > numbers.sum() and not self.recurs[row, ~self.numeric].any()

    def _is_full(self, row: int) -> bool:
        return bool(self.used[row, self.in_table].all())
