"""The paper's Table 14: classical methods and trained models, class by class, on the same rows."""

from collections.abc import Iterator
from statistics import NormalDist

import pandas as pd

from dgadiag.classical import METHODS
from dgadiag.classical.scoring import abstains, class_of, family_of
from dgadiag.execution.units import Json, Unit
from dgadiag.experiments.results import Results

Z = NormalDist().inv_cdf(0.975)
LEADING = ["dataset", "method", "n", "correct", "accuracy", "balanced_accuracy", "coverage"]
TRAILING = ["accuracy_low", "accuracy_high", "family_accuracy", "fitted_on", "in_sample"]


def accuracy(results: Results) -> pd.DataFrame:
    lines = []
    for dataset, method, rows in _row_scores(results):
        about = results.datasets[dataset]
        by_class = rows.groupby("truth")["correct"].mean()
        share = rows["correct"].mean()
        # Rows of one transformer are not independent, so the interval counts groups.
        low, high = wilson(share, len(rows) * about["groups"] / about["rows"])
        leading = len(rows), rows["correct"].sum(), share, by_class.mean(), rows["answered"].mean()
        trailing = low, high, rows["family"].mean(), *_provenance(method, about)
        lines.append(
            dict(zip(LEADING + TRAILING, (dataset, method, *leading, *trailing), strict=True))
            | {_heading(name): by_class.get(name) for name in about["classes"]}
        )
    table = pd.DataFrame(lines)
    classes = [name for name in table if name not in LEADING + TRAILING]
    return table[LEADING + classes + TRAILING].astype(dict.fromkeys(classes, float))


def families(results: Results) -> pd.DataFrame:
    """Accuracy when only the family counts: N, PD, discharge or thermal."""
    return pd.DataFrame(
        {
            "dataset": dataset,
            "method": method,
            "family": name,
            "n": len(hits),
            "accuracy": hits.mean(),
        }
        for dataset, method, rows in _row_scores(results)
        for name, hits in rows.groupby(rows["truth"].map(family_of))["family"]
    )


def wilson(share: float, n: float) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    centre, scale = share + Z**2 / (2 * n), 1 + Z**2 / n
    half = Z * (share * (1 - share) / n + Z**2 / (4 * n**2)) ** 0.5
    return max(0.0, (centre - half) / scale), min(1.0, (centre + half) / scale)


def _row_scores(results: Results) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each method's mean score on each row. One that missed some of the rows is left out."""
    methods = [*results.by_method("classical").items(), *results.by_method("train").items()]
    for dataset in results.datasets:
        tested = {row for unit in results.of("classical", dataset) for row in unit.result["rows"]}
        for (name, method), units in methods:
            if name == dataset and tested:
                rows = _scored(units)
                if tested <= set(rows.index):
                    yield dataset, method, rows.loc[sorted(tested)]


def _scored(units: list[Unit]) -> pd.DataFrame:
    tests = pd.DataFrame(
        {
            name: [value for unit in units for value in unit.result[name]]
            for name in ("rows", "truth", "predicted")
        }
    )
    truth, answer = tests["truth"], tests["predicted"].astype("category")
    family = truth.astype("category").map(family_of).astype(object)
    return (
        tests.assign(
            correct=answer.map(lambda zone: class_of(zone) or zone).astype(object) == truth,
            answered=~answer.map(abstains).astype(bool),
            family=(answer.map(family_of).astype(object) == family)
            .astype(float)
            .where(family.notna()),
        )
        .groupby("rows")
        .agg({"truth": "first", "correct": "mean", "answered": "mean", "family": "mean"})
    )


def _provenance(method: str, about: Json) -> tuple[str, bool]:
    """The data that a fixed rule was developed on, and whether these rows are known to be it."""
    fitted_on = METHODS[method].fitted_on if method in METHODS else None
    if fitted_on is None:
        return "", False
    return fitted_on, any(name.startswith(fitted_on) for name in about["catalogue"])


def _heading(name: str) -> str:
    return f"class {name}" if name in LEADING + TRAILING else name
