"""Permutation importance in the report."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from dgadiag.report.design import Design
from dgadiag.report.findings import listed
from dgadiag.report.reporter import Chapter, Finding, Frames, Reporter
from dgadiag.report.scope import Scope
from dgadiag.report.scores import points
from dgadiag.report.statistics import ALPHA
from dgadiag.report.statistics.pairs import holm
from dgadiag.report.table import Column, Table
from dgadiag.results.results import Results
from dgadiag.stages.importance import figures
from dgadiag.stages.importance.records import SHUFFLED
from dgadiag.stages.importance.tables import MEANINGS, caption_of, largest_losses
from dgadiag.stages.train.records import TESTED

NAMED = 3  # Inputs in a finding.
METHOD = ["dataset", "method"]


def _frames(results: Results) -> Frames:
    runs = pd.DataFrame(
        unit.names | {"level": level, "feature": name, "accuracy_lost": lost}
        for unit in results.of(SHUFFLED)
        for level, losses in (("column", unit.record.columns), ("feature", unit.record.features))
        for name, lost in losses.items()
    )
    parts = []
    for (dataset, method), own in runs.groupby(METHOD, sort=False):
        lost = own.pivot_table("accuracy_lost", ["level", "feature"], "run", sort=False)
        whole = lost.fillna(0)  # A run that did not select a feature loses nothing by it.
        summary = {"n": lost.shape[1], "used": lost.count(axis="columns")}
        summary |= {"accuracy_lost": whole.mean(axis="columns"), "std": whole.std(axis="columns")}
        parts.append(pd.concat({(dataset, method): pd.DataFrame(summary)}, names=METHOD))
    return {"runs": runs, "summary": pd.concat(parts).reset_index()}


def _tables(scope: Scope) -> Iterator[Table]:
    for level in scope.table("summary")["level"].unique():
        means, spreads = largest_losses(scope, level)
        columns = [Column(level, means.index, "text", "feature")]
        columns += [Column(scope.name(m), means[m], "percent", m, spreads[m]) for m in means]
        title = f"Permutation importance of {level}s"
        yield Table(f"importance-{level}s", title, columns, caption_of(scope, level))


def _detectable(scope: Scope, method: str, columns: pd.DataFrame) -> pd.DataFrame:
    """Those whose loss is more than chance gives, after Holm's correction over the columns."""
    tested = scope.by_method(TESTED).get(method, [])
    shuffled = scope.by_method(SHUFFLED)[method]
    rows = np.unique([row for unit in tested for row in unit.record.rows])
    if not len(rows):
        return columns[:0]
    sizes = np.unique(Design.of(scope.results, scope.dataset).groups_of(rows), return_counts=True)[
        1
    ]
    accuracy, lost = np.mean([unit.record.accuracy for unit in shuffled]), columns["accuracy_lost"]
    # A row's loss varies as its being right does. That counts twice, for testing and for training.
    of_rows = 2 * (accuracy * (1 - accuracy) + lost.abs()) * np.sum((sizes / sizes.sum()) ** 2)
    variance = np.maximum(of_rows, columns["std"].fillna(0) ** 2 / columns["n"])
    return columns[holm(special.ndtr(-lost / np.sqrt(variance))) < ALPHA]


def _findings(scope: Scope) -> Iterator[Finding]:
    table = scope.table("summary")
    method = table["method"].iloc[0]
    own = _detectable(scope, method, table.query("method == @method and level == 'column'"))
    losses = [
        f"{scope.names.feature(line.feature)} ({points(line.accuracy_lost)} points)"
        for line in own.nlargest(NAMED, "accuracy_lost").itertuples()
    ]
    verdict = f"{scope.name(method)} loses no more by any one column than chance would give."
    if losses:
        verdict = f"{scope.name(method)} loses most when these are shuffled: {listed(losses)}."
    detail = "That is what this model relies on, which need not be what the fault causes."
    yield Finding("Which inputs matter?", verdict, [detail], "answer")


def _protocol(scope: Scope) -> Iterator[str]:
    settings = scope.results.of(SHUFFLED, scope.dataset)[0].settings
    yield (
        "Permutation importance is the accuracy lost when one input is shuffled among a run's test "
        f"rows, as the mean of {settings.get('importance.repeats')} shuffles."
    )


REPORTER = Reporter(
    kinds=[SHUFFLED],
    frames=_frames,
    chapter=Chapter(
        "Importance",
        _tables,
        [partial(figures.losses, level) for level in MEANINGS],
        ["columns", "features"],
    ),
    findings=_findings,
    protocol=_protocol,
    models=lambda results: [unit.key.method for unit in results.of(SHUFFLED)],
)
