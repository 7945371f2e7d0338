"""The CSV tables of a results folder, by their paths in it."""

from collections.abc import Callable

import pandas as pd

from dgadiag.experiments.results import Results
from dgadiag.report import comparison, selection, training

BY_STAGE: dict[str, dict[str, Callable[[Results], pd.DataFrame]]] = {
    "select": {
        "runs": selection.runs,
        "summary": selection.summary,
        "frequency": selection.frequency,
    },
    "train": {
        "runs": training.runs,
        "summary": training.summary,
        "confusion": training.confusion,
        "tuning": training.tuning,
    },
    "classical": {"accuracy": comparison.accuracy, "families": comparison.families},
}


def csv_tables(results: Results) -> dict[str, pd.DataFrame]:
    tables = {
        f"{stage}/{name}.csv": build(results)
        for stage, builders in BY_STAGE.items()
        if results.of(stage)
        for name, build in builders.items()
    }
    tables["timings.csv"] = timings(results)
    return {path: table for path, table in tables.items() if not table.empty}


def timings(results: Results) -> pd.DataFrame:
    stages = sorted({key.stage for key in results.units})
    return pd.DataFrame(
        [
            (unit.key.dataset, stage, unit.key.label, unit.key.run, round(unit.seconds, 4))
            for stage in stages
            for unit in results.of(stage)
        ],
        columns=["dataset", "stage", "method", "run", "seconds"],
    )
