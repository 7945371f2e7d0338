"""The learning curve in the report."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dgadiag.report.gaps import Gap
from dgadiag.report.inference import contrasts
from dgadiag.report.names import DisplayNames
from dgadiag.report.reporter import Chapter, Finding, Frames, Reporter
from dgadiag.report.scope import Scope, n_of
from dgadiag.report.studies import ByRow, studies_of
from dgadiag.report.table import Column, Table
from dgadiag.results.results import Results
from dgadiag.stages.learning import figures
from dgadiag.stages.learning.records import POINT
from dgadiag.stages.learning.tables import curves_by_method


def _frames(results: Results) -> Frames:
    runs = pd.DataFrame(
        {"dataset": unit.key.dataset, "method": unit.key.method, "run": unit.key.run}
        | unit.record.model_dump(exclude={"tested_rows", "missed_rows"})
        for unit in results.of(POINT)
    )
    curve = runs.groupby(["dataset", "method", "share"], sort=False).agg(
        n=("run", "size"),
        training_rows=("training_rows", "mean"),
        accuracy=("accuracy", "mean"),
        balanced_accuracy=("balanced_accuracy", "mean"),
        std_accuracy=("accuracy", "std"),
        std_balanced_accuracy=("balanced_accuracy", "std"),
    )
    return {"runs": runs, "curve": curve.reset_index()}


def _tables(scope: Scope) -> Iterator[Table]:
    curve = scope.table("curve")
    rows = curve.groupby("share")["training_rows"].mean()
    columns = [Column("training rows", rows, "count"), Column("share", rows.index, "percent")]
    for method, own in curves_by_method(scope).items():
        points = own.reindex(rows.index)
        mean, std = points["accuracy"], points["std_accuracy"]
        columns.append(Column(scope.name(method), mean, "percent", method, std))
    note = f"Accuracy on the same test rows: mean ± sd of {n_of(curve['n'])}."
    yield Table("learning-curve", "Learning curve", columns, note)


def _findings(scope: Scope) -> Iterator[Finding]:
    """The last step of the first method's curve, by the paired test."""
    method, curve = next(iter(curves_by_method(scope).items()))
    if len(curve) < 2:
        return
    terms: ByRow = {}
    for unit in scope.results.of(POINT, scope.dataset):
        if unit.key.method == method:
            point = unit.record
            right = pd.Series(~np.isin(point.tested_rows, point.missed_rows), point.tested_rows)
            terms.setdefault(str(point.share), {})[unit.key.run] = right.astype(float)
    runs = scope.table("runs").query("method == @method")
    runs = runs.assign(method=runs["share"].map(str))
    [study] = studies_of(scope.results, runs, ["accuracy"], lambda dataset, score: terms)
    before, last = (str(share) for share in curve.index[-2:])
    rows = curve["training_rows"].iloc[-2:]
    names = {
        before: f"itself on {rows.iloc[0]:,.0f}",
        last: f"{scope.name(method)} on {rows.iloc[1]:,.0f} rows",
    }
    gap = Gap.of(study, DisplayNames(names), contrasts(study, [(last, before)])[0])
    yield Finding("Do more rows help?", gap.sentence, [gap.advice], "answer")


def _protocol(scope: Scope) -> Iterator[str]:
    yield (
        "For the learning curve, selection, tuning and fitting were repeated on nested, stratified "
        "shares of each run's training rows, with its test rows unchanged."
    )


REPORTER = Reporter(
    kinds=[POINT],
    frames=_frames,
    chapter=Chapter("Learning curve", _tables, [figures.curve], ["curve"]),
    findings=_findings,
    protocol=_protocol,
    models=lambda results: [unit.key.method for unit in results.of(POINT)],
)
