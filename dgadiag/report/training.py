"""The tables of the training stage."""

import json
from collections import Counter

import pandas as pd

from dgadiag.execution.units import Json, Unit
from dgadiag.experiments.results import Results


def scores_of(results: Results) -> list[str]:
    names = (name for unit in results.of("train") for name in unit.result["scores"])
    return list(dict.fromkeys(names))


def runs(results: Results) -> pd.DataFrame:
    rows = [_named(unit) | unit.result["scores"] for unit in results.of("train")]
    return pd.DataFrame(rows).astype(dict.fromkeys(scores_of(results), float))


def summary(results: Results) -> pd.DataFrame:
    by_method = runs(results).groupby(["dataset", "method"], sort=False)
    scores = by_method[scores_of(results)]
    means, spreads = scores.mean(), scores.std().add_prefix("std_")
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


def attention(results: Results) -> pd.DataFrame:
    """Each step's mean attention weight, over the `n` runs of a method that had that step."""
    return _means(results, "attention", "step", "weight")


def robustness(results: Results) -> pd.DataFrame:
    """Mean accuracy when each gas of a test row is off by up to a share."""
    return _means(results, "robustness", "measurement_error", "accuracy")


def _means(results: Results, field: str, key: str, value: str) -> pd.DataFrame:
    """Of a mapping that some units hold under `field`, by method and key."""
    table = pd.DataFrame(
        _named(unit) | {key: name, value: number}
        for unit in results.of("train")
        for name, number in unit.result.get(field, {}).items()
    )
    if table.empty:
        return table
    by_key = table.groupby(["dataset", "method", key], sort=False)[value]
    return by_key.agg(**{"n": "size", value: "mean", "std": "std"}).reset_index()


def _named(unit: Unit) -> Json:
    return {"dataset": unit.key.dataset, "method": unit.key.label, "run": unit.key.run}
