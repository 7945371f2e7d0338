"""Tells whether stored units were made with the settings of an experiment."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from dgadiag.execution.units import Json, Key, Unit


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
