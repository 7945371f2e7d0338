"""Reading results folders: a manifest, and the units that everything else is built from."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from dgadiag.errors import InputError
from dgadiag.execution.store import Store
from dgadiag.execution.units import Key
from dgadiag.experiments.format1 import stated_settings, upgraded_settings
from dgadiag.files import require_writable, write_text
from dgadiag.results.arms import ARMS
from dgadiag.results.manifest import FORMAT, Manifest, check_manifest, planned_keys
from dgadiag.results.records import Done
from dgadiag.results.results import Results
from dgadiag.results.settings import Settings
from dgadiag.stages import STAGES

MANIFEST = "manifest.json"
KINDS = {kind.name: kind for stage in STAGES.values() for kind in stage.planner.kinds}
OUTPUTS = (*STAGES, ARMS, "figures", "latex", "tables", "report.html", "timings.csv", "units")
MODEL_FILES = "model.dgadiag", "model-[0-9]*.dgadiag"


def store_of(folder: Path) -> Store:
    return Store(folder / "units")


def stored_units(folder: Path) -> dict[Key, Done[Any]]:
    """A damaged unit counts as not done."""
    units = {}
    for key, unit in sorted(store_of(folder).units().items()):
        if key.stage in KINDS and (done := KINDS[key.stage].checked(unit)):
            units[key] = replace(done, settings=upgraded_settings(key, unit.settings))
    return units


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
        is_newer = manifest["format"] > FORMAT
        if not is_newer:
            check_manifest(manifest)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError, RecursionError, IsADirectoryError):
        raise InputError(
            f"{path} is damaged, or is not dgadiag's. If the folder holds results, remove that "
            "file and run the experiment's command again: its units are kept."
        ) from None
    if is_newer:
        raise InputError(f"{folder} was written by a newer dgadiag. Upgrade to open it.")
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False) + "\n")


def load_results(folder: Path) -> Results:
    manifest = read_manifest(folder)
    if manifest is None:
        raise InputError(f"{folder} is not a results folder: it has no {MANIFEST}.")
    stored = stored_units(folder)
    if manifest["format"] == 1:
        planned = [stored[key] for key in planned_keys(manifest) if key in stored]
        manifest["format"], manifest["settings"] = FORMAT, stated_settings(manifest, planned)
    settings = Settings(manifest["settings"])
    units, differences = {}, dict[str, str]()
    for key, unit in stored.items():
        if found := settings.differences(key.dataset, unit.settings):
            differences |= found
        else:
            units[key] = unit
            settings.add(key.dataset, unit.settings)
    failures = {key: why for key, why in store_of(folder).failures().items() if key not in units}
    manifest["settings"] = settings.by_dataset
    return Results(manifest, units, failures, differences)


def claim(folder: Path) -> Manifest | None:
    """The manifest of a folder that results may be written to, if it has one yet."""
    require_writable(folder, folder)
    taken = [path.name for pattern in (*OUTPUTS, *MODEL_FILES) for path in folder.glob(pattern)]
    manifest = read_manifest(folder)
    if taken and not manifest and not stored_units(folder):
        raise InputError(
            f"{folder} is not a results folder, and its {taken[0]} would be overwritten. "
            "Give another --out."
        )
    return manifest
