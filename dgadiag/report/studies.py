"""A score of several methods over shared runs, and what the protocol lets a test say of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dgadiag.execution.units import Json, Unit
from dgadiag.experiments.results import Results
from dgadiag.report import comparison, selection, training
from dgadiag.report.scores import ON_TRAINING_ROWS
from dgadiag.report.statistics import FEWEST, differences
from dgadiag.report.statistics.pairs import RowSpread, TTest, t_test

SEEDS_ONLY = "runs differ only in seed, so they show nothing about other rows"
BY_ROW = "accuracy", "balanced_accuracy", "mse"  # The scores that are means over test rows.


@dataclass(frozen=True)
class Design:
    """How the runs on a data set depend on each other."""

    overlap: float = 0  # Test rows per training row.
    sources: int | None = None  # Under by_source, runs this far apart have the same split.
    fixed_rows: int | None = None  # Of a fixed test set, those known to be independent.

    @classmethod
    def of(cls, results: Results, dataset: str) -> "Design":
        about = results.datasets[dataset]
        units = [unit for key, unit in results.units.items() if key.dataset == dataset]
        split: Json = next(
            (unit.settings["split"] for unit in units if "split" in unit.settings), {}
        )
        match split.get("kind"):
            case "kfold":
                return cls(1 / (split["folds"] - 1))
            case "holdout":
                return cls(split["test_share"] / (1 - split["test_share"]))
            case "by_source":
                return cls(1 / (len(about["sources"]) - 1), sources=len(about["sources"]))
        return cls(fixed_rows=about["test_groups"])

    @property
    def noun(self) -> str:
        return "source" if self.sources else "run"

    def observations(self, runs: pd.DataFrame, across: str, score: str) -> pd.DataFrame:
        """A row for each split, and a column for each value of `across`, in order of appearance."""
        split = (runs["run"] - 1) % self.sources + 1 if self.sources else runs["run"]
        table = runs[score].groupby([split, runs[across]]).mean().unstack()
        return table[runs[across].unique()].dropna(axis="columns", how="all")


@dataclass(frozen=True)
class Study:
    dataset: str
    stage: str
    score: str
    design: Design
    values: pd.DataFrame  # Splits by methods; blank where a unit is missing.
    by_row: Mapping[str, Mapping[int, np.ndarray]] = field(default_factory=dict)  # Method, run.

    def test(self, first: str, second: str, runs: np.ndarray, gaps: np.ndarray) -> TTest:
        """The test that conclusions rest on. `gaps` is first - second in the `runs` both have."""
        independent = self.design.fixed_rows
        if independent is None or self.score in ON_TRAINING_ROWS or len(runs) < FEWEST:
            return t_test(gaps, self.design.overlap)
        if not self.by_row or independent < FEWEST:
            return TTest(note=SEEDS_ONLY)
        means = (np.mean([self.by_row[m][run] for run in runs], axis=0) for m in (first, second))
        return t_test(gaps, rows=RowSpread(differences(*means).var(ddof=1), independent))


def studies_of(results: Results, tables: Mapping[str, pd.DataFrame]) -> Iterator[Study]:
    """One for each data set, stage and score, from the stages' tables of runs."""
    scores = {
        "select": selection.scores_of(results),
        "train": training.scores_of(results),
        "classical": comparison.SCORES,
    }
    for dataset in results.datasets:
        design = Design.of(results, dataset)
        for stage, names in scores.items():
            runs = tables.get(f"{stage}/runs.csv")
            if runs is None or (runs := runs[runs["dataset"] == dataset]).empty:
                continue
            for score in names:
                values = design.observations(runs, "method", score)
                if not values.empty:
                    has_rows = design.fixed_rows and stage != "select" and score in BY_ROW
                    by_row = _by_row(results, dataset, stage, score) if has_rows else {}
                    yield Study(dataset, stage, score, design, values, by_row)


def _by_row(
    results: Results, dataset: str, stage: str, score: str
) -> dict[str, dict[int, np.ndarray]]:
    found: dict[str, dict[int, np.ndarray]] = {}
    classes = list(results.datasets[dataset]["classes"])
    for name in dict.fromkeys([stage, "train"]):
        for unit in results.of(name, dataset):
            found.setdefault(unit.key.label, {})[unit.key.run] = row_terms(unit, score, classes)
    return found


def row_terms(unit: Unit, score: str, classes: list[str]) -> np.ndarray:
    """One term for each test row, whose mean is the unit's score."""
    if score == "mse":
        one_hot = np.array(unit.result["truth"])[:, None] == np.array(classes)
        return np.mean((np.array(unit.result["probabilities"]) - one_hot) ** 2, axis=1)
    return comparison.hits(unit, balanced=score == "balanced_accuracy")
