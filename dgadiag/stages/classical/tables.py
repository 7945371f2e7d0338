"""The paper's Table 14: classical methods and trained models, class by class, on the same rows."""

from collections.abc import Iterator
from functools import partial
from statistics import NormalDist

import numpy as np
import pandas as pd

from dgadiag.classical import METHODS
from dgadiag.classical.merging import family_of_class, normal_classes, right_zones, unnameable
from dgadiag.classical.method import ClassicalMethod
from dgadiag.classical.scoring import abstains, family_of
from dgadiag.datasets.about import DataAbout
from dgadiag.report.studies import ByRow, weighted_hits
from dgadiag.results.records import Answers, Done
from dgadiag.results.results import Results
from dgadiag.stages.classical.records import LEVELS_FIRST, ZONED
from dgadiag.stages.coverage import known_scores, learnt_classes
from dgadiag.stages.train.records import TESTED

Scored = tuple[str, str, pd.DataFrame]  # A data set, a method, and its score on each row.
Z = NormalDist().inv_cdf(0.975)
LEADING = ["dataset", "method", "n", "correct", "accuracy", "balanced_accuracy", "coverage"]
TRAILING = ["accuracy_low", "accuracy_high", "family_accuracy", "fitted_on", "in_sample"]
RESERVED = [*LEADING, *TRAILING, "protocol"]
SCORES = ["accuracy", "balanced_accuracy"]
FOOTNOTES = {
    "*": "In-sample: developed on DGALab's rows, so this score flatters it.",
    "†": "Developed on DGALab's rows: in-sample if these data hold any of them.",
    "‡": "Does not tell all six faults apart, so only its family score is fair.",
}


def frames(results: Results) -> dict[str, pd.DataFrame]:
    scored, by_run = list(_row_scores(results)), runs(results)
    return {
        "runs": by_run,
        "accuracy": accuracy(results, scored, by_run),
        "families": families(scored),
        "known": known(results),
    }


def runs(results: Results) -> pd.DataFrame:
    """Each method's and model's scores in each run, for the paired tests."""
    compared = {unit.key.dataset for unit in results.of(ZONED)}
    table = pd.DataFrame(
        unit.names | {score: _hits(results, unit, score).mean() for score in SCORES}
        for unit in _answering(results)
        if unit.key.dataset in compared
    )
    return results.with_sources(table)


def terms_by_row(results: Results, dataset: str, score: str) -> ByRow:
    found: ByRow = {}
    for unit in _answering(results, dataset):
        terms = pd.Series(_hits(results, unit, score), unit.record.rows)
        found.setdefault(unit.key.label, {})[unit.key.run] = terms
    return found


def _answering(results: Results, dataset: str | None = None) -> list[Done[Answers]]:
    return [*results.of(ZONED, dataset), *results.of(TESTED, dataset)]


def _rule_of(unit: Done[Answers]) -> ClassicalMethod | None:
    """None for a method that learns, and so answers in the data's own classes."""
    return METHODS.get(unit.key.label) if unit.key.stage == ZONED.name else None


def _hits(results: Results, unit: Done[Answers], score: str = "accuracy") -> np.ndarray:
    truth, merged = unit.record.truth, results.datasets[unit.key.dataset].get("merged", {})
    accepted = {
        name: right_zones(name, merged) if _rule_of(unit) else {name} for name in set(truth)
    }
    answers = zip(truth, unit.record.predicted, strict=True)
    right = [answer in accepted[actual] for actual, answer in answers]
    return weighted_hits(np.array(right), np.array(truth), score)


def known(results: Results) -> pd.DataFrame:
    """Without the methods that only name families, which a footnote covers."""
    tables = []
    for dataset, about in results.datasets.items():
        parts = []
        for unit in _answering(results, dataset):
            rule, truth = _rule_of(unit), unit.record.truth
            if rule and rule.resolution == "family":
                continue
            is_known = np.isin(truth, learnt_classes(about, truth))
            if rule:
                zones = [*rule.zones, "N"] if LEVELS_FIRST in unit.settings else rule.zones
                unknown = unnameable(zones, about["classes"], about.get("merged", {}))
                is_known = ~np.isin(truth, unknown)
            part = {"position": unit.record.rows, "truth": truth, "known": is_known}
            parts.append(pd.DataFrame(unit.names | part | {"correct": _hits(results, unit)}))
        if parts and results.of(ZONED, dataset):
            tables.append(known_scores(dataset, about, pd.concat(parts, ignore_index=True)))
    return pd.concat(tables) if tables else pd.DataFrame()


def accuracy(results: Results, scored: list[Scored], by_run: pd.DataFrame) -> pd.DataFrame:
    """The two accuracies are means over runs, as everywhere else. The rest is over rows."""
    lines, means = [], by_run.groupby(["dataset", "method"])[SCORES].mean()
    for dataset, method, rows in scored:
        about = results.datasets[dataset]
        by_class = rows.groupby("truth")["correct"].mean()
        share, balanced = means.loc[dataset, method]
        # Rows of one transformer are not independent, so the interval counts groups.
        low, high = wilson(
            share, about["test_groups"] or len(rows) * about["groups"] / about["rows"]
        )
        leading = len(rows), rows["correct"].sum(), share, balanced, rows["answered"].mean()
        trailing = low, high, rows["family"].mean(), *provenance(method, about)
        lines.append(
            dict(zip(LEADING + TRAILING, (dataset, method, *leading, *trailing), strict=True))
            | {_heading(name): by_class.get(name) for name in about["classes"]}
        )
    table = pd.DataFrame(lines)
    classes = [name for name in table if name not in LEADING + TRAILING]
    return table[LEADING + classes + TRAILING].astype(dict.fromkeys(classes, float))


def families(scored: list[Scored]) -> pd.DataFrame:
    """Accuracy when only the family counts: N, PD, discharge or thermal."""
    return pd.DataFrame(
        {"dataset": dataset, "method": method, "family": name}
        | {"n": len(right), "accuracy": right.mean()}
        for dataset, method, rows in scored
        for name, right in rows.groupby("true_family")["family"]
    )


def accuracy_on_faults(results: Results, dataset: str, method: str) -> float:
    rows = _scored(results, [u for u in _answering(results, dataset) if u.key.label == method])
    merged = results.datasets[dataset].get("merged", {})
    normal = normal_classes(rows["truth"].unique(), merged)
    return rows["correct"][~rows["truth"].isin(normal)].mean()


def class_columns(table: pd.DataFrame) -> list[str]:
    """The classes of which one data set's `accuracy` table has rows."""
    return [name for name in table if name not in RESERVED and table[name].notna().any()]


def marked(table: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    """The footnote marks of the methods in an `accuracy` table, and those footnotes."""
    marks = table["in_sample"].map({True: "*", False: ""})
    marks = marks.mask((table["fitted_on"] != "") & ~table["in_sample"], "†")
    coarse = [name for name, method in METHODS.items() if method.resolution == "family"]
    marks = marks.mask(table["method"].isin(coarse), "‡")
    notes = [f"{mark} {meaning}" for mark, meaning in FOOTNOTES.items() if (marks == mark).any()]
    return marks, notes


def left_out(results: Results, dataset: str, table: pd.DataFrame) -> list[str]:
    """A sentence on the methods that one data set's `accuracy` table lacks, if any."""
    methods = {unit.key.label for unit in _answering(results, dataset)}
    names = ", ".join(sorted(methods - set(table["method"])))
    return [f"Not compared, since their runs do not cover these rows: {names}."] if names else []


def wilson(share: float, n: float) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    centre, scale = share + Z**2 / (2 * n), 1 + Z**2 / n
    half = Z * (share * (1 - share) / n + Z**2 / (4 * n**2)) ** 0.5
    return max(0.0, (centre - half) / scale), min(1.0, (centre + half) / scale)


def _row_scores(results: Results) -> Iterator[Scored]:
    """Each method's mean score on each row. One that missed some of the rows is left out."""
    for dataset in results.datasets:
        tested = {row for unit in results.of(ZONED, dataset) for row in unit.record.rows}
        by_method: dict[str, list[Done[Answers]]] = {}
        for unit in _answering(results, dataset):
            by_method.setdefault(unit.key.label, []).append(unit)
        for method, units in by_method.items():
            rows = _scored(results, units)
            if tested and tested <= set(rows.index):
                yield dataset, method, rows.loc[sorted(tested)]


def _scored(results: Results, units: list[Done[Answers]]) -> pd.DataFrame:
    about = results.datasets[units[0].key.dataset]
    of_class = partial(family_of_class, merged=about.get("merged", {}))
    of_answer = family_of if _rule_of(units[0]) else of_class
    tests = pd.DataFrame(
        [
            row
            for unit in units
            for row in zip(unit.record.rows, unit.record.truth, unit.record.predicted, strict=True)
        ],
        columns=["rows", "truth", "predicted"],
    )
    truth, answer = tests["truth"], tests["predicted"].astype("category")
    family = truth.astype("category").map(of_class).astype(object)
    return (
        tests.assign(
            true_family=family,
            correct=np.concatenate([_hits(results, unit) for unit in units]),
            answered=~answer.map(abstains).astype(bool) if _rule_of(units[0]) else True,
            family=(answer.map(of_answer).astype(object) == family)
            .astype(float)
            .where(family.notna()),
        )
        .groupby("rows")
        .agg(
            dict.fromkeys(["truth", "true_family"], "first")
            | dict.fromkeys(["correct", "answered", "family"], "mean")
        )
    )


def provenance(method: str, about: DataAbout) -> tuple[str, bool]:
    """The data that a fixed rule was developed on, and whether these rows are known to be it."""
    fitted_on = METHODS[method].fitted_on if method in METHODS else None
    if fitted_on is None:
        return "", False
    tested = about.get("tested_catalogue", about["catalogue"])
    return fitted_on, any(name.startswith(fitted_on) for name in tested)


def _heading(name: str) -> str:
    return f"class {name}" if name in RESERVED else name
