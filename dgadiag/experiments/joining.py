"""Joins the results folders of one experiment, and sets those of several side by side as arms."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from dgadiag.errors import InputError
from dgadiag.execution.locks import turn
from dgadiag.experiments.stored import claim, load_results, store_of, stored_units, write_manifest
from dgadiag.results.arms import by_arm, in_arm, renamed
from dgadiag.results.manifest import (
    distinct_configs,
    planned_entries,
    planned_keys,
    shared_entries,
    shared_keys,
)
from dgadiag.results.results import Results
from dgadiag.results.settings import Settings, describe_differences


def join_into(target: Path | None, folders: Sequence[Path]) -> Path:
    """Copy into `target` the units of `folders` that it lacks, and say where that is.

    By default it is the first folder, or for arms a new one beside it.
    """
    experiments = _experiments(folders)  # A refusal must leave no new folder behind.
    if len(experiments) > 1:
        arms = _arm_names(list(experiments))
        target = target or folders[0].resolve().with_name("-vs-".join(arms))
        if target.resolve() in map(Path.resolve, folders):
            raise InputError(f"{target} is one of the arms. Give another --out, or none.")
        results = _as_arms(dict(zip(arms, experiments.items(), strict=True)))
    else:
        target, [results] = target or folders[0], experiments.values()
    if not claim(target) and stored_units(target):
        raise InputError(f"{target} holds units but no manifest. Give another --out.")
    if {*folders} == {target}:
        return target
    with turn(target):
        if claim(target):
            present = _unmixed(target)
            if found := _differences(present, results):
                raise _refusal(folders[0], target, found, "Give another --out.")
            results = _joined(present, results)
        write_manifest(target, results.manifest)
        store = store_of(target)
        for key in results.units.keys() - stored_units(target).keys():
            store.save(results.units[key])
        for key, error in results.failures.items():
            store.fail(key, error)
    return target


def _unmixed(folder: Path) -> Results:
    results = load_results(folder)
    if results.differences:
        raise InputError(
            f"{folder} holds units that disagree with its manifest: "
            f"{describe_differences(results.differences)}. "
            "Run the experiment's command again with --force, to replace them."
        )
    return results


def _experiments(folders: Sequence[Path]) -> dict[Path, Results]:
    """Folders that agree are one experiment, which stands under the first of them."""
    found: dict[Path, Results] = {}
    for folder in folders:
        results = _unmixed(folder)
        same = next((first for first in found if not _differences(found[first], results)), None)
        found[same or folder] = _joined(found[same], results) if same else results
    return found


def _differences(first: Results, other: Results) -> dict[str, str]:
    found = Settings(first.manifest["settings"]).differences_from(other.manifest["settings"])
    here, there = (
        {name: about["hash"] for name, about in r.datasets.items()} for r in (first, other)
    )
    return found if here == there else found | {"data": "the data differs"}


def _refusal(folder: Path, first: Path, found: Mapping[str, str], advice: str) -> InputError:
    differences = describe_differences(found)
    return InputError(f"{folder} holds another experiment than {first}: {differences}. {advice}")


def _joined(first: Results, other: Results) -> Results:
    """The units of both, each counted once."""
    here, there = first.manifest, other.manifest
    settings = Settings(there["settings"] | here["settings"])
    for dataset, stated in there["settings"].items():
        settings.add(dataset, stated)
    manifest = here | {
        "stages": list(dict.fromkeys(here["stages"] + there["stages"])),
        "datasets": here["datasets"] | (there["datasets"] | here["datasets"]),
        "earlier_configs": distinct_configs(here, there)[1:],
        "planned": planned_entries(planned_keys(here) + planned_keys(there)),
        "settings": settings.by_dataset,
    }
    units, failures = other.units | first.units, other.failures | first.failures
    if shared := shared_keys(there) | shared_keys(here):
        manifest["shared"] = shared_entries(shared)
    return Results(manifest, units, {k: why for k, why in failures.items() if k not in units})


def _arm_names(folders: Sequence[Path]) -> list[str]:
    """From the folders' names, numbered where two are alike."""
    names = [re.sub(r"[^\w-]", "_", folder.resolve().name)[-36:] for folder in folders]
    return [f"{name}-{k}" if names.count(name) > 1 else name for k, name in enumerate(names, 1)]


def _as_arms(arms: Mapping[str, tuple[Path, Results]]) -> Results:
    first_folder, first = next(iter(arms.values()))
    joined = None
    for arm, (folder, results) in arms.items():
        found = _differences(first, results)
        if found and not ("" in by_arm(first) and "" in by_arm(results)):
            raise _refusal(folder, first_folder, found, "One has arms, so report on each alone.")
        if not _have_same_values(first, results):
            advice = "Their samples differ, so they cannot be arms. Report on them separately."
            raise _refusal(folder, first_folder, {"data": "the data differs"}, advice)
        if _splitting(first) != _splitting(results):
            advice = "Their splits differ, so they cannot be arms. Report on them separately."
            raise _refusal(folder, first_folder, found, advice)
        found.pop("data", None)  # Only in the columns that features read.
        changes = describe_differences(found).replace(" there and ", ", not ").replace(" here", "")
        own = renamed(results, {name: in_arm(name, arm) for name in results.datasets})
        for name, about in results.datasets.items():
            config = results.manifest["config"]
            own.datasets[in_arm(name, arm)] = about | {
                "arm": {"name": arm, "dataset": name, "changes": changes, "config": config}
            }
        joined = _joined(joined, own) if joined else own
    assert joined
    return joined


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
