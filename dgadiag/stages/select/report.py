"""The selection stage in the report."""

from collections.abc import Iterator
from functools import partial

from dgadiag.report.figures import spread
from dgadiag.report.rankings import marks_note, score_column
from dgadiag.report.reporter import Chapter, Frames, Reporter
from dgadiag.report.scope import Scope, n_of
from dgadiag.report.studies import Study, studies_of
from dgadiag.report.table import Column, Table, columns_of
from dgadiag.results.results import Results
from dgadiag.stages.select import figures, findings, tables
from dgadiag.stages.select.records import SELECTED


def _tables(scope: Scope) -> Iterator[Table]:
    table, asked = scope.table("summary"), tables.asked_scores(scope.results)
    columns = [
        *columns_of(table, method="text", n="count", n_selected=("features", "mean")),
        *columns_of(table, select_size=("size", "percent")),
        score_column(scope, table, "error"),
        score_column(scope, table, "fitness", "mean_fitness"),
        *columns_of(
            table,
            best_fitness=("best", "number"),
            worst_fitness=("worst", "number"),
            gap_to_optimum=("gap to optimum", "number"),
        ),
        *(score_column(scope, table, score) for score in ["test_error", *asked]),
    ]
    note = (
        f"Mean ± sd of {n_of(table['n'])}. Fitness is measured on training rows, and test error on "
        f"rows that took part in no choice. {marks_note(scope, scope.studies[0])}"
    )
    brief = ["n_selected", "mean_fitness", "test_error", *asked[-1:]]
    yield Table("select-summary", "Selected subsets by method", columns, note, brief=brief)

    shares, left_out = tables.most_chosen(scope)
    columns = [Column("feature", shares.index, "text", "feature")]
    columns += [Column(scope.name(method), shares[method], "percent", method) for method in shares]
    note = f"The share of runs that chose each feature, {n_of(table['n'])}.{left_out}"
    yield Table("select-frequency", "Features chosen", columns, note)


def _studies(results: Results, frames: Frames) -> Iterator[Study]:
    scores = [*tables.SCORES, *tables.asked_scores(results)]
    return studies_of(results, frames["runs"], scores, partial(tables.terms_by_row, results))


REPORTER = Reporter(
    kinds=[SELECTED],
    frames=tables.frames,
    chapter=Chapter(
        "Feature selection",
        _tables,
        [
            figures.convergence,
            partial(spread.boxes, scores=("test_error", "fitness", "error")),
            partial(spread.ranks, scores=findings.HEADLINE),
            partial(spread.residuals, score="error"),
            figures.frequency,
        ],
        main_figures=["convergence", "frequency"],
    ),
    studies=_studies,
    findings=findings.findings,
    leaderboard=findings.leaderboard,
    protocol=findings.protocol,
    optimizers=lambda results: [unit.key.label for unit in results.of(SELECTED)],
)
