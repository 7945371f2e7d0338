"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dgadiag.data.reading.grid import HEAD_ROWS, Grid, texts
from dgadiag.data.reading.limits import MAX_RAGGED_ROWS, check_shape
from dgadiag.errors import InputError

Rows = Sequence[Sequence[str]]

# Commas and spaces also occur inside headers and numbers, so they lose a tie.
SEPARATORS = "\t;|, "
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030", "cp1251"]
_HEAD_CHARACTERS = 2**20
_INVISIBLE = "\ufeff\u200b\x1a"


def read_delimited(
    content: bytes,
    gas_count: Callable[[Rows], int],
    known_words: Callable[[str], int],
    notes: list[str],
) -> Grid:
    """Read with the encoding that gives most `known_words`, and the separator with most gases."""
    text = _decoded(content, known_words, notes)
    head = text[:_HEAD_CHARACTERS]
    if "\0" in head:
        raise _not_a_table()
    if head.lstrip()[:9].lower().startswith(("<!doctype", "<html", "<?xml", "<table", '{"', "[{")):
        raise InputError("is HTML, XML or JSON. Open it in a spreadsheet and save it as XLSX.")
    heads = {separator: _first_rows(head, separator) for separator in SEPARATORS}
    separator = max(heads, key=lambda s: (gas_count(heads[s]), s != " " and head.count(s) > 0))
    widths = Counter(len(row) for row in heads[separator] if len(row) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return _parsed(*_regular(text, separator), width, separator)


def _decoded(content: bytes, known_words: Callable[[str], int], notes: list[str]) -> str:
    from charset_normalizer import from_bytes

    # A short table is too little for statistics, so every encoding that fits stays in the race.
    fits = from_bytes(content, cp_isolation=ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    best = max(
        fits,
        key=lambda fit: (known_words(str(fit)[:20_000]), "utf_8" in fit.could_be_from_charset),
        default=None,
    )
    if best is None:
        raise _not_a_table()
    if not best.encoding.startswith(("utf", "ascii")):
        notes.append(f"Read as {best.encoding} text. If a name looks garbled, save as CSV UTF-8.")
    text = str(best)
    for mark in _INVISIBLE:
        text = text.replace(mark, "")
    return text


def _not_a_table() -> InputError:
    return InputError(
        "is no table in a known format. Save it as CSV UTF-8, XLSX, XLS, ODS or Parquet."
    )


def _regular(text: str, separator: str) -> tuple[str, str]:
    """The text with single separators and no space before a quote, and that separator."""
    if separator == " ":
        lines = (re.findall(r'"[^"]*"|\S+', line) for line in text.splitlines())
        return "\n".join(map("\t".join, lines)), "\t"
    if '"' in text and ' "' in text:
        text = re.sub(rf'{re.escape(separator)} +"(?!")', separator + '"', text)
    return text, separator


def _first_rows(head: str, separator: str) -> Rows:
    text, delimiter = _regular("".join(islice(io.StringIO(head, None), HEAD_ROWS)), separator)
    try:
        return list(csv.reader(io.StringIO(text), delimiter=delimiter))
    except csv.Error:
        return []


def _parsed(text: str, delimiter: str, width: int, separator: str) -> Grid:
    lines = text.count("\n") or text.count("\r")
    check_shape(lines, width)
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip" if len(ragged) <= MAX_RAGGED_ROWS else "error"

    names = [str(column) for column in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode() + b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        others = [next(csv.reader([row], delimiter=delimiter)) for row in ragged.values()]
    except (pa.ArrowInvalid, csv.Error):
        raise InputError(
            'its rows do not line up. Look for a quote (") that is never closed, or save the '
            "file again from a spreadsheet."
        ) from None
    columns = [texts(column) for column in table.columns]
    fields = np.full(len(table) + len(others), width)
    if others:
        fields[list(ragged)] = list(map(len, others))
        check_shape(len(fields), fields.max())
        columns = _interleaved(columns, others, fields != width)
    grid = Grid(columns, np.arange(1, len(fields) + 1), fields=fields, separator=separator)
    if len(grid) <= lines:
        _refuse_swallowed_rows(grid, delimiter, width)
    return grid


def _interleaved(columns: list[pa.Array], others: Rows, is_other: np.ndarray) -> list[pa.Array]:
    """`columns` with the rows `others` put back in their places."""
    order = np.argsort(np.argsort(is_other, kind="stable"))
    extra = [texts(cells) for cells in zip_longest(*others, fillvalue="")]
    blank, blank_extra = pa.repeat("", len(columns[0])), pa.repeat("", len(others))
    return [
        pa.concat_arrays([a if a is not None else blank, b if b is not None else blank_extra]).take(
            order
        )
        for a, b in zip_longest(columns, extra)
    ]


def _refuse_swallowed_rows(grid: Grid, delimiter: str, width: int) -> None:
    """A quote that is never closed takes the rows below into its cell."""
    mark = re.escape(delimiter)
    row_inside = rf"[\r\n]([^\r\n{mark}]*{mark}){{{min(max(width - 1, 4), 100)}}}"
    for column in grid.columns:
        row = pc.index(pc.match_substring_regex(column, row_inside), True).as_py()
        if row >= 0:
            raise InputError(
                f'{grid.row_name(row)} opens a quote (") that takes in the rows below it. '
                "Close or remove the quote."
            )
