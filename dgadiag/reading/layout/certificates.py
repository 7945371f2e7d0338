"""Tables whose gases run down the page, with results beside limits, methods and remarks."""

import re
from dataclasses import replace

import numpy as np

from dgadiag.dga.names import DATE, ID, KEY_GASES
from dgadiag.errors import InputError
from dgadiag.reading.grid import Grid, texts
from dgadiag.reading.spelling.dates import looks_like_date
from dgadiag.reading.spelling.gases import PPM, gas_header, measure_within
from dgadiag.reading.spelling.headers import names_no_result, names_results, role_of
from dgadiag.reading.spelling.numbers import ABOVE, PLAIN, UNDETECTED, cell_kinds
from dgadiag.reading.spelling.thresholds import are_round, names_limits
from dgadiag.reading.spelling.titles import period_of

_BOUND = re.compile(r"\bmax|\d ?(-|–|to) ?\d|^≤", re.IGNORECASE)


def transpose_certificate(grid: Grid, left: int, notes: list[str]) -> Grid:
    """The grid with a row for each sample. Its first row is column `left`, which names gases."""
    names = grid.columns[left].to_pylist()
    gases = [row for row, name in enumerate(names) if gas_header(name).gas in KEY_GASES]
    _refuse_uneven_rows(grid, gases)
    turned = grid.flip()
    lines = np.array(turned.rows(range(len(turned))), object)
    _spread_merged_names(lines, grid, left)

    beside = range(left + 1, len(lines))
    headings = _headings(lines, left, gases[0])
    # Formulas and units belong to the header, wherever they stand.
    header = [c for c in beside if all(any(gas_header(cell)) for cell in lines[c, gases])]
    results = [c for c in beside if c not in header and _holds_results(lines[c], gases)]
    samples = [c for c in results if not _is_aside(headings[c], lines[c, gases])] or results
    if any(names_results(headings[c]) for c in samples):
        samples = [c for c in samples if _may_be_sample(headings[c], lines[c, gases])]
    left_out = [c for c in beside if c not in header + samples and any(lines[c, gases])]
    if left_out:
        notes.append(f"Skipped as limits, methods or remarks: {turned.row_names(left_out)}.")
    notes.append("The gases stand in rows, so each column is read as a sample.")

    _spread_captions(lines, left, gases[0], samples)
    kept = np.array([*range(left + 1), *header, *samples])
    columns = [texts(cells.tolist()) for cells in lines[kept].T]
    typed = None if turned.typed is None else turned.typed[kept]
    units = [measure_within(headings[c]) or PPM for c in samples]
    if set(units) - {PPM} and not any(measure_within(lines[c, gases[0]]) for c in [left, *header]):
        columns.append(texts([*[""] * left, "unit", *[""] * len(header), *units]))
        typed = None if typed is None else np.pad(typed, ((0, 0), (0, 1)))
    return replace(turned, columns=columns, places=turned.places[kept], typed=typed)


def _refuse_uneven_rows(grid: Grid, rows: list[int]) -> None:
    if grid.fields is not None and len(set(grid.fields[rows])) > 1:
        short, long = rows[grid.fields[rows].argmin()], rows[grid.fields[rows].argmax()]
        raise InputError(
            f"{grid.row_name(long)} has more cells than {grid.row_name(short)}, so the samples do "
            "not line up. Give every gas one cell per sample."
        )


def _headings(lines: np.ndarray, left: int, first_gas: int) -> list[str]:
    """What stands over each column, unless that is the transformers' names."""
    for row in reversed(range(first_gas)):
        cells = lines[left + 1 :, row]
        if any(re.search(r"[^\W\d]{2}", cell) for cell in cells) and not _is_test(lines, left, row):
            return [""] * len(lines) if role_of(lines[left, row]) else lines[:, row].tolist()
    return [""] * len(lines)


def _is_test(lines: np.ndarray, left: int, row: int) -> bool:
    """Whether a row gives a result too, as oxygen's or water's does."""
    numbers = any(re.fullmatch(r"[<\d.,]+", cell) for cell in lines[left + 1 :, row])
    return numbers and bool(lines[left, row]) and not any(map(names_results, lines[:, row]))


def _holds_results(cells: np.ndarray, gases: list[int]) -> bool:
    """A dated column without a number is a sample that awaits its results."""
    kinds = cell_kinds(texts(cells[gases].tolist()))
    dated = any(cells[gases]) and any(map(looks_like_date, cells[: gases[0]]))
    return dated or bool(np.isin(kinds, (PLAIN, UNDETECTED, ABOVE)).any())


def _is_aside(heading: str, cells: np.ndarray) -> bool:
    bounds = sum(bool(_BOUND.search(cell)) for cell in cells) > len(cells) / 2
    return names_limits(heading) or bounds or (names_no_result(heading) and _are_round(cells))


def _may_be_sample(heading: str, cells: np.ndarray) -> bool:
    """Beside a column of results, round numbers are limits under any heading."""
    if names_results(heading) or looks_like_date(heading) or period_of(heading):
        return True
    return not (names_no_result(heading) or _are_round(cells))


def _are_round(cells: np.ndarray) -> bool:
    return are_round([float(cell) for cell in cells if cell.isdecimal()])


def _spread_merged_names(lines: np.ndarray, grid: Grid, left: int) -> None:
    """An id or date that is merged across several samples belongs to each of them."""
    for row, first, last in grid.merged_across:
        if first > left and row < lines.shape[1] and role_of(lines[left, row]):
            lines[first : last + 1, row] = lines[first, row]


def _spread_captions(lines: np.ndarray, left: int, first_gas: int, samples: list[int]) -> None:
    """`Transformer: T1` above the table names its samples, and a date dates a lone one."""
    for row in range(first_gas):
        caption, _, value = lines[left, row].partition(":")
        beside = [c for c in range(left + 1, len(lines)) if lines[c, row]]
        role = role_of(caption)
        if role == ID or (role == DATE and len(samples) == 1):
            if value.strip():
                lines[left, row], lines[samples, row] = caption, value.strip()
            elif beside and beside[0] not in samples:
                lines[samples, row] = lines[beside[0], row]
