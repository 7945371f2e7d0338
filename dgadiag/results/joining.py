"""Joins the results folders of one experiment, and sets those of several side by side as arms."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dgadiag.errors import InputError
from dgadiag.execution.journal import Failure
from dgadiag.execution.units import Key
from dgadiag.results.folder import ResultsFolder
from dgadiag.results.locks import folder_lock
from dgadiag.results.manifest import (
    Manifest,
    arms_of,
    distinct_configs,
    entries_of,
    held_keys,
    planned_keys,
    with_arms,
)
from dgadiag.results.records import Done
from dgadiag.results.results import Results
from dgadiag.results.settings import (
    OTHER_DATA,
    Difference,
    Differences,
    Settings,
    describe_differences,
    differences_between,
)
from dgadiag.results.store import Failed


def join_folders(out: Path | None, folders: Sequence[ResultsFolder]) -> ResultsFolder:
    """Copy into `out` the units of `folders` that it lacks, and say where that is.

    By default it is the first folder, or for arms a new one beside it.
    """
    experiments = _experiments(folders)  # A refusal must leave no new folder behind.
    first, paths = folders[0], [folder.path for folder in folders]
    if len(experiments) > 1:
        arms = _arm_names(list(experiments))
        out = out or first.path.resolve().with_name("-vs-".join(arms))
        if out.resolve() in map(Path.resolve, paths):
            raise InputError(f"{out} is one of the arms. Give another --out, or none.")
        results = _as_arms(dict(zip(arms, experiments.items(), strict=True)))
    else:
        [results] = experiments.values()
    target = replace(first, path=out or first.path)
    if (contents := target.claim()).units and not contents.manifest:
        raise InputError(f"{target.path} holds units but no manifest. Give another --out.")
    if {*paths} != {target.path}:
        with folder_lock(target.path):
            _add(results, target, first.path)
    return target


def _add(results: Results, target: ResultsFolder, origin: Path) -> None:
    contents, held = target.claim(), {}
    if contents.manifest:
        present = _unmixed(target)
        if found := _differences(present, results):
            raise _refusal(origin, target.path, found, "Give another --out.")
        results, held = _joined(present, results), present.units
    target.write_manifest(results.manifest, contents)
    for key in results.units.keys() - held.keys():
        target.store.save(results.units[key])
    for key, reason in results.failures.items():
        settings = arms_of(results.manifest)[key.arm]["settings"][key.dataset]
        target.store.fail(Failed(key, reason, settings), Failure(reason))


def _unmixed(folder: ResultsFolder) -> Results:
    results = folder.load()
    if results.differences:
        raise InputError(
            f"{folder.path} holds units that disagree with its manifest: "
            f"{describe_differences(results.differences)}. "
            "Run the experiment's command again with --force, to replace them."
        )
    return results


def _experiments(folders: Sequence[ResultsFolder]) -> dict[Path, Results]:
    """Folders that agree are one experiment, which stands under the first of them."""
    found: dict[Path, Results] = {}
    for folder in folders:
        results = _unmixed(folder)
        same = next((first for first in found if not _differences(found[first], results)), None)
        found[same or folder.path] = _joined(found[same], results) if same else results
    return found


def _differences(first: Results, other: Results) -> Differences:
    ours, theirs = arms_of(first.manifest), arms_of(other.manifest)
    if ours.keys() != theirs.keys():
        return {"arms": Difference("the arms differ")}
    found: Differences = {}
    for name, here in ours.items():
        found |= differences_between(here["settings"], theirs[name]["settings"])
        if _hashes(here) != _hashes(theirs[name]):
            found |= OTHER_DATA
    return found


def _hashes(manifest: Manifest) -> dict[str, str]:
    return {name: about["hash"] for name, about in manifest["datasets"].items()}


def _refusal(folder: Path, first: Path, found: Differences, advice: str) -> InputError:
    differences = describe_differences(found)
    return InputError(f"{folder} holds another experiment than {first}: {differences}. {advice}")


def _joined(first: Results, other: Results) -> Results:
    """The units of both, each counted once."""
    theirs = arms_of(other.manifest)
    arms = [_joined_arm(here, theirs[name]) for name, here in arms_of(first.manifest).items()]
    manifest = _with_history(with_arms(first.manifest, arms), first.manifest, other.manifest)
    units, failures = other.units | first.units, other.failures | first.failures
    return Results(manifest, units, {k: why for k, why in failures.items() if k not in units})


def _joined_arm(here: Manifest, there: Manifest) -> Manifest:
    settings = Settings(here["settings"])
    for dataset, stated in there["settings"].items():
        settings.add(dataset, stated)
    planned = planned_keys(here) + planned_keys(there)
    joined = here | {"planned": entries_of(planned), "settings": settings.by_dataset}
    if "arm" in joined:
        joined["kept"] = entries_of(sorted({*held_keys(here), *held_keys(there)} - {*planned}))
    return joined


def _with_history(manifest: Manifest, *joined: Manifest) -> Manifest:
    stages = dict.fromkeys(stage for each in joined for stage in each["stages"])
    return manifest | {"stages": list(stages), "earlier_configs": distinct_configs(*joined)[1:]}


def _arm_names(folders: Sequence[Path]) -> list[str]:
    """From the folders' names, numbered where two are alike."""
    names = [re.sub(r"[^\w-]", "_", folder.resolve().name)[-36:] for folder in folders]
    return [f"{name}-{k}" if names.count(name) > 1 else name for k, name in enumerate(names, 1)]


def _as_arms(folders: Mapping[str, tuple[Path, Results]]) -> Results:
    first_path, first = next(iter(folders.values()))
    arms, units, failures = [], dict[Key, Done[Any]](), dict[Key, str]()
    for name, (path, results) in folders.items():
        found = _differences(first, results)
        if found and ("arms" in first.manifest or "arms" in results.manifest):
            raise _refusal(path, first_path, found, "One has arms, so report on each alone.")
        if not _have_same_values(first, results):
            advice = "Their samples differ, so they cannot be arms. Report on them separately."
            raise _refusal(path, first_path, OTHER_DATA, advice)
        if _splitting(first) != _splitting(results):
            advice = "Their splits differ, so they cannot be arms. Report on them separately."
            raise _refusal(path, first_path, found, advice)
        found.pop("data", None)  # Only in the columns that features read.
        changes = describe_differences(found, as_changes=True)
        kept = entries_of(sorted(results.units.keys() - {*results.planned}))
        arms.append(results.manifest | {"arm": {"name": name, "changes": changes}, "kept": kept})
        units |= {key._replace(arm=name): unit for key, unit in results.units.items()}
        failures |= {key._replace(arm=name): why for key, why in results.failures.items()}
    return Results(_with_history(with_arms(first.manifest, arms), *arms), units, failures)


def _have_same_values(first: Results, other: Results) -> bool:
    """In the columns that both read. Other features may read further ones."""
    if list(first.datasets) != list(other.datasets):
        return False
    for here, there in zip(first.datasets.values(), other.datasets.values(), strict=True):
        if here["hash"] != there["hash"]:
            ours, theirs = here.get("column_hashes", {}), there.get("column_hashes", {})
            differing = [name for name in ours.keys() & theirs.keys() if ours[name] != theirs[name]]
            if differing or not (ours and theirs):
                return False
    return True


def _splitting(results: Results) -> list[object]:
    """All that decides the splits, given the rows."""
    manifest = results.manifest
    return [
        (
            manifest["config"]["seed"],
            about["split"],
            manifest["settings"][name].get("revision.splits", 1),
        )
        for name, about in results.datasets.items()
    ]
