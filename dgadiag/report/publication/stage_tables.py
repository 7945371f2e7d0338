"""The tables of results, laid out for people."""

from collections.abc import Iterator

from dgadiag.report import comparison, selection, training
from dgadiag.report.publication.table import Column, Kind, Table, columns_of
from dgadiag.report.scope import Scope, n_of
from dgadiag.report.scores import is_rate, name_of


def kind_of(score: str) -> Kind:
    return "percent" if is_rate(score) else "number"


def selection_tables(scope: Scope) -> Iterator[Table]:
    if (table := scope.table("select/summary")).empty:
        return
    more = [name for name in selection.scores_of(scope.results) if name not in selection.SCORES]
    columns = columns_of(
        table,
        method="text",
        n="count",
        error=("inner error", "percent"),
        select_size=("size", "percent"),
        mean_fitness="number",
        best_fitness=("best", "number"),
        worst_fitness=("worst", "number"),
        std_fitness=("std", "number"),
        gap_to_optimum=("gap", "number"),
        test_error="percent",
        std_test_error=("std", "percent"),
    ) + [Column(name_of(name), table[name], kind_of(name)) for name in more]
    note = (
        "Means over n runs. Inner error and fitness are measured on training rows, and test error "
        "on rows that took part in no choice. Size is the share of features kept; the "
        "method called all keeps every one."
    )
    if table["gap_to_optimum"].notna().any():
        note += " Gap is the mean fitness above the true optimum."
    yield Table("select-summary", "Selected subsets by method", columns, note)

    shares, left_out = scope.most_chosen()
    columns = [Column("feature", shares.index, "text")]

    columns += [Column(method, shares[method], "percent") for method in shares]
    note = f"The share of runs that chose each feature, {n_of(table['n'])}.{left_out}"
    yield Table("select-frequency", "Features chosen", columns, note)


def model_tables(scope: Scope) -> Iterator[Table]:
    if (table := scope.table("train/summary")).empty:
        return
    columns = columns_of(table, method="text", n="count")
    for score in training.scores_of(scope.results):
        columns += [
            Column(heading, table[name], kind_of(score))
            for heading, name in ((name_of(score), score), ("std", f"std_{score}"))
        ]
    yield Table("train-summary", "Models on test rows", columns, "Means over n runs.")

    if len(noisy := scope.table("train/robustness")):
        columns = columns_of(
            table, method="text", n="count", accuracy=("no error: right", "percent")
        )
        for error, own in noisy.groupby("measurement_error", sort=False):
            accuracy = table["method"].map(own.set_index("method")["accuracy"])
            columns.append(Column(f"{float(error):.0%} error: right", accuracy, "percent"))
        note = "Mean accuracy over n runs, with each gas of a test row off by up to that share."
        yield Table("train-robustness", "Accuracy under measurement error", columns, note)


def classical_tables(scope: Scope) -> Iterator[Table]:
    if (table := scope.table("classical/accuracy")).empty:
        return
    methods, footnotes = comparison.marked(table)
    columns = [Column("method", methods, "text"), Column("n", table["n"], "count")]
    columns += [Column(name, table[name], "percent") for name in comparison.class_columns(table)]
    columns += columns_of(
        table,
        accuracy=("overall", "percent"),
        accuracy_low=("low", "percent"),
        accuracy_high=("high", "percent"),
        balanced_accuracy=("balanced", "percent"),
        family_accuracy=("family", "percent"),
        coverage="percent",
    )
    notes = [
        "The share of the same n rows that is right; no answer counts as wrong. Low and high "
        "bound the 95% interval of the overall share.",
        *footnotes,
        *comparison.left_out(scope.results, scope.dataset, table),
    ]
    yield Table(
        "classical-accuracy", "Accuracy of classical methods and models", columns, " ".join(notes)
    )
