"""How soon a transformer needs attention. The rule is ours, and docs/priority.md gives it."""

from dataclasses import dataclass

import numpy as np

from dgadiag.classical.screening import SCREENED, Check, Screen
from dgadiag.data.names import KEY_GASES
from dgadiag.diagnosis.gassing import Gassing, Score
from dgadiag.diagnosis.history import MONTH, NONE, History, at, last_where

PRIORITIES = ("routine", "watch", "investigate", "act")
ROUTINE, WATCH, INVESTIGATE, ACT = range(len(PRIORITIES))
UNRATED = -1

# In points. Gas of unknown age may all be new, and has had no error taken off, so less will do.
SOME_GAS, NEW_GAS, UNDATED_GAS = 0.5, 1, 0.75
MUCH_HOT_GAS, MUCH_GAS = 4, 12
SOME_PACE, FAST = 0.25, 1.5  # a month
JUMP = 4  # of one monitor reading
MONTHS_IF_UNKNOWN = 12


@dataclass(frozen=True)
class Urgency:
    """For each row of the file."""

    priority: np.ndarray  # a position in PRIORITIES, or UNRATED
    danger: np.ndarray  # points a month, which order the transformers of one priority
    basis: np.ndarray  # the row that both come from: its own, unless an earlier one's are kept
    extreme: np.ndarray  # whether its own gases reach an extreme value


def rate_urgency(
    history: History,
    gassing: Gassing,
    screen: Screen,
    maybe_new: np.ndarray,
    sound: np.ndarray,
    rated: np.ndarray,
) -> Urgency:
    """`screen` holds the gassing's levels. A row that is not `sound` has a cell missing or bad.

    `maybe_new` marks the rows where a gas that is not settled is above its limit.
    """
    priority, danger = _own_priorities(gassing, screen, maybe_new)
    at_once = extreme(gassing, screen)
    priority[at_once] = ACT
    trusted = sound & ~history.by_row(history.suspect, False)
    priority = np.where(trusted, priority, np.maximum(priority, WATCH))
    priority[~rated] = UNRATED
    basis = np.where(rated, _bases(history, priority, danger, trusted), np.arange(len(rated)))
    return Urgency(priority[basis], danger[basis], basis, at_once)


def _own_priorities(
    gassing: Gassing, screen: Screen, maybe_new: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's priority and danger by its own gases."""
    made, undated = gassing.made, gassing.undated
    act = _much(made) | (maybe_new & _much(undated)) | (gassing.pace >= FAST)
    investigate = (made.points >= NEW_GAS) | (maybe_new & (undated.points >= UNDATED_GAS))
    watch = stirring(gassing) | maybe_new | (gassing.jump >= JUMP)
    for gas in SCREENED:
        watch |= screen.gases[gas] > screen.limit("very_high", gas)
    priority = np.select([act, investigate, watch], [ACT, INVESTIGATE, WATCH], ROUTINE)
    # Old gas counts for little, but it orders the transformers that make none.
    old = gassing.held.points / (100 * MONTHS_IF_UNKNOWN)
    return priority, np.max(
        [gassing.pace, old, maybe_new * undated.points / MONTHS_IF_UNKNOWN], axis=0
    )


def stirring(gassing: Gassing) -> np.ndarray:
    return (gassing.made.points >= SOME_GAS) | (gassing.pace >= SOME_PACE)


def _much(score: Score) -> np.ndarray:
    return (score.hot >= MUCH_HOT_GAS) | (score.points >= MUCH_GAS)


def extreme(gassing: Gassing, screen: Screen) -> np.ndarray:
    """IEEE's extreme values. A rise counts only where it is beyond measurement error."""
    values = [("extreme", gas, screen.gases[gas]) for gas in SCREENED]
    rises = gassing.added * gassing.clear
    values += [("extreme_rise", gas, ppm) for gas, ppm in zip(KEY_GASES, rises, strict=True)]
    checks = (Check(test, gas, ppm, screen.limit(test, gas)) for test, gas, ppm in values)
    return np.any([check.failed for check in checks], axis=0)


def _bases(
    history: History, priority: np.ndarray, danger: np.ndarray, trusted: np.ndarray
) -> np.ndarray:
    """A row that is not `trusted` clears nothing, and a monitor's priority falls after a month."""
    rows = np.arange(len(priority))
    # Of a point's replicates, the most urgent stands for it.
    by_urgency = np.lexsort((danger, priority))
    row_of = np.full(len(history.day) + 1, NONE)
    row_of[history.point_of[by_urgency]] = by_urgency
    row_of = row_of[:-1]
    of_point = priority[row_of]

    last_trusted = np.maximum(history.before(trusted[row_of]), history.first)
    recent = np.where(trusted[row_of], history.points, last_trusted)
    recent = np.where(history.monitored, np.minimum(recent, history.since(MONTH)), recent)
    source = history.points
    for rank in (WATCH, INVESTIGATE, ACT):
        latest = last_where(of_point == rank)
        source = np.where((latest >= recent) & (of_point[source] < rank), latest, source)

    # A row without a key gas has no point, and keeps the priority of the last one.
    source = at(source, history.last_point, NONE)
    earlier = np.where(source == history.point_of, NONE, at(row_of, source, NONE))
    return np.where((earlier != NONE) & (priority[earlier] > priority), earlier, rows)
