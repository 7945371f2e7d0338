"""The dendritic cell algorithm as a classifier of single rows.

In the usual algorithm a cell pools neighbouring rows of the file, so rows sorted by class give
their labels away. Here a cell's other rows are training rows, drawn once in `fit`.
"""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dgadiag.data.information import information_gain
from dgadiag.errors import InputError
from dgadiag.randomness import generator_of

GROUPS = PAMP, DANGER, SAFE, UNUSED = range(4)
SIGNALS = "pamp", "danger", "safe"
WEIGHTS = np.array([2.0, 1.0, 2.0])  # Of the three signals in eq. 1.
TINY = 1e-12  # Stands for a safe signal of 0 in a ratio.
BLOCK = 2**15  # Votes held at once.


class CellClassifier(ClassifierMixin, BaseEstimator):
    """All but the assignment of features to signals, which a subclass makes in `_assign`."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "cells": [Interval(Integral, 1, 10_000, closed="both")],
        "capacity": [Interval(Integral, 1, 1000, closed="both")],
        "safe_weight": [None, Interval(Real, 0, None, closed="left")],
        "threshold": [None, Interval(Real, 0, 1, closed="left")],
        "anomaly": [None, str, Real],
        "random_state": ["random_state"],
    }
    cells: int
    capacity: int
    safe_weight: float | None
    threshold: float | None
    anomaly: Any
    random_state: Any

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=float)
        abnormal = self._abnormal(y)
        order = np.lexsort((abnormal, *X.T))  # The order in which rows came leaves no trace.
        X, abnormal = X[order], abnormal[order]
        rng = generator_of(self.random_state)

        # Each feature runs from 0 to 1, and rises with the anomaly.
        rises = X[abnormal].mean(axis=0) >= X[~abnormal].mean(axis=0)
        low, high = X.min(axis=0), X.max(axis=0)
        self.origin_ = np.where(rises, low, high)
        self.span_ = np.where(rises, 1, -1) * np.where(high > low, high - low, np.inf)
        features = self._oriented(X)

        share = abnormal.mean() if self.threshold is None else self.threshold
        # Halfway between two possible MCAVs: the same verdicts, and no ties.
        self.threshold_ = (min(int(share * self.cells + 1e-9), self.cells - 1) + 0.5) / self.cells
        self.lifespans_ = rng.uniform(0.5, 1.5, self.cells)
        companions = rng.integers(len(X), size=(self.capacity - 1, self.cells))

        def error(groups: np.ndarray) -> float:
            """Sets the cells up for an assignment, and tries them on the training rows."""
            turning = self._turning_weights(self._adopt(groups, features, companions))
            self.safe_weight_ = self.safe_weight
            if self.safe_weight is None:
                self.safe_weight_ = _best_cut(turning, abnormal)
            return float(np.mean((turning > self.safe_weight_) != abnormal))

        self.error_ = error(self._assign(features, abnormal, error, rng))
        return self

    def mcav(self, X: Any) -> np.ndarray:
        """For each row, the share of the cells that mature with it (eq. 2)."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        balances = self._balances(self._signals(self._group_means(self._oriented(X))))
        return np.concatenate([(block > self.safe_weight_).mean(axis=1) for block in balances])

    def predict_proba(self, X: Any) -> np.ndarray:
        """The MCAV, stretched so that its threshold lies at 0.5. A ranking, not calibrated."""
        abnormal = np.interp(self.mcav(X), [0, self.threshold_, 1], [0, 0.5, 1])[:, None]
        return np.where(self.classes_ == self.anomaly_, abnormal, 1 - abnormal)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _assign(
        self, features: np.ndarray, abnormal: np.ndarray, error: Any, rng: np.random.Generator
    ) -> np.ndarray:
        raise NotImplementedError

    def _abnormal(self, y: np.ndarray) -> np.ndarray:
        check_classification_targets(y)
        self.classes_, sizes = np.unique(y, return_counts=True)
        if len(sizes) != 2:
            found = "1 class" if len(sizes) == 1 else f"{len(sizes)} classes"
            raise InputError(f"Only binary classification is supported, and y has {found}.")
        self.anomaly_ = self.classes_.item(sizes.argmin()) if self.anomaly is None else self.anomaly
        if self.anomaly_ not in self.classes_.tolist():
            raise InputError(f"The anomaly {self.anomaly!r} is not one of {self.classes_}.")
        return y == self.anomaly_

    def _oriented(self, X: np.ndarray) -> np.ndarray:
        return np.clip((X - self.origin_) / self.span_, 0, 1)

    def _group_means(self, features: np.ndarray) -> np.ndarray:
        """0 for an empty group. The safe signal falls with the anomaly."""
        means = np.zeros((len(features), UNUSED))
        for signal in np.unique(self.groups_[self.groups_ != UNUSED]):
            mean = features.compress(self.groups_ == signal, axis=1).mean(axis=1)
            means[:, signal] = 1 - mean if signal == SAFE else mean
        return means

    def _signals(self, means: np.ndarray) -> np.ndarray:
        """Three rows: CSM, and the two sides of MAT > SEMI, that is 2P + D > w · 2S (eq. 1)."""
        scaled = np.clip((means - self.signal_low_) / self.signal_span_, 0, 1)
        pamp, danger, safe = (WEIGHTS * scaled).T
        return np.array([pamp + danger + safe, pamp + danger, safe])

    def _adopt(
        self, groups: np.ndarray, features: np.ndarray, companions: np.ndarray
    ) -> np.ndarray:
        """Fills the cells with their companions, and returns the training rows' signals."""
        self.groups_ = np.array(groups)
        means = self._group_means(features)
        span = np.ptp(means, axis=0)
        self.signal_low_, self.signal_span_ = means.min(axis=0), np.where(span > 0, span, np.inf)
        signals = self._signals(means)
        stimulation, self.alarms_, self.calms_ = signals[:, companions]
        migration = self.lifespans_ * WEIGHTS[span > 0].sum() / 2
        # A cell takes a companion if the CSM of the row in question is no more than this.
        self.room_ = migration - (stimulation.cumsum(axis=0) - stimulation)
        return signals

    def _balances(self, signals: np.ndarray) -> Iterator[np.ndarray]:
        """For blocks of rows, and each cell: the safe weight below which the cell matures.

        A cell takes the row, and then its companions until it migrates.
        """
        reached = np.count_nonzero((self.room_ >= 0).any(axis=1))
        height = max(1, BLOCK // self.cells)
        for start in range(0, signals.shape[1], height):
            stimulation, alarm, calm = signals[:, start : start + height, None]
            taken = np.zeros((len(alarm), self.cells), dtype=np.intp)
            for room in self.room_[:reached]:
                taken += stimulation <= room
            places = taken * self.cells + np.arange(self.cells)
            alarms, calms = (
                np.vstack([np.zeros(self.cells), each.cumsum(axis=0)]).take(places)
                for each in (self.alarms_, self.calms_)
            )
            yield (alarm + alarms) / np.maximum(calm + calms, TINY)

    def _turning_weights(self, signals: np.ndarray) -> np.ndarray:
        """For each row, the safe weight below which its MCAV exceeds the threshold."""
        rank = self.cells - 1 - int(self.threshold_ * self.cells)
        return np.concatenate([np.sort(block)[:, rank] for block in self._balances(signals)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _best_cut(values: np.ndarray, abnormal: np.ndarray) -> float:
    """The limit with the fewest abnormal rows at or below it, and normal rows above it."""
    levels, places = np.unique(np.append(values, 0), return_inverse=True)
    mistakes = np.bincount(places[:-1], np.where(abnormal, 1, -1), len(levels)).cumsum()
    best = mistakes.argmin()
    return float(levels[best : best + 2].mean())


class DendriticCellClassifier(CellClassifier):
    """A two-class model whose features feed three signals: PAMP, danger and safe.

    `assignment` is "gain" (the features of above-average information gain are dealt in turn to
    safe, PAMP and danger), "random", or a number for each feature: 0 PAMP, 1 danger, 2 safe,
    3 unused. `anomaly` is the abnormal class, by default the rarer. `threshold` is the MCAV
    above which a row is abnormal, by default that class's share of the training rows.

    `safe_weight` is w in SEMI = wS and MAT = 2P + D - wS. The literature's is 3; by default it
    is the one with the best accuracy on the training rows.

    After `fit`: `groups_`, `safe_weight_`, `anomaly_`, `threshold_` and the training `error_`.
    """

    _parameter_constraints: ClassVar = {
        **CellClassifier._parameter_constraints,
        "assignment": [StrOptions({"gain", "random"}), "array-like"],
    }

    def __init__(
        self,
        assignment: Any = "gain",
        *,
        cells: int = 100,
        capacity: int = 10,
        safe_weight: float | None = None,
        threshold: float | None = None,
        anomaly: Any = None,
        random_state: Any = None,
    ) -> None:
        self.assignment = assignment
        self.cells = cells
        self.capacity = capacity
        self.safe_weight = safe_weight
        self.threshold = threshold
        self.anomaly = anomaly
        self.random_state = random_state

    def _assign(
        self, features: np.ndarray, abnormal: np.ndarray, error: Any, rng: np.random.Generator
    ) -> np.ndarray:
        count = features.shape[1]
        if not isinstance(self.assignment, str):
            groups = np.asarray(self.assignment)
            if groups.shape != (count,) or not np.isin(groups, GROUPS).all():
                raise InputError(f"assignment needs a number from 0 to 3 for {count} features.")
            return groups.astype(int)
        if self.assignment == "random":
            groups = rng.integers(len(GROUPS), size=(count,))
            dealt = rng.permutation(count)[:UNUSED]
        else:
            gains, groups = information_gain(features, abnormal), np.full(count, UNUSED)
            above = int(np.count_nonzero(gains > gains.mean()))
            dealt = (-gains).argsort(kind="stable")[: max(UNUSED, above)]
        groups[dealt] = np.resize([SAFE, PAMP, DANGER], len(dealt))  # No signal stays empty.
        return groups
