"""Finds the table in a grid: its header, and which way it runs."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import numpy as np

from dgadiag.dga.names import DATE, GASES, KEY_GASES
from dgadiag.errors import InputError
from dgadiag.reading.grid import Grid, TextRows, filled, quoted
from dgadiag.reading.layout.certificates import transpose_certificate
from dgadiag.reading.layout.long_format import gas_column, gas_named, widen
from dgadiag.reading.options import POSITION, ReadOptions, option_hint
from dgadiag.reading.spelling.dates import looks_like_date
from dgadiag.reading.spelling.equipment import is_main_tank, is_other_equipment
from dgadiag.reading.spelling.gases import (
    NOT_BY_VOLUME,
    PPM,
    affixed_gases,
    gas_header,
    measure_within,
)
from dgadiag.reading.spelling.headers import role_of
from dgadiag.reading.spelling.thresholds import are_round, may_name_limits
from dgadiag.reading.table import SampleTable, TableOrigin
from dgadiag.reading.words import folded, is_one_of

_VALUE = re.compile(r"<?[\d.,]*\d|ND")
_MEASUREMENT = re.compile(r"[:=] ?[\d.,]+ ?\D+$")  # Total gas: 6.5 % vol


def count_gases(rows: TextRows, options: ReadOptions) -> int:
    """The most key gases that one row or one column names."""
    across = best_row(rows, options)[1]
    return across if across == len(KEY_GASES) else max(across, _best_column(rows, options)[1])


def find_table(grid: Grid, origin: TableOrigin, options: ReadOptions) -> SampleTable:
    notes: list[str] = []
    grid, top = _upright(grid, options, notes)
    rows = grid.head()
    fields = None if grid.fields is None else int(grid.fields[top])
    if _holds_values(rows[top]) and _starts_with_values(rows) and not count_gases(rows, options):
        headers = _positions_as_headers(len(grid.columns), options)
        unknown: list[str | None] = [None] * len(headers)
        return SampleTable(origin, grid, headers, unknown, unknown, header_fields=fields)

    headers = list(rows[top])
    gases, affix = _gases_of(headers, options, notes)
    named = [c for c, h in enumerate(headers) if gases[c] or folded(h) in options.named_gases]
    if top:
        above = rows[top - 1]
        headers = [h or (a if role_of(a) else "") for h, a in zip(headers, above, strict=True)]
    end = top + 1
    while end < len(rows) and _continues_header(rows[end], headers, named):
        headers = [header or below for header, below in zip(headers, rows[end], strict=True)]
        end += 1
    measures = [_measure(rows[:end], top, c, c in named) for c in range(len(headers))]

    body = grid.take(np.arange(end, len(grid)))
    if grid.transposed:
        headers = _row_headers(headers, body, min(named, default=0))
    gases = [gas or gas_header(header).gas for gas, header in zip(gases, headers, strict=True)]
    return SampleTable(origin, body, headers, gases, measures, affix, fields, notes)


def gases_by_position(options: ReadOptions) -> set[str]:
    return {gas for gas in KEY_GASES if POSITION.fullmatch(options.columns.get(gas, ""))}


def _upright(grid: Grid, options: ReadOptions, notes: list[str]) -> tuple[Grid, int]:
    """The grid with a row for each sample and a column for each gas, and the row of its header."""
    rows = grid.head()
    top, across = best_row(rows, options)
    if across < len(KEY_GASES):
        left, down = _best_column(rows, options)
        if (across <= down or across <= 1) and (names := gas_column(grid, options)) is not None:
            return widen(grid, names, options, notes), 0
        if down > across:
            return transpose_certificate(grid, left, notes), left
    if not across:
        return grid, max(range(len(rows)), key=lambda row: sum(map(bool, rows[row])))
    if (lower := _below_limits(rows, top, options)) > top:
        notes.append(f"Skipped as a table of limits: all above {grid.row_name(lower)}.")
        return grid.take(np.arange(lower, len(grid))), 0
    return grid, top


def _measure(rows: TextRows, top: int, column: int, is_gas: bool) -> str | None:
    """The measure that a column's header states, or else the rows below it, or else a title."""
    title = _title_with_measure(rows[:top], column)
    stated = [measure_within(row[column]) for row in rows[top:]]
    measure = next(filter(None, stated), gas_header(title).measure)
    if is_gas and not measure and (mentioned := measure_within(title)) not in (None, PPM):
        raise InputError(
            f"the title {quoted(title)} mentions {mentioned}, which may or may not be "
            "the gases' unit. Put their unit in their headers, as in 'H2 (ppm)'."
        )
    return measure


def _best_column(rows: TextRows, options: ReadOptions) -> tuple[int, int]:
    return _best(zip_longest(*rows, fillvalue=""), options)


def best_row(rows: TextRows, options: ReadOptions) -> tuple[int, int]:
    """The first row that names the most key gases, and how many it names."""
    top, count = _best(rows, options)
    if count < len(KEY_GASES):
        for number, cells in enumerate(rows):
            if len(cells) >= len(KEY_GASES) and not _holds_values(cells) and affixed_gases(cells):
                return number, len(KEY_GASES)
    return top, count


def _best(lines: Iterable[Sequence[str]], options: ReadOptions) -> tuple[int, int]:
    best, most = 0, 0
    for number, cells in enumerate(lines):
        words = {cell for cell in cells if cell and (options.named_gases or not cell[0].isdigit())}
        count = len({gas_named(word, options) for word in words}.intersection(KEY_GASES))
        if count > most:
            best, most = number, count
        if most == len(KEY_GASES):
            break
    return best, most


def _continues_header(row: Sequence[str], headers: list[str], gas_columns: list[int]) -> bool:
    """Whether a row gives the gases' measures, or their names in another form."""
    below = [(gas_header(row[c]), gas_header(headers[c]).gas) for c in gas_columns if row[c]]
    return bool(below) and all(any(cell) and cell.gas in (None, gas) for cell, gas in below)


def _title_with_measure(titles: TextRows, column: int) -> str:
    """The nearest title over a column that names a measure. It reaches right, to the next one."""
    for row in reversed(titles):
        title = next((cell for cell in reversed(row[: column + 1][-50:]) if cell), "")
        measure = measure_within(title)
        # "Humidity 45 %" and "Water 8 mg/kg" in a title say nothing about the gases.
        aside = measure in NOT_BY_VOLUME or _MEASUREMENT.search(title[:200])
        if gas_header(title).measure or (measure and not aside):
            return title
    return ""


def _row_headers(headers: list[str], body: Grid, first_gas: int) -> list[str]:
    """Headers of a flipped table, without its titles and with a name for its top row."""
    used = [filled(column).any() for column in body.columns]
    headers = [h if u or gas_header(h).gas else "" for h, u in zip(headers, used, strict=True)]
    is_corner = [not header or is_one_of(header, "header.gases") for header in headers]
    top = next((c for c in range(first_gas) if used[c] and is_corner[c]), None)
    if top is not None:
        cells = [cell for cell in body.columns[top].to_pylist() if cell]
        dated = 2 * sum(map(looks_like_date, cells)) >= len(cells)
        headers[top] = DATE if dated else "sample"
    return headers


def _below_limits(rows: TextRows, top: int, options: ReadOptions) -> int:
    """The header of the samples, where a small table of limits stands above it."""
    below, count = _best(rows[top + 1 :], options)
    lower = top + 1 + below
    if count < len(KEY_GASES) or rows[lower] == rows[top]:
        return top
    gases = [c for c, header in enumerate(rows[top]) if gas_header(header).gas in KEY_GASES]
    between = [row for row in rows[top + 1 : lower] if any(row[c][:1].isdigit() for c in gases)]
    # Under a header without an id or date, a few round numbers are limits in any language.
    plainer = any(map(role_of, rows[lower])) and not any(map(role_of, rows[top]))
    for row in between:
        values = [float(row[c]) for c in gases if row[c].isdecimal()]
        named = may_name_limits(next(filter(None, row))) and not any(map(looks_like_date, row))
        if not named and not (plainer and len(between) <= 4 and are_round(values)):
            return top
    return lower if between else top


def _positions_as_headers(width: int, options: ReadOptions) -> list[str]:
    if gases_by_position(options) != set(KEY_GASES):
        raise InputError(
            "has no header, so there is no column for h2, ch4, c2h6, c2h4, c2h2. Add a first row "
            "that names the columns, or give all five by position: --column h2='#2' "
            "--column ch4='#3' and so on (data.columns in a config). For experiments on a table "
            "without gases, set data.kind to table."
        )
    named = {header for role, header in options.columns.items() if role in GASES}
    return [f"#{number}" if f"#{number}" in named else "" for number in range(1, width + 1)]


def _holds_values(row: Sequence[str]) -> bool:
    return sum(bool(_VALUE.fullmatch(cell)) for cell in row) >= len(KEY_GASES)


def _starts_with_values(rows: TextRows) -> bool:
    cells = [cell for cell in next(filter(any, rows)) if cell]
    return 2 * sum(bool(_VALUE.fullmatch(cell)) for cell in cells) >= len(cells)


def _gases_of(
    headers: list[str], options: ReadOptions, notes: list[str]
) -> tuple[list[str | None], str]:
    """The gas that each header names, and the words that all of those have beside it."""
    gases = [gas_header(header).gas for header in headers]
    affixes = {} if {*gases, *options.columns} >= set(KEY_GASES) else affixed_gases(headers)
    main = [affix for affix in affixes if not is_other_equipment(affix)] or list(affixes)
    main = list(filter(is_main_tank, main)) or main
    if len(main) > 1:
        first, second = (quoted(headers[min(affixes[affix])]) for affix in main[:2])
        raise InputError(
            f"has several sets of gases, as in {first} and {second}. Give each its own rows or "
            f"sheet, or choose each gas's column with {option_hint('column', 'GAS=HEADER')}."
        )
    if not main:
        return gases, ""
    others = [quoted(other) for other in affixes if other != main[0]]
    notes.append(
        f"The gases are read from the columns marked {quoted(main[0])}."
        + (f" Those marked {', '.join(others)} are not read as gases." if others else "")
    )
    return [affixes[main[0]].get(column, gas) for column, gas in enumerate(gases)], main[0]
