"""Tells samples from the other rows of a table: blanks, remarks, totals and repeated headers."""

import re
from collections.abc import Sequence

import numpy as np

from dgadiag.dga.names import DATE, GASES, ID, KEY_GASES
from dgadiag.errors import InputError
from dgadiag.reading.grid import Grid, filled, has_digit_at, matches
from dgadiag.reading.layout.summaries import described, find_summaries
from dgadiag.reading.problems import Problem, records
from dgadiag.reading.spelling.dates import looks_like_date
from dgadiag.reading.spelling.gases import PPM, gas_header
from dgadiag.reading.spelling.thresholds import may_name_limits
from dgadiag.reading.table import SampleTable
from dgadiag.reading.words import shape_of

_SOME_NUMBER = r"\PL*\d\PL*"
# A footnote, a caption or a whole sentence. "#2 GSU" and "Main Street Sub T1" are names.
_REMARK = re.compile(r"^[#*(]\D|\D:|(\S+\s+){6}\S|(\S+\s+){3}\S*[^\W\d]\.$|[。：]|(?i:^page \d)")


def select_samples(table: SampleTable) -> None:
    """Leaves the rows that may be samples, with a problem for each that is in doubt."""
    table.body = _without_remarks(table)
    if not len(table.body):
        return
    proven, doubts = find_summaries(table.body, table.roles)
    if proven.any():
        places = table.body.row_names(np.flatnonzero(proven))
        table.notes.append(f"Skipped as a total or statistic of other rows: {places}.")
        table.body = table.body.take(np.flatnonzero(~proven))
    body, sheet = table.body, table.origin.sheet
    if sheet and may_name_limits(sheet) and DATE not in table.roles:
        table.problems.append(records(Problem.SHEET_OF_LIMITS, np.arange(len(body)), sheet))
    for row, (kind, text) in doubts.items():
        table.problems.append(records(kind, [row - proven[:row].sum()], text))
    if body.fields is not None and (width := table.header_fields):
        rows = np.flatnonzero(_misaligned(body, body.fields, width, table.notes))
        counts = body.fields[rows].astype(str)
        table.problems.append(records(Problem.MISALIGNED, rows, counts, detail=str(width)))


def _without_remarks(table: SampleTable) -> Grid:
    body, roles = table.body, table.roles
    gases = {column: role for role, column in roles.items() if role in GASES}
    first = body.columns[roles[KEY_GASES[0]]]
    gasless = np.flatnonzero(~(has_digit_at(first, 0) & has_digit_at(first, -1)))
    for column in gases:
        gasless = gasless[~matches(body.columns[column].take(gasless), _SOME_NUMBER)]
    suspects = body.take(gasless)
    used = sum(filled(column).astype(int) for column in suspects.columns)
    worded = np.any([filled(suspects.columns[column]) for column in gases], axis=0)

    keep = np.ones(len(body), bool)
    keep[gasless[used == 0]] = False
    trailing = np.sum(gasless == np.arange(len(body) - len(gasless), len(body)))
    last_reading = len(body) - 1 - trailing
    doubtful = gasless[(used > 0) & (worded | (used <= 2))]
    skipped = []
    for row, cells in zip(doubtful, body.rows(doubtful), strict=True):
        apart = row > last_reading >= 0 and not keep[row - 1]
        if _repeats_header(table, row, cells, gases) or _is_remark(table, row, cells, apart):
            keep[row] = False
            skipped.append(row)

    if skipped:
        table.notes.append(f"Skipped as a remark or repeated header: {body.row_names(skipped)}.")
    return body.take(np.flatnonzero(keep))


def _misaligned(body: Grid, fields: np.ndarray, header_fields: int, notes: list[str]) -> np.ndarray:
    """The rows of a text file whose cells may not stand under their headers."""
    if body.separator == " ":  # A blank cell leaves no trace between spaces.
        return fields != header_fields
    shifted = np.zeros(len(body), bool)
    for column in body.columns[header_fields:]:
        shifted |= filled(column)
    # "12,5" in a comma-separated row can push nothing but a blank past the header.
    long = fields > max(header_fields, np.median(fields[:1000]))
    last = filled(body.columns[header_fields - 1])
    if not last[~long].all():
        shifted |= long & last
    named = max(c for c in range(header_fields) if filled(body.columns[c]).any() or c == 0) + 1
    short = np.flatnonzero(fields < named)
    if len(short):
        notes.append(
            f"Shorter than the header, so read as ending in blanks: {body.row_names(short)}."
        )
    return shifted


def _repeats_header(
    table: SampleTable, row: int, cells: Sequence[str], gases: dict[int, str]
) -> bool:
    found = {column: gas_header(cells[column]) for column in gases if cells[column]}
    if found and all(cells[column] == table.headers[column] for column in found):
        return True
    elsewhere = sum(gas_header(cell).gas in KEY_GASES for cell in cells) >= 3
    if not elsewhere and not (len(found) >= 3 and all(map(any, found.values()))):
        return False
    if len(found) < len(KEY_GASES) or not all(
        any(cell)
        and cell.gas in (None, gases[column])
        and cell.measure in (None, table.measures[column] or PPM)
        for column, cell in found.items()
    ):
        raise InputError(
            f"{table.body.row_name(row)} starts a second table, with other columns or units. "
            "Give each table its own file or sheet."
        )
    return True


def _is_remark(table: SampleTable, row: int, cells: Sequence[str], below_table: bool) -> bool:
    """Whether a row without a reading is a remark, and not a sample that awaits its results."""
    body, used = table.body, [cell for cell in cells if cell]
    if not "".join(cells).strip("-–—=_:+") and (row == 0 or max(map(len, cells)) > 2):
        return True  # A drawn line, or the dashes of a row of measures.
    own, date, label = described(cells, table.roles)
    first = body.columns[table.roles.get(ID, 0)][0].as_py()
    has_id = row > 0 and any(map(str.isdigit, own)) and shape_of(own) == shape_of(first)
    is_dated = looks_like_date(date) and not below_table and not cells[0].endswith(":")
    if len(used) > 2 or has_id or is_dated:
        return False
    is_alone = body.fields is not None and body.fields[row] == 1
    is_stray = len(used) == 1 and not (own or date or label)
    return below_table or is_alone or is_stray or bool(_REMARK.search(used[0][:200]))
