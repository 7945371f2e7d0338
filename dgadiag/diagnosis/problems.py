"""Why a row has no verdict, and what weakens one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dgadiag.classical.screening import SCREENED, Screen
from dgadiag.dga.names import DATE, GASES, ID, KEY_GASES
from dgadiag.diagnosis.reasons import list_gases
from dgadiag.reading import AGE, UNREADABLE, Problem, Reading

INSUFFICIENT_GAS, NO_VALUE = "insufficient gas", "no value for "


def holds_nothing(reading: Reading) -> np.ndarray:
    """Rows of plain zeros, which stand for a sample that was not analysed. Real oil holds CO2."""
    table = reading.table
    oxides = table[table.columns.intersection(["co", "co2"])]
    zeros = (table[list(KEY_GASES)] == 0).all(axis=1) & ~(oxides > 0).any(axis=1)
    return zeros.to_numpy() & ~reading.reports_non_detects()


def lower_bounds(reading: Reading, gas: str) -> np.ndarray:
    """The rows that give `gas` as `>5000` or the like."""
    bounded = np.zeros(len(reading.table), bool)
    bounded[reading.problems_of([Problem.LOWER_BOUND], [gas])["row"]] = True
    return bounded


def row_problems(reading: Reading, screen: Screen, faulty: np.ndarray) -> pd.Series:
    """Of several causes, the one set last here is the most telling."""
    key = reading.table[list(KEY_GASES)]
    problem = pd.Series(None, key.index, dtype="str").mask(holds_nothing(reading), INSUFFICIENT_GAS)

    absent = np.packbits(key.isna().to_numpy(), axis=1, bitorder="little")[:, 0]
    problem = problem.mask(absent > 0, list_gases(KEY_GASES, absent, NO_VALUE))

    # A cell that could hide a fault never lets a row be called normal.
    bounds = _remarks(reading, [Problem.LOWER_BOUND], SCREENED)
    vague = pd.concat([bounds, *_blind_spots(reading, screen, "very_high")], ignore_index=True)
    could_hide = vague["column"].isin(KEY_GASES) | (screen.status()[vague["row"]] == 1)
    unproven = vague[could_hide & ~faulty[vague["row"]]]
    unread = _remarks(reading, UNREADABLE, SCREENED)
    cells = _by_row(pd.concat([unread, unproven]), key.index)
    return reading.reasons().fillna(cells).fillna(problem)


def row_notes(reading: Reading, screen: Screen) -> pd.Series:
    """Remarks on cells that weaken a verdict without ruling it out."""
    unread = _remarks(reading, UNREADABLE, ["o2", "n2", AGE, DATE, ID])
    bounds = _remarks(reading, [Problem.LOWER_BOUND], GASES)
    blind = _blind_spots(reading, screen, "high")
    return _by_row(pd.concat([bounds, *blind, unread]), reading.table.index)


def _remarks(reading: Reading, kinds: Sequence[Problem], columns: Sequence[str]) -> pd.DataFrame:
    found = reading.problems_of(kinds, columns)
    return found[["row", "column"]].assign(message=reading.messages(found))


def _blind_spots(reading: Reading, screen: Screen, test: str) -> list[pd.DataFrame]:
    """Cells such as `<100`, whose detection limit is above the gas's limit in `test`."""
    found = []
    for gas in reading.detection_limits.columns.intersection(KEY_GASES):
        detection = reading.detection_limits[gas].to_numpy(float)
        rows = np.flatnonzero(detection > screen.limit(test, gas))
        messages = [
            f"{gas.upper()} <{ppm:g}: the detection limit is too high to show it normal"
            for ppm in detection[rows]
        ]
        found.append(
            pd.DataFrame({"row": rows, "column": gas, "message": pd.array(messages, "str")})
        )
    return found


def _by_row(remarks: pd.DataFrame, index: pd.Index) -> pd.Series:
    joined = pd.Series(None, index, dtype="str")
    for _, part in remarks.groupby("column", sort=False):
        message = part.drop_duplicates("row").set_index("row")["message"].reindex(index)
        joined = (joined + "; " + message).fillna(joined).fillna(message)
    return joined
