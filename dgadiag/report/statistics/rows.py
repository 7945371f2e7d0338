"""Tests on the test rows themselves, which hold far more evidence than a few runs' means."""

from typing import NamedTuple

import numpy as np
from scipy import special


class RunGroups(NamedTuple):
    """One cell for each run and each group of rows that it tests."""

    run: np.ndarray  # Numbered from 0.
    group: np.ndarray
    share: np.ndarray  # Of the run's test rows.

    @property
    def groups(self) -> int:
        return int(np.count_nonzero(np.bincount(self.group)))


class Spread(NamedTuple):
    """The variance of a mean over runs."""

    variance: float
    df: float


def variance_over_rows(cells: RunGroups, parts: np.ndarray, step: float) -> float:
    """As in a cross-validation interval (Bayle et al. 2020), with a group as one observation.

    A run's `parts` add up to its score. `step` is the most that one row can change.
    """
    runs, groups = cells.run[-1] + 1, cells.groups
    residuals = (parts - cells.share * parts.sum() / runs) / runs
    variance = np.sum(np.bincount(cells.group, residuals) ** 2) * groups / (groups - 1)
    # One invented disagreement each way: rows that all agree prove little.
    return variance + 2 * (step / groups) ** 2


def variance_beyond_rows(cells: RunGroups, parts: np.ndarray, same_rows: bool) -> float:
    """What is left of the variance between runs once their test rows have explained theirs."""
    scores = np.bincount(cells.run, parts)
    if same_rows:
        return scores.var(ddof=1)
    groups = np.bincount(cells.run)
    squares = np.bincount(cells.run, (parts - cells.share * scores[cells.run]) ** 2)
    return max(0.0, scores.var(ddof=1) - np.mean(squares * groups / np.maximum(groups - 1, 1)))


def combined(*spreads: Spread) -> Spread:
    """Their sum, with Satterthwaite's degrees of freedom."""
    variance = sum(spread.variance for spread in spreads)
    df = 1 / sum((spread.variance / variance) ** 2 / spread.df for spread in spreads)
    return Spread(variance, round(df, 9))


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact p-value, from the numbers of rows that only one of two methods got right."""
    if only_first == only_second:
        return 1.0
    return 2 * special.bdtr(min(only_first, only_second), only_first + only_second, 0.5)
