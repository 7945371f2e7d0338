"""Scores on the classes that a method can name, where the test rows hold others too."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

import pandas as pd

from dgadiag.datasets.about import DataAbout
from dgadiag.datasets.scoring import Scorer
from dgadiag.report.findings import listed, some_of
from dgadiag.report.reporter import Finding
from dgadiag.report.scope import Scope
from dgadiag.report.scores import written
from dgadiag.report.table import Table, columns_of

MANY = 0.02  # Of all tests.
NAMED = 3  # Methods whose scores a finding quotes.


def learnt_classes(about: DataAbout, truth: Iterable[str]) -> list[str]:
    """The classes that a model can name, if it learnt from all but these test rows."""
    tested = Counter(truth)
    trained = [name for name, rows in about["classes"].items() if tested[name] < rows]
    return Scorer.of(about).nameable(trained)


def known_scores(dataset: str, about: DataAbout, answers: pd.DataFrame) -> pd.DataFrame:
    """From each test's `method`, `run`, `position`, `truth`, whether `correct` and whether `known`.

    Empty if every method knows every class. Runs weigh alike, as in every other accuracy.
    """
    if answers.empty or answers["known"].all():
        return pd.DataFrame()
    weight = 1 / answers.groupby(["method", "run"])["truth"].transform("size")
    weighted = answers.assign(weight=weight, correct=weight * answers["correct"])
    rows = weighted.groupby(["method", "position"], sort=False).agg(
        {"truth": "first", "weight": "sum", "correct": "sum", "known": "all"}
    )
    rows["common"] = rows.groupby("position")["known"].transform("all")
    lines = []
    for method, own in rows.groupby("method", sort=False):
        unknown = set(own["truth"][~own["known"]])
        line = {"dataset": dataset, "method": method}
        line["unknown_classes"] = ";".join(name for name in about["classes"] if name in unknown)
        for prefix, part in (
            ("", own),
            ("known_", own[own["known"]]),
            ("common_", own[own["common"]]),
        ):
            accuracy = part["correct"].sum() / part["weight"].sum() if len(part) else None
            line |= {f"{prefix}n": len(part), f"{prefix}accuracy": accuracy}
        lines.append(line)
    return pd.DataFrame(lines)


def known_table(scope: Scope) -> Iterator[Table]:
    table = scope.table("known")
    if table.empty:
        return
    columns = columns_of(
        table,
        method="text",
        unknown_classes=("cannot name", "text"),
        n="count",
        accuracy=("all", "percent"),
        known_n=("n known", "count"),
        known_accuracy=("known", "percent"),
        common_n=("n common", "count"),
        common_accuracy=("common", "percent"),
    )
    note = (
        "The share that is right of all test rows, of those whose class the method can name, and "
        "of those whose class every method here can name."
    )
    yield Table(f"{scope.stage}-known", "Accuracy on the classes that are known", columns, note)


def known_finding(scope: Scope, topic: str) -> Iterator[Finding]:
    table = scope.table("known")
    if table.empty:
        return
    by_classes = defaultdict(list)
    for line in table[table["unknown_classes"] != ""].itertuples():
        by_classes[line.unknown_classes].append(line)
    verdicts, details = [], []
    for classes, lines in by_classes.items():
        names = [scope.name(line.method) for line in lines]
        subject = "No method can" if len(lines) == len(table) else f"{some_of(names)} cannot"
        unknown = f"{lines[0].n - lines[0].known_n:,} of the {lines[0].n:,} test rows"
        verdicts.append(f"{subject} name {listed(classes.split(';'))} ({unknown})")
        details += [
            f"{scope.name(line.method)} has {written('accuracy', line.known_accuracy)}, "
            f"against {written('accuracy', line.accuracy)} on all rows"
            for line in lines[:NAMED]
            if line.known_n
        ]
    detail = "Those rows count as wrong. A model knows only the classes of its training rows."
    if details:
        detail += f" On the classes that it knows, {'; '.join(details)}."
    # One rule that lacks one zone is usual. Many such rows change what the headline means.
    is_many = 1 - table["known_n"].sum() / table["n"].sum() >= MANY
    kind: Literal["warning", "detail"] = "warning" if is_many else "detail"
    yield Finding(topic, "; ".join(verdicts) + ".", [detail], kind)
