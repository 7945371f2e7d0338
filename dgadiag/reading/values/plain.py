"""The numbers among the cells of a table without gases."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dgadiag.errors import InputError
from dgadiag.reading.grid import Grid
from dgadiag.reading.spelling.numbers import BLANK, DASH, PLAIN, agreed_mark, read_numbers

BLOCK = 2**18  # Cells read at once: few calls for a wide table, little memory for a long one.


class ParsedCells(NamedTuple):
    """Each is rows by columns."""

    values: np.ndarray  # NaN where a cell is no number.
    is_number: np.ndarray
    is_text: np.ndarray  # Neither a number nor missing.


def parse_cells(grid: Grid, decimal: str | None) -> ParsedCells:
    shape = len(grid.columns), len(grid)
    width = max(1, BLOCK // len(grid))
    blocks = []
    for start in range(0, shape[0], width):
        cells = pa.concat_arrays(grid.columns[start : start + width])
        typed = np.zeros(len(cells), bool)
        if grid.typed is not None:
            typed = grid.typed[:, start : start + width].T.ravel()
        blocks.append(read_numbers(cells, typed))
    mark = decimal or agreed_mark(blocks) or ("." if grid.separator == "," else None)
    if mark is None and any(len(block.doubtful) for block in blocks):
        raise InputError(
            "has numbers like 1,234 or 1.234, which read two ways. Give the decimal mark as "
            "data.decimal."
        )
    values = np.concatenate([block.values(mark) for block in blocks]).reshape(shape).T
    kinds = np.concatenate([block.kinds for block in blocks]).reshape(shape).T
    is_number = (kinds == PLAIN) & np.isfinite(values)
    values[~is_number] = np.nan  # "<5" and "ND" are text here, not undetected gas.
    return ParsedCells(values, is_number, ~is_number & (kinds != BLANK) & (kinds != DASH))
