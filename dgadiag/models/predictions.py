"""Any classifier's answers in one shape: a column for each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def probabilities(estimator: Any, X: Any, classes: Sequence[str]) -> np.ndarray:
    """All weight is on the answer if the classifier has no probabilities."""
    if not hasattr(estimator, "predict_proba"):
        return one_hot(estimator.predict(X), classes)
    return estimator.predict_proba(X) @ one_hot(estimator.classes_, classes)


def margins(estimator: Any, X: Any, classes: Sequence[str]) -> np.ndarray | None:
    """What ranks the rows for a classifier without probabilities: at the least, its answers."""
    if hasattr(estimator, "predict_proba"):
        return None
    if not hasattr(estimator, "decision_function"):
        return one_hot(estimator.predict(X), classes)
    found = estimator.decision_function(X)
    found = np.column_stack([-found, found]) if found.ndim == 1 else found
    trained = one_hot(estimator.classes_, classes)
    return np.where(trained.any(axis=0), found @ trained, found.min())


def one_hot(labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    return (np.asarray(labels)[:, None] == np.asarray(classes)).astype(float)
