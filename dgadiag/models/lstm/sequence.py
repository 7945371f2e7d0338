"""Lays features out as a sequence. A sample has no time axis, and rows are never steps."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import numpy as np

from dgadiag.dga.names import KEY_GASES
from dgadiag.errors import InputError
from dgadiag.features.formulas import columns_of
from dgadiag.features.sets import DERIVED

Layout = Literal["gases", "columns"]
MOST_STEPS = 128  # Steps are unrolled, and compiling takes about half a second for each.
EMPTY = -1
# A vote belongs to the gas that marks its fault.
VOTED_GASES = {
    "votes_pd": "h2",
    "votes_d1": "c2h2",
    "votes_d2": "c2h2",
    "votes_t1": "c2h6",
    "votes_t2": "ch4",
    "votes_t3": "c2h4",
}


def lay_out(
    given: Sequence[str], candidates: Sequence[str], layout: Layout
) -> tuple[list[str], np.ndarray]:
    """The steps' names, and an array (step, slot) of positions in `given`, or EMPTY.

    Under `gases`, a candidate that is not given keeps its slot, so every selection has one shape.
    """
    if layout == "columns":
        steps = {name: [name] for name in given}
    else:
        steps = _by_gas([*candidates, *(name for name in given if name not in candidates)])
        if steps.keys().isdisjoint(KEY_GASES) or len(steps) > MOST_STEPS:
            steps = _by_gas(given)
    if len(steps) > MOST_STEPS:
        raise InputError(
            f"The network takes at most {MOST_STEPS} steps, not {len(steps)}. Select fewer columns."
        )
    position = {name: number for number, name in enumerate(given)}
    slots = np.full((len(steps), max(map(len, steps.values()))), EMPTY)
    for step, names in enumerate(steps.values()):
        slots[step, : len(names)] = [position.get(name, EMPTY) for name in names]
    return list(steps), slots


def as_sequence(X: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """An array (step, slot, sample), with 0 in the empty slots."""
    return np.vstack([X.T, np.zeros(len(X))])[slots]


def _by_gas(features: Sequence[str]) -> dict[str, list[str]]:
    steps: dict[str, list[str]] = {gas: [] for gas in KEY_GASES}
    for name in features:
        steps.setdefault(_step_of(name), []).append(name)
    return {step: names for step, names in steps.items() if names}


def _step_of(feature: str) -> str:
    """The first key gas in its formula. A feature without one is a step of its own."""
    clean = feature.lower()
    if clean in VOTED_GASES:
        return VOTED_GASES[clean]
    with suppress(InputError):  # A column's name need not be a formula.
        for column in columns_of([DERIVED.get(clean, clean)]):
            if column in KEY_GASES:
                return column
    return feature
