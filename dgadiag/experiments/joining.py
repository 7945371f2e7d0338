"""Joins the results folders of one experiment."""

from collections.abc import Sequence
from pathlib import Path

from dgadiag.errors import InputError
from dgadiag.experiments.results import (
    Results,
    claim,
    distinct_configs,
    load_results,
    planned_entries,
    store_of,
    write_manifest,
)
from dgadiag.experiments.settings import Settings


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
