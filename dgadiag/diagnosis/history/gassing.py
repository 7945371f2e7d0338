"""One account of each history: which gas is being made, how fast, and how sure that is.

docs/priority.md gives the rule. Arrays have a row for each key gas, and a column for each sample.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from dgadiag.classical.method import Gases
from dgadiag.classical.screening import Limits, Screen
from dgadiag.classical.verdict import NOISE, has_acetylene
from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis.history.parts import Parts
from dgadiag.diagnosis.history.series import POINT, Series, usual_error
from dgadiag.diagnosis.history.spans import OXIDE_SPANS, QUARTER, SPANS, Rise, gravest_rise
from dgadiag.diagnosis.history.timeline import RECALL, History, at, next_where, rolling

# How gas is moving. Each grade earns the priority of the same number.
STABLE, SLIGHT, RISING, FAST = range(4)
# In points.
SOME_GAS, NEARLY_NEW_GAS, NEW_GAS, MUCH_HOT_GAS, MUCH_GAS = 0.5, 0.75, 1, 4, 12
SOME_PACE, FAST_PACE = 0.25, 1.5  # a month
JUMP = 4  # of one monitor reading
MONITOR_SETTLES = 14  # days
LEACHED, LEACHING_DAYS = 0.15, 90  # Of the gas that degassing removed, paper gives this back.
LEAK_RATIO = 2  # C2H2/H2, as in IEC 60599
H2, C2H6, C2H4, C2H2 = map(KEY_GASES.index, ("h2", "c2h6", "c2h4", "c2h2"))


class Oxide(NamedTuple):
    """CO or CO2, which are judged by themselves."""

    rise: Rise
    grade: np.ndarray
    settled: np.ndarray


@dataclass(frozen=True)
class Gassing:
    history: History
    parts: Parts
    series: Mapping[str, Series]  # of every screened gas
    point: np.ndarray  # the ppm of each key gas that make a point, as a column
    level: np.ndarray  # ppm as measured, or a monitor's median
    rise: Rise  # the gravest over all spans
    grade: np.ndarray
    settled: np.ndarray  # whether each gas's history can tell old gas from new
    excused: np.ndarray  # gas that may come from the paper or the tap changer, and so is never fast
    jumped: np.ndarray  # One monitor reading is far up. Its `level` and `rise` are that reading's.
    oxides: Mapping[str, Oxide]

    @property
    def held(self) -> np.ndarray:
        """The points of all the gas in the oil."""
        noise = np.array([[NOISE[gas]] for gas in KEY_GASES])
        return np.fmax(self.level - noise, 0) / self.point

    @property
    def rose(self) -> np.ndarray:
        return (self.grade >= RISING) | self.jumped

    @property
    def stable(self) -> np.ndarray:
        return self.settled & (self.grade == STABLE)

    def background(self, own: Limits) -> np.ndarray:
        """Stable gas of under half a point, which is no fault unless a user's limit says so."""
        limited = np.isin(KEY_GASES, list(own.get("very_high", ())))[:, None]
        return self.stable & (self.held < SOME_GAS) & ~limited

    def fault_gas(self) -> np.ndarray:
        """The gas that tells the kind of fault: what was added where it rose, or else all."""
        added = np.maximum(self.rise.ppm, 0)
        # The error of a large old level must not outweigh a small rise that is certain.
        largest_clear = np.where(self.rise.points > 0, added, 0).max(axis=0)
        # A gas without an earlier value may all have been added.
        return np.where(self.rose & ~np.isnan(added), np.minimum(added, largest_clear), self.level)


def is_much(points: np.ndarray) -> np.ndarray:
    return (points[C2H4] + points[C2H2] >= MUCH_HOT_GAS) | (points.sum(axis=0) >= MUCH_GAS)


def measure_gassing(series: Mapping[str, Series], screen: Screen, bounded: np.ndarray) -> Gassing:
    """`bounded` marks values such as `>5000`, behind which the gas may have risen by any amount."""
    key = [series[gas] for gas in KEY_GASES]
    history, sizes = key[0].history, {**POINT, **screen.own.get("point", {})}
    point = np.array([[sizes[gas]] for gas in KEY_GASES])
    monitored = history.by_row(history.monitored, False)
    levels = {
        gas: np.where(monitored, history.by_row(each.level), screen.gases[gas])
        for gas, each in series.items()
    }
    level = np.array([levels[gas] for gas in KEY_GASES])

    excused = np.array([_may_be_leaching(each, levels[each.gas]) for each in key])
    excused[C2H2] |= _may_be_leaking(series, levels)
    extreme = np.array([[screen.fixed_limit("extreme_rise", gas)] for gas in KEY_GASES])
    rise, grade = gravest_rise(
        key, level, sizes, partial(_grade, excused=excused, extreme=extreme), SPANS
    )
    had_none = history.by_row(key[C2H2].last_baseline < NOISE["c2h2"], False)
    grade += had_none & has_acetylene(level[C2H2]) & ~monitored & (grade < RISING)

    measured = np.array([screen.gases[gas] for gas in KEY_GASES])
    jump = _jump(key, measured, point)
    jumped = (jump.points.sum(axis=0) >= JUMP) | (screen.failures["extreme_rise"] > 0)
    jumped &= monitored & (grade < FAST)
    return Gassing(
        history=history,
        parts=key[0].parts,
        series=series,
        point=point,
        level=np.where(jumped, measured, level),
        rise=Rise(*(np.where(jumped, *pair) for pair in zip(jump, rise, strict=True))),
        grade=grade,
        settled=np.array([_is_settled(each) for each in key]) & ~bounded,
        excused=excused,
        jumped=jumped,
        oxides={
            gas: Oxide(
                *gravest_rise([series[gas]], levels[gas][None], sizes, _grade_oxide, OXIDE_SPANS),
                _is_settled(series[gas]),
            )
            for gas in ("co", "co2")
        },
    )


def _grade(rise: Rise, rows: np.ndarray, excused: np.ndarray, extreme: np.ndarray) -> np.ndarray:
    monthly, yearly, excused = rise.monthly, rise.yearly, excused[:, rows]
    fast = is_much(yearly * ~excused) | ((monthly * ~excused).sum(axis=0) >= FAST_PACE)
    fast |= ((rise.points > 0) & (rise.ppm >= extreme * rise.years)).any(axis=0)
    points, monthly, yearly = (each.sum(axis=0) for each in (rise.points, monthly, yearly))
    quick = monthly >= SOME_PACE
    rising = (points >= NEW_GAS) & (yearly >= NEW_GAS / 2) | (points >= NEARLY_NEW_GAS) & quick
    slight = (points >= SOME_GAS) & (yearly >= SOME_GAS / 2) | quick
    return np.select([fast, rising, slight], [FAST, RISING, SLIGHT], STABLE)


def _grade_oxide(rise: Rise, rows: np.ndarray) -> np.ndarray:
    yearly = rise.yearly[0] * (rise.points[0] >= NEW_GAS)
    fast = yearly >= np.where(rise.steady, 2 * NEW_GAS, NEW_GAS)
    return np.select([fast, yearly >= SOME_GAS], [FAST, SLIGHT], STABLE)


def _is_settled(series: Series) -> np.ndarray:
    history = series.history
    measured = ~np.isnan(history.ppm[series.gas])
    known_for = history.day - history.day[next_where(measured)[history.first]]
    enough = known_for >= np.where(history.monitored, MONITOR_SETTLES, QUARTER)
    enough |= ~np.isnan(series.parts.closed)
    return history.by_row(enough & (series.last >= 0), False)


def _may_be_leaching(series: Series, level: np.ndarray) -> np.ndarray:
    """Whether the gas since degassing is no more than the paper had soaked up."""
    history, start = series.history, series.parts.against
    clean = at(series.ppm, np.minimum(series.first, series.last))
    removed = at(history.ppm[series.gas], history.previous[start]) - clean
    share = LEACHED * np.minimum((history.day - history.day[start]) / LEACHING_DAYS, 1)
    return level <= history.by_row(clean + share * removed)


def _may_be_leaking(series: Mapping[str, Series], levels: Gases) -> np.ndarray:
    """Whether the last two samples had a tap changer's C2H2/H2, and this one is not far above."""
    history = series["h2"].history
    h2, c2h2 = (
        history.by_row(at(np.fmax(each.ppm, each.earlier(each.ppm)), each.last))
        for each in (series["h2"], series["c2h2"])
    )
    return (c2h2 > LEAK_RATIO * h2) & (levels["h2"] < c2h2) & (levels["c2h2"] <= 2 * c2h2)


def _jump(series: list[Series], measured: np.ndarray, point: np.ndarray) -> Rise:
    """From a monitor's highest recent level to one reading."""
    history = series[0].history
    ppm, beyond = np.zeros((2, *measured.shape))
    if history.monitored.any():
        recent = history.since(RECALL)
        for row, each in enumerate(series):
            highest = rolling(each.level, recent).max().to_numpy()
            highest = history.by_row(at(highest, history.previous))
            ppm[row] = measured[row] - highest
            beyond[row] = np.fmax(ppm[row] - usual_error(each.gas, highest), 0)
    days = history.by_row(history.day - at(history.day, history.previous))
    return Rise(ppm, beyond / point, np.broadcast_to(days, ppm.shape), np.zeros(len(days), bool))
