"""Tells whether stored units were made with the settings of an experiment."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from dgadiag.execution.units import Json

UNSET = "not set"
BY_METHOD = "parameters.", "defaults.", "modules."


class Settings:
    """All the settings of an experiment. Within a data set, one name has one value."""

    def __init__(self, by_dataset: Mapping[str, Json]) -> None:
        self.by_dataset: dict[str, Json] = json.loads(json.dumps(by_dataset))  # As they are stored.

    def add(self, dataset: str, settings: Json) -> None:
        """Take on the names that have no value yet."""
        self.by_dataset[dataset] = settings | self.by_dataset[dataset]

    def differences_from(self, by_dataset: Mapping[str, Json]) -> dict[str, str]:
        found: dict[str, str] = {}
        for dataset, stated in by_dataset.items():
            found |= self.differences(dataset, stated)
        return found

    def differences(self, dataset: str, stored: Json) -> dict[str, str]:
        """In words, by dotted key: where `stored` is otherwise."""
        if dataset not in self.by_dataset:
            return {dataset: f"the data is {dataset} there"}
        wanted, found = self.by_dataset[dataset], dict[str, str]()
        for name in filter(wanted.__contains__, stored):
            if name.startswith("parameters."):
                found |= _compare(name, *_resolved(name, stored, wanted))
            elif not name.startswith("defaults."):
                found |= _compare(name, stored[name], wanted[name])
        return found


def are_settings(settings: Json) -> bool:
    return all(isinstance(settings[name], dict) for name in settings if name.startswith(BY_METHOD))


def has_plug_in(settings: Json) -> bool:
    return any(name.startswith("code.") for name in settings)


def unrecorded(stored: Json, wanted: Json) -> dict[str, str]:
    """What a unit depends on today, and did not record when it was made."""
    lacking = [name for name in wanted if name not in stored and not name.startswith("defaults.")]
    return {name: f"{name} is not recorded there" for name in lacking}


def _resolved(name: str, stored: Json, wanted: Json) -> tuple[Json, Json]:
    """Both sides' parameters, with defaults filled in.

    A default that only one side knows is left out: libraries add and rename parameters.
    """
    defaults = name.replace("parameters.", "defaults.", 1)
    there, here = (side.get(defaults, {}) | side[name] for side in (stored, wanted))
    names = sorted({*stored[name], *wanted[name], *(there.keys() & here.keys())})
    return {n: there.get(n, UNSET) for n in names}, {n: here.get(n, UNSET) for n in names}


def _compare(name: str, stored: Any, wanted: Any) -> Iterator[tuple[str, str]]:
    kind, _, method = name.partition(".")
    if stored == wanted:
        return
    if kind == "modules":
        changed = [module for module in stored | wanted if stored.get(module) != wanted.get(module)]
        yield name, f"{method} imports {changed[0]}, which differs or is not recorded there"
    elif isinstance(stored, dict) and isinstance(wanted, dict):
        for key in stored | wanted:
            yield from _compare(f"{name}.{key}", stored.get(key, UNSET), wanted.get(key, UNSET))
    elif name in ("data", "features"):
        yield name, "the data differs" if name == "data" else "the features differ"
    elif kind == "code":
        yield name, f"the code of {method} differs"
    elif kind == "revision":
        yield name, f"the code of {method} is revision {stored} there and {wanted} here"
    else:
        yield name, f"{name} is {stored} there and {wanted} here"


def describe_differences(differences: Mapping[str, str], most: int = 6) -> str:
    return "; ".join(list(differences.values())[:most])
