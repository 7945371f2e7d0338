"""The cross-validated error of k-NN on any subset of columns, without refitting anything."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from dgadiag.selection.knn_pairs import PairSearch

LONGEST = 2**25  # The length of the longest row on the grid.
# On fewer rows Numba takes longer to load than it saves. On more columns no block can be skipped.
LEAST_ROWS, MOST_COLUMNS = 250, 64


class NeighbourError:
    """Call with a mask to get the share of rows that their neighbours in other folds outvote.

    Rows of fold -1 only serve as neighbours. Of rows at one distance, the first counts, reading
    fold by fold from the next one on, with fold -1 after the last.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, folds: np.ndarray, neighbours: int) -> None:
        order = np.where(folds < 0, folds.max() + 1, folds).argsort(kind="stable")
        _, sizes = np.unique(folds[folds >= 0], return_counts=True)
        self._stops, others = np.repeat(sizes.cumsum(), sizes), np.repeat(len(y) - sizes, sizes)
        self._ballots = np.tile(np.eye(y.max() + 1, dtype=np.int32)[y[order]], (2, 1))
        self._labels = y[order][: len(others)]
        neighbours = min(neighbours, others.min())
        self._search = choose_search(X)(on_grid(X[order]), self._stops, others, neighbours)

    def __call__(self, mask: np.ndarray) -> float:
        votes = self._ballots.take(self._search(mask) + self._stops, axis=0).sum(axis=0)
        return np.count_nonzero(votes.argmax(axis=1) != self._labels) / len(self._labels)


def choose_search(X: np.ndarray) -> Callable[..., Callable[[np.ndarray], np.ndarray]]:
    """The faster of two searches that give the same answers."""
    if len(X) >= LEAST_ROWS and X.shape[1] <= MOST_COLUMNS:
        with suppress(ImportError):  # Numba is not installed on every platform.
            import numba

            if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
                from dgadiag.selection.knn_blocks import BlockSearch

                return BlockSearch
    return PairSearch


def on_grid(X: np.ndarray) -> np.ndarray:
    """`X` as whole numbers small enough that every distance is exact in float64.

    Exact distances make ties fall the same way on every processor and BLAS.
    """
    centred = X - X.mean(axis=0)
    longest = np.sqrt((centred**2).sum(axis=1).max())
    return np.rint(centred * (LONGEST / longest)) if longest > 0 else centred
