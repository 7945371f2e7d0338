"""Tells samples like the training rows from samples unlike them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.neighbors import KDTree

from dgadiag.dga.copies import copies_in
from dgadiag.features.scaling import Scale, fit_scale
from dgadiag.models.fingerprints import has_key_gases

NEIGHBOURS = 3
USUAL_SHARE = 0.95


@dataclass(frozen=True)
class NoveltyDetector:
    """A sample is unusual if it is further from its neighbours than 95% of training rows are."""

    columns: list[str]
    scale: Scale
    rows: np.ndarray
    neighbours: int
    limit: float

    @classmethod
    def of(cls, training: pd.DataFrame) -> Self:
        scale = fit_scale(training, "log")
        rows = np.unique(scale.transform(training), axis=0)
        own = _distances(rows, rows, NEIGHBOURS + 1)[:, 1:]
        limit = float(np.quantile(own.mean(axis=1), USUAL_SHARE)) if own.size else 0.0
        return cls(list(training), scale, rows, NEIGHBOURS, limit)

    def unusual(self, samples: pd.DataFrame) -> np.ndarray:
        return self._remoteness(samples) > self.limit

    def accepting(self, fleet: pd.DataFrame) -> Self:
        """With the limit that 95% of a fleet's rows are within. It keeps none of them."""
        return replace(self, limit=float(np.quantile(self._remoteness(fleet), USUAL_SHARE)))

    def seen(self, samples: pd.DataFrame) -> np.ndarray:
        """Which samples are training rows or, if it has the key gases, copies of any kind."""
        found = _distances(self.rows, self.scale.transform(samples[self.columns]), 1)[:, 0] < 1e-6
        if has_key_gases(samples[self.columns]):
            training = pd.DataFrame(self.scale.invert(self.rows).round(6), columns=self.columns)
            found |= copies_in(samples, training)
        return found

    def _remoteness(self, samples: pd.DataFrame) -> np.ndarray:
        scaled = self.scale.transform(samples[self.columns])
        return _distances(self.rows, scaled, self.neighbours).mean(axis=1)


def _distances(known: np.ndarray, asked: np.ndarray, neighbours: int) -> np.ndarray:
    return KDTree(known).query(asked, min(neighbours, len(known)))[0]
