"""The CSV tables of a results folder."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from dgadiag.experiments.results import Results
from dgadiag.report import comparison, inference, selection, sensitivity, training
from dgadiag.report.findings import findings
from dgadiag.report.provenance import protocol_of
from dgadiag.report.studies import Study, studies_of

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
        "attention": training.attention,
        "robustness": training.robustness,
    },
    "classical": {
        "runs": comparison.runs,
        "accuracy": comparison.accuracy,
        "families": comparison.families,
    },
}


@dataclass(frozen=True)
class Analysis:
    results: Results
    tables: dict[str, pd.DataFrame]  # By their paths in the folder.
    studies: list[Study]


def analyse(results: Results) -> Analysis:
    tables = {
        f"{stage}/{name}.csv": build(results)
        for stage, builders in BY_STAGE.items()
        if results.of(stage)
        for name, build in builders.items()
    }
    studies = list(studies_of(results, tables))
    tables |= inference.tables_of(studies) | sensitivity.tables_of(results)
    tables["tables/findings.csv"] = findings(results, studies, tables)
    protocols = {name: protocol_of(about) for name, about in results.datasets.items()}
    tables = {
        path: table.assign(protocol=table["dataset"].map(protocols))
        for path, table in tables.items()
        if not table.empty
    }
    return Analysis(results, tables | {"timings.csv": timings(results)}, studies)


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
