"""How much each gas has risen beyond measurement error, over spans from days to decades.

docs/priority.md gives the rule. Arrays have a row for each gas, and a column for each sample.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dgadiag.classical.method import blocks
from dgadiag.diagnosis.history.series import Anchor, Series
from dgadiag.diagnosis.history.timeline import MONTH, SECONDS, YEAR, History

# In days, and short enough for quarterly and yearly samples that come early.
QUARTER, TWO_YEARS = 80, 700
SPANS = (0, 7, 14, 30, QUARTER, 165, 330, TWO_YEARS, 1400, 2800, 5600, 100 * YEAR)
OXIDE_SPANS = (0, QUARTER, 330, TWO_YEARS)  # Over many years, all paper makes carbon oxides.
KEPT_UP = 0.4  # The share of a climb's mean rate that shows that it goes on.


class Rise(NamedTuple):
    """Over one span."""

    ppm: np.ndarray  # NaN for a gas without an earlier value
    points: np.ndarray  # of the ppm beyond measurement error
    days: np.ndarray
    steady: np.ndarray  # for each sample: whether this is a climb, and no sudden rise

    @property
    def monthly(self) -> np.ndarray:
        return self.points / np.fmax(self.days / MONTH, 1)

    @property
    def years(self) -> np.ndarray:
        """A sudden rise may be days old, however long ago the sample before it was taken."""
        return np.fmax(self.days / YEAR * self.steady, 1)

    @property
    def yearly(self) -> np.ndarray:
        return self.points / self.years


def gravest_rise(
    series: Sequence[Series],
    level: np.ndarray,
    point: Mapping[str, float],
    grade: Callable[[Rise, np.ndarray], np.ndarray],
    spans: Sequence[float],
) -> tuple[Rise, np.ndarray]:
    """The rise with the highest grade, and among those with most points; and that grade.

    `grade` is given a rise, and the rows that it is of.
    """
    history, parts, count = series[0].history, series[0].parts, level.shape[1]
    sizes = np.array([[point[gas.gas]] for gas in series])
    unknown = np.full(level.shape, np.nan)
    gravest = Rise(unknown, np.zeros(level.shape), unknown.copy(), np.zeros(count, bool))
    grades, most = np.zeros(count, int), np.full(count, -1.0)
    for span, rows in _reaching_further(history, spans):
        points = history.point_of[rows]
        # What came before the closing of an alarm has been dealt with.
        until = parts.count_up_to(points, np.fmax(history.day[points] - span, parts.closed[points]))
        compared = [
            _compare(gas, points, ppm[rows], gas.anchor(points, until), span > QUARTER)
            for gas, ppm in zip(series, level, strict=True)
        ]
        ppm, beyond, days = np.array(compared).swapaxes(0, 1)
        rise = Rise(ppm, beyond / sizes, days, np.full(len(rows), span > QUARTER))
        graded, total = grade(rise, rows), rise.points.sum(axis=0)
        so_far = grades[rows]
        graver = np.flatnonzero((graded > so_far) | (graded == so_far) & (total > most[rows]))
        for kept, new in zip((*gravest, grades, most), (*rise, graded, total), strict=True):
            kept[..., rows[graver]] = new[..., graver]
    return gravest, grades


def _reaching_further(
    history: History, spans: Sequence[float]
) -> Iterator[tuple[float, np.ndarray]]:
    """Each span, with the rows for which it reaches an earlier sample than the last span did."""
    points = history.point_of[history.rows]
    reached = history.points + 1
    for span in spans:
        oldest = history.since(span - 1 / SECONDS) if span else history.points
        rows = history.rows[(oldest < reached)[points]]
        yield from ((span, rows[block]) for block in blocks(len(rows)))
        reached = oldest


def _compare(
    series: Series, points: np.ndarray, level: np.ndarray, start: Anchor, steady: bool
) -> tuple[np.ndarray, ...]:
    """The rise to each `level`, the part of it that counts, and the days that it took."""
    beyond = np.fmax(level - start.ppm - start.error, 0)
    if steady:
        up = np.flatnonzero(beyond)
        since = Anchor(*(each[up] for each in start))
        beyond[up] = np.minimum(beyond[up], _most_as_a_climb(series, points[up], level[up], since))
    return level - start.ppm, beyond, series.history.day[points] - start.day


def _most_as_a_climb(
    series: Series, points: np.ndarray, level: np.ndarray, start: Anchor
) -> np.ndarray:
    """The most ppm of a rise since `start` that can count. A step is no climb.

    The gas must have risen in both halves of the span, and still do so in the last two years.
    """
    today, up_to = series.history.day[points], series.parts.count_up_to
    days = today - start.day
    # With few samples, the first one after two fifths of the span is nearest to its middle.
    middle = series.anchor(points, up_to(points, start.day + 0.4 * days), after=True)
    lately = series.anchor(points, up_to(points, np.maximum(today - TWO_YEARS, start.day)))
    # Each is what the whole span would have risen at that part's rate.
    first_half = middle.ppm - start.ppm - start.error / 4
    first_half *= days / np.maximum(middle.day - start.day, 1)
    second_half = (level - middle.ppm) * days / (today - middle.day)
    last_years = (level - lately.ppm) * days / (today - lately.day)
    goes_on = np.minimum(second_half, last_years) >= KEPT_UP * (level - start.ppm)
    goes_on &= level >= middle.ppm + middle.error / 2
    return np.where(goes_on, np.clip(first_half / KEPT_UP, 0, last_years), 0)
