"""What the published rules know, as inputs and as invented training rows."""

import numpy as np

from dgadiag.classical import METHODS
from dgadiag.classical.method import Method
from dgadiag.data.names import CLASSES, KEY_GASES

FAULTS = CLASSES[1:]
# Not `npr`, the refined rules or `verdict`: they were fitted on rows that models are scored on.
VOTERS = "duval1", "pentagon1", "iec60599", "iec599", "rogers3", "rogers4"
SHARED_ZONES = {"DT": ("D1", "D2", "T3"), "D1/D2": ("D1", "D2"), "S": ("PD", "T1")}
COPIES = 3
MIX_SPREAD, LEVEL_SPREAD = 0.7, 1.0  # Of the logarithm of each gas, and of all five together.


def votes(ppm: np.ndarray) -> np.ndarray:
    """An array (row, fault) from the key gases. A zone that spans faults divides its vote."""
    gases = dict(zip(KEY_GASES, np.ascontiguousarray(ppm.T), strict=True))
    return np.sum([_ballots(METHODS[key])[METHODS[key].codes(gases)] for key in VOTERS], axis=0)


def _ballots(method: Method) -> np.ndarray:
    named = np.array([np.isin(FAULTS, SHARED_ZONES.get(zone, zone)) for zone in method.zones])
    return named / np.maximum(named.sum(axis=1, keepdims=True), 1)


def invented_rows(
    X: np.ndarray, gases: list[int], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows scattered around those of `X`, with the fault that half the rules or more name.

    They teach a learner to follow the rules where it has no real rows.
    """
    around = np.tile(X, (COPIES, 1))
    mix = rng.lognormal(sigma=MIX_SPREAD, size=(len(around), len(gases)))
    around[:, gases] *= mix * rng.lognormal(sigma=LEVEL_SPREAD, size=(len(around), 1))
    tally = votes(around[:, gases])
    agreed = tally.max(axis=1) >= len(VOTERS) / 2
    return around[agreed], np.array(FAULTS)[tally[agreed].argmax(axis=1)]
