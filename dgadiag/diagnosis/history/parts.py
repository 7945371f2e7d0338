"""Splits each history where the oil was degassed, and sets spoilt samples apart.

Whether a sample is in doubt, and what it is compared with, never depends on its own fault gas.
More of that gas can therefore never make it look better.
"""

from dataclasses import dataclass

import numpy as np

from dgadiag.classical.method import Gases
from dgadiag.classical.screening import SCREENED
from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis.history.events import CLOSING, NEW_OIL, REPAIRED, Events
from dgadiag.diagnosis.history.timeline import NONE, RECALL, History, at, clock, last_where, rolling

LEAST_LOSS = 50  # ppm. Smaller falls are common in healthy oil.
HELD = 0.8  # The share of its former level at which a gas is still there, or back.


@dataclass(frozen=True)
class Parts:
    """For each point. A part is known by its first point, and spoilt samples form their own."""

    own: np.ndarray  # the part that later points find it in
    against: np.ndarray  # the part that it is compared with
    air: np.ndarray
    doubted: np.ndarray  # by gases that no fault makes: air got in, or the carbon oxides halved
    lost: np.ndarray  # whether most of the fault gas has gone, for no known reason
    degassed: np.ndarray  # the day of a recorded degassing before the next point, or NaN
    closed: np.ndarray  # the day when an alarm was last closed, or NaN
    order: np.ndarray  # all points, by part and time
    _clock: np.ndarray  # of that order

    @property
    def new_oil(self) -> np.ndarray:
        """For each point, the first one since the last loss of gas that it knows of."""
        return np.maximum.accumulate(self.against + ~np.isnan(self.degassed[self.against]))

    def count_up_to(self, points: np.ndarray, days: np.ndarray) -> np.ndarray:
        """For each point, where its day falls in `order`, in the part that it is compared with."""
        return np.searchsorted(self._clock, clock(self.against[points], days), "right")


def split_history(history: History, events: Events) -> Parts:
    previous, now = history.previous, _without_gaps(history)
    before = _select(now, previous)
    usual = _usual_levels(history, now)

    new_oil, repaired, closed = (
        events.last(names, history.transformer, history.day)
        for names in (NEW_OIL, (REPAIRED,), CLOSING)
    )
    after_degassing, after_repair = (
        day >= at(history.day, previous) for day in (new_oil, repaired)
    )
    degassed = np.roll(np.where(after_degassing, new_oil, np.nan), -1)
    recorded = ~np.isnan(degassed)

    air = _has_air(history.ppm, before)
    held = {**usual, **{gas: np.fmax(before[gas], usual[gas]) for gas in KEY_GASES}}
    with np.errstate(divide="ignore", invalid="ignore"):
        oxides = np.fmax(*(history.ppm[gas] / held[gas] for gas in ("co", "co2")))
    doubted = air | (oxides < 1 / 2) & (_total(held) >= LEAST_LOSS)
    # The less the carbon oxides speak against it, the smaller a fall is taken as a loss.
    share = np.select([oxides < 2 / 3, np.isnan(oxides)], [2 / 3, 1 / 2], 1 / 3)
    lost = _fell_to(share, now, usual) & (_total(usual) - _total(now) >= LEAST_LOSS)
    lost |= doubted & _fell_to(1 / 2, now, held)
    loss = (lost | air) & ~after_degassing
    loss &= ~(history.monitored & at(lost, previous, False))  # It is the same loss.
    unexplained = ~after_degassing & ~after_repair

    # Each point after a loss is held against the levels before that loss.
    last_loss = history.before(loss | recorded)
    former = _select(held, last_loss)
    first_after = last_loss == previous
    still_air = first_after & at(air, last_loss, False) & _has_air(history.ppm, former)
    in_time = first_after | at(still_air, previous, False)
    in_time |= history.monitored & (history.day - at(history.day, last_loss) <= RECALL)
    in_time &= at(unexplained & ~recorded, last_loss, False) & unexplained
    # A monitor's loss counts once three readings have shown it.
    unconfirmed = ~lost[last_loss] | history.monitored & (history.points - last_loss < 3)
    back = in_time & (unconfirmed | _witness_is_back(history, now, former))

    # Once the fault gas is back as well, the samples since the loss were spoilt.
    returned = back & ~still_air & ~lost & ~_fell_to(1 / 2, now, former)
    begins = loss | recorded | (previous == NONE)
    lasting = begins.copy()
    lasting[last_loss[returned]] = False
    latest, sound = _last_up_to(begins), _last_up_to(lasting)
    own = np.where(_last_up_to(returned) > latest, sound, latest)
    against = np.where(previous == NONE, history.points, own[previous])
    against = np.where(back, sound[previous[last_loss]], against)

    sampled = unexplained & ~history.monitored  # A monitor's medians deal with its bad readings.
    air, doubted, lost = air | still_air, doubted | still_air, lost | back & ~returned
    order = np.argsort(own, kind="stable")
    return Parts(
        own=own,
        against=against,
        air=air & sampled,
        doubted=doubted & sampled,
        lost=lost & sampled,
        degassed=degassed,
        closed=closed,
        order=order,
        _clock=clock(own, np.fmax(history.day, degassed))[order],
    )


def _last_up_to(chosen: np.ndarray) -> np.ndarray:
    return np.where(chosen, np.arange(len(chosen)), last_where(chosen))


def _select(gases: Gases, points: np.ndarray) -> Gases:
    return {gas: at(ppm, points) for gas, ppm in gases.items()}


def _total(gases: Gases) -> np.ndarray:
    return np.nansum([gases[gas] for gas in KEY_GASES], axis=0)


def _without_gaps(history: History) -> Gases:
    """A blank is taken as unchanged, so that it neither hides a loss nor makes one."""
    return {
        gas: np.where(np.isnan(ppm), at(ppm, history.before(~np.isnan(ppm))), ppm)
        for gas, ppm in history.ppm.items()
    }


def _usual_levels(history: History, now: Gases) -> Gases:
    """The level before each point, such that the end of one high value of fault gas is no loss."""
    previous, recent, usual = history.previous, history.since(RECALL), dict(now)
    for gas in SCREENED:
        if gas in KEY_GASES:
            usual[gas] = np.fmin(now[gas], at(now[gas], previous))
        if history.monitored.any():
            medians = rolling(now[gas], recent).median()
            usual[gas] = np.where(history.monitored, medians, usual[gas])
    return _select(usual, previous)


def _fell_to(share: float | np.ndarray, now: Gases, then: Gases) -> np.ndarray:
    """Whether less than `share` of the fault gas is left, and no plentiful gas has stayed."""
    stayed = [(then[gas] >= LEAST_LOSS) & (now[gas] >= HELD * then[gas]) for gas in KEY_GASES]
    return (_total(now) < share * _total(then)) & ~np.any(stayed, axis=0)


def _has_air(now: Gases, then: Gases) -> np.ndarray:
    """O2/N2 has jumped towards that of air, and CO, which is hardly soluble, has escaped."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio, earlier = now["o2"] / now["n2"], then["o2"] / then["n2"]
    return (ratio > 0.25) & (ratio > 2 * earlier) & ~(now["co"] >= then["co"] / 2)


def _witness_is_back(history: History, now: Gases, former: Gases) -> np.ndarray:
    """Paper takes years to make again the CO2, or failing that the CO, that degassing removed."""
    with np.errstate(divide="ignore", invalid="ignore"):
        co2, co = (history.ppm[gas] / former[gas] for gas in ("co2", "co"))
    share = np.where(np.isnan(co2), co, co2)
    # With neither, a monitor has dropped out if all its gas came back in one reading.
    last = _select(now, history.previous)
    at_once = _total(last) >= HELD * _total(former)
    at_once &= _fell_to(1 / 2, _select(last, history.previous), former)
    return np.where(np.isnan(share), history.monitored & at_once, share >= HELD)
