"""Writes the saved model from its unit, with what the other units measured about it."""

from base64 import b64decode
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import cast

from dgadiag.models.model_file import format1
from dgadiag.models.model_file.saved import About, sharing_note, write_model
from dgadiag.report.reporter import SavedFile
from dgadiag.results.records import Done
from dgadiag.results.results import Results
from dgadiag.stages.train.records import FINAL_MODEL, TESTED, FinalModel


def write_models(results: Results, folder: Path) -> Iterator[SavedFile]:
    """model.dgadiag for the first data set, and model-2.dgadiag and so on for any others."""
    # Joined folders may each plan a model. That of the first stays.
    planned = {key.dataset: key for key in results.planned[::-1] if key.stage == FINAL_MODEL.name}
    for number, dataset in enumerate(results.datasets, start=1):
        if planned.get(dataset) not in results.units:
            continue
        unit: Done[FinalModel] = results.units[planned[dataset]]
        path = folder / ("model.dgadiag" if number == 1 else f"model-{number}.dgadiag")
        packed = b64decode(unit.record.model) or format1.pack(b64decode(unit.record.pipeline))
        write_model(path, _about(results, unit), packed)
        yield SavedFile(path, sharing_note(path))


def _about(results: Results, unit: Done[FinalModel]) -> About:
    dataset, method = unit.key.dataset, unit.key.label
    data, runs = results.datasets[dataset], results.by_method(TESTED).get((dataset, method), [])
    found = unit.record.model_dump(exclude_unset=True, exclude={"model", "pipeline", "tuning"})
    about = cast(About, {"method": method, **found})
    about["measured"] = {"runs": len(runs), "protocol": data["protocol"]}
    if runs:
        for score in "accuracy", "balanced_accuracy":
            about["measured"][score] = fmean(run.record.scores[score] or 0 for run in runs)
    about["data"] = {
        "name": dataset,
        "hash": data["hash"],
        "rows": data["rows"],
        "credits": data["credits"],
    }
    about["versions"] = unit.versions
    return about
