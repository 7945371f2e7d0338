"""How the gas is moving, in the phrases that follow the kind of fault.

A phrase is a Series whose index holds the rows that it applies to. Each names one gas.
"""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from dgadiag.classical.screening import SCREENED, Screen
from dgadiag.classical.verdict import has_acetylene
from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis.history.gassing import STABLE, Gassing
from dgadiag.diagnosis.history.series import POINT
from dgadiag.diagnosis.history.timeline import NONE, at
from dgadiag.diagnosis.priority import PAPER_RATIO, Urgency
from dgadiag.diagnosis.words import (
    amounts,
    each_once,
    first_true,
    iso_dates,
    periods,
    rises_in_words,
)

Weights = Mapping[str, np.ndarray]  # for each gas and row; 0 or NaN where the gas is not meant


def describe_courses(
    gassing: Gassing, screen: Screen, urgency: Urgency, days: np.ndarray
) -> list[pd.Series]:
    """`screen` is the one that the status comes from, so that the words agree with its reason."""
    dated, failures = ~np.isnan(days), screen.failures
    extreme, alarmed = failures["extreme_rise"] > 0, urgency.alarm != NONE
    clear = (gassing.rise.points > 0).any(axis=0)
    rising = clear & ((gassing.grade > STABLE) | gassing.jumped)
    oxides = np.any([oxide.grade > STABLE for oxide in gassing.oxides.values()], axis=0)
    # A rise that is too small to count is still named where the status rests on it.
    told = rising & (gassing.rose | ~alarmed) | extreme
    quiet = ~told & ~alarmed & ~oxides
    stepped, sloped = failures["rise"] > 0, failures["rate"] > 0
    creeping = quiet & clear & ~stepped & ~sloped & (screen.status() > 1)
    still = quiet & ~(clear | stepped | sloped) & (failures["confirmed"] == 0)

    rises = _rises(gassing, screen, told & rising | creeping, dated)
    extremes = _steps(gassing, screen, "extreme_rise", extreme)
    return [
        _levels(gassing, screen, urgency.extreme, told, still),
        pd.concat(
            [rises, _steps(gassing, screen, "rise", quiet), _rates(screen, quiet & ~stepped)]
        ),
        extremes + ", an extreme rise",
        _oxide_rises(gassing, screen, dated),
        _alarms(urgency.alarm, rises.combine_first(extremes), days),
        _odd_values(gassing, ~told, dated),
    ]


def _phrase(weights: Weights, word: Callable[[str, np.ndarray], pd.Series]) -> pd.Series:
    """Words each row's heaviest gas, or its heaviest carbon oxide if no key gas has a weight."""
    heaviest, most = np.array(NONE), np.array(0)
    for number, (gas, weight) in enumerate(weights.items()):
        heavier = (weight > most) & (gas in KEY_GASES or heaviest == NONE)
        heaviest, most = np.where(heavier, number, heaviest), np.where(heavier, weight, most)
    rows = {gas: np.flatnonzero(heaviest == number) for number, gas in enumerate(weights)}
    parts = [word(gas, each).set_axis(each) for gas, each in rows.items() if len(each)]
    return pd.concat(parts) if parts else pd.Series(dtype="str")


def _rises(gassing: Gassing, screen: Screen, chosen: np.ndarray, dated: np.ndarray) -> pd.Series:
    def word(gas: str, rows: np.ndarray) -> pd.Series:
        ppm, days = (each[KEY_GASES.index(gas), rows] for each in (rise.ppm, rise.days))
        words = rises_in_words(gas, ppm, np.where(dated[rows], days, np.nan))
        return words.mask(screen.fails("extreme_rise", gas)[rows])  # That has its own phrase.

    rise = gassing.rise
    return _phrase(
        {gas: points * chosen for gas, points in zip(KEY_GASES, rise.points, strict=True)}, word
    ).dropna()


def _steps(gassing: Gassing, screen: Screen, test: str, chosen: np.ndarray) -> pd.Series:
    """The rise since the last sample, of a gas that fails `test`."""

    def word(gas: str, rows: np.ndarray) -> pd.Series:
        series, points = gassing.series[gas], gassing.history.point_of[rows]
        days = gassing.history.day[points] - series.day[series.last[points]]
        return rises_in_words(gas, screen.trends[gas].rise[rows], days)

    trends = screen.trends.items()
    return _phrase(
        {
            gas: (chosen & screen.fails(test, gas)) * trend.rise / POINT[gas]
            for gas, trend in trends
        },
        word,
    )


def _rates(screen: Screen, chosen: np.ndarray) -> pd.Series:
    def word(gas: str, rows: np.ndarray) -> pd.Series:
        trend = screen.trends[gas]
        rate = rises_in_words(gas, trend.rate[rows], np.full(len(rows), np.nan))
        return rate + " a year over " + periods(trend.days[rows])

    trends = screen.trends.items()
    return _phrase(
        {
            gas: (chosen & screen.fails("rate", gas)) * trend.rate / POINT[gas]
            for gas, trend in trends
        },
        word,
    )


def _oxide_rises(gassing: Gassing, screen: Screen, dated: np.ndarray) -> pd.Series:
    def word(gas: str, rows: np.ndarray) -> pd.Series:
        rise = gassing.oxides[gas].rise
        days = np.where(dated[rows], rise.days[0, rows], np.nan)
        return rises_in_words(gas, rise.ppm[0, rows], days) + _low_ratio(screen, gas, rows)

    return _phrase({gas: oxide.grade for gas, oxide in gassing.oxides.items()}, word)


def _low_ratio(screen: Screen, gas: str, rows: np.ndarray) -> pd.Series | str:
    if gas != "co":
        return ""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = screen.gases["co2"][rows] / screen.gases["co"][rows]
    low = np.where(ratio < PAPER_RATIO, np.floor(10 * ratio) / 10, np.nan)
    return each_once(low, lambda value: f", with CO2/CO at {value:g}").fillna("")


def _alarms(alarm: np.ndarray, rises: pd.Series, days: np.ndarray) -> pd.Series:
    rows = np.flatnonzero(alarm != NONE)
    since = " since " + iso_dates(days[alarm[rows]])
    cause = " (" + rises.reindex(alarm[rows]).reset_index(drop=True) + ")"
    return ("alarm open" + since.fillna("") + cause.fillna("")).set_axis(rows)


def _levels(
    gassing: Gassing, screen: Screen, at_once: np.ndarray, told: np.ndarray, still: np.ndarray
) -> pd.Series:
    """A gas above a limit. Where a rise is `told`, only an extreme one or one of unknown trend."""
    weights, extreme, unknown = {}, {}, {}
    for row, gas in enumerate(SCREENED):
        high = np.any(
            [screen.fails(test, gas) for test in ("high", "very_high", "extreme")], axis=0
        )
        extreme[gas] = screen.fails("extreme", gas) & at_once
        if oxide := gassing.oxides.get(gas):
            unknown[gas] = ~oxide.settled
            high &= (oxide.grade == STABLE) & ~told | extreme[gas]
        else:
            risen = (gassing.rise.points[row] > 0) | screen.fails("extreme_rise", gas)
            unknown[gas] = ~gassing.settled[row] & ~risen
            high |= gas == "c2h2" and has_acetylene(screen.gases[gas])
        precedence = np.select([extreme[gas], unknown[gas], ~told], [1e12, 1e6, 1])
        weights[gas] = high * precedence * screen.gases[gas] / POINT[gas]

    def word(gas: str, rows: np.ndarray) -> pd.Series:
        endings = {
            ", an extreme level": extreme[gas][rows],
            ", trend not yet known": unknown[gas][rows],
            ", not rising": still[rows],
        }
        level = f"{gas.upper()} at " + amounts(screen.gases[gas][rows])
        return level + _low_ratio(screen, gas, rows) + first_true(endings)

    return _phrase(weights, word)


def _odd_values(gassing: Gassing, chosen: np.ndarray, dated: np.ndarray) -> pd.Series:
    """The last sample's value, where this one agrees with the one before it."""
    history = gassing.history
    sure = ~history.monitored & ~gassing.parts.doubted
    weights = {}
    for gas in KEY_GASES:
        series, now = gassing.series[gas], history.ppm[gas]
        last, second = (at(ppm, series.last) for ppm in (series.ppm, series.earlier(series.ppm)))
        odd = sure & series.is_odd(last, second) & series.is_odd(last, now)
        odd &= ~series.is_odd(now, second) & ((last > now) == (last > second))
        odd &= ~(gassing.parts.closed >= at(series.day, series.last))  # An event explains it.
        weights[gas] = history.by_row(odd * np.abs(last - now) / POINT[gas]) * chosen

    def word(gas: str, rows: np.ndarray) -> pd.Series:
        series = gassing.series[gas]
        last = series.last[history.point_of[rows]]
        when = "on " + iso_dates(np.where(dated[rows], series.day[last], np.nan))
        value = f"the {gas.upper()} of " + amounts(series.ppm[last])
        return value + " " + when.fillna("in the sample before") + " is suspect"

    return _phrase(weights, word)
