"""Prepares a results folder for a plan, so that units of other settings are never mixed in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dgadiag.errors import InputError
from dgadiag.execution.units import Json, Key, Task, Unit
from dgadiag.execution.worker import library_versions
from dgadiag.experiments.config import STAGES
from dgadiag.experiments.plan import Plan
from dgadiag.experiments.results import (
    FORMAT,
    Settings,
    claim,
    planned_entries,
    store_of,
    write_manifest,
)
from dgadiag.text import counted

SHOWN = 6


@dataclass(frozen=True)
class Folder:
    path: Path
    manifest: Json
    done: dict[Key, Unit]
    stale: list[Key]

    def open(self) -> None:
        """The first write of a command."""
        store = store_of(self.path)
        for key in self.stale:
            store.remove(key)
        write_manifest(self.path, self.manifest)


def examine(path: Path, plan: Plan, stages: Sequence[str], force: bool) -> Folder:
    """What `path` holds for `plan`. Writes nothing."""
    earlier = claim(path)
    units = store_of(path).units()
    every = _with_needs(plan.tasks(plan.stages))
    settings = Settings((task.key, task.settings) for task in every)
    stale = []
    changes: dict[str, str] = {}
    for key, unit in units.items():
        found = settings.differences(unit)
        if key.dataset not in settings.by_dataset:
            found = {key.dataset: f"the data is {key.dataset} there"}
        if found:
            stale.append(key)
            changes |= found
    if stale and not force:
        raise InputError(
            f"{path} holds {counted(len(stale), 'unit')} made with other data or settings: "
            f"{'; '.join(list(changes.values())[:SHOWN])}. Give another --out, or add --force "
            "to delete those units and compute them again."
        )
    asked = [
        s for s in STAGES if s in stages or (s in earlier.get("stages", ()) and s in plan.stages)
    ]
    manifest = {
        "format": FORMAT,
        "name": plan.name,
        "stages": asked,
        "versions": library_versions(),
        "datasets": plan.about_data(),
        "config": plan.resolved_config(),
        "planned": planned_entries(task.key for task in _with_needs(plan.tasks(asked))),
    }
    return Folder(path, manifest, {key: units[key] for key in units.keys() - stale}, stale)


def _with_needs(tasks: Iterable[Task]) -> list[Task]:
    return [each for task in tasks for each in (task.needs, task) if each]
