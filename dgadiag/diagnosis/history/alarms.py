"""An `act` leaves an alarm, which stays open while its gas is there."""

import numpy as np
import pandas as pd

from dgadiag.classical.screening import Screen
from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis.history.gassing import (
    C2H2,
    C2H6,
    FAST,
    MUCH_HOT_GAS,
    NEW_GAS,
    RISING,
    STABLE,
    Gassing,
)
from dgadiag.diagnosis.history.series import Series, usual_error
from dgadiag.diagnosis.history.timeline import NONE, History, at, last_where

STABLE_DAYS = 730  # that close an alarm
STEP = 0.2  # A further rise by this share of the level starts those days again.


def open_alarms(
    gassing: Gassing, screen: Screen, undated: np.ndarray, row_of: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the grade of an open alarm, and the row that raised it or NONE.

    `undated` marks the gases that made a row `act` by their level, without a history.
    `row_of` is the row that stands for each point.
    """
    history, parts = gassing.history, gassing.parts
    points = _alarming_points(gassing, screen, undated)[:, row_of]
    counts = (points > 0) & (points >= np.minimum(NEW_GAS, points.max(axis=0)))
    counts[C2H6] = False  # Healthy oil can make and keep any amount of ethane.
    # Without a carbon oxide, nothing shows that the sample after several gases rose is sound.
    unclear = at(counts.sum(axis=0) > 1, history.previous, False) & ~history.monitored
    unclear &= np.isnan(history.ppm["co2"]) & np.isnan(history.ppm["co"])

    grade, raised = np.full(len(gassing.grade), STABLE), np.full(len(gassing.grade), NONE)
    for row in np.flatnonzero(counts.any(axis=1)).tolist():
        gas, point, level = KEY_GASES[row], gassing.point[row, 0], gassing.level[row]
        added = np.where(counts[row], points[row] * point, np.nan)
        baseline = level[row_of] - added
        half, trace = baseline + added / 2, baseline + usual_error(gas, baseline) + point
        # Gas of unknown age may be old, but much acetylene is an arc whenever it was made.
        seen = ~undated[row, row_of] | (row == C2H2) & (points[row] >= MUCH_HOT_GAS)

        episode = _episodes(gassing, row, counts[row], row_of)
        there = np.fmax(level, history.by_row(_level_before(gassing.series[gas], unclear)))
        # After degassing, a trace of the old gas means nothing.
        for earned, thresholds, groups in (
            (RISING, np.where(seen, trace, np.nan), episode + parts.new_oil),
            (RISING, half, episode),
            (FAST, np.where(seen, half, np.nan), episode),
        ):
            lowest, source = _lowest_before(history, thresholds, groups)
            holds = (there >= history.by_row(lowest)) & (earned >= grade)
            rows = np.flatnonzero(holds & ~(gassing.excused[row] & (earned == FAST)))
            grade[rows], raised[rows] = earned, row_of[source[history.point_of[rows]]]
    return grade, raised


def _alarming_points(gassing: Gassing, screen: Screen, undated: np.ndarray) -> np.ndarray:
    """The whole rise of each key gas that made a row `act`."""
    ppm = np.where(undated, gassing.level, 0)
    for row, gas in enumerate(KEY_GASES):
        extreme = screen.fails("extreme_rise", gas) & ~gassing.jumped
        if extreme.any():
            ppm[row, extreme] = screen.trends[gas].rise[extreme]
    fast = (gassing.grade == FAST) & (gassing.rise.points > 0)
    return np.where(fast, gassing.rise.ppm, ppm) / gassing.point


def _episodes(gassing: Gassing, row: int, raises: np.ndarray, row_of: np.ndarray) -> np.ndarray:
    """A number for each point, which changes after two stable years of a gas, or a closing."""
    history, rise = gassing.history, gassing.rise
    stepped = (rise.points[row] >= NEW_GAS) & (rise.ppm[row] > STEP * gassing.level[row])
    last_rise = at(history.day, history.before(raises | (stepped & ~rise.steady)[row_of]))
    goes_on = (history.day - last_rise < STABLE_DAYS) & ~(gassing.parts.closed >= last_rise)
    return np.cumsum(~goes_on)


def _level_before(series: Series, unclear: np.ndarray) -> np.ndarray:
    """The lower of each point's last two samples, so that one low value closes no alarm."""
    both = np.fmin(series.ppm, series.earlier(series.ppm))
    return np.where(unclear, at(series.ppm, series.last), at(both, series.last))


def _lowest_before(
    history: History, values: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the lowest earlier value of its group, and the last point that halved it."""
    lowest = pd.Series(values).fillna(np.inf).groupby(groups).cummin().to_numpy()
    continues = at(groups, history.previous, NONE) == groups
    before = np.where(continues, at(lowest, history.previous), np.inf)
    return before, last_where(values < before / 2)
