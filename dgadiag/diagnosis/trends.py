"""What the status of IEEE C57.104-2019 needs from a history: rises, rates and recent O2/N2."""

import numpy as np

from dgadiag.classical.method import Gases
from dgadiag.classical.screening import SCREENED, Trend, is_sealed
from dgadiag.diagnosis.history import MONTH, NONE, YEAR, History, at

# IEEE's rate is over the latest 3 to 6 samples, spanning 4 to 24 months.
FEWEST, MOST = 3, 6
SHORTEST, LONGEST = 120, 731  # days


def compute_trends(history: History, gases: Gases) -> dict[str, Trend]:
    """Each gas's trend at every row."""
    trends = {}
    for gas in SCREENED:
        if np.isnan(history.ppm[gas]).all():
            continue
        before, confirmed, rate, span = map(history.by_row, _fit_trend(history, history.ppm[gas]))
        # Acetylene's limit is 0, which rounding error alone must not exceed.
        trends[gas] = Trend((gases[gas] - before).round(9), confirmed.round(9), rate.round(9), span)
    return trends


def breathed_lately(history: History) -> np.ndarray:
    """For each row, whether O2/N2 was above 0.2 in the two samples or the month before it."""
    o2, n2 = history.ppm["o2"], history.ppm["n2"]
    known = history.kept & (o2 >= 0) & (n2 > 0)
    previous = history.before(known)
    two_back = at(previous, previous, NONE)
    recent = np.minimum(np.maximum(two_back, history.first), history.since(MONTH))
    return history.by_row(history.before(known & ~is_sealed(o2, n2)) >= recent, False)


def _fit_trend(history: History, level: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each point: the level before it, a rise that it confirms, the rate and its span."""
    start, day = history.start, history.day
    previous = np.append(history.before(history.kept & ~np.isnan(level)), NONE)
    before, confirmed = np.full((2, len(level)), np.nan)
    # Least squares, with time and level measured from the latest point of each window.
    n = np.ones(len(level))
    span, st, sy, stt, sty = np.zeros((5, len(level)))
    later, later_level = history.points, level
    for lag in range(1, MOST):
        then = previous[later]
        # Degassed oil counts as clean from the last sample before, which gives the lowest rate.
        then_level = level[np.maximum(then, start)]
        known = (then != NONE) & (later >= start) & ~np.isnan(then_level)
        then_level = np.where(known, then_level, np.nan)
        if lag == 1:
            before = then_level
        else:
            still_up = np.minimum(later_level, level) - then_level
            resampled = (day - day[later] <= MONTH) & ~history.monitored
            confirmed = np.fmax(confirmed, np.where(resampled, still_up, np.nan))
        t = day[then] - day
        counts = known & (t >= -LONGEST)
        t, y = np.where(counts, t, 0), np.where(counts, then_level - level, 0)
        for total, term in ((n, counts), (st, t), (sy, y), (stt, t * t), (sty, t * y)):
            total += term
        span = np.maximum(span, -t)
        later, later_level = then, then_level
    n[(n < FEWEST) | (span < SHORTEST)] = np.nan
    return before, confirmed, YEAR * (n * sty - st * sy) / (n * stt - st**2), span


def robust_rate(history: History, point: int, gas: str, days: float) -> float:
    """A monitor's ppm a day over the last `days`: the median slope between its two halves."""
    own = slice(history.first[point], point + 1)
    day, ppm = history.day[own], history.ppm[gas][own]
    recent = (day >= day[-1] - days) & ~np.isnan(ppm)
    day, ppm, half = day[recent], ppm[recent], recent.sum() // 2
    if half < 2:
        return np.nan
    return float(np.median((ppm[-half:] - ppm[:half]) / (day[-half:] - day[:half])))
