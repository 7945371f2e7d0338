"""The validation error of Gaussian naive Bayes on any subset of columns, without refitting."""

from collections.abc import Callable

import numpy as np


def bayes_predictor(
    X: np.ndarray, y: np.ndarray, held: np.ndarray, smoothing: float
) -> Callable[[np.ndarray], np.ndarray]:
    """From a mask to the classes of the `held` rows, as GaussianNB fitted to the others says."""
    known, y = X[~held], y[~held]
    centre, spread = known.mean(axis=0), known.var(axis=0)
    classes, sizes = np.unique(y, return_counts=True)
    means = np.array([known[y == label].mean(axis=0) for label in classes]) - centre
    variances = np.array([known[y == label].var(axis=0) for label in classes])
    asked = (X[held] - centre).T
    # Σ (x - m)² / v is linear in x² and x, so one product scores every row and class.
    powers = np.ascontiguousarray(np.vstack([asked**2, -2 * asked]))
    priors = 2 * np.log(sizes)

    def predict(mask: np.ndarray) -> np.ndarray:
        # With constant columns alone, any variance leaves the choice to the priors.
        variance = variances + (smoothing * spread[mask].max() or 1.0)
        precision = mask / variance
        pull = means * precision
        weights = np.concatenate([precision, pull], axis=1)
        offsets = (np.log(variance) + means * pull) @ mask - priors
        if len(classes) == 2:  # Only the difference matters, which is far quicker.
            return classes.take((weights[0] - weights[1]) @ powers > offsets[1] - offsets[0])
        return classes.take((powers.T @ weights.T + offsets).argmin(axis=1))

    return predict
