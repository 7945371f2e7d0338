"""The tables of the training stage."""

import json
from collections import Counter

import pandas as pd

from dgadiag.execution.units import Json, Unit
from dgadiag.experiments.results import Results

SCORES = ["accuracy", "balanced_accuracy", "macro_f1", "auc", "mse"]


def runs(results: Results) -> pd.DataFrame:
    rows = [_named(unit) | unit.result["scores"] for unit in results.of("train")]
    return pd.DataFrame(rows).astype(dict.fromkeys(SCORES, float))


def summary(results: Results) -> pd.DataFrame:
    by_method = runs(results).groupby(["dataset", "method"], sort=False)
    means, spreads = by_method[SCORES].mean(), by_method[SCORES].std().add_prefix("std_")
    return pd.concat([by_method.size().rename("n"), means, spreads], axis="columns").reset_index()


def confusion(results: Results) -> pd.DataFrame:
    """Counts summed over a method's `n` runs, one row for each pair of classes."""
    rows = []
    for (dataset, method), units in results.by_method("train").items():
        pairs = Counter(
            pair
            for unit in units
            for pair in zip(unit.result["truth"], unit.result["predicted"], strict=True)
        )
        classes = results.datasets[dataset]["classes"]
        rows += [
            (dataset, method, len(units), actual, predicted, pairs[actual, predicted])
            for actual in classes
            for predicted in classes
        ]
    return pd.DataFrame(rows, columns=["dataset", "method", "n", "actual", "predicted", "count"])


def tuning(results: Results) -> pd.DataFrame:
    """What each search chose, and its MSE on the inner hold-out."""
    return pd.DataFrame(
        _named(unit)
        | {"validation_mse": search["fitness"]}
        | {name: search[name] for name in ("evaluations", "requests", "failures")}
        | {"parameters": json.dumps(unit.result["parameters"])}
        for unit in results.of("train")
        if (search := unit.result.get("tuning"))
    )


def _named(unit: Unit) -> Json:
    return {"dataset": unit.key.dataset, "method": unit.key.label, "run": unit.key.run}
