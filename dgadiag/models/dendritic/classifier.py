"""The dendritic cell algorithm as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dgadiag.errors import InputError
from dgadiag.estimators import Amount, Seed
from dgadiag.features.information import information_gain
from dgadiag.models.contract import Classifier, Contract, Learnt
from dgadiag.models.dendritic.cells import (
    DANGER,
    GROUPS,
    PAMP,
    SAFE,
    UNUSED,
    DendriticCells,
    group_means,
    oriented,
    signals_of,
)
from dgadiag.models.model_file.predictor import Predictor

SIGNALS = "pamp", "danger", "safe"
WEIGHTS = np.array([2.0, 1.0, 2.0])  # Of the three signals in eq. 1.

Fitness = Literal["accuracy", "balanced_accuracy", "f_measure"]
Population = Annotated[int, Field(ge=1, le=10_000)]
Capacity = Annotated[int, Field(ge=1, le=1000)]
Threshold = Annotated[float, Field(ge=0, lt=1)]


class CellClassifier(Classifier):
    """All but the assignment of features to signals, which a subclass makes in `_assign`."""

    cells: int
    capacity: int
    safe_weight: float | None
    threshold: float | None
    anomaly: Any
    fitness: Fitness = "accuracy"

    @property
    def contract(self) -> Contract:
        return Contract(two_classes_only=True, report=self._signals)

    def _signals(self, inputs: Sequence[str]) -> Learnt:
        names = np.array(inputs)
        by_signal = {name: names[self.groups_ == n].tolist() for n, name in enumerate(SIGNALS)}
        return {"signals": by_signal}

    def fit(self, X: Any, y: Any) -> Self:
        self.check_parameters()
        X, y = validate_data(self, X, y, dtype=float)
        abnormal = self._abnormal(y)
        order = np.lexsort((abnormal, *X.T))  # The order in which rows came leaves no trace.
        X, abnormal = X[order], abnormal[order]
        rng = self._generator()

        rises = X[abnormal].mean(axis=0) >= X[~abnormal].mean(axis=0)
        low, high = X.min(axis=0), X.max(axis=0)
        origin = np.where(rises, low, high)
        span = np.where(rises, 1, -1) * np.where(high > low, high - low, np.inf)
        features = oriented(X, origin, span)

        share = abnormal.mean() if self.threshold is None else self.threshold
        # Halfway between two possible MCAVs: the same verdicts, and no ties.
        self.threshold_ = (min(int(share * self.cells + 1e-9), self.cells - 1) + 0.5) / self.cells
        self.lifespans_ = rng.uniform(0.5, 1.5, self.cells)
        companions = rng.integers(len(X), size=(self.capacity - 1, self.cells))

        def set_up(groups: np.ndarray) -> tuple[DendriticCells, float]:
            """The cells for an assignment, and their error on the training rows."""
            means = group_means(features, groups)
            extent = np.ptp(means, axis=0)
            signal_low, signal_span = means.min(axis=0), np.where(extent > 0, extent, np.inf)
            signals = signals_of(means, signal_low, signal_span, WEIGHTS)
            stimulation, alarms, calms = signals[:, companions]
            migration = self.lifespans_ * WEIGHTS[extent > 0].sum() / 2
            cells = DendriticCells(
                origin=origin,
                span=span,
                groups=np.array(groups),
                weights=WEIGHTS,
                signal_low=signal_low,
                signal_span=signal_span,
                alarms=alarms,
                calms=calms,
                room=migration - (stimulation.cumsum(axis=0) - stimulation),
                safe_weight=self.safe_weight or 0.0,
                threshold=self.threshold_,
                anomaly=self.classes_.tolist().index(self.anomaly_),
            )
            turning = cells.turning_weights(signals)
            if self.safe_weight is None:
                cells = replace(cells, safe_weight=_best_cut(turning, abnormal, self.fitness))
            return cells, _error(turning > cells.safe_weight, abnormal, self.fitness)

        self.groups_ = self._assign(features, abnormal, lambda groups: set_up(groups)[1], rng)
        self.cells_, self.error_ = set_up(self.groups_)
        self.safe_weight_ = self.cells_.safe_weight
        return self

    def mcav(self, X: Any) -> np.ndarray:
        """For each row, the share of the cells that mature with it (eq. 2)."""
        check_is_fitted(self)
        return self.cells_.mcav(validate_data(self, X, dtype=float, reset=False))

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.cells_.probabilities(validate_data(self, X, dtype=float, reset=False))

    def freeze(self) -> Predictor:
        return Predictor([], self.cells_, self.classes_.tolist())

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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _errors(missed: Any, false_alarms: Any, abnormal: np.ndarray, fitness: Fitness) -> Any:
    """1 less the score, from the counts of the two kinds of mistake."""
    positives = np.count_nonzero(abnormal)
    if fitness == "balanced_accuracy":
        return (missed / positives + false_alarms / (len(abnormal) - positives)) / 2
    if fitness == "f_measure":
        return (missed + false_alarms) / (2 * positives - missed + false_alarms)
    return (missed + false_alarms) / len(abnormal)


def _error(flagged: np.ndarray, abnormal: np.ndarray, fitness: Fitness) -> float:
    missed, false_alarms = np.sum(abnormal & ~flagged), np.sum(flagged & ~abnormal)
    return float(_errors(missed, false_alarms, abnormal, fitness))


def _best_cut(values: np.ndarray, abnormal: np.ndarray, fitness: Fitness) -> float:
    """The limit that scores best if the rows above it are called abnormal."""
    levels, places = np.unique(np.append(values, 0), return_inverse=True)
    missed = np.bincount(places[:-1], abnormal, len(levels)).cumsum()
    cleared = np.bincount(places[:-1], ~abnormal, len(levels)).cumsum()
    best = _errors(missed, cleared[-1] - cleared, abnormal, fitness).argmin()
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

    def __init__(
        self,
        assignment: Literal["gain", "random"] | list | tuple | np.ndarray = "gain",
        *,
        cells: Population = 100,
        capacity: Capacity = 10,
        safe_weight: Amount | None = None,
        threshold: Threshold | None = None,
        anomaly: str | float | bool | None = None,
        random_state: Seed = None,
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
