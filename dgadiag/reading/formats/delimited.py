"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dgadiag.dga.names import KEY_GASES
from dgadiag.errors import InputError
from dgadiag.reading.grid import HEAD_ROWS, Grid, TextRows, texts
from dgadiag.reading.limits import MAX_RAGGED_ROWS, check_shape

# Commas and spaces also occur inside headers and numbers, so they lose a tie.
SEPARATORS = "\t;|, "
_HEAD_BYTES = 2**20
_BINARY = re.compile(r"^%PDF|[\x01-\x08]")
_MARKUP = ("<!doctype", "<html", "<?xml", "<table", '{"', "[{")


def read_delimited(content: bytes, score: Callable[[TextRows], int]) -> Grid:
    """Read UTF-8 text with the separator under which its first rows get the best `score`."""
    head = content[:_HEAD_BYTES].decode(errors="ignore")
    if _BINARY.search(head[:1000]):
        raise InputError(
            "is no table in a known format. Save it as CSV UTF-8, XLSX, XLS, ODS or Parquet."
        )
    if head.lstrip()[:9].lower().startswith(_MARKUP):
        raise InputError("is HTML, XML or JSON. Open it in a spreadsheet and save it as XLSX.")
    head = "".join(islice(io.StringIO(head, newline=None), HEAD_ROWS))
    heads = {separator: _first_rows(head, separator) for separator in SEPARATORS}
    # Spaces cut any header into words. They are separators only if other rows are as long.
    lengths = Counter(map(len, heads[" "]))
    scored = heads | {" ": [row for row in heads[" "] if lengths[len(row)] > 1]}
    separator = max(heads, key=lambda mark: (score(scored[mark]), mark in head))
    widths = Counter(len(row) for row in heads[separator] if len(row) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    breaks = np.frombuffer(content, np.uint8) == ord("\n" if b"\n" in content else "\r")
    lines = int(np.count_nonzero(breaks))
    check_shape(lines, max(width, len(KEY_GASES)))
    grid = _parse(*_regularise(content.removesuffix(b"\x1a"), separator), width, separator)
    if not breaks[-1:].all():  # The last line has no end.
        lines += 1
    if b'"' in content and len(grid) != lines:
        _refuse_swallowed_rows(grid, separator, width)
    return grid


def _regularise(content: bytes, separator: str) -> tuple[bytes, str]:
    """The text with single separators and no space before a quote, and that separator."""
    if separator == " ":
        lines = (re.findall(rb'"[^"]*"|\S+', line) for line in content.splitlines())
        return b"\n".join(map(b"\t".join, lines)), "\t"
    if b'"' in content and b' "' in content:
        mark = separator.encode()
        content = re.sub(re.escape(mark) + rb' +"(?!")', mark + b'"', content)
    return content, separator


def _first_rows(head: str, separator: str) -> TextRows:
    content, delimiter = _regularise(head.encode(), separator)
    try:
        return list(csv.reader(io.StringIO(content.decode()), delimiter=delimiter))
    except csv.Error:
        return []


def _parse(content: bytes, delimiter: str, width: int, separator: str) -> Grid:
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip" if len(ragged) <= MAX_RAGGED_ROWS else "error"

    names = [str(column) for column in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content if content.endswith(b"\n") else content + b"\n"),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(content) + 2
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                quote_char=b'"' in content and '"',  # Without quotes, parsing is quicker.
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
        widest = max((row.count(delimiter) + 1 for row in ragged.values()), default=0)
        check_shape(len(table) + len(ragged), widest)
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
        columns = _interleave(columns, others, fields != width)
    return Grid(columns, np.arange(1, len(fields) + 1), fields=fields, separator=separator)


def _interleave(columns: list[pa.Array], others: TextRows, is_other: np.ndarray) -> list[pa.Array]:
    """`columns` with the rows `others` put back in their places."""
    order = np.argsort(np.argsort(is_other, kind="stable"))
    extra = [texts(cells) for cells in zip_longest(*others, fillvalue="")]
    width = max(len(columns), len(extra))
    usual = columns + [pa.repeat("", len(columns[0]))] * (width - len(columns))
    extra += [pa.repeat("", len(others))] * (width - len(extra))
    return [pa.concat_arrays([a, b]).take(order) for a, b in zip(usual, extra, strict=True)]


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
