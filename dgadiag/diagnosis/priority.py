"""How soon a transformer needs attention. The rule is ours, and docs/priority.md gives it."""

from dataclasses import dataclass

import numpy as np

from dgadiag.classical.screening import Screen
from dgadiag.classical.verdict import has_acetylene
from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis.history.alarms import STABLE_DAYS, open_alarms
from dgadiag.diagnosis.history.gassing import (
    C2H2,
    C2H6,
    FAST,
    NEARLY_NEW_GAS,
    RISING,
    STABLE,
    Gassing,
    is_much,
)
from dgadiag.diagnosis.history.timeline import MONTH, NONE, RECALL, History, at, last_where

PRIORITIES = ("routine", "watch", "investigate", "act")
ROUTINE, WATCH, INVESTIGATE, ACT = range(len(PRIORITIES))
UNRATED = -1

MONTHS_IF_UNKNOWN = 12
PAPER_RATIO = 3  # CO2/CO, as in IEC 60599


@dataclass(frozen=True)
class Urgency:
    """For each row of the file."""

    priority: np.ndarray  # a position in PRIORITIES, or UNRATED
    danger: np.ndarray  # points a month, which order the transformers of one priority
    basis: np.ndarray  # the row that both come from: its own, unless an earlier one's are kept
    alarm: np.ndarray  # the row that raised the open alarm that sets its priority, or NONE
    extreme: np.ndarray  # whether its own gases reach an extreme level
    paper: np.ndarray  # whether its carbon oxides show hot paper


def rate_urgency(
    gassing: Gassing, screen: Screen, maybe_new: np.ndarray, sound: np.ndarray, rated: np.ndarray
) -> Urgency:
    """`screen` holds the gassing's levels. A row that is not `sound` has a cell missing or bad.

    `maybe_new` marks the rows where a gas that is not settled is above its limit.
    """
    history, parts = gassing.history, gassing.parts
    held = gassing.held
    undated = held * ~gassing.settled * maybe_new
    extreme, paper = _extreme_level(gassing, screen), _hot_paper(gassing, screen)
    extreme_rise = screen.failures["extreme_rise"] > 0
    trusted = sound & ~history.by_row(parts.doubted, False)
    act = extreme | extreme_rise | is_much(undated)
    investigate = paper | gassing.jumped | (undated.sum(axis=0) >= NEARLY_NEW_GAS)
    watch = maybe_new | ~trusted | _is_high(gassing, screen)
    own = np.select([act, investigate, watch], [ACT, INVESTIGATE, WATCH], ROUTINE)
    own = np.where(rated, np.maximum(own, gassing.grade), UNRATED)
    # Old gas counts for little, but it orders the transformers that make none.
    unknown = np.maximum(held.sum(axis=0) / 100, undated.sum(axis=0)) / MONTHS_IF_UNKNOWN
    danger = np.maximum(gassing.rise.monthly.sum(axis=0), unknown)

    row_of = _most_urgent_rows(history, own, danger)
    grade, alarm = open_alarms(gassing, screen, is_much(undated) & (undated > 0), row_of)
    alarm[(grade <= own) | ~rated] = NONE
    priority = np.where(alarm == NONE, own, grade)
    # Later readings do not remember one that they have not confirmed.
    lasting = np.where(gassing.jumped, np.maximum(grade, gassing.grade), priority)[row_of]
    follows_urgent = history.by_row(at(lasting, history.previous, UNRATED) >= INVESTIGATE, False)
    priority[follows_urgent & (priority == ROUTINE)] = WATCH

    source = _kept_from(gassing, row_of, lasting, history.any_row(trusted))
    # A row without a key gas has no point, and keeps the priority of the last one.
    source = at(source, history.last_point, NONE)
    kept = at(lasting, source, UNRATED)
    keeps = rated & (source != history.point_of) & (kept > priority)
    basis = np.where(keeps, at(row_of, source, NONE), np.arange(len(rated)))
    return Urgency(np.where(keeps, kept, priority), danger[basis], basis, alarm, extreme, paper)


def _extreme_level(gassing: Gassing, screen: Screen) -> np.ndarray:
    """IEEE's extreme ethane calls for action unless it is stable. A user's level always does."""
    failed = screen.failures["extreme"]
    stable = gassing.settled[C2H6] & (gassing.grade < RISING)
    stable &= "c2h6" not in screen.own.get("extreme", ())
    return (failed > 0) & ~(stable & (failed == 1 << C2H6))


def _hot_paper(gassing: Gassing, screen: Screen) -> np.ndarray:
    """Fast-rising CO with a low CO2/CO, in two samples running."""
    history = gassing.history
    signs = gassing.oxides["co"].grade == FAST
    signs &= screen.gases["co2"] < PAPER_RATIO * screen.gases["co"]
    previous = history.before(~np.isnan(history.ppm["co"]))
    return signs & history.by_row(at(history.any_row(signs), previous, False), False)


def _is_high(gassing: Gassing, screen: Screen) -> np.ndarray:
    """Gas that is worth watching. Carbon oxides are so only if they may be rising fast."""
    high = has_acetylene(gassing.level[C2H2]) | screen.fails("high", "c2h4")
    for gas, background in zip(KEY_GASES, gassing.background(screen.own), strict=True):
        high |= screen.fails("very_high", gas) & ~background
    for gas, oxide in gassing.oxides.items():
        high |= (oxide.grade == FAST) | screen.fails("very_high", gas) & ~oxide.settled
    return high


def _most_urgent_rows(history: History, priority: np.ndarray, danger: np.ndarray) -> np.ndarray:
    """For each point, the one of its replicates that stands for it."""
    by_urgency = np.lexsort((danger, priority))
    row_of = np.full(len(history.day) + 1, NONE)
    row_of[history.point_of[by_urgency]] = by_urgency
    return row_of[:-1]


def _kept_from(
    gassing: Gassing, row_of: np.ndarray, priority: np.ndarray, trusted: np.ndarray
) -> np.ndarray:
    """For each point, the most urgent one whose priority it keeps; itself if there is none.

    A sample that is not `trusted` clears nothing, and one sample ends no climb. A monitor's
    priority falls after a month or, from `watch`, after three; short of `act`, it also holds until
    the gas has been still for a month.
    """
    history, grade = gassing.history, gassing.grade[row_of]
    previous, month = history.previous, history.since(MONTH)

    def further_back(points: np.ndarray, if_monitored: np.ndarray) -> np.ndarray:
        return np.where(history.monitored, np.minimum(points, if_monitored), points)

    recent = np.where(trusted, history.points, np.maximum(history.before(trusted), history.first))
    recent = further_back(recent, month)
    in_climb = at(gassing.rise.steady[row_of] & (grade >= RISING), previous, False)
    in_climb &= history.day - at(history.day, previous) < STABLE_DAYS
    calm = np.where(history.before(grade > STABLE) < month, history.points, NONE)
    since_calm = np.where(in_climb, np.minimum(recent, previous), recent)
    since_calm = further_back(since_calm, np.maximum.accumulate(calm))
    lately = further_back(since_calm, history.since(RECALL))
    source = history.points
    for rank, earliest in ((WATCH, lately), (INVESTIGATE, since_calm), (ACT, recent)):
        latest = last_where(priority == rank)
        is_open = (latest >= earliest) & ~(gassing.parts.closed >= history.day[latest])
        source = np.where(is_open & (priority[source] < rank), latest, source)
    return source
