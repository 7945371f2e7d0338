"""What the status of IEEE C57.104-2019 needs from a history: rises, rates and recent O2/N2."""

import numpy as np

from dgadiag.classical.screening import Trend, is_sealed
from dgadiag.diagnosis.history.parts import Parts
from dgadiag.diagnosis.history.series import Series
from dgadiag.diagnosis.history.timeline import MONTH, NONE, YEAR, History, at

# IEEE's rate is over the latest 3 to 6 samples, spanning 4 to 24 months.
FEWEST, MOST = 3, 6
SHORTEST, LONGEST = 120, 731  # days
FITTED = 200  # of a monitor's readings, since a robust slope compares every pair


def compute_trend(series: Series, ppm: np.ndarray) -> Trend:
    """The gas's trend at every row."""
    before, confirmed, rate, span = map(series.history.by_row, _fit_trend(series))
    # Acetylene's limit is 0, which rounding error alone must not exceed.
    return Trend((ppm - before).round(9), confirmed.round(9), rate.round(9), span)


def breathed_lately(history: History, parts: Parts) -> np.ndarray:
    """For each row, whether O2/N2 was above 0.2 in the two samples or the month before it."""
    o2, n2 = history.ppm["o2"], history.ppm["n2"]
    known = ~parts.air & (o2 >= 0) & (n2 > 0)
    previous = history.before(known)
    two_back = at(previous, previous, NONE)
    recent = np.minimum(np.maximum(two_back, history.first), history.since(MONTH))
    return history.by_row(history.before(known & ~is_sealed(o2, n2)) >= recent, False)


def _fit_trend(series: Series) -> tuple[np.ndarray, ...]:
    """For each point: the level before it, a rise that it confirms, the rate and its span."""
    history = series.history
    day, level = history.day, history.ppm[series.gas]
    # One odd value makes no trend. A rise is never taken from the bottom of a dip.
    sound = np.where(series.is_odd(series.ppm, series.smooth), series.smooth, series.ppm)
    last, second = at(series.ppm, series.last), at(series.earlier(sound), series.last)
    before = np.where(series.is_odd(last, second), np.fmax(last, second), last)
    before = np.where(history.monitored, series.last_baseline, before)
    between = np.median([second, last, level], axis=0)
    last = np.where(series.is_odd(last, between), between, last)
    # Degassed oil counts as clean from the last sample before, which gives the lowest rate.
    clean_since = at(day, history.previous[series.parts.against])
    clean_since[~np.isnan(series.parts.degassed[series.parts.against])] = np.nan

    confirmed = np.full(len(level), np.nan)
    # Least squares, with time and level measured from the latest point of each window.
    n = np.ones(len(level))
    span, st, sy, stt, sty = np.zeros((5, len(level)))
    later_day, later_level = day, level
    for lag in range(MOST - 1):
        then = series.last - lag
        known = (series.last != NONE) & (then >= series.first - 1)
        member = np.where(known, np.maximum(then, series.first), NONE)
        then_level = at(sound, member) if lag else last
        then_day = np.where(then < series.first, clean_since, at(series.day, member))
        if lag:
            still_up = np.minimum(later_level, level) - then_level
            resampled = (day - later_day <= MONTH) & ~history.monitored & (then >= series.first)
            confirmed = np.fmax(confirmed, np.where(resampled, still_up, np.nan))
        counts = known & (then_day - day >= -LONGEST)
        t, y = np.where(counts, then_day - day, 0), np.where(counts, then_level - level, 0)
        for total, term in ((n, counts), (st, t), (sy, y), (stt, t * t), (sty, t * y)):
            total += term
        span = np.maximum(span, -t)
        later_day, later_level = then_day, then_level
    n[(n < FEWEST) | (span < SHORTEST)] = np.nan
    return before, confirmed, YEAR * (n * sty - st * sy) / (n * stt - st**2), span


def robust_rate(series: Series, point: int, days: float) -> float:
    """A monitor's ppm a day over the last `days`, or since degassing: the Theil-Sen slope."""
    from scipy.stats import theilslopes

    earlier = slice(series.first[point], series.last[point] + 1)
    day = np.append(series.day[earlier], series.history.day[point])
    ppm = np.append(series.ppm[earlier], series.history.ppm[series.gas][point])
    recent = np.flatnonzero((day >= day[-1] - days) & ~np.isnan(ppm))
    recent = recent[:: -(len(recent) // FITTED + 1)]
    return theilslopes(ppm[recent], day[recent]).slope if len(recent) > FEWEST else np.nan
