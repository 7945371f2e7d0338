"""One data set's part of an analysis, from which its tables and figures are made."""

import re
from dataclasses import dataclass

import pandas as pd

from dgadiag.execution.units import Json
from dgadiag.experiments.results import Results
from dgadiag.report.provenance import place_of
from dgadiag.report.studies import Study
from dgadiag.report.tables import Analysis

MOST_FEATURES = 40  # In a table or figure for people. The CSV file has all.


@dataclass(frozen=True)
class Scope:
    results: Results
    dataset: str
    number: int | None  # Among several data sets.
    tables: dict[str, pd.DataFrame]
    studies: list[Study]

    @property
    def about(self) -> Json:
        return self.results.datasets[self.dataset]

    @property
    def place(self) -> str:
        return place_of(self.dataset, self.about)

    @property
    def source(self) -> str:
        """The line under each table and figure."""
        return " ".join(
            f"{s.rstrip('.')}." for s in [f"Data: {self.place}", *self.about["credits"]]
        )

    @property
    def subfolder(self) -> str:
        name = re.sub(r"[^A-Za-z0-9-]+", "-", self.dataset)[:40].strip("-")
        return f"{self.number}-{name}/" if self.number else ""

    def table(self, name: str, score: str | None = None) -> pd.DataFrame:
        """The rows of a CSV table that are about this data set and `score`; maybe none."""
        table = self.tables.get(f"{name}.csv", pd.DataFrame())
        return table[table["score"] == score] if score and len(table) else table

    def of(self, stage: str, *scores: str) -> list[Study]:
        return [s for s in self.studies if s.stage == stage and (not scores or s.score in scores)]

    def most_chosen(self) -> tuple[pd.DataFrame, str]:
        """Features by methods, the most often chosen first, and a note on those left out."""
        table = self.table("select/frequency")
        shares = table.pivot(index="feature", columns="method", values="frequency")
        shares = shares.loc[table["feature"].unique(), table["method"].unique()]
        order = shares.sum(axis="columns").round(9).sort_values(ascending=False, kind="stable")
        note = f" The {MOST_FEATURES} most often chosen of {len(shares):,} features."
        return shares.loc[order.index[:MOST_FEATURES]], note * (len(shares) > MOST_FEATURES)


def scopes_of(analysis: Analysis) -> list[Scope]:
    names = list(analysis.results.datasets)
    return [
        Scope(
            analysis.results,
            name,
            number if len(names) > 1 else None,
            {path: table[table["dataset"] == name] for path, table in analysis.tables.items()},
            [study for study in analysis.studies if study.dataset == name],
        )
        for number, name in enumerate(names, start=1)
    ]


def n_of(counts: "pd.Series | list[int]", noun: str = "run") -> str:
    fewest, most = min(counts), max(counts)
    return f"n = {fewest if fewest == most else f'{fewest} to {most}'} {noun}{'s' * (most != 1)}"
