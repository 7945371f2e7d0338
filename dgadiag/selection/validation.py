"""A classifier's validation error as a function of the mask, by the fastest way that suits it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from dgadiag.selection.knn import NeighbourError
from dgadiag.selection.naive_bayes import bayes_predictor
from dgadiag.splits import parts_of

Error = Callable[[np.ndarray], float]
KERNEL_ROWS = 3000  # Up to here the distances between all rows fit in 72 MB.


def validation_error(
    classifier: Any,
    X: np.ndarray,
    y: np.ndarray,
    folds: np.ndarray,
    names: np.ndarray | None = None,
) -> Error:
    """Each fold is predicted from the other rows. Rows of fold -1 are only learnt from."""
    classes, codes = np.unique(y, return_inverse=True)
    if _is_plain_knn(classifier):
        return NeighbourError(X, codes, folds, classifier.n_neighbors)
    parts = parts_of(folds)
    truth = np.concatenate([codes[held] for held in parts])

    def share_wrong(answers: list[np.ndarray]) -> float:
        return np.count_nonzero(np.concatenate(answers) != truth) / len(truth)

    if type(classifier) is GaussianNB and classifier.priors is None and classifier.var_smoothing:
        predictors = [bayes_predictor(X, codes, held, classifier.var_smoothing) for held in parts]
        return lambda mask: share_wrong([predict(mask) for predict in predictors])
    is_rbf = type(classifier) is SVC and classifier.kernel == "rbf" and len(y) <= KERNEL_ROWS
    answer = _kernel_answers if is_rbf else _refitted_answers

    def error(mask: np.ndarray) -> float:
        kept = X[:, mask] if names is None else pd.DataFrame(X[:, mask], columns=names[mask])
        # These learn from the labels as they are, since a parameter may name a class.
        return share_wrong(list(map(classes.searchsorted, answer(classifier, kept, y, parts))))

    return error


def _refitted_answers(
    classifier: Any, X: np.ndarray, y: np.ndarray, parts: list[np.ndarray]
) -> list[np.ndarray]:
    return [clone(classifier).fit(X[~held], y[~held]).predict(X[held]) for held in parts]


def _kernel_answers(
    classifier: SVC, X: np.ndarray, y: np.ndarray, parts: list[np.ndarray]
) -> list[np.ndarray]:
    """An RBF machine's answers. All folds share one matrix of distances, made by one product."""
    products = X @ X.T
    lengths = products.diagonal()
    distances = lengths[:, None] + lengths - 2 * products
    machine, answers = clone(classifier).set_params(kernel="precomputed", gamma="auto"), []
    with config_context(assume_finite=True):
        for held in parts:
            gamma = classifier.gamma
            if gamma == "scale":
                gamma = 1 / (X.shape[1] * X[~held].var() or 1)
            elif gamma == "auto":
                gamma = 1 / X.shape[1]
            kernel = np.exp(-gamma * distances.compress(~held, axis=1))
            answers.append(machine.fit(kernel[~held], y[~held]).predict(kernel[held]))
    return answers


def _is_plain_knn(classifier: Any) -> bool:
    return type(classifier) is KNeighborsClassifier and (
        (classifier.weights, classifier.metric, classifier.p, classifier.metric_params)
        == ("uniform", "minkowski", 2, None)
    )
