"""One gas in one part of a history: the earlier levels that a sample is measured from."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from dgadiag.classical.verdict import MEASUREMENT_ERROR, NOISE
from dgadiag.diagnosis.history.parts import Parts
from dgadiag.diagnosis.history.timeline import NONE, RECALL, SECONDS, History, at, clock, rolling

# The ppm that make one point. The more energy a gas takes to form, the less of it is needed.
# The carbon oxides are judged apart from the others, by IEEE's limits for a rise.
POINT = {"h2": 80, "ch4": 100, "c2h6": 200, "c2h4": 30, "c2h2": 2, "co": 250, "co2": 2500}
_NOISE = {**NOISE, "co": 25, "co2": 250}
LEFT = 0.1  # The share of each gas that a recorded degassing is taken to leave.
# A history's own error is a multiple of the scatter of its latest steps.
SCATTERS, STEPS = 2.4, 8


def usual_error(gas: str, ppm: np.ndarray) -> np.ndarray:
    """The rise that two samples can show by error alone, if nothing else is known."""
    return MEASUREMENT_ERROR * ppm + _NOISE[gas]


class Anchor(NamedTuple):
    """For each point, an earlier level; NaN if there is none."""

    ppm: np.ndarray
    day: np.ndarray
    error: np.ndarray  # the rise from it that measurement error can explain


class Series:
    """Its members are the points that measured the gas, in order of part and time.

    For each point, `first` and `last` are the members that it is compared with; `last` may be NONE.
    """

    def __init__(self, history: History, parts: Parts, gas: str, undetected: np.ndarray) -> None:
        """`undetected` is each point's detection limit, where the gas was below it."""
        self.history, self.parts, self.gas = history, parts, gas
        measured = ~np.isnan(history.ppm[gas][parts.order])
        self.members, self._counts = parts.order[measured], np.r_[0, np.cumsum(measured)]
        self.part = parts.own[self.members]
        sizes = np.bincount(self.part, minlength=len(history.day))
        starts = np.cumsum(sizes) - sizes
        self.place = np.arange(len(self.part)) - starts[self.part]
        # The last sample before a recorded degassing stands for the oil just after it, which
        # held no more than the next sample shows.
        degassed, ppm = parts.degassed[self.members], history.ppm[gas][self.members]
        following = np.where(np.roll(self.place, -1) > 0, np.roll(ppm, -1), np.inf)
        self.ppm = np.where(np.isnan(degassed), ppm, np.minimum(LEFT * ppm, following))
        self.day = np.fmax(history.day[self.members], degassed)
        self._undetected = undetected[self.members]
        self.first = starts[parts.against]
        last = self._counts[parts.count_up_to(history.points, history.day - 1 / SECONDS)] - 1
        self.last = np.where(last >= self.first, last, NONE)

    def earlier(self, values: np.ndarray, steps: int = 1) -> np.ndarray:
        """For each member, the value of the one that many `steps` before it in its part."""
        return np.where(self.place >= steps, np.roll(values, steps), np.nan)

    @cached_property
    def level(self) -> np.ndarray:
        """For each point: a monitor's median of the last day, or of three readings."""
        history, ppm = self.history, self.history.ppm[self.gas]
        if not history.monitored.any():
            return ppm
        starts = np.minimum(np.maximum(history.day_start, self.parts.new_oil), history.points)
        return np.where(history.monitored, rolling(ppm, starts).median(), ppm)

    @cached_property
    def _levels(self) -> np.ndarray:
        """Each member's `level`. The first of a part stands alone."""
        return np.where(self.place > 0, self.level[self.members], self.ppm)

    @cached_property
    def smooth(self) -> np.ndarray:
        """The median of each member and its two neighbours: a climb stays, an odd value goes."""
        inner = (self.place > 0) & (np.roll(self.place, -1) > 0)
        if not inner.any():
            return self.ppm
        from scipy.ndimage import median_filter  # A single sample need not wait for SciPy.

        return np.where(inner, median_filter(self.ppm, 3), self.ppm)

    def is_odd(self, ppm: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """Off by a factor of two, and by a point."""
        lower, gap = np.minimum(ppm, expected), np.abs(ppm - expected)
        return gap >= np.maximum(lower, POINT[self.gas])

    @cached_property
    def _error_factors(self) -> np.ndarray:
        """Each member's error, as a multiple of the usual one. It shrinks as samples agree."""
        before = self.earlier(self._levels)
        step = (self._levels - before) / usual_error(self.gas, (self._levels + before) / 2)
        # A step like the one before it is a trend, and no scatter.
        scatter = np.fmin(np.abs(step), np.abs(step - self.earlier(step)))
        square = (SCATTERS * scatter) ** 2
        total = 1 + sum(np.nan_to_num(self.earlier(square, lag)) for lag in range(STEPS))
        # The usual error counts as one step.
        return np.minimum(np.sqrt(total / (1 + np.minimum(self.place, STEPS))), 1)

    @cached_property
    def _baselines(self) -> np.ndarray:
        """Two rows: each member's level as later points see it, and as the very next one does."""
        history, members = self.history, self.members
        baselines = np.array([self.smooth, np.fmax(self.ppm, self.earlier(self.smooth))])
        if (monitored := history.monitored[members]).any():
            # A monitor's gas follows the load, so only gas above its highest recent level is new.
            times = clock(self.part, self.day)
            recent = np.searchsorted(times, times - RECALL * SECONDS)
            # Degassing can take months, and the levels on the way down must hide nothing.
            fresh = self.day - history.day[self.part] < 2 * RECALL
            fresh &= self.part != history.first[members]
            highest = np.where(fresh, self._levels, rolling(self._levels, recent).max())
            baselines = np.where(monitored, highest, baselines)
        # Gas below a detection limit may have been there all along.
        return np.fmax(baselines, self._undetected)

    def anchor(self, points: np.ndarray, count: np.ndarray, after: bool = False) -> Anchor:
        """For each point, the last member within `Parts.count_up_to`, or the one `after`.

        Failing that, it is the nearest member that the point is compared with.
        """
        last = self.last[points]
        found = np.minimum(np.maximum(self._counts[count] - 1 + after, self.first[points]), last)
        later, next_one = self._baselines
        ppm = np.where(found == last, at(next_one, found), at(later, found))
        # A rise must not widen its own error.
        factor = np.minimum(at(self._error_factors, found), at(self._error_factors, last))
        return Anchor(ppm, at(self.day, found), factor * usual_error(self.gas, ppm))

    @property
    def last_baseline(self) -> np.ndarray:
        """For each point, the level that its rise since the last sample is measured from."""
        return at(self._baselines[1], self.last)
