"""How much fault gas a transformer has made lately, beyond measurement error.

docs/priority.md gives the rule. Arrays of gases have a row for each key gas.
"""

from dataclasses import dataclass

import numpy as np

from dgadiag.classical.method import Gases
from dgadiag.classical.screening import Limits
from dgadiag.classical.verdict import MEASUREMENT_ERROR, NOISE
from dgadiag.data.names import KEY_GASES
from dgadiag.diagnosis.history import MONTH, NONE, History, next_where, rolling
from dgadiag.diagnosis.problems import lower_bounds
from dgadiag.reading import Reading

# The ppm that make one point. The more energy a gas takes to form, the less of it is needed.
POINT = {"h2": 80, "ch4": 100, "c2h6": 200, "c2h4": 30, "c2h2": 2}
QUARTER, LONG_AGO = 80, 330  # days; short enough for quarterly and yearly samples that come early
LOOKBACKS = (0, 7, 14, MONTH - 1, QUARTER, LONG_AGO)  # 0 is the previous sample.
MONITOR_SETTLES = 14  # days
STILL_RISING = 1.05

_NOISE = np.array([NOISE[gas] for gas in KEY_GASES])[:, None]
_HOT = [KEY_GASES.index("c2h4"), KEY_GASES.index("c2h2")]


@dataclass(frozen=True)
class Score:
    points: np.ndarray
    hot: np.ndarray  # the points from ethylene and acetylene


@dataclass(frozen=True)
class Gassing:
    """For each row of the file."""

    level: np.ndarray  # ppm as measured, or a monitor's median
    held: Score  # of all the gas in the oil
    undated: Score  # of the gases that are not settled, which may all be new
    made: Score  # of the gas that was added
    pace: np.ndarray  # points a month
    added: np.ndarray  # ppm, over the period that made most points; NaN without an earlier value
    clear: np.ndarray  # whether each gas's rise in that period is beyond measurement error
    days: np.ndarray  # of that period; NaN without one
    settled: np.ndarray  # whether each gas's history can tell old gas from new
    jump: np.ndarray  # the points by which a monitor's reading stands above its median


class _Past:
    """One gas's history, which has only the points where that gas was measured."""

    def __init__(self, history: History, ppm: np.ndarray) -> None:
        self.history = history
        measured = history.kept & ~np.isnan(ppm)
        self.previous = history.before(measured)
        following = next_where(measured)
        self.start = following[history.start]
        # Levels from before a degassing are of no use until the gas is measured again.
        self.first = np.where(self.start == history.start, following[history.first], self.start)
        self.known = self.start < history.points
        self.baselines = _baselines(history, ppm, measured, self.previous)

    def settled(self) -> np.ndarray:
        history = self.history
        known_for = history.day - history.day[self.first]
        enough = known_for >= np.where(history.monitored, MONITOR_SETTLES, QUARTER)
        return history.by_row(self.known & enough, False)

    def reference(self, oldest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the baseline of the last point before `oldest`, or else of the first, and
        the days since then. NaN for a row with no earlier point.
        """
        history = self.history
        then = np.maximum(self.previous[oldest], self.first)
        restarted = np.maximum(then, self.start)
        reference = np.fmin(self.baselines[then], self.baselines[restarted])
        span = history.day - history.day[restarted]
        reference[~self.known] = span[~self.known] = np.nan
        return history.by_row(reference), history.by_row(span)


def measure_gassing(history: History, gases: Gases, reading: Reading, own: Limits) -> Gassing:
    sizes = {**POINT, **own.get("point", {})}
    per_ppm = 1 / np.array([sizes[gas] for gas in KEY_GASES])[:, None]

    def score(beyond: np.ndarray) -> Score:
        each = beyond * per_ppm
        return Score(each.sum(axis=0), each[_HOT].sum(axis=0))

    measured = np.array([gases[gas] for gas in KEY_GASES])
    medians = np.array([_medians(history, history.ppm[gas]) for gas in KEY_GASES])
    monitored = history.by_row(history.monitored, False)
    level = measured.copy()
    level[:, monitored] = medians[:, history.point_of[monitored]]

    # Gas below a detection limit may have been there all along.
    for gas, limits in reading.detection_limits.items():
        if gas in KEY_GASES:
            rows = (history.point_of != NONE) & (limits > 0).to_numpy()
            np.fmax.at(medians[KEY_GASES.index(gas)], history.point_of[rows], limits[rows])
    pasts = [_Past(history, ppm) for ppm in medians]

    points, hot, pace = np.zeros((3, len(monitored)))
    added, clear = np.full_like(level, np.nan), np.zeros(level.shape, bool)
    days = np.full(len(monitored), np.nan)
    rising = np.ones(level.shape, bool)
    for lookback in LOOKBACKS:
        oldest = history.since(lookback)
        reference, span = map(
            np.array, zip(*(past.reference(oldest) for past in pasts), strict=True)
        )
        # A step of many months ago is history. A slow climb is not.
        beyond = _beyond_error(level, reference) * rising
        if lookback == QUARTER:
            rising = level > reference * STILL_RISING
        made = score(beyond)
        most = np.flatnonzero(made.points > points)
        added[:, most] = np.maximum(level[:, most] - reference[:, most], 0)
        clear[:, most] = beyond[:, most] > 0
        days[most] = np.where(clear[:, most], span[:, most], 0).max(axis=0)
        points, hot = np.maximum(points, made.points), np.maximum(hot, made.hot)
        # Gaps give the gases different periods, so each rise is scaled to the longest.
        months = np.fmax(span / MONTH, 1)
        longest = months.max(axis=0)
        pace = np.maximum(pace, score(beyond * (longest / months)).points / longest)

    # Behind a lower bound, the gas may have risen by any amount.
    bounded = np.array([lower_bounds(reading, gas) for gas in KEY_GASES])
    settled = np.array([past.settled() for past in pasts]) & ~bounded
    held = _beyond_error(level, 0)
    return Gassing(
        level=level,
        held=score(held),
        undated=score(held * ~settled),
        made=Score(points, hot),
        pace=pace,
        added=added,
        clear=clear,
        days=days,
        settled=settled,
        jump=score(_beyond_error(measured, level)).points,
    )


def fault_gas(gassing: Gassing, rose: np.ndarray) -> Gases:
    """The gas that tells the kind of fault: what was added where it `rose`, and else all of it."""
    # The error of a large old level must not outweigh a small rise that is certain.
    largest_clear = np.where(gassing.clear, gassing.added, 0).max(axis=0)
    # A gas without an earlier value may all have been added.
    compared = rose & ~np.isnan(gassing.added)
    mix = np.where(compared, np.minimum(gassing.added, largest_clear), gassing.level)
    return dict(zip(KEY_GASES, mix, strict=True))


def _beyond_error(level: np.ndarray, reference: np.ndarray | float) -> np.ndarray:
    return np.fmax(level - reference * (1 + MEASUREMENT_ERROR) - _NOISE, 0)


def _medians(history: History, ppm: np.ndarray) -> np.ndarray:
    """A monitor's median of the last day, or of three readings. A sample stands as it is."""
    if not history.monitored.any():
        return ppm
    three = np.maximum(history.points - 2, history.since(7))
    medians = rolling(ppm, np.minimum(history.since(1), three)).median()
    return np.where(history.monitored, medians, ppm)


def _baselines(
    history: History, ppm: np.ndarray, measured: np.ndarray, previous: np.ndarray
) -> np.ndarray:
    """The level that later ones are measured from, such that one low value makes no rise."""
    # The first sample of degassed oil stands alone.
    follows = (previous >= history.start) & ~history.suspect
    before = np.where(follows, ppm[previous], np.nan)
    baseline = np.fmax(ppm, (ppm + before) / 2)
    if history.monitored.any():
        highest = rolling(np.where(measured, ppm, np.nan), history.since(MONTH)).max()
        baseline = np.where(history.monitored, highest, baseline)
    return baseline
