"""One answer from the methods: normal without fault gas, and else the fault with most votes."""

from itertools import product

import numpy as np

from dgadiag.classical.method import ClassicalMethod, Gases
from dgadiag.classical.npr import NPR
from dgadiag.classical.pentagons import PENTAGON1
from dgadiag.classical.ratios import IEC_REFINED, ROGERS3
from dgadiag.classical.rules import EDGE, zone_names
from dgadiag.classical.screening import Screen
from dgadiag.classical.triangles import DUVAL1
from dgadiag.dga.names import CLASSES, KEY_GASES

# A tie goes to the fault of the earliest voter. docs/classical-methods.md says why these five.
VOTERS = (NPR, IEC_REFINED, DUVAL1, PENTAGON1, ROGERS3)
MEASUREMENT_ERROR = 0.15
# The ppm that laboratories and monitors cannot tell from none.
NOISE = {"h2": 10, "ch4": 5, "c2h6": 5, "c2h4": 5, "c2h2": 1}

ZONES = zone_names(CLASSES)
NORMAL, PD, D1, D2, T1 = (np.int8(ZONES.index(zone)) for zone in ("N", "PD", "D1", "D2", "T1"))


def has_acetylene(ppm: np.ndarray) -> np.ndarray:
    return ppm >= NOISE["c2h2"]


def faults_named(method: ClassicalMethod) -> np.ndarray:
    """For each zone of `method`, the code of the fault that it names, or 0 if it names none."""
    return np.array([ZONES.index(z) if z in CLASSES[1:] else 0 for z in method.zones], np.int8)


def vote(gases: Gases) -> np.ndarray:
    """The fault that most voters name, of those that the gases allow."""
    no_discharge = ~has_acetylene(gases["c2h2"])
    ballots = [faults_named(voter).take(voter.codes(gases)) for voter in VOTERS]
    for ballot in ballots:
        ballot *= ~(no_discharge & ((ballot == D1) | (ballot == D2)))
    # If no vote is left, hydrogen points to partial discharge and hydrocarbons to heat.
    winner = np.where(gases["h2"] > gases["ch4"] + gases["c2h6"] + gases["c2h4"], PD, T1)
    most = np.zeros(len(winner), np.int8)
    # The 32 trials of `rivals` all come here, and products of bytes are faster than np.where.
    for ballot in ballots:
        votes = np.sum([ballot == other for other in ballots], axis=0, dtype=np.int8) * (ballot > 0)
        winner += (votes > most) * (ballot - winner)
        most = np.maximum(most, votes)
    return winner


def excesses(screen: Screen, stable: np.ndarray | bool = False) -> np.ndarray:
    """A row for each key gas: its level, as a multiple of the level that shows a fault.

    That is its lower limit, or its upper one in `stable` oil, and at least three times the noise.
    """
    rows = []
    by_gas = np.broadcast_to(stable, (len(KEY_GASES), len(screen.age)))
    for gas, is_stable in zip(KEY_GASES, by_gas, strict=True):
        upper = screen.limit("very_high", gas)
        limit = np.where(is_stable, upper, np.minimum(screen.limit("high", gas), upper))
        rows.append(screen.gases[gas] / np.maximum(limit, 3 * NOISE[gas]))
    return np.nan_to_num(rows)


def excesses_alone(gases: Gases) -> np.ndarray:
    """Of each sample by itself, with no age or history."""
    return excesses(Screen(gases, age=np.full(len(gases["h2"]), np.nan)))


def shows_fault(excess: np.ndarray) -> np.ndarray:
    return excess.max(axis=0) > 1 + EDGE


def verdicts(gases: Gases, excess: np.ndarray) -> np.ndarray:
    """Codes in ZONES, for samples that have every key gas."""
    return np.where(shows_fault(excess), vote(gases), NORMAL)


def rivals(gases: Gases, excess: np.ndarray, verdict: np.ndarray) -> np.ndarray:
    """The other verdict that a measurement error gives most often, or 0 if none gives another.

    Every combination of each key gas 15% too high or too low is tried.
    """
    errors = (1 - MEASUREMENT_ERROR, 1 + MEASUREMENT_ERROR)
    at_risk = np.flatnonzero(shows_fault(excess * errors[1]))
    rival = np.zeros(len(verdict), np.int8)
    if not len(at_risk):
        return rival
    ppm, excess = np.array([gases[gas][at_risk] for gas in KEY_GASES]), excess[:, at_risk]

    codes = np.arange(len(ZONES), dtype=np.int8)[:, None]
    counts = np.zeros((len(ZONES), len(at_risk)), np.int8)
    for factors in np.array(list(product(errors, repeat=len(KEY_GASES))))[:, :, None]:
        erroneous = dict(zip(KEY_GASES, ppm * factors, strict=True))
        counts += codes == verdicts(erroneous, excess * factors)
    counts[codes == verdict[at_risk]] = 0
    rival[at_risk] = counts.argmax(axis=0)
    return rival


class Verdict(ClassicalMethod):
    """The verdict on each sample by itself, with no age or history."""

    zones = ZONES

    def codes(self, gases: Gases) -> np.ndarray:
        """ND if a key gas is missing or all five are 0."""
        total = np.sum([gases[gas] for gas in KEY_GASES], axis=0)
        return np.where(total > 0, verdicts(gases, excesses_alone(gases)), 0)


# Two voters were developed on DGALab's rows, and the voters were chosen partly on them.
VERDICT = Verdict(title="Verdict", fitted_on="dgalab", revision=2)
