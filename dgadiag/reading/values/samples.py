"""From a table's cells to the clean samples."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from dgadiag.dga.names import DATE, GASES, ID, KEY_GASES, LABEL
from dgadiag.errors import InputError
from dgadiag.reading.grid import Grid, distinct, filled, matches, quoted
from dgadiag.reading.options import AGE, BUILT, COMPARTMENT, DETAILS, ROLES, SERIAL, ReadOptions
from dgadiag.reading.problems import Problem, in_row_order, records
from dgadiag.reading.result import NAME, PLACE, SIDEWAYS, TABLE, Reading
from dgadiag.reading.spelling.dates import read_years
from dgadiag.reading.spelling.equipment import is_other_equipment
from dgadiag.reading.spelling.gases import NOT_BY_VOLUME, PPM, TO_PPM, gas_header
from dgadiag.reading.spelling.headers import holds_measures, names_rows
from dgadiag.reading.spelling.numbers import PLAIN, Numbers, decimal_marks, read_numbers
from dgadiag.reading.table import SampleTable, TableOrigin
from dgadiag.reading.values.cells import MOST_YEARS, SampleColumn
from dgadiag.reading.words import find, is_one_of

_CODE = r"0\d+|\d{16,}|\+\d{8,}"  # digits that would not survive as a number


def read_values(table: SampleTable, options: ReadOptions, need_dates: bool) -> Reading:
    notes, columns = table.notes, _columns(table)
    row_problems = in_row_order(table.problems)
    misaligned = row_problems[row_problems["kind"] == Problem.MISALIGNED]
    numbers = _numeric_columns(table, columns, misaligned["row"].to_numpy())
    marks = decimal_marks(numbers, table.body.separator, options.decimal)
    powers = _row_powers(table)

    values: dict[str, np.ndarray | pd.Series] = {}
    for name, column in columns.items():
        if name in GASES:
            measure = table.measures[column.position]
            if measure not in (None, PPM):
                factor = f"1e{TO_PPM[measure]}"
                notes.append(f"{quoted(column.header)} is in {measure}, read as ppm × {factor}.")
            power = TO_PPM[measure] if measure else powers
            values[name] = column.gas(numbers[name], marks[name], power, options)
        elif name in numbers:
            values[name] = column.measurement(numbers[name], marks[name])
        elif name == DATE:
            values[name] = column.dates(options.dates, need_dates, notes)
        elif name == ID:
            values[name] = column.names()
        else:
            values[name] = column.labels(options.labels) if name == LABEL else column.text()
    samples = pd.DataFrame(values, copy=False)
    if BUILT in table.roles and DATE in samples:
        ages = samples[DATE].dt.year - read_years(table.body.columns[table.roles[BUILT]])
        ages = ages.where(ages.between(0, MOST_YEARS))
        samples[AGE] = samples[AGE].fillna(ages) if AGE in samples else ages

    problems = [
        row_problems.drop(misaligned.index),
        *(found for column in columns.values() for found in column.problems),
        *(misaligned.assign(column=name) for name in numbers if len(misaligned)),
    ]
    headers = {name: column.header for name, column in columns.items()}
    reading = Reading([table.origin], samples, in_row_order(problems), headers, notes)
    return reading.with_details(_details(table, columns, samples))


def unread_rows(file: str, rows: Grid) -> Reading:
    """A sheet's rows that nothing explains, as samples without gases that say so."""
    samples = pd.DataFrame(np.nan, range(len(rows)), list(KEY_GASES))
    problems = records(Problem.UNREAD_SHEET, samples.index, str(rows.sheet))
    reading = Reading([TableOrigin(file, rows.sheet)], samples, problems, {}, [])
    return reading.with_details(_places(rows))


def _places(body: Grid) -> dict[str, object]:
    return {
        TABLE: np.int32(0),
        PLACE: pd.Series(body.places, copy=False),
        SIDEWAYS: body.transposed,
    }


def _columns(table: SampleTable) -> dict[str, SampleColumn]:
    """The clean table's columns by name: id, date, gases, label, age, then the rest."""
    body, headers = table.body, table.headers
    roles = {r: table.roles[r] for r in (ID, DATE, *GASES, LABEL, AGE) if r in table.roles}
    columns = {role: SampleColumn(body, c, headers[c], role) for role, c in roles.items()}
    for position, header in enumerate(headers[: table.header_fields]):
        if position in roles.values() or not (header or filled(body.columns[position]).any()):
            continue
        name = header or body.column_name(position)
        while name in columns or name in ROLES:
            name += f" ({body.column_name(position)})"
        columns[name] = SampleColumn(body, position, header, name)
    return columns


def _details(
    table: SampleTable, columns: dict[str, SampleColumn], samples: pd.DataFrame
) -> dict[str, object]:
    body, roles = table.body, table.roles
    details = _places(body)
    limits = {gas: column.limits for gas, column in columns.items() if column.limits is not None}
    details |= pd.DataFrame(limits, copy=False).items()
    if DATE in columns:
        details[DATE] = columns[DATE].text()
    if ID in roles and roles[ID] != roles.get(SERIAL):
        details[NAME] = samples[ID]
    if is_other_equipment(table.affix):
        details[COMPARTMENT] = table.affix
    for role in DETAILS:
        if role in roles and (ID in roles or role != SERIAL):
            details[role] = SampleColumn(
                body, roles[role], table.headers[roles[role]], role
            ).names()
    return details


def _numeric_columns(
    table: SampleTable, columns: dict[str, SampleColumn], misaligned: np.ndarray
) -> dict[str, Numbers]:
    numeric = {}
    lost = np.isin(np.arange(len(table.body)), misaligned) if len(misaligned) else None
    for name, column in columns.items():
        required = name in GASES or name == AGE
        is_serial = column.position == table.roles.get(SERIAL) or find(name, "header.serial")
        if not required and (name in ROLES or is_serial or names_rows(column.header)):
            continue
        cells = column.cells if lost is None else pc.if_else(lost, "", column.cells)
        numbers = read_numbers(cells, column.body.typed_in(column.position))
        if required or _is_measurement(column, numbers):
            numeric[name] = numbers
    return numeric


def _is_measurement(column: SampleColumn, numbers: Numbers) -> bool:
    plain = np.count_nonzero(numbers.kinds == PLAIN)
    if plain <= np.count_nonzero(numbers.is_text()):
        return False
    digits = column.cells.filter(pc.ascii_is_decimal(pc.ascii_ltrim(column.cells, "+")))
    # Among long whole numbers, 4471-B is a serial number and no slip.
    are_long = len(digits) == plain and pc.mean(pc.utf8_length(digits)).as_py() >= 4
    if are_long and matches(column.cells.filter(numbers.kinds != PLAIN), r"[^<>]*\d{3}.*").any():
        return False
    return not matches(digits.unique(), _CODE).any()


def _row_powers(table: SampleTable) -> np.ndarray | int:
    """The power of ten that takes each row to ppm, where a column gives the rows' measures."""
    columns = zip(table.headers, table.body.columns, strict=True)
    header, cells = next((pair for pair in columns if holds_measures(*pair)), ("", None))
    if cells is None:
        return 0
    words, codes = distinct(cells)
    powers = []
    for code, word in enumerate(words.to_pylist()):
        measure = PPM if is_one_of(word, "cell.no_unit") else gas_header(word).measure
        if measure is None or measure in NOT_BY_VOLUME:
            cell = f"{table.body.cell_name(int(np.argmax(codes == code)), header)}: {quoted(word)}"
            raise InputError(f"{cell} does not convert to ppm. Use ppm, ppb, mL/L or % vol.")
        powers.append(TO_PPM[measure])
    if any(powers):
        table.notes.append("Gases are converted to ppm from the unit that each row gives.")
    return np.array(powers)[codes]
