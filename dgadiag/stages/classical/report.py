"""The classical stage in the report."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from dgadiag.classical import METHODS
from dgadiag.report.rankings import marks_note, score_column
from dgadiag.report.reporter import Chapter, Frames, Reporter
from dgadiag.report.scope import Scope, n_of
from dgadiag.report.studies import Study, studies_of
from dgadiag.report.table import Column, Table, columns_of
from dgadiag.results.results import Results
from dgadiag.stages.classical import figures, findings, tables
from dgadiag.stages.classical.records import ZONED
from dgadiag.stages.coverage import known_table
from dgadiag.stages.train.records import TESTED

BRIEF_CLASSES = 7


def _tables(scope: Scope) -> Iterator[Table]:
    table = scope.table("accuracy")
    if table.empty:
        return
    (marks, footnotes), classes = tables.marked(table), tables.class_columns(table)
    columns = [
        Column("method", table["method"], "text", "method", marks=marks),
        *columns_of(table, n="count"),
        *(Column(name, table[name], "percent", name) for name in classes),
        replace(score_column(scope, table, "accuracy"), name="overall"),
        *columns_of(
            table,
            accuracy_low=("Wilson low", "percent"),
            accuracy_high=("Wilson high", "percent"),
            balanced_accuracy=("balanced", "percent"),
            family_accuracy=("family", "percent"),
            coverage="percent",
        ),
    ]
    notes = [
        f"The share of the same {n_of(table['n'], 'row')} that is right; overall, the mean ± sd "
        "over runs. No answer counts as wrong.",
        marks_note(scope, scope.studies[0]),
        *footnotes,
        *tables.left_out(scope.results, scope.dataset, table),
    ]
    brief = [*classes, "accuracy"] if len(classes) <= BRIEF_CLASSES else ["accuracy"]
    title = "Accuracy of classical methods and models"
    yield Table("classical-accuracy", title, columns, " ".join(notes), brief=brief)
    yield from known_table(scope)


def _studies(results: Results, frames: Frames) -> Iterator[Study]:
    by_row = partial(tables.terms_by_row, results)
    models = [unit.key.label for unit in results.of(TESTED)]
    return studies_of(results, frames["runs"], tables.SCORES, by_row, models, METHODS)


REPORTER = Reporter(
    kinds=[ZONED],
    frames=tables.frames,
    chapter=Chapter("Classical methods", _tables, [figures.accuracy], main_figures=["accuracy"]),
    studies=_studies,
    findings=findings.findings,
    leaderboard=findings.leaderboard,
    protocol=findings.protocol,
)
