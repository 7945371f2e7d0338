"""The function that tuning minimises, and the choice among the candidates that it scored."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline

from dgadiag.models.metrics import mse
from dgadiag.models.pipeline import Resample, fit_classifier, prepare_rows
from dgadiag.models.predictions import probabilities
from dgadiag.optimizers import Choice, Range

Candidate = dict[str, Any]
LEADING_SHARE = 0.25  # A small search has few good candidates.
SCORES_PER_TERM = 5  # With fewer, a fitted surface is no better than the scores.
RIDGE = 0.3


def validation_mse(
    pipeline: Pipeline,
    table: pd.DataFrame,
    labels: np.ndarray,
    groups: np.ndarray,
    held_out: np.ndarray,
    resample: Resample | None = None,
) -> Callable[[Candidate], float]:
    """The MSE on the `held_out` rows after fitting to the others, given classifier parameters."""
    pipeline, classes = clone(pipeline), np.unique(labels).tolist()
    X, y = prepare_rows(pipeline, table[~held_out], labels[~held_out], resample)
    X_held, y_held = table[held_out], labels[held_out]
    for _, step in pipeline.steps[:-1]:
        X_held = step.transform(X_held)

    def objective(parameters: Candidate) -> float:
        classifier = clone(pipeline[-1]).set_params(**parameters)
        fit_classifier(classifier, X, y, groups[~held_out])
        return mse(y_held, probabilities(classifier, X_held, classes), classes)

    return objective


def choose_members(
    scored: Sequence[tuple[Candidate, float]], axes: Mapping[str, Range | Choice], size: int
) -> list[Candidate]:
    """The best candidates, best first.

    One score is mostly luck, so each is read off a parabola for each axis, fitted to all scores.
    """
    candidates = [candidate for candidate, score in scored if np.isfinite(score)]
    scores = np.array([score for _, score in scored if np.isfinite(score)])
    terms = np.array([_terms(candidate, axes) for candidate in candidates])
    if len(scores) >= SCORES_PER_TERM * terms.shape[1]:
        # A few wild failures must not bend the surface.
        capped = np.minimum(scores, np.quantile(scores, 0.95))
        scores = Ridge(RIDGE).fit(terms, capped).predict(terms).round(12)
    size = max(1, min(size, int(LEADING_SHARE * len(candidates))))
    return [candidates[place] for place in scores.argsort(kind="stable")[:size]]


def _terms(candidate: Candidate, axes: Mapping[str, Range | Choice]) -> list[float]:
    terms: list[float] = []
    for name, axis in sorted(axes.items()):
        if isinstance(axis, Choice):
            terms += [candidate[name] == choice for choice in axis.choices]
        else:
            centred = axis.share_of(candidate[name]) - 0.5
            terms += [centred, centred**2]
    return terms
