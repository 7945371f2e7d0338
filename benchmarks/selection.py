"""Times a mask against scikit-learn, and a selection run against mealpy with it, on one core.

    python benchmarks/selection.py

A mask keeps each of 28 features with a chance of a half, and is scored by 3-NN on 5 folds. The two
sides take turns on the same masks. The rows are real where DGADIAG_DATA is set and has that many.

In a run, both minimise eq. 33 over the same synthetic rows, features, folds and 3-NN, with 10
agents and 80 iterations, and the script checks that their fitness functions agree.

Times are processor time, after a first call that loads the compiled search.
"""

import os
import time

import numpy as np
from common import peak_megabytes, synthetic_samples
from mealpy import GWO, PSO, WOA, FloatVar
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from dgadiag import MetaheuristicSelector, read_samples
from dgadiag.dga.names import KEY_GASES
from dgadiag.features.scaling import Scaler
from dgadiag.features.sets import DERIVED, feature_table
from dgadiag.selection.validation import validation_error
from dgadiag.splits import folds_of

RIVALS = {"pso": PSO.OriginalPSO, "gwo": GWO.OriginalGWO, "woa": WOA.OriginalWOA}
REAL = {386: "dgalab-386", 2000: "china-2321"} if os.environ.get("DGADIAG_DATA") else {}


def problem(rows, source=None):
    if source:
        samples = read_samples(source).sample(rows, random_state=1)
    else:
        samples = synthetic_samples(rows, seed=1)
    return feature_table(samples, [*KEY_GASES, *DERIVED]), samples["fault"].to_numpy(str)


def scikit_learn_error(X, y, folds):
    scores = cross_val_score(KNeighborsClassifier(3), X, y, cv=PredefinedSplit(folds))
    return 1 - np.average(scores, weights=np.bincount(folds))


def time_masks(error, masks):
    start = time.process_time()
    errors = [error(mask) for mask in masks]
    return (time.process_time() - start) / len(masks), errors


def compare_masks(rows):
    X, y = problem(rows, REAL.get(rows))
    X, y = Scaler().fit_transform(X), np.unique(y, return_inverse=True)[1]
    folds = folds_of(y, np.unique(X, axis=0, return_inverse=True)[1], 5, 0)
    error = validation_error(KNeighborsClassifier(3), X, y, folds)
    rounds = []
    for masks in np.random.default_rng(0).random((5, 10, X.shape[1])) < 0.5:
        slow, expected = time_masks(lambda mask: scikit_learn_error(X[:, mask], y, folds), masks)
        fast, found = time_masks(error, masks)
        assert np.allclose(found, expected, atol=0.01)  # Ties may fall another way.
        rounds.append((fast, slow))
    fast, slow = 1000 * np.mean(rounds, axis=0)
    print(
        f"{rows:>6} rows of {REAL.get(rows, 'synthetic'):10}: {fast:5.2f} ms a mask; "
        f"scikit-learn {slow:5.1f} ms: {slow / fast:.0f}x",
        flush=True,
    )


def ours(X, y, name, iterations, seed):
    start = time.process_time()
    selector = MetaheuristicSelector(name, iterations=iterations, random_state=seed)
    selector.fit(X, y, groups=np.arange(len(y)))
    return time.process_time() - start, selector


def theirs(X, y, name, iterations):
    start = time.process_time()
    X, y = Scaler().fit_transform(X), np.unique(y, return_inverse=True)[1]
    folds = folds_of(y, np.arange(len(y)), 5, 0)

    def fitness(position):
        if not (mask := position >= 0.5).any():
            return 1.0
        return 0.99 * scikit_learn_error(X[:, mask], y, folds) + 0.01 * mask.mean()

    bounds = FloatVar([0] * X.shape[1], [1] * X.shape[1])
    task = {"obj_func": fitness, "bounds": bounds, "minmax": "min", "log_to": None}
    RIVALS[name](epoch=iterations, pop_size=10).solve(task, seed=0)
    return time.process_time() - start, fitness


def compare(rows, name, iterations, repeats):
    X, y = problem(rows)
    runs = [ours(X, y, name, iterations, seed) for seed in range(repeats)]
    seconds = np.mean([took for took, _ in runs])
    distinct = np.mean([selector.result_.evaluations for _, selector in runs])
    line = (
        f"{rows:>6} rows, {name:6} {iterations} iterations: {seconds:7.3f} s, {distinct:3.0f} masks"
    )
    if name in RIVALS:
        slow, fitness = theirs(X, y, name, iterations)
        selector = runs[0][1]
        assert abs(fitness(selector.support_) - selector.fitness_) < 1e-9
        line += f"; mealpy {slow:5.1f} s: {slow / seconds:.0f}x"
    print(line, flush=True)


if __name__ == "__main__":
    threadpool_limits(1)
    compare(50, "gsdto", 1, 1)  # Warms up.
    for rows in 386, 2000, 6000:
        compare_masks(rows)
    for optimizer in *RIVALS, "gsdto", "random":
        compare(386, optimizer, 80, repeats=10)
    compare(50_000, "gsdto", 0, repeats=1)
    print(f"Peak memory: {peak_megabytes():.0f} MB")
