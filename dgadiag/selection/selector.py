"""Wrapper feature selection as a scikit-learn estimator."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dgadiag.data.scaling import SCALINGS, Scaler, Scaling
from dgadiag.data.splits import folds_of
from dgadiag.errors import InputError
from dgadiag.optimizers import Masks, Optimizer, minimize
from dgadiag.selection.knn import NeighbourError


class MetaheuristicSelector(SelectorMixin, BaseEstimator):
    """Keeps the features that minimise eq. 33: w · error + (1 - w) · share of features kept.

    The error is that of `classifier` (default: 3-NN), cross-validated inside the rows given to
    `fit`. `split_seed` fixes those folds, so selectors that differ in `optimizer` or
    `random_state` minimise the same function.

    After `fit`: `support_`, its `fitness_` and `error_`, and the search's `result_`.
    """

    _parameter_constraints: ClassVar = {
        "optimizer": [str, Optimizer],
        "agents": [Interval(Integral, 1, None, closed="left")],
        "iterations": [Interval(Integral, 0, None, closed="left")],
        "classifier": [None, HasMethods(["fit", "predict"])],
        "folds": [Interval(Integral, 2, None, closed="left")],
        "error_weight": [Interval(Real, 0, 1, closed="both")],
        "scaling": [StrOptions(SCALINGS)],
        "split_seed": [Interval(Integral, 0, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        optimizer: str | Optimizer = "gsdto",
        *,
        agents: int = 10,
        iterations: int = 80,
        classifier: Any = None,
        folds: int = 5,
        error_weight: float = 0.99,
        scaling: Scaling = "log",
        split_seed: int = 0,
        random_state: Any = None,
    ) -> None:
        self.optimizer = optimizer
        self.agents = agents
        self.iterations = iterations
        self.classifier = classifier
        self.folds = folds
        self.error_weight = error_weight
        self.scaling = scaling
        self.split_seed = split_seed
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows of one group share a fold. Without `groups`, equal rows do."""
        return self.search(self.error_function(X, y, groups))

    def search(self, error: Callable[[np.ndarray], float]) -> Self:
        """The second half of `fit`, given what `error_function` returned."""
        self.result_ = minimize(
            lambda mask: self.fitness(error(mask), mask),
            Masks(self.n_features_in_),
            self.optimizer,
            agents=self.agents,
            iterations=self.iterations,
            seed=check_random_state(self.random_state).randint(2**31),
        )
        self.support_ = self.result_.best.copy()
        self.fitness_ = self.result_.fitness
        self.error_ = error(self.support_)
        return self

    def fitness(self, error: float, mask: np.ndarray) -> float:
        share = np.count_nonzero(mask) / len(mask)
        return self.error_weight * error + (1 - self.error_weight) * share  # Eq. 33

    def error_function(self, X: Any, y: Any, groups: Any = None) -> Callable[[np.ndarray], float]:
        """The cross-validated error on these rows, as a function of the mask."""
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        check_classification_targets(y)
        y = np.unique(y, return_inverse=True)[1]
        if groups is None:
            groups = np.unique(X, axis=0, return_inverse=True)[1]
        folds = folds_of(y, np.asarray(groups), self.folds, self.split_seed)
        if np.ptp(folds) == 0:
            raise InputError("All rows are equal or of one group, so they cannot be split.")
        X = Scaler(self.scaling).fit_transform(X, names=getattr(self, "feature_names_in_", None))
        classifier = KNeighborsClassifier(3) if self.classifier is None else self.classifier
        if _is_plain_knn(classifier):
            return NeighbourError(X, y, folds, classifier.n_neighbors)
        split = PredefinedSplit(folds)
        return lambda mask: float(
            np.mean(cross_val_predict(clone(classifier), X[:, mask], y, cv=split) != y)
        )

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _is_plain_knn(classifier: Any) -> bool:
    return type(classifier) is KNeighborsClassifier and (
        (classifier.weights, classifier.metric, classifier.p, classifier.metric_params)
        == ("uniform", "minkowski", 2, None)
    )
