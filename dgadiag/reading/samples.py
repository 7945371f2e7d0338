"""From a file's bytes to a clean table."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from dgadiag.data.names import DATE, GASES, ID, KEY_GASES, LABEL
from dgadiag.errors import InputError
from dgadiag.reading.cells import Column
from dgadiag.reading.column_names import is_row_numbering
from dgadiag.reading.compartments import set_apart
from dgadiag.reading.details import read_details
from dgadiag.reading.formats import read_grids
from dgadiag.reading.gas_names import PPM, TO_PPM
from dgadiag.reading.grid import Grid, filled, matches, quoted
from dgadiag.reading.layout import Layout, count_gases, find_layout
from dgadiag.reading.measures import row_powers, stated_measure
from dgadiag.reading.numbers import BLANK, DASH, PLAIN, Numbers, agreed_mark, read_numbers
from dgadiag.reading.options import AGE, ROLES, ReadOptions, cure
from dgadiag.reading.result import Reading, in_row_order, remarks
from dgadiag.reading.roles import assign_roles
from dgadiag.reading.rows import find_misaligned, select_samples

_CODE = r"0\d+|\d{16,}|\+\d{8,}"  # digits that would not survive as a number


def read_content(name: str, content: bytes, options: ReadOptions, need_dates: bool) -> Reading:
    notes: list[str] = []
    return read_grid(name, _choose_grid(content, options, notes), options, need_dates, notes)


def sheets_with_gases(content: bytes, options: ReadOptions, notes: list[str]) -> list[Grid]:
    """Every visible sheet that has all the key gases, or else the grid that comes nearest."""
    grids, names = read_grids(content, options, partial(count_gases, options=options), notes)
    if not names:
        return list(grids)
    counted = [(count_gases(grid.head(), options), grid) for grid in grids]
    whole = [grid for count, grid in counted if count == len(KEY_GASES)]
    chosen = [grid for grid in whole if not grid.hidden] or whole
    if not chosen:
        return [_choose_grid(content, options, notes)]
    read = {grid.sheet for grid in chosen}
    left = [repr(grid.sheet) for count, grid in counted if count > 1 and grid.sheet not in read]
    if left:
        notes.append(
            f"Not read, as hidden or without some key gases: sheet {', '.join(left)}. "
            f"To read one: {cure('sheet', 'NAME')}."
        )
    return chosen


def read_grid(
    name: str, grid: Grid, options: ReadOptions, need_dates: bool, notes: list[str]
) -> Reading:
    return set_apart(read_rows(name, grid, options, need_dates, notes))


def read_rows(
    name: str, grid: Grid, options: ReadOptions, need_dates: bool, notes: list[str]
) -> Reading:
    """A reading whose compartments and fluids are not yet set apart."""
    layout = find_layout(grid, options)
    notes += layout.notes
    roles = assign_roles(layout, options, notes)
    body, doubts = select_samples(layout, roles, notes)
    shifted = find_misaligned(body, layout.header_fields, notes)
    columns = _columns(layout, body, roles)
    numbers = _numeric_columns(columns, shifted)
    marks = _decimal_marks(numbers, body, options)
    powers = row_powers(layout.headers, body)
    if np.any(powers):
        notes.append("Gases are converted to ppm from the unit that each row gives.")

    values: dict[str, np.ndarray | pd.Series] = {}
    for key, column in columns.items():
        if key in GASES:
            measure = stated_measure(layout, column.position)
            if measure not in (None, PPM):
                notes.append(
                    f"{quoted(column.header)} is in {measure}, read as ppm × 1e{TO_PPM[measure]}."
                )
            power = TO_PPM[measure] if measure else powers
            values[key] = column.gas(numbers[key], marks[key], power, options)
        elif key in numbers:
            values[key] = column.measurement(numbers[key], marks[key])
        elif key == DATE:
            values[key] = column.dates(options.dates, need_dates, notes.append)
        elif key == ID:
            values[key] = column.names()
        else:
            values[key] = column.labels(options.labels) if key == LABEL else column.text()

    problems = [part for column in columns.values() for part in column.problems]
    if shifted.any():
        problems += [_shift_problems(layout, body, shifted, key) for key in numbers]
    table = pd.DataFrame(values, copy=False)
    details = read_details(table, columns, layout, grid.sheet, options, notes)
    if details.age is not None:
        table[AGE] = table[AGE].fillna(details.age) if AGE in table else details.age
    limits = {key: column.limits for key, column in columns.items() if column.limits is not None}
    return Reading(
        name=name,
        table=table,
        places=body.places,
        date_text=columns[DATE].text() if DATE in columns else None,
        problems=in_row_order(problems),
        flags=in_row_order(part for column in columns.values() for part in column.flags),
        headers={key: column.header for key, column in columns.items()},
        notes=notes,
        sideways=np.full(len(table), body.transposed),
        unread={key: columns[key].unread() for key in numbers if key not in GASES},
        identity=details.identity,
        descriptions=details.descriptions,
        set_aside=doubts,
        detection_limits=pd.DataFrame(limits, table.index, copy=False),
        origins=table[[]],
    )


def _choose_grid(content: bytes, options: ReadOptions, notes: list[str]) -> Grid:
    """The first sheet that has every key gas, or else the one that comes nearest."""
    grids, names = read_grids(content, options, partial(count_gases, options=options), notes)
    if not names:
        return next(grids)
    best, most = None, -1
    for grid in grids:
        head = grid.head()
        count = count_gases(head, options)
        if count > most and any(map(any, head)):
            best, most = grid, count
        if most == len(KEY_GASES):
            break
    if best is None:
        raise InputError("is empty." if options.sheet is None else "that sheet is empty.")
    if options.sheet is None and len(names) > 1:
        others = ", ".join(repr(name) for name in names if name != best.sheet)
        notes.append(
            f"Read sheet {best.sheet!r}, the first that holds gases. "
            f"For another ({others}): {cure('sheet', 'NAME')}."
        )
    return best


def _columns(layout: Layout, body: Grid, roles: dict[str, int]) -> dict[str, Column]:
    """The clean table's columns by name: id, date, gases, label, age, then the rest."""
    order = [role for role in (ID, DATE, *GASES, LABEL, AGE) if role in roles]
    columns = {r: Column(body, roles[r], layout.headers[roles[r]], r) for r in order}
    for position, header in enumerate(layout.headers[: layout.header_fields]):
        if position in roles.values() or not (header or filled(body.columns[position]).any()):
            continue
        name = header or body.column_name(position)
        while name in columns or name in ROLES:
            name += f" ({body.column_name(position)})"
        columns[name] = Column(body, position, header, name)
    return columns


def _numeric_columns(columns: dict[str, Column], shifted: np.ndarray) -> dict[str, Numbers]:
    numeric = {}
    for name, column in columns.items():
        required = name in GASES or name == AGE
        if not required and (name in ROLES or is_row_numbering(column.header)):
            continue
        cells = pc.if_else(shifted, "", column.cells) if shifted.any() else column.cells
        numbers = read_numbers(cells, column.body.typed_in(column.position))
        if required or _is_measurement(column, numbers):
            numeric[name] = numbers
    return numeric


def _is_measurement(column: Column, numbers: Numbers) -> bool:
    plain = np.count_nonzero(numbers.kinds == PLAIN)
    used = np.count_nonzero((numbers.kinds != BLANK) & (numbers.kinds != DASH))
    if 2 * plain <= used:
        return False
    digits = column.cells.filter(pc.ascii_is_decimal(pc.ascii_ltrim(column.cells, "+")))
    return not matches(digits.unique(), _CODE).any()


def _decimal_marks(
    numbers: dict[str, Numbers], body: Grid, options: ReadOptions
) -> dict[str, str | None]:
    """For each column, the mark that settles a cell like 1,234, if anything does."""
    doubtful = [name for name, column in numbers.items() if len(column.doubtful)]
    marks: dict[str, str | None] = dict.fromkeys(numbers, options.decimal)
    if options.decimal or not doubtful:
        return marks
    gases = [numbers[name] for name in numbers if name in GASES]
    in_file = agreed_mark(gases, numbers.values())
    # A point in another column proves nothing about the gases: 03.2024 and 2.1 may be names.
    gas_mark = None if in_file == "." and not agreed_mark(gases) else in_file
    # Where commas separate the cells and no number holds one, a point is a decimal point.
    if body.separator == "," and not any(map(_holds_comma, numbers.values())):
        in_file = gas_mark = "."
    for name in doubtful:
        elsewhere = gas_mark if name in GASES else in_file
        marks[name] = agreed_mark([numbers[name]]) if numbers[name].marks else elsewhere
    return marks


def _holds_comma(numbers: Numbers) -> bool:
    thousands = np.abs(numbers.with_point[numbers.doubtful]) > np.abs(numbers.with_comma)
    return "," in numbers.marks or bool(thousands.any())


def _shift_problems(layout: Layout, body: Grid, shifted: np.ndarray, name: str) -> pd.DataFrame:
    assert body.fields is not None
    rows = np.flatnonzero(shifted)
    cause = (
        "a blank cell or a space in one" if body.separator == " " else f"a stray {body.separator!r}"
    )
    messages = [
        f"{body.row_name(row)} has {body.fields[row]} cells and the header has "
        f"{layout.header_fields}: look for {cause}"
        for row in rows.tolist()
    ]
    return remarks(rows, name, messages)
