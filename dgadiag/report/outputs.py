"""Writes all that is built from units, and removes what an earlier build left outdated."""

import json
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from dgadiag.execution.units import Json, digest
from dgadiag.experiments.results import Results
from dgadiag.files import replacing, write_csv, write_text

INDEX = ".outputs.json"
# The tables that a terminal shows. The index keeps a copy, which spares a finished folder the work.
MAIN = (
    *("select/summary.csv", "train/summary.csv", "classical/accuracy.csv"),
    *("sensitivity/tests.csv", "tables/findings.csv"),
)
Tables = dict[str, pd.DataFrame]


def write_outputs(results: Results, folder: Path, for_people: bool = True) -> Tables:
    """CSV tables and models and, `for_people`, all the rest. Returns the main tables."""
    # Imported here, so that recognising a finished folder loads no statistics or plotting.
    from dgadiag.report.model_file import write_models
    from dgadiag.report.tables import analyse

    analysis = analyse(results)
    files = [path.name for path in write_models(results, folder)]
    for name, table in analysis.tables.items():
        files.append(name)
        write_csv(folder / name, table)
    if for_people:
        from dgadiag.report.publication import publish

        for name, content in publish(analysis):
            files.append(name)
            with replacing(folder / name) as scratch:
                scratch.write_bytes(content)
    remove_outputs(folder, keep=files)
    main = {name: analysis.tables[name] for name in MAIN if name in analysis.tables}
    kept = {name: table.to_dict("list") for name, table in main.items()}
    index = {"built_from": _fingerprint(results), "files": files, "main": kept}
    write_text(folder / INDEX, json.dumps(index))
    return main


def current_tables(results: Results, folder: Path) -> Tables | None:
    """The main tables, if the folder's outputs are whole and were built from these results."""
    index = _index(folder)
    if index.get("built_from") != _fingerprint(results):
        return None
    if not all((folder / name).exists() for name in index["files"]):
        return None
    return {name: pd.DataFrame(columns) for name, columns in index["main"].items()}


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
    return digest(MAIN, results.manifest, units, sorted(results.failures.items()))
