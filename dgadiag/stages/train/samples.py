"""Training's results by sample, by class and by source."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from dgadiag.datasets.origins import places_at
from dgadiag.report.scope import Scope
from dgadiag.report.table import Column, Table, columns_of
from dgadiag.results.results import Results
from dgadiag.stages.coverage import known_scores, known_table, learnt_classes
from dgadiag.stages.train.records import TESTED

NEARLY_ALL = 0.8  # Of the methods, for a sample to count as missed.
MOST_MISSED, MOST_CLASSES = 30, 12  # In the tables for people.


def frames(results: Results) -> dict[str, pd.DataFrame]:
    answers = {name: _answers(results, name) for name in results.datasets}
    return {
        table.__name__: pd.concat(
            [table(results, name, own) for name, own in answers.items() if len(own)],
            ignore_index=True,
        )
        for table in (predictions, classes, missed, known, sources, samples)
    }


def _answers(results: Results, dataset: str) -> pd.DataFrame:
    """A line for each test of a row."""
    about, parts = results.datasets[dataset], []
    headings = [f"p_{name}" for name in about["classes"]]
    for unit in results.of(TESTED, dataset):
        tested = unit.record
        part = {"position": tested.rows, "truth": tested.truth, "predicted": tested.predicted}
        part["correct"] = np.array(tested.truth) == tested.predicted
        part["known"] = np.isin(tested.truth, learnt_classes(about, tested.truth))
        columns = np.transpose(tested.probabilities) * (1 if tested.has_probabilities else np.nan)
        shares = dict(zip(headings, columns, strict=True))
        parts.append(pd.DataFrame(unit.names | part | shares))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def predictions(results: Results, dataset: str, answers: pd.DataFrame) -> pd.DataFrame:
    places = places_at(results.datasets[dataset], pd.Index(answers["position"]))
    names, rest = answers[["dataset", "method", "run"]], answers.loc[:, "truth":]
    return pd.concat([names, places, rest.drop(columns=["correct", "known"])], axis="columns")


def classes(results: Results, dataset: str, answers: pd.DataFrame) -> pd.DataFrame:
    """Pooled over runs. Precision is blank for a class that was never the answer."""
    names, parts = list(results.datasets[dataset]["classes"]), []
    for method, own in answers.groupby("method", sort=False):
        codes = (pd.Categorical(own[column], names).codes for column in ("truth", "predicted"))
        precision, recall, f1, tests = precision_recall_fscore_support(
            *codes, labels=range(len(names)), average=None, zero_division=np.nan
        )
        scores = {"tests": tests.astype(int), "precision": precision, "recall": recall, "f1": f1}
        about = {"dataset": dataset, "method": method, "n": own["run"].nunique(), "class": names}
        parts.append(pd.DataFrame(about | scores))
    return pd.concat(parts)


def missed(results: Results, dataset: str, answers: pd.DataFrame) -> pd.DataFrame:
    """The samples that nearly every method gets wrong, the worst first. Methods count alike."""
    by_method = answers.groupby(["position", "method"])["correct"].mean().groupby("position")
    table = pd.DataFrame({"methods": by_method.size(), "missed": (1 - by_method.mean()).round(9)})
    table = table[table["missed"] >= NEARLY_ALL].sort_values(
        "missed", ascending=False, kind="stable"
    )
    wrong = answers[~answers["correct"] & answers["position"].isin(table.index)]
    counts = wrong.groupby(["position", "truth", "predicted"]).size().reset_index(name="count")
    usual = counts.sort_values("count", ascending=False, kind="stable").drop_duplicates("position")
    table = usual.set_index("position")[["truth", "predicted"]].join(table, how="right")
    found = places_at(results.datasets[dataset], table.index).join(table.reset_index(drop=True))
    found.insert(0, "dataset", dataset)
    return found


def known(results: Results, dataset: str, answers: pd.DataFrame) -> pd.DataFrame:
    return known_scores(dataset, results.datasets[dataset], answers)


def sources(results: Results, dataset: str, answers: pd.DataFrame) -> pd.DataFrame:
    """Under by_source: each method's accuracy on each source that was left out."""
    about = results.datasets[dataset]
    if about["split"]["kind"] != "by_source":
        return pd.DataFrame()
    tested = answers["run"].map(lambda run: results.tested_source(dataset, run))
    by_source = answers.assign(source=tested).groupby(["dataset", "method", "source"], sort=False)
    return by_source.agg(
        n=("run", "nunique"), rows=("position", "nunique"), accuracy=("correct", "mean")
    ).reset_index()


def samples(results: Results, dataset: str, _: pd.DataFrame) -> pd.DataFrame:
    """The rows of each source and class (the paper's Tables 1 and 2)."""
    about = results.datasets[dataset]
    rows = [
        {"dataset": dataset, "source": source, "class": name, "rows": counts.get(name, 0)}
        for source, counts in zip(about["sources"], about.get("source_classes", ()), strict=False)
        for name in about["classes"]
    ]
    return pd.DataFrame(rows)


def _by_source_and_class(table: pd.DataFrame) -> Table:
    counts = table.pivot_table("rows", "source", "class", "sum", sort=False)
    columns = [Column("source", counts.index, "text"), Column("n", counts.sum(axis=1), "count")]
    columns += [Column(str(name), counts[name], "count") for name in counts.columns[:MOST_CLASSES]]
    note = f"The n rows that the experiment kept of each source, in up to {MOST_CLASSES} classes."
    return Table("train-samples", "Samples by source and class", columns, note)


def tables(scope: Scope) -> Iterator[Table]:
    """Those for people."""
    if len(table := scope.table("samples")):
        yield _by_source_and_class(table)
    shares = {"precision": "percent", "recall": "percent", "f1": ("F1", "percent")}
    wanted: dict = {"method": "text", "class": "text", "n": "count", "tests": "count", **shares}
    note = "Over the tests of all n runs together."
    yield Table(
        "train-classes", "Scores by class", columns_of(scope.table("classes"), **wanted), note, 2
    )
    yield from known_table(scope)

    if len(table := scope.table("sources")):
        rows = table.groupby("source", sort=False)["rows"].max()
        columns = [Column("source", rows.index, "text"), Column("n", rows, "count")]
        for method, own in table.groupby("method", sort=False):
            accuracy = own.set_index("source")["accuracy"].reindex(rows.index)
            columns.append(Column(scope.name(method), accuracy, "percent", method))
        note = "The n rows of each source test models that were trained on the other sources."
        yield Table("train-sources", "Accuracy by source", columns, note)

    if len(table := scope.table("missed")):
        columns = columns_of(
            table[:MOST_MISSED],
            file="text",
            row="count",
            id="text",
            truth=("label", "text"),
            predicted=("usual answer", "text"),
            missed=("missed by", "percent"),
        )
        note = (
            f"At least {NEARLY_ALL:.0%} of the methods miss n = {len(table):,} samples, of which "
            f"up to {MOST_MISSED} are shown. Check their labels: dropping them flatters a score."
        )
        yield Table("train-missed", "Samples that nearly every model misses", columns, note, 2)
