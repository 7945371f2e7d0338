"""Any labelled table. It knows no gases: numbers stay as they are, and words are categories."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from dgadiag.categories import as_categories
from dgadiag.errors import InputError, unknown
from dgadiag.reading.formats import read_grids
from dgadiag.reading.formats.matlab import MATLAB, read_matlab
from dgadiag.reading.formats.sources import read_bytes
from dgadiag.reading.grid import Grid, quoted
from dgadiag.reading.layout.plain import rows_of_one_width, tidy_grid
from dgadiag.reading.options import POSITION, ReadOptions
from dgadiag.reading.table import naming
from dgadiag.reading.values.plain import ParsedCells, parse_cells

LABEL_HEADERS = "class", "label", "target", "fault"
MOSTLY_NUMBERS = 0.8  # Above this share of numbers, a word is a slip and not a category.
FEWEST_COUNTED = 5  # In fewer rows a feature may step by 1 too, so a counter must start at 0 or 1.
# Fewer marks than in a column of numbers: among words, "none" and "Na" are categories.
_MISSING = r"[-–—]?|\?|#?N/?A|n/a|nan|NaN|null|NULL|<NA>"


@dataclass(frozen=True)
class TableOptions:
    """A column is named by its header, or as `#3` by its position. An empty `group` is none."""

    header: bool | None = None  # None: as the first row suggests.
    label: str | None = None
    group: str | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  # As written -> class.
    sheet: str | int | None = None
    decimal: str | None = None
    encoding: str | None = None


class PlainTable(NamedTuple):
    features: pd.DataFrame  # Floats and text, in the file's order.
    labels: pd.Series
    groups: pd.Series  # Missing for a row that belongs with no other.
    notes: list[str]
    places: np.ndarray  # Each row's number in the file, from 1.


class _Columns(NamedTuple):
    """What a MAT file or a grid holds, below any header."""

    names: list[str]
    values: np.ndarray  # NaN where a cell is no number.
    written: Callable[[int], list[str]]  # A column as text.
    is_feature: np.ndarray
    has_words: np.ndarray
    labels: list[str]
    group: int | None
    places: np.ndarray


def read_table(source: str, options: TableOptions) -> PlainTable:
    notes: list[str] = []
    how = ReadOptions(sheet=options.sheet, encoding=options.encoding)
    with naming(source):
        content = read_bytes(source)
        if content.startswith(MATLAB):
            return _build_table(_matlab_columns(content, options), options, notes)
        grid = next(read_grids(content, how, rows_of_one_width, notes))
        grid, header = tidy_grid(grid, options.header, notes)
        options = replace(options, header=header)
        del content
        return _build_table(_grid_columns(grid, options, notes), options, notes)


def _build_table(columns: _Columns, options: TableOptions, notes: list[str]) -> PlainTable:
    names, values, written, is_feature, has_words, labels, group, places = columns
    kept = is_feature & ~_mask(options.ignore, names)
    if group is not None:
        kept[group] = False
    kept &= ~_find_row_counters(values, kept, names, notes)
    categorical = kept & (has_words | _mask(options.categorical, names))
    numeric = kept & ~categorical
    parts = [
        pd.DataFrame(values[:, numeric], columns=list(compress(names, numeric)), copy=False),
        *(_words(written(c)).rename(names[c]) for c in np.flatnonzero(categorical).tolist()),
    ]
    return PlainTable(
        pd.concat(parts, axis="columns")[list(compress(names, kept))],
        _classes(labels, options.labels),
        _words([""] * len(values) if group is None else written(group)),
        notes,
        places,
    )


def _matlab_columns(content: bytes, options: TableOptions) -> _Columns:
    X, labels = read_matlab(content, options.label)
    names = _names([""] * X.shape[1])
    group = _role(options.group, [], names)
    every = np.ones(len(names), bool)
    rows = np.arange(1, len(X) + 1)
    return _Columns(names, X, lambda c: list(map(str, X[:, c])), every, ~every, labels, group, rows)


def _grid_columns(grid: Grid, options: TableOptions, notes: list[str]) -> _Columns:
    cells = parse_cells(grid, options.decimal)
    used = (cells.is_number[1:] | cells.is_text[1:]).any(axis=0)
    if not used.any():
        raise InputError("has no values below its first row.")
    last = int(np.flatnonzero(used)[-1])
    header = _has_header(grid, cells, last, options) if options.header is None else options.header
    names = _names(list(grid.rows([0])[0]) if header else [""] * len(used))
    top = 1 if header else 0

    def written(column: int) -> list[str]:
        return grid.columns[column][top:].to_pylist()

    label = _role(options.label, LABEL_HEADERS, names)
    label = last if label is None else label
    group = _role(options.group, ["id"], names)
    notes.append(
        f"Read {'with' if header else 'without'} a header; the label is {quoted(names[label])}"
        f"{'' if group is None else f', and {quoted(names[group])} groups the rows'}."
    )
    numbers, words = cells.is_number[top:].sum(axis=0), cells.is_text[top:].sum(axis=0)
    is_feature = numbers + words > 0
    is_feature[[column for column in (label, group) if column is not None]] = False
    lone_word = (words == 1) & (numbers > 1)  # In a short table, its share says nothing.
    slips = is_feature & (words > 0) & (lone_word | (numbers > MOSTLY_NUMBERS * (numbers + words)))
    slips &= ~_mask([*options.ignore, *options.categorical], names)
    if slips.any():
        column = int(slips.argmax())
        row = int(cells.is_text[top:, column].argmax())
        raise InputError(
            f"{grid.cell_name(row + top, names[column])} holds {quoted(written(column)[row])} "
            "among numbers. Correct or empty it, or list the column under data.categorical."
        )
    values, rows = cells.values[top:], grid.places[top:]
    return _Columns(names, values, written, is_feature, words > 0, written(label), group, rows)


def _mask(chosen: Sequence[str], names: list[str]) -> np.ndarray:
    return np.isin(np.arange(len(names)), [_position(name, names) for name in chosen])


def _find_row_counters(
    values: np.ndarray, among: np.ndarray, names: list[str], notes: list[str]
) -> np.ndarray:
    """Columns that count up or down, with a few skips. Sorted by class, they tell the label."""
    steps = np.diff(values, axis=0)
    steps *= np.sign(steps[:1])
    counters = among & (steps >= 1).all(axis=0) & (2 * (steps == 1).sum(axis=0) > len(steps))
    if len(values) < FEWEST_COUNTED:
        counters &= np.isin(values[0], (0, 1)) & (np.diff(values, axis=0) == 1).all(axis=0)
        counters &= len(values) > 2
    if counters.any():
        notes.append(f"Left out, as they count the rows: {', '.join(compress(names, counters))}.")
    return counters


def _has_header(grid: Grid, cells: ParsedCells, last: int, options: TableOptions) -> bool:
    """Whether the first row has words above numbers, counts the columns, or has a lone label."""
    numeric = cells.is_number[1:].sum(axis=0) > cells.is_text[1:].sum(axis=0)
    if numeric.any() and cells.is_text[0, numeric].mean() >= 0.5:
        return True
    first = grid.rows([0])[0]
    if any(name in first for name in (options.label, options.group) if name):
        return True
    counting = tuple(map(str, range(len(first) + 1)))
    if len(first) > 3 and first in (counting[:-1], counting[1:]):
        return True
    label = _position(options.label, _names([""] * len(first)), last) if options.label else last
    # In a short table a label may be alone by chance, but a header's other words are alone too.
    worded = np.flatnonzero(cells.is_text[0])[:50].tolist()
    recurring = sum(first[c] in grid.columns[c][1:].to_pylist() for c in worded)
    if recurring and 2 * recurring >= len(worded) - 1:
        return False
    return bool(cells.is_text[0, label]) and grid.columns[label].to_pylist().count(first[label]) < 2


def _names(headers: list[str]) -> list[str]:
    names = [header or f"x{number}" for number, header in enumerate(headers, start=1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"{count} columns are called {quoted(name)}. Rename them, or set data.header to false "
            "if the first row holds values."
        )
    return names


def _role(named: str | None, usual: Sequence[str], names: list[str]) -> int | None:
    """The column that the user named, or else the first of the `usual` names that is there."""
    if named is not None:
        return _position(named, names) if named else None
    folded = [name.casefold() for name in names]
    return next((folded.index(name) for name in usual if name in folded), None)


def _position(name: str, names: list[str], otherwise: int | None = None) -> int:
    if name in names:
        return names.index(name)
    if POSITION.fullmatch(name) and int(name[1:]) <= len(names):
        return int(name[1:]) - 1
    if otherwise is None:
        raise unknown("column", name, names if len(names) <= 50 else ())
    return otherwise


def _words(cells: list[str]) -> pd.Series:
    words = as_categories(pd.Series(cells))
    return words.mask(words.str.fullmatch(_MISSING))


def _classes(cells: list[str], own: Mapping[str, str]) -> pd.Series:
    mapped = dict(zip(_words(list(own)), own.values(), strict=True))
    return _words(cells).map(lambda label: mapped.get(label, label), na_action="ignore")
