"""Writes all that is built from units, and removes what an earlier build left outdated."""

import json
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from dgadiag.execution.units import Json, digest
from dgadiag.experiments.results import Results
from dgadiag.files import write_csv, write_text
from dgadiag.report.model_file import write_models

INDEX = ".outputs.json"


def write_outputs(results: Results, tables: dict[str, pd.DataFrame], folder: Path) -> None:
    paths = write_models(results, folder)
    for name, table in tables.items():
        paths.append(folder / name)
        write_csv(paths[-1], table)
    files = [path.relative_to(folder).as_posix() for path in paths]
    remove_outputs(folder, keep=files)
    write_text(folder / INDEX, json.dumps({"built_from": _fingerprint(results), "files": files}))


def is_current(results: Results, folder: Path) -> bool:
    index = _index(folder)
    return index.get("built_from") == _fingerprint(results) and all(
        (folder / name).exists() for name in index["files"]
    )


def remove_outputs(folder: Path, keep: Collection[str] = ()) -> None:
    """Only files that the index lists go, so a user's own files in the folder stay."""
    for name in set(_index(folder).get("files", ())).difference(keep):
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)


def _index(folder: Path) -> Json:
    try:
        return json.loads((folder / INDEX).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def _fingerprint(results: Results) -> str:
    units = sorted((key, unit.seconds) for key, unit in results.units.items())
    return digest(results.manifest, units, sorted(results.failures.items()))
