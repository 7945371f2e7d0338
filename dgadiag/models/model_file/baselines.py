"""The perceptron, naive Bayes and nearest neighbours."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.neighbors import KNeighborsClassifier

from dgadiag.models.model_file.decider import Decider

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "identity": np.asarray,
    "logistic": expit,
    "tanh": np.tanh,
    "relu": lambda values: np.maximum(values, 0),
}


@dataclass(frozen=True)
class Perceptron(Decider):
    weights: list[np.ndarray]
    biases: list[np.ndarray]
    activation: str

    @classmethod
    def of(cls, network: Any) -> Self:
        return cls(list(network.coefs_), list(network.intercepts_), network.activation)

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        for weights, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            X = ACTIVATIONS[self.activation](X @ weights + bias)
        scores = X @ self.weights[-1] + self.biases[-1]
        if scores.shape[1] == 1:  # Two classes have one output: the log odds of the second.
            scores = np.hstack([np.zeros_like(scores), scores])
        return softmax(scores, axis=1)


@dataclass(frozen=True)
class Bayes(Decider):
    priors: np.ndarray
    means: np.ndarray  # (class, feature)
    variances: np.ndarray

    @classmethod
    def of(cls, bayes: Any) -> Self:
        return cls(bayes.class_prior_, bayes.theta_, bayes.var_)

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        deviances = [
            ((X - mean) ** 2 / variance + np.log(variance)).sum(axis=1)
            for mean, variance in zip(self.means, self.variances, strict=True)
        ]
        with np.errstate(divide="ignore"):
            return softmax(np.log(self.priors) - np.transpose(deviances) / 2, axis=1)


@dataclass(frozen=True)
class Neighbours(Decider):
    """Nothing is learnt but the rows, so scikit-learn's public `fit` restores it."""

    rows: np.ndarray
    labels: np.ndarray
    parameters: dict[str, Any]

    @classmethod
    def of(cls, knn: Any) -> Self:
        names = "n_neighbors", "weights", "leaf_size", "p", "metric", "metric_params"
        parameters = {name: getattr(knn, name) for name in names}
        return cls(knn._fit_X, knn._y, parameters | {"algorithm": knn._fit_method})

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self._fitted.predict_proba(X)

    @property
    def rows_held(self) -> int:
        return len(self.rows)

    @cached_property
    def _fitted(self) -> KNeighborsClassifier:
        return KNeighborsClassifier(**self.parameters).fit(self.rows, self.labels)
