"""A support vector machine: one decision for each pair of classes."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.metrics.pairwise import pairwise_kernels

from dgadiag.models.model_file.decider import Decider

SUREST = 1 - 1e-7  # LIBSVM's bound on a pair's probability.


@dataclass(frozen=True)
class SupportVectors(Decider):
    vectors: np.ndarray
    kernel: dict[str, Any]
    pairs: np.ndarray  # (pair, side): a positive decision is for the first side's class.
    weights: np.ndarray  # (vector, pair)
    intercepts: np.ndarray
    sigmoids: np.ndarray  # Platt's A and B for each pair; empty without probabilities.
    breaks_ties: bool

    @classmethod
    def of(cls, svc: Any) -> Self:
        owners = np.repeat(np.arange(len(svc.classes_)), svc._n_support)
        pairs = list(combinations(range(len(svc.classes_)), 2))
        dual = svc._dual_coef_  # (other class, vector), as LIBSVM lays them out.
        weights = [dual[j - 1] * (owners == i) + dual[i] * (owners == j) for i, j in pairs]
        kernel = {"metric": svc.kernel, "gamma": float(svc._gamma)}
        kernel |= {"degree": svc.degree, "coef0": svc.coef0}
        return cls(
            svc.support_vectors_,
            kernel,
            np.array(pairs),
            np.transpose(weights),
            svc._intercept_,
            np.array([svc._probA, svc._probB]),
            svc.break_ties,
        )

    def answers(self, X: np.ndarray) -> np.ndarray:
        decisions = self._decisions(X)
        first, second = np.eye(self._classes)[self.pairs.T]
        votes = (decisions > 0) @ first + (decisions <= 0) @ second
        if self.breaks_ties:
            margins = decisions @ (first - second)
            votes += margins / (3 * (np.abs(margins) + 1))
        return votes.argmax(axis=1)

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        if not self.sigmoids.size:
            return np.eye(self._classes)[self.answers(X)]
        slope, offset = self.sigmoids
        wins = np.clip(expit(-slope * self._decisions(X) - offset), 1 - SUREST, SUREST)
        beats = np.zeros((len(X), self._classes, self._classes))
        first, second = self.pairs.T
        beats[:, first, second], beats[:, second, first] = wins, 1 - wins
        return _couple(beats)

    @property
    def rows_held(self) -> int:
        return len(self.vectors)

    @property
    def _classes(self) -> int:
        return self.pairs.max() + 1

    def _decisions(self, X: np.ndarray) -> np.ndarray:
        kernel = pairwise_kernels(X, self.vectors, filter_params=True, **self.kernel)
        return kernel @ self.weights + self.intercepts


def _couple(beats: np.ndarray) -> np.ndarray:
    """Wu, Lin and Weng's second method (2004), stopped where LIBSVM stops it."""
    rows, classes, _ = beats.shape
    Q = np.eye(classes) * (beats**2).sum(axis=1, keepdims=True) - beats * beats.swapaxes(1, 2)
    p = np.full((rows, classes), 1 / classes)

    def excess() -> np.ndarray:
        Qp = np.einsum("rij,rj->ri", Q, p)
        return Qp - (p * Qp).sum(axis=1, keepdims=True)

    for _ in range(max(100, classes)):
        unsettled = np.abs(excess()).max(axis=1) >= 0.005 / classes
        if not unsettled.any():
            break
        for t in range(classes):
            p[:, t] -= np.where(unsettled, excess()[:, t] / Q[:, t, t], 0)
            p /= p.sum(axis=1, keepdims=True)
    return p
