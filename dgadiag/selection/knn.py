"""The cross-validated error of k-NN on any subset of columns, without refitting anything."""

import numpy as np

BLOCK = 2**20  # Distances held at once, so that memory grows with rows and not with their square.


class NeighbourError:
    """Call with a mask to get the share of rows that their neighbours in other folds outvote."""

    def __init__(self, X: np.ndarray, y: np.ndarray, folds: np.ndarray, neighbours: int) -> None:
        order = folds.argsort(kind="stable")
        rows = len(y)
        # Rows are sorted by fold and laid out twice, so a fold's complement is one slice.
        self._columns = np.tile(_on_grid(X[order]).T, 2)
        self._labels = y[order]
        self._ballots = np.tile(np.eye(y.max() + 1, dtype=np.int32)[self._labels], (2, 1))
        _, starts, sizes = np.unique(folds[order], return_index=True, return_counts=True)
        self._neighbours = min(neighbours, rows - sizes.max())
        height = max(1, BLOCK // rows)
        self._blocks = [
            (slice(first, min(first + height, stop)), slice(stop, rows + start))
            for start, stop in zip(starts.tolist(), (starts + sizes).tolist(), strict=True)
            for first in range(start, stop, height)
        ]
        self._offsets = np.repeat(starts + sizes, sizes)

    def __call__(self, mask: np.ndarray) -> float:
        return float(np.mean(self._votes(mask).argmax(axis=1) != self._labels))

    def _votes(self, mask: np.ndarray) -> np.ndarray:
        rows, chosen = len(self._labels), self._columns[mask]
        # |a - b|² = |a|² - 2ab + |b|², and |a|² changes no ranking: one product ranks them all.
        references = np.vstack([chosen, np.einsum("ij,ij->j", chosen, chosen)])
        queries = np.vstack([-2 * chosen[:, :rows], np.ones(rows)]).T
        nearest = np.empty((self._neighbours, rows), dtype=np.intp)
        for block, others in self._blocks:
            distances = queries[block] @ references[:, others]
            each = np.arange(len(distances))
            for rank in range(self._neighbours):
                found = distances.argmin(axis=1, out=nearest[rank, block])
                distances[each, found] = np.inf
        return self._ballots.take(nearest + self._offsets, axis=0).sum(axis=0)


def _on_grid(X: np.ndarray) -> np.ndarray:
    """`X` as whole numbers small enough that every distance is exact in float64.

    Exact distances make ties fall the same way on every processor and BLAS.
    """
    centred = X - X.mean(axis=0)
    longest = np.sqrt((centred**2).sum(axis=1).max())
    return np.rint(centred * (2**25 / longest)) if longest > 0 else centred
