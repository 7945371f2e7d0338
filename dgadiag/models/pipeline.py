"""From a clean table to a prediction: the chosen features, their scaling and a classifier."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline, make_pipeline

from dgadiag.features.scaling import Scaler
from dgadiag.models.contract import contract_of
from dgadiag.models.preparation import Preparation

Resample = Callable[[Any, np.ndarray], tuple[Any, np.ndarray]]


def new_pipeline(
    classifier: Any, candidates: Sequence[str], selected: Sequence[str], preparation: Preparation
) -> Pipeline:
    contract = contract_of(classifier)
    if contract.takes_candidates:
        classifier.set_params(candidates=tuple(candidates))
    if contract.inputs:
        return make_pipeline(*contract.inputs(candidates, selected, preparation), classifier)
    return make_pipeline(*preparation.scaled_steps(selected, contract.takes_names), classifier)


def fit_classifier(classifier: Any, X: Any, y: np.ndarray, groups: np.ndarray | None) -> Any:
    with warnings.catch_warnings():
        # A fixed number of iterations is a setting here, not a fault.
        warnings.simplefilter("ignore", ConvergenceWarning)
        if groups is not None and contract_of(classifier).takes_groups:
            return classifier.fit(X, y, groups=groups)
        return classifier.fit(X, y)


def prepare_rows(
    pipeline: Pipeline, X: Any, y: Any, resample: Resample | None = None
) -> tuple[Any, np.ndarray]:
    """Fits the steps before the classifier, and gives the rows that it is to learn from.

    Rows are made up before scaling, so every model gets the same ones. Real ones set the scale.
    """
    steps = [step for _, step in pipeline.steps[:-1]]
    scaler = steps.pop() if steps and isinstance(steps[-1], Scaler) else None
    for step in steps:
        X = step.fit_transform(X)
    rows, labels = resample(X, y) if resample else (X, y)
    return (scaler.fit(X).transform(rows) if scaler else rows), labels


def fit_pipeline(
    pipeline: Pipeline,
    X: Any,
    y: Any,
    groups: np.ndarray | None = None,
    resample: Resample | None = None,
) -> Pipeline:
    fit_classifier(pipeline[-1], *prepare_rows(pipeline, X, y, resample), groups)
    return pipeline
