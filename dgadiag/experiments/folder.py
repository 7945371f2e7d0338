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
    claim,
    distinct_configs,
    planned_entries,
    planned_keys,
    store_of,
    write_manifest,
)
from dgadiag.experiments.settings import Settings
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
    done = {key: units[key] for key in units.keys() - stale}
    return Folder(path, _manifest(plan, stages, earlier, done), done, stale)


def _manifest(plan: Plan, stages: Sequence[str], earlier: Json, done: dict[Key, Unit]) -> Json:
    """The plan, and what still stands of earlier commands, since the tables cover every unit."""
    asked = [stage for stage in STAGES if stage in (*stages, *earlier.get("stages", ()))]
    planned = [task.key for task in _with_needs(plan.tasks(asked))]
    # A stage that this config lacks stays as it was: its saved model, for one.
    replanned = {key.stage for key in planned}
    kept = [key for key in planned_keys(earlier) if key in done and key.stage not in replanned]
    config = plan.resolved_config()
    has_others = earlier and done.keys() - set(planned)
    return {
        "format": FORMAT,
        "name": plan.name,
        "stages": asked,
        "versions": library_versions(),
        "datasets": plan.about_data(),
        "config": config,
        "earlier_configs": distinct_configs({"config": config}, earlier)[1:] if has_others else [],
        "planned": planned_entries(planned + kept),
    }


def _with_needs(tasks: Iterable[Task]) -> list[Task]:
    return [each for task in tasks for each in (task.needs, task) if each]
