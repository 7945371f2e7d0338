"""Reads a folder of format 1 as what it is in format 2. These are facts of 0.1.0.

That release recorded neither revisions, which were all 1, nor its classifiers' defaults. Those of
the classifiers that have had a new revision since no longer matter.
"""

from collections.abc import Iterable
from typing import Any

from dgadiag.execution.units import Json, Key, Unit
from dgadiag.results.manifest import keys_of
from dgadiag.results.migrations.format2 import upgraded_key

CELLS = {"cells": 100, "capacity": 10, "safe_weight": None, "threshold": None}
DEFAULTS: dict[str, Json] = {
    "dca": {"assignment": "gain", **CELLS},
    "gga-dca": {"optimizer": "gga", "agents": 10, "generations": 10, "crossover": 0.65}
    | {"mutation": 0.15, "target": 0.99, "fitness": "accuracy", **CELLS},
}


def upgraded_settings(key: Key, settings: Json) -> Json:
    """A resumed folder holds units of both formats, so each is told by its own settings."""
    if any(name.startswith("revision.") for name in settings):
        return settings
    added: Json = {}
    code = ["splits", key.stage, key.stage.removeprefix("final_"), key.method]
    code += ["features"] if "features" in settings else []
    for name, value in settings.items():
        section, _, label = name.partition(".")
        method = label.removeprefix("tune.").partition("@")[0]
        if section == "parameters":
            code += [method, str(value.get("optimizer", method))]
            added[f"resampling.{label}"] = None
            if method in DEFAULTS:
                added[f"defaults.{label}"] = DEFAULTS[method]
        elif label.startswith("tune."):
            added[name.replace(".tune.", ".committee.", 1)] = 1
        elif section == "code":
            added[f"modules.{label}"] = {}  # So a plug-in with helper modules is not vouched for.
        elif label == "classifier":
            code.append(section)
        elif label == "agents":
            code.append("search")
    return settings | added | {f"revision.{name}": 1 for name in code}


def stated_settings(manifest: Json, units: Iterable[Unit]) -> dict[str, Json]:
    """The settings that a manifest states in its configs, by data set."""
    keys = set(map(upgraded_key, keys_of(manifest["planned"])))
    planned = [unit for unit in units if unit.key in keys]
    configs = [manifest["config"], *manifest.get("earlier_configs", ())]
    stated: dict[str, Json] = {
        dataset: {"data": about["hash"], "seed": configs[0]["seed"], "split": about["split"]}
        for dataset, about in manifest["datasets"].items()
    }
    for dataset, name in {(unit.key.dataset, name) for unit in planned for name in unit.settings}:
        first, *others = (_value(config, name) for config in configs)
        if first and all(other == first for other in others):
            stated[dataset][name] = first[0]
    return stated


def _value(config: Json, name: str) -> list[Any]:
    """The value of a stage's setting such as `train.agents`, if the config has it."""
    stage, _, key = name.partition(".")
    section = config.get(stage) if stage != "parameters" else None
    return [section[key]] if isinstance(section, dict) and key in section else []
