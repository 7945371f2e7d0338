"""Every format becomes a grid of text cells, so that one set of rules reads them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dgadiag.reading.limits import MAX_SHEET_CELLS, check_shape

TextRows = Sequence[Sequence[str]]

HEAD_ROWS = 200  # how far down the header may stand


@dataclass(frozen=True)
class Grid:
    columns: list[pa.Array]  # trimmed text; a blank cell is ""
    places: np.ndarray  # each row's number in the file
    typed: np.ndarray | None = None  # rows x columns: stored as a number or date, not as text
    fields: np.ndarray | None = None  # in a text file, how many cells each row has
    separator: str | None = None
    sheet: str | None = None
    hidden: bool = False
    transposed: bool = False
    merged_across: Sequence[tuple[int, int, int]] = ()  # in a sheet: row, first and last column

    def __len__(self) -> int:
        return len(self.places)

    def rows(self, which: Sequence[int] | np.ndarray) -> list[tuple[str, ...]]:
        positions = np.asarray(which, int)
        return list(zip(*(c.take(positions).to_pylist() for c in self.columns), strict=True))

    def head(self) -> list[tuple[str, ...]]:
        return self.rows(range(min(HEAD_ROWS, len(self))))

    def first(self, count: int) -> "Grid":
        return self.take(np.arange(min(len(self), count)))

    def take(self, rows: np.ndarray) -> "Grid":
        unbroken = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        which = slice(rows[0], rows[-1] + 1) if unbroken else rows
        return replace(
            self,
            columns=[c[which] if unbroken else c.take(rows) for c in self.columns],
            places=self.places[which],
            typed=None if self.typed is None else self.typed[which],
            fields=None if self.fields is None else self.fields[which],
        )

    def text(self, column: int) -> pd.Series:
        """The filled cells of a column, by row."""
        return pd.Series(with_nulls(self.columns[column]), dtype="str").dropna()

    def widened(self, width: int) -> "Grid":
        """The grid with blank columns at its right."""
        more = width - len(self.columns)
        typed = None if self.typed is None else np.pad(self.typed, ((0, 0), (0, more)))
        return replace(self, columns=self.columns + [pa.repeat("", len(self))] * more, typed=typed)

    def above(self, other: "Grid") -> "Grid":
        """These rows, and then those of a grid that is as wide."""
        both = range(len(self.columns))
        return Grid(
            [pa.concat_arrays([self.columns[c], other.columns[c]]) for c in both],
            np.r_[self.places, other.places],
            np.column_stack([np.r_[self.typed_in(c), other.typed_in(c)] for c in both]),
        )

    def flip(self) -> "Grid":
        """The grid with its rows as columns."""
        check_shape(len(self.columns), len(self), MAX_SHEET_CELLS)
        return replace(
            self,
            columns=[texts(row) for row in self.rows(range(len(self)))],
            places=np.arange(1, len(self.columns) + 1),
            typed=None if self.typed is None else self.typed.T,
            fields=None,
            transposed=True,
        )

    def typed_in(self, column: int) -> np.ndarray:
        return np.zeros(len(self), bool) if self.typed is None else self.typed[:, column]

    def row_name(self, row: int) -> str:
        """A row of the grid as the user finds it in the file."""
        return place_name(int(self.places[row]), self.transposed)

    def row_names(self, rows: Sequence[int] | np.ndarray, shown: int = 5) -> str:
        more = f" and {len(rows) - shown:,} more" if len(rows) > shown else ""
        return ", ".join(self.row_name(row) for row in rows[:shown]) + more

    def column_name(self, column: int) -> str:
        return place_name(column + 1, not self.transposed)

    def cell_name(self, row: int, header: str) -> str:
        return cell_name(int(self.places[row]), self.transposed, header)


def texts(cells: Sequence[str] | pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column of a grid."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    column = cells if isinstance(cells, pa.Array) else pa.array(cells, pa.string())
    column = column.fill_null("") if column.null_count else column
    # As signed bytes, spaces of every kind are 32 or less. Most columns have none to trim.
    plain = raw_bytes(column).view(np.int8).min(initial=127) > 32
    return column if plain else pc.utf8_trim_whitespace(column)


def _offsets(column: pa.Array) -> np.ndarray:
    """Where each cell starts in the column's text, and where the last one ends."""
    return np.frombuffer(column.buffers()[1], np.int32, len(column) + 1, 4 * column.offset)


def raw_bytes(column: pa.Array) -> np.ndarray:
    """All the cells' UTF-8, end to end. Looking at it is far quicker than a pattern."""
    first, last = _offsets(column)[[0, -1]]
    return np.frombuffer(column.buffers()[2] or b"", np.uint8)[first:last]


def byte_at(column: pa.Array, position: int) -> np.ndarray:
    """Each cell's byte at `position`, which counts from the end if negative; else 0."""
    offsets, text = _offsets(column), raw_bytes(column)
    if not len(text):
        return np.zeros(len(column), np.uint8)
    anchors = offsets[1:] if position < 0 else offsets[:-1]
    found = text.take(np.add(anchors, position - offsets[0], dtype=np.intp), mode="clip")
    shortest = -position if position < 0 else position + 1
    return found * (np.diff(offsets) >= shortest)


def has_digit_at(column: pa.Array, position: int) -> np.ndarray:
    found = byte_at(column, position)
    return (found >= ord("0")) & (found <= ord("9"))


def filled(column: pa.Array) -> np.ndarray:
    offsets = _offsets(column)
    return offsets[1:] > offsets[:-1]


def matches(column: pa.Array, pattern: str) -> np.ndarray:
    """Which cells are, as a whole and in any case, what the RE2 `pattern` describes."""
    found = pc.match_substring_regex(column, f"^(?:{pattern})$", ignore_case=True)
    return found.to_numpy(zero_copy_only=False)


def distinct(column: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """A column's distinct cells, and each row's position among them."""
    encoded = column.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def with_nulls(column: pa.Array) -> pa.Array:
    """The column with null in its blank cells."""
    used = filled(column)
    return column if used.all() else pc.if_else(used, column, None)


def cast(column: pa.Array, kind: pa.DataType) -> np.ndarray | None:
    """The whole column as `kind`, if every cell is blank or plainly of that kind."""
    try:
        # A cast that fails is slow, so a few cells go first.
        with_nulls(column[:500]).cast(kind)
        values = with_nulls(column).cast(kind)
    except pa.ArrowInvalid:
        return None
    return values.to_numpy(zero_copy_only=False, writable=True)


def place_name(number: int, is_column: bool) -> str:
    return f"column {_letters(number)}" if is_column else f"row {number}"


def cell_name(number: int, is_column: bool, header: str) -> str:
    return f"{place_name(number, is_column)}, {'row' if is_column else 'column'} {quoted(header)}"


def _letters(number: int) -> str:
    """A column's name in a spreadsheet: 1 is A, 27 is AA."""
    before, last = divmod(number - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")
