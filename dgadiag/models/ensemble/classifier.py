"""The ensemble as a scikit-learn classifier."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.utils._param_validation import Interval
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from dgadiag.classical.method import blocks
from dgadiag.data.features import DERIVED, feature_table, log_ppm, shares
from dgadiag.data.names import KEY_GASES
from dgadiag.data.splits import folds_of, joined_groups
from dgadiag.models.calibration import Calibration
from dgadiag.models.ensemble.familiar import Familiar
from dgadiag.models.ensemble.rules import FAULTS, invented_rows, votes
from dgadiag.randomness import generator_of


class EnsembleClassifier(ClassifierMixin, BaseEstimator):
    """The mean of `forests` extra-trees forests and of the published rules' vote, calibrated.

    Columns named as the five key gases, in ppm, bring in the derived features and the rules. Each
    forest also learns from its own invented rows, of which one counts `invented_weight` real ones,
    and the vote gets `rule_share` of the say among the faults. Other columns are used as they are.

    After `fit`: `calibration_`, from `folds`-fold cross-validation, and `familiar_`.
    """

    derives_features = True
    _parameter_constraints: ClassVar = {
        "forests": [Interval(Integral, 1, None, closed="left")],
        "trees": [Interval(Integral, 1, None, closed="left")],
        "leaf_rows": [Interval(Integral, 1, None, closed="left")],
        "invented_weight": [Interval(Real, 0, None, closed="left")],
        "rule_share": [Interval(Real, 0, 1, closed="both")],
        "folds": [Interval(Integral, 2, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        forests: int = 5,
        trees: int = 60,
        *,
        leaf_rows: int = 4,
        invented_weight: float = 0.05,
        rule_share: float = 0.1,
        folds: int = 10,
        random_state: Any = None,
    ) -> None:
        self.forests = forests
        self.trees = trees
        self.leaf_rows = leaf_rows
        self.invented_weight = invented_weight
        self.rule_share = rule_share
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Equal rows, and rows of one of `groups`, count as one case in the calibration."""
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        names = [name.lower() for name in getattr(self, "feature_names_in_", ())]
        self.gases_ = list(map(names.index, KEY_GASES)) if set(KEY_GASES) <= set(names) else []
        self.is_fault_ = np.array(FAULTS)[:, None] == self.classes_.astype(str)  # (fault, class)
        rng = generator_of(self.random_state)
        self.forests_ = [self._forest(X, y, rng) for _ in range(self.forests)]
        self.familiar_ = Familiar().fit(X, names)

        equal = np.unique(X, axis=0, return_inverse=True)[1]
        cases = joined_groups(equal, *([] if groups is None else [np.asarray(groups)]))
        folds = folds_of(y, cases, self.folds, int(rng.integers(2**31)))
        scores = np.ones((len(y), len(self.classes_))) / len(self.classes_)
        for held in (folds == fold for fold in np.unique(folds)):
            if not held.all():
                scores[held] = self._scores([self._forest(X[~held], y[~held], rng)], X[held])
        self.calibration_ = Calibration.of(scores, y, cases, shift=False)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "calibration_")
        X = validate_data(self, X, dtype=float, reset=False)
        scores = [self._scores(self.forests_, X[rows]) for rows in blocks(len(X))]
        return self.calibration_.probabilities(np.concatenate(scores))

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def predict_sets(self, X: Any) -> np.ndarray:
        """An array (row, class) that holds the truth for 90% of cases like the training ones."""
        probabilities = self.predict_proba(X)
        return self.calibration_.sets(probabilities)

    def _forest(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Any:
        weights = compute_sample_weight("balanced", y)
        # The rules assume a fault, so nothing is invented around a healthy unit.
        faulty = self.is_fault_[:, y].any(axis=0)
        if self.gases_ and self.invented_weight and faulty.any():
            rows, faults = invented_rows(X[faulty], self.gases_, rng)
            kept, labels = np.nonzero(faults[:, None] == self.classes_.astype(str))
            X, y = np.r_[X, rows[kept]], np.r_[y, labels]
            weights = np.r_[weights, np.full(len(kept), self.invented_weight)]
        forest = ExtraTreesClassifier(
            self.trees,
            min_samples_leaf=self.leaf_rows,
            max_features=0.5,
            random_state=int(rng.integers(2**31)),
        )
        return forest.fit(self._features(X), y, sample_weight=weights)

    def _scores(self, forests: list[Any], X: np.ndarray) -> np.ndarray:
        features, scores = self._features(X), np.zeros((len(X), len(self.classes_)))
        for forest in forests:
            scores[:, forest.classes_] += forest.predict_proba(features) / len(forests)
        if not self.gases_:
            return scores
        vote = shares(features[:, -len(FAULTS) :] @ self.is_fault_)
        given_up = (
            scores * self.is_fault_.any(axis=0) * vote.any(axis=1, keepdims=True) * self.rule_share
        )
        return scores - given_up + vote * given_up.sum(axis=1, keepdims=True)

    def _features(self, X: np.ndarray) -> np.ndarray:
        """The rules' votes come last."""
        if not self.gases_:
            return X
        ppm = X[:, self.gases_]
        check_non_negative(ppm, "EnsembleClassifier, which takes gases in ppm")
        derived = feature_table(pd.DataFrame(ppm, columns=list(KEY_GASES)), list(DERIVED))
        return np.hstack([np.delete(X, self.gases_, axis=1), log_ppm(ppm), derived, votes(ppm)])
