"""Tells samples like the training rows from samples unlike them."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.neighbors import KDTree

from dgadiag.data.scaling import Scaler

NEIGHBOURS = 3
FAMILIAR_SHARE = 0.95


class Familiar:
    """A sample is unusual if it is further from its neighbours than 95% of training rows are."""

    def fit(self, X: np.ndarray, names: Sequence[str]) -> Self:
        self.scaler = Scaler("log").fit(X, names=names)
        self.rows = np.unique(self.scaler.transform(X), axis=0)
        own = self._distances(self.rows, NEIGHBOURS + 1)[:, 1:]
        self.limit = float(np.quantile(own.mean(axis=1), FAMILIAR_SHARE)) if own.size else 0.0
        return self

    def unusual(self, X: np.ndarray) -> np.ndarray:
        return self._distances(self.scaler.transform(X), NEIGHBOURS).mean(axis=1) > self.limit

    def seen(self, X: np.ndarray) -> np.ndarray:
        """Which rows are training rows."""
        return self._distances(self.scaler.transform(X), 1)[:, 0] < 1e-6

    def _distances(self, scaled: np.ndarray, neighbours: int) -> np.ndarray:
        return KDTree(self.rows).query(scaled, min(neighbours, len(self.rows)))[0]
