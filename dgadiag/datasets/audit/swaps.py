"""Finds rows whose labels fit the classical methods far better with two gases exchanged."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from dgadiag.classical.scoring import family_of
from dgadiag.dga.names import ID, KEY_GASES, LABEL, SOURCE
from dgadiag.features.formulas import evaluate
from dgadiag.features.sets import FAULTS, VOTERS, votes_for
from dgadiag.reading import Reading

JUDGES = *VOTERS, "npr", "iec_refined", "rogers_refined"
PAIRS = list(combinations(KEY_GASES, 2))
# A label's likelihood is its share of the votes, of which some spread over the fault's family.
FAMILY_SHARE, LEAST_LIKELIHOOD = 0.3, 0.03
ROW_COST = 0.1  # Of log-likelihood, so that a run ends where the exchange stops helping.
EVIDENCE = 8  # The log-likelihood ratio that is needed, beyond the log of the cases searched.
FEWEST_CASES, LEAST_AGREEMENT = 15, 0.6
SAME_CASE = 2  # Neighbours with one label, and each gas within this factor, are one case.
MOST_SWAPS = 20
OTHER_CLASSES_SHARE = 0.2  # Of a run's evidence; with less, the run is one class.


@dataclass(frozen=True)
class Swap:
    gases: tuple[str, str]
    rows: np.ndarray  # The positions of the labelled faults.
    source: str | None  # If the rows are those of a source, and not a run.
    agreed_as_read: int
    agreed_exchanged: int


def swap_notes(reading: Reading) -> list[str]:
    notes = []
    for swap in find_swaps(reading.table):
        first, last = reading.place(swap.rows[0]), reading.place(swap.rows[-1])
        one, other = map(str.upper, swap.gases)
        where = f"in the source {swap.source!r}, from" if swap.source else "from about"
        notes.append(
            f"{one} and {other} look swapped {where} "
            f"{first} to {last}. Of those {len(swap.rows):,} faults, the classical methods agree "
            f"with {swap.agreed_as_read:,} as they are, and with {swap.agreed_exchanged:,} once "
            "the two are exchanged."
        )
    return notes


def find_swaps(table: pd.DataFrame) -> list[Swap]:
    """Runs and sources of a clean table, in the order of their rows. No row is in two."""
    usable = table[LABEL].isin(FAULTS) & table[list(KEY_GASES)].notna().all(axis="columns")
    faults, positions = table[usable], np.flatnonzero(usable)
    if len(faults) < FEWEST_CASES:
        return []
    weights = _case_weights(faults)
    fit, agreed = _fit(faults)
    exchanged = [_fit(faults.rename(columns={a: b, b: a})) for a, b in PAIRS]
    gains = np.array([weights * (better - fit - ROW_COST) for better, _ in exchanged])
    sources, names = pd.factorize(faults[SOURCE] if SOURCE in faults else np.zeros(len(faults)))
    needed = EVIDENCE + np.log(weights.sum())

    swaps: list[Swap] = []
    while len(swaps) < MOST_SWAPS:
        convincing = [
            (gains[pair, rows].sum(), pair, rows, source)
            for pair, (_, agrees) in enumerate(exchanged)
            for rows, source in _suspects(gains[pair], sources)
            if gains[pair, rows].sum() >= needed
            and weights[rows].sum() >= FEWEST_CASES
            and np.average(agrees[rows], weights=weights[rows]) >= LEAST_AGREEMENT
            and _has_second_witness(faults, rows, gains[pair], PAIRS[pair])
        ]
        if not convincing:
            break
        _, pair, rows, source = max(convincing, key=lambda found: found[0])
        counts = int(agreed[rows].sum()), int(exchanged[pair][1][rows].sum())
        name = None if source is None else str(names[source])
        swaps.append(Swap(PAIRS[pair], positions[rows], name, *counts))
        gains[:, rows] = -needed * len(faults)  # More than any run could make up for.
    return sorted(swaps, key=lambda swap: swap.rows[0])


def _has_second_witness(
    faults: pd.DataFrame, rows: np.ndarray, gains: np.ndarray, gases: tuple[str, str]
) -> bool:
    """The rules may be wrong about one class in one fleet, so its vote alone shows no swap.

    Other classes in the rows must agree, or the class's other rows must have the two gases the
    other way round.
    """
    labels = faults[LABEL].to_numpy()
    by_class = pd.Series(gains[rows]).groupby(labels[rows]).sum()
    if by_class.sum() - by_class.max() >= OTHER_CLASSES_SHARE * by_class.sum():
        return True
    ratios = (np.log1p(faults[gases[0]]) - np.log1p(faults[gases[1]])).to_numpy()
    of_class, inside = labels == by_class.idxmax(), np.isin(np.arange(len(faults)), rows)
    others = ratios[of_class & ~inside]
    if len(others) < FEWEST_CASES:
        return False
    own, usual = np.median(ratios[of_class & inside]), np.median(others)
    return bool(abs(own + usual) < abs(own - usual) / 2)


def _fit(faults: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The log-likelihood of each label, and whether it has the most votes."""
    votes = evaluate([votes_for(fault, JUDGES) for fault in FAULTS], faults)
    shares = votes / votes.sum(axis=1, keepdims=True).clip(1e-9)
    families = np.array([family_of(fault) for fault in FAULTS])
    related = families[:, None] == families
    spread = (1 - FAMILY_SHARE) * shares + FAMILY_SHARE * shares @ (related / related.sum(axis=0))
    own = np.arange(len(faults)), pd.Index(FAULTS).get_indexer(faults[LABEL])
    agreed = (votes[own] == votes.max(axis=1)) & (votes[own] > 0)
    return np.log(spread[own] + LEAST_LIKELIHOOD), agreed


def _case_weights(faults: pd.DataFrame) -> np.ndarray:
    """A series of one transformer repeats one piece of evidence, so its rows share one weight."""
    steps = np.log1p(faults[list(KEY_GASES)]).diff().abs().max(axis="columns")
    continues = steps <= np.log(SAME_CASE)
    if ID in faults:
        continues |= faults[ID] == faults[ID].shift()
    cases = np.cumsum(~(continues & (faults[LABEL] == faults[LABEL].shift())).to_numpy(bool))
    return 1 / np.bincount(cases)[cases]


def _suspects(gains: np.ndarray, sources: np.ndarray) -> Iterator[tuple[np.ndarray, int | None]]:
    """The rows of the source that gains most, if there are several, and of the run that does."""
    if sources.max() > 0:
        source = int(np.bincount(sources + 1, gains)[1:].argmax())
        yield np.flatnonzero(sources == source), source
    total = np.r_[0, gains.cumsum()]
    end = (total - np.minimum.accumulate(total)).argmax()
    yield np.arange(total[: end + 1].argmin(), end), None
