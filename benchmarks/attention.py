"""Asks whether attention, and its Na, Le and Wa, move the LSTM by more than its seed does.

    python benchmarks/attention.py

Single networks with every feature, on 5 folds of each DGALab set. Each setting gets the same 12
seeds, and a seed's score is its MSE over all rows.
"""

import os

from dgadiag.execution.worker import ONE_THREAD

os.environ.update(ONE_THREAD)

import numpy as np
from scipy.stats import ttest_rel

from dgadiag import LSTMClassifier, feature_table, read_samples
from dgadiag.dga.keys import gas_keys
from dgadiag.splits import folds_of

SEEDS = range(12)
SETTINGS = {
    "search": {},
    "none": {"attention": False},
    "random": {"attention": "random"},
    "Na 12": {"population": 12},
    "Na 60": {"population": 60},
    "Le 3": {"bits": 3},
    "Le 8": {"bits": 8},
    "Wa 2": {"champions": 2},
    "Wa 10": {"champions": 10},
}


def mse(X, y, folds, seed, settings):
    errors = np.eye(y.max() + 1)[y]
    for held in (folds == fold for fold in range(5)):
        model = LSTMClassifier(**{"attention": True} | settings, random_state=seed)
        errors[held] -= model.fit(X[~held], y[~held]).predict_proba(X[held])
    return 1000 * (errors**2).mean()


for name in "dgalab-386", "dgalab-589":
    samples = read_samples(name)
    X, y = feature_table(samples, ["gases", "derived", "rules"]), samples["fault"].factorize()[0]
    folds = folds_of(y, np.unique(gas_keys(samples), return_inverse=True)[1], 5, 1)
    scores = {key: [mse(X, y, folds, seed, own) for seed in SEEDS] for key, own in SETTINGS.items()}
    print(f"{name}: MSE x 1000, its sd over seeds, and the paired test against the search")
    for key, own in scores.items():
        p = "" if key == "search" else f"p = {ttest_rel(own, scores['search']).pvalue:.3f}"
        print(f"  {key:7} {np.mean(own):.2f} {np.std(own, ddof=1):.2f} {p}", flush=True)
