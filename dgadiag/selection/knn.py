"""The cross-validated error of k-NN on any subset of columns, without refitting anything."""

import numpy as np

BLOCK = 2**18  # Distances held at once, so that memory grows with rows and not with their square.
LONGEST = 2**25  # The length of the longest row on the grid.
TAKEN = np.iinfo(np.int64).max


class NeighbourError:
    """Call with a mask to get the share of rows that their neighbours in other folds outvote.

    Rows of fold -1 only serve as neighbours.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, folds: np.ndarray, neighbours: int) -> None:
        order = np.where(folds < 0, folds.max() + 1, folds).argsort(kind="stable")
        rows, scored = len(y), folds[order][: np.count_nonzero(folds >= 0)]
        # Rows are sorted by fold and laid out twice, so a fold's complement is one slice.
        self._columns = np.tile(on_grid(X[order]).T, 2)
        self._ballots = np.tile(np.eye(y.max() + 1, dtype=np.int32)[y[order]], (2, 1))
        self._labels = y[order][: len(scored)]
        _, starts, sizes = np.unique(scored, return_index=True, return_counts=True)
        self._neighbours = min(neighbours, rows - sizes.max())
        self._offsets = np.repeat(starts + sizes, sizes)
        width = rows - sizes.min()
        self._distances = np.empty((min(len(scored), max(16, BLOCK // width)), width))
        self._folds = list(zip(starts.tolist(), (starts + sizes).tolist(), strict=True))

    def __call__(self, mask: np.ndarray) -> float:
        chosen, scored = self._columns[mask], len(self._labels)
        # |a - b|² = |a|² - 2ab + |b|², and any constant may stand for |a|²: one product ranks all.
        references = np.vstack([chosen, np.einsum("ij,ij->j", chosen, chosen) + 2 * LONGEST**2])
        queries = np.vstack([-2 * chosen[:, :scored], np.ones(scored)]).T
        blocks = range(0, scored, len(self._distances))
        nearest = np.hstack([self._nearest(queries, references, first) for first in blocks])
        votes = self._ballots.take(nearest + self._offsets, axis=0).sum(axis=0)
        return np.count_nonzero(votes.argmax(axis=1) != self._labels) / scored

    def _nearest(self, queries: np.ndarray, references: np.ndarray, first: int) -> np.ndarray:
        """For a block of rows: (rank, row), as places in the complement of the row's fold."""
        distances, rows = self._distances[: len(queries) - first], references.shape[1] // 2
        for start, stop in self._folds:
            top, bottom = max(start, first), min(stop, first + len(distances))
            if top < bottom:
                part, others = distances[top - first : bottom - first], rows + start - stop
                np.matmul(queries[top:bottom], references[:, stop : rows + start], part[:, :others])
                part[:, others:] = np.inf
        # Positive floats rank as their bits do, and the search among integers is faster.
        ranks, each = distances.view(np.int64), np.arange(len(distances))
        nearest = [ranks.argmin(axis=1)]
        for _ in range(1, self._neighbours):
            ranks[each, nearest[-1]] = TAKEN
            nearest.append(ranks.argmin(axis=1))
        return np.array(nearest)


def on_grid(X: np.ndarray) -> np.ndarray:
    """`X` as whole numbers small enough that every distance is exact in float64.

    Exact distances make ties fall the same way on every processor and BLAS.
    """
    centred = X - X.mean(axis=0)
    longest = np.sqrt((centred**2).sum(axis=1).max())
    return np.rint(centred * (LONGEST / longest)) if longest > 0 else centred
