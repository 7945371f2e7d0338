"""Times one selection run on Spambase against mealpy with scikit-learn's GaussianNB.

Both use PSO with 30 agents for 60 iterations, the random sigmoid transfer, the same hold-out and
one thread. Needs `pip install mealpy`. Run: python benchmarks/naive_bayes.py
"""

import sys
import time

import numpy as np
from mealpy import PSO, FloatVar
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_limits

from dgadiag import MetaheuristicSelector
from dgadiag.config.schema import Data
from dgadiag.datasets.tables import load_table
from dgadiag.features.scaling import Scaler
from dgadiag.splits import held_out

AGENTS, ITERATIONS, REPEATS, TARGET = 30, 60, 3, 20


def selector(seed):
    return MetaheuristicSelector(
        "pso",
        agents=AGENTS,
        iterations=ITERATIONS,
        classifier=GaussianNB(),
        validation_share=1 / 3,
        transfer="sigmoid",
        error_weight=1,
        scaling="standard",
        random_state=seed,
    )


def plain_error(X, y, groups):
    held = held_out(y, groups, 1 / 3, 0)
    X = Scaler("standard").fit_transform(X)
    known, asked, y_known, y_asked = X[~held], X[held], y[~held], y[held]
    return lambda mask: np.mean(
        GaussianNB().fit(known[:, mask], y_known).predict(asked[:, mask]) != y_asked
    )


def with_dgadiag(X, y, groups, seed):
    return selector(seed).fit(X, y, groups).error_


def with_mealpy(X, y, groups, seed):
    error, rng, count = plain_error(X, y, groups), np.random.default_rng(seed), X.shape[1]
    problem = {
        "obj_func": lambda x: error(1 / (1 + np.exp(-x)) > rng.random(count)),
        "bounds": FloatVar(lb=[0.0] * count, ub=[1.0] * count),
        "minmax": "min",
        "log_to": None,
    }
    return PSO.OriginalPSO(ITERATIONS, AGENTS).solve(problem, seed=seed).target.fitness


def main():
    [data] = load_table(Data(source="spambase"), ["columns"])
    train = ~held_out(data.labels, data.groups, 0.25, 0)
    # Labels as numbers: words would slow scikit-learn down.
    y = np.unique(data.labels, return_inverse=True)[1]
    rows = data.table.to_numpy()[train], y[train], data.groups[train]
    masks = np.random.default_rng(0).random((200, len(data.features))) < 0.6
    fast, plain = selector(0).error_function(*rows), plain_error(*rows)
    agreeing = sum(fast(mask) == plain(mask) for mask in masks)
    print(f"The same error as GaussianNB on {agreeing} of {len(masks)} masks.")
    seconds = {}
    for run in with_dgadiag, with_mealpy:
        times, errors = [], []
        for seed in range(REPEATS):
            started = time.process_time()
            errors.append(run(*rows, seed))
            times.append(time.process_time() - started)
        seconds[run] = np.median(times)
        print(f"{run.__name__}: {seconds[run]:.3f} CPU seconds, error {np.mean(errors):.4f}")
    ratio = seconds[with_mealpy] / seconds[with_dgadiag]
    print(f"{ratio:.1f} times as fast; the target is {TARGET}.")
    return ratio < TARGET or agreeing < len(masks)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(int(main()))
