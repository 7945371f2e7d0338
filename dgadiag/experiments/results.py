"""Reading results folders: a manifest, and the units that everything else is built from."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dgadiag.errors import InputError
from dgadiag.execution.store import Store
from dgadiag.execution.units import Json, Key, Unit
from dgadiag.files import write_text

FORMAT = 1
MANIFEST = "manifest.json"
OUTPUTS = (
    *("select", "train", "classical", "sensitivity", "figures", "tables"),
    *("report.html", "timings.csv", "model.dgadiag"),
)


@dataclass(frozen=True)
class Results:
    manifest: Json
    units: dict[Key, Unit]
    failures: dict[Key, str]

    @property
    def datasets(self) -> dict[str, Json]:
        return self.manifest["datasets"]

    @property
    def planned(self) -> list[Key]:
        return planned_keys(self.manifest)

    @property
    def missing(self) -> list[Key]:
        return [key for key in self.planned if key not in self.units]

    def of(self, stage: str, dataset: str | None = None) -> list[Unit]:
        """A stage's units in the config's order; methods that it no longer names come last."""
        rank = {tuple(method): n for n, (*method, _) in enumerate(self.manifest["planned"])}
        keys = [k for k in self.units if k.stage == stage and dataset in (None, k.dataset)]
        keys.sort(key=lambda key: (rank.get(key[:-1], len(rank)), key))
        return [self.units[key] for key in keys]

    def by_method(self, stage: str) -> dict[tuple[str, str], list[Unit]]:
        """A stage's units by data set and method label."""
        found = defaultdict(list)
        for unit in self.of(stage):
            found[unit.key.dataset, unit.key.label].append(unit)
        return dict(found)

    @property
    def mixed_versions(self) -> dict[str, list[str]]:
        """The libraries of which the units were made with more than one version."""
        seen = defaultdict(set)
        for unit in self.units.values():
            for library, version in unit.versions.items():
                seen[library].add(version)
        return {library: sorted(found) for library, found in seen.items() if len(found) > 1}


def store_of(folder: Path) -> Store:
    return Store(folder / "units")


def read_manifest(folder: Path) -> Json | None:
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
        is_newer = manifest["format"] > FORMAT
        if not is_newer and not {"config", "datasets", "planned", "stages"} <= manifest.keys():
            raise KeyError
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{path} is damaged, or is not dgadiag's. If the folder holds results, remove that "
            "file and run the experiment's command again: its units are kept."
        ) from None
    if is_newer:
        raise InputError(f"{folder} was written by a newer dgadiag. Upgrade to open it.")
    return manifest


def write_manifest(folder: Path, manifest: Json) -> None:
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False) + "\n")


def planned_entries(keys: Iterable[Key]) -> list[list[Any]]:
    """Keys as the manifest lists them: data set, stage, method, variant, runs."""
    runs = defaultdict(set)
    for key in keys:
        runs[key[:-1]].add(key.run)
    return [[*method, sorted(numbers)] for method, numbers in runs.items()]


def distinct_configs(*manifests: Json) -> list[Json]:
    """The configs that folders' units were made with, the first folder's latest one first."""
    every = [c for each in manifests for c in (each["config"], *each.get("earlier_configs", ()))]
    return [config for number, config in enumerate(every) if config not in every[:number]]


def planned_keys(manifest: Json) -> list[Key]:
    entries = manifest.get("planned", ())
    return [Key._make([*method, run]) for *method, runs in entries for run in runs]


def load_results(folder: Path) -> Results:
    manifest = read_manifest(folder)
    if manifest is None:
        raise InputError(f"{folder} is not a results folder: it has no {MANIFEST}.")
    store = store_of(folder)
    units = store.units()
    return Results(
        manifest, units, {k: why for k, why in store.failures().items() if k not in units}
    )


def join_into(target: Path, folders: Sequence[Path]) -> Results:
    """Copy into `target` the units of `folders` that it lacks."""
    is_results = bool(claim(target))
    folders = list(dict.fromkeys([target] * is_results + list(folders)))
    results = _joined(folders)
    if folders != [target]:
        write_manifest(target, results.manifest)
        store = store_of(target)
        for key in results.units.keys() - store.units().keys():
            store.save(results.units[key])
        for key, error in results.failures.items():
            store.fail(key, error)
    return results


def claim(folder: Path) -> Json:
    """The manifest of a folder that results may be written to; {} if it has none yet."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder.")
    taken = [name for name in OUTPUTS if (folder / name).exists()]
    manifest = read_manifest(folder) or {}
    if taken and not manifest and not store_of(folder).folder.exists():
        raise InputError(
            f"{folder} is not a results folder, and its {taken[0]} would be overwritten. "
            "Give another --out."
        )
    return manifest


def _joined(folders: Sequence[Path]) -> Results:
    """The units of several folders of one experiment, each counted once."""
    first, *others = (load_results(folder) for folder in folders)
    units, failures, planned = dict(first.units), dict(first.failures), first.planned
    stages = list(first.manifest["stages"])
    hashes = {name: about["hash"] for name, about in first.datasets.items()}
    for folder, other in zip(folders[1:], others, strict=True):
        found = {}
        if hashes != {name: about["hash"] for name, about in other.datasets.items()}:
            found = {"data": "the data differs"}
        settings = Settings((unit.key, unit.settings) for unit in units.values())
        for unit in other.units.values():
            found |= settings.differences(unit)
        if found:
            raise InputError(
                f"{folder} holds another experiment than {folders[0]}: "
                f"{'; '.join(found.values())}. Report on them separately."
            )
        units, failures = other.units | units, other.failures | failures
        planned += other.planned
        stages += other.manifest["stages"]
    manifests = [results.manifest for results in (first, *others)]
    manifest = first.manifest | {
        "stages": list(dict.fromkeys(stages)),
        "earlier_configs": distinct_configs(*manifests)[1:],
        "planned": planned_entries(planned),
    }
    return Results(manifest, units, {k: why for k, why in failures.items() if k not in units})


class Settings:
    """All the settings of an experiment. Within a data set, one name has one value."""

    def __init__(self, units: Iterable[tuple[Key, Json]]) -> None:
        merged: dict[str, Json] = defaultdict(dict)
        for key, settings in units:
            merged[key.dataset] |= settings
        self.by_dataset: dict[str, Json] = json.loads(json.dumps(merged))  # As units store them.

    def differences(self, unit: Unit) -> dict[str, str]:
        """In words, by dotted key: where a stored unit was made otherwise."""
        wanted = self.by_dataset.get(unit.key.dataset, {})
        return dict(
            difference
            for name, value in unit.settings.items()
            if name in wanted
            for difference in _compare(name, value, wanted[name])
        )


def _compare(name: str, stored: Any, wanted: Any) -> Iterator[tuple[str, str]]:
    if stored == wanted:
        return
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in stored | wanted:
            unset = "not set"
            yield from _compare(f"{name}.{key}", stored.get(key, unset), wanted.get(key, unset))
    elif name in ("data", "features"):
        yield name, "the data differs" if name == "data" else "the features differ"
    elif name.startswith("code."):
        yield name, f"the code of {name.removeprefix('code.')} differs"
    else:
        yield name, f"{name} is {stored} there and {wanted} here"
