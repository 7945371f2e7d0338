"""Invented training rows, which teach a learner to follow the rules where it has no real ones."""

import numpy as np
import pandas as pd

from dgadiag.dga.names import KEY_GASES
from dgadiag.features.formulas import evaluate
from dgadiag.features.sets import FAULTS, VOTERS, VOTES

COPIES = 3
MIX_SPREAD, LEVEL_SPREAD = 0.7, 1.0  # Of the logarithm of each gas, and of all five together.


def invent_rows(
    real: pd.DataFrame, weights: np.ndarray, rng: np.random.Generator
) -> tuple[pd.DataFrame, np.ndarray]:
    """Rows scattered around the `real` ones, with the fault that half the rules or more name.

    A real row is scattered `COPIES` times its weight, on average.
    """
    copies = np.floor(COPIES * weights + rng.random(len(real))).astype(int)
    around = real.iloc[np.repeat(np.arange(len(real)), copies)].reset_index(drop=True)
    mix = rng.lognormal(sigma=MIX_SPREAD, size=(len(around), len(KEY_GASES)))
    around[list(KEY_GASES)] *= mix * rng.lognormal(sigma=LEVEL_SPREAD, size=(len(around), 1))
    tally = evaluate(VOTES.values(), around)
    agreed = tally.max(axis=1) >= len(VOTERS) / 2
    return around[agreed], np.array(FAULTS)[tally[agreed].argmax(axis=1)]
