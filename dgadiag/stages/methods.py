"""Turns a config's method names, such as `pso` or `pso@calm`, into checked objects."""

import json
import re
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from dgadiag.config.schema import Config, explain
from dgadiag.datasets.dataset import Dataset
from dgadiag.errors import InputError, require_known
from dgadiag.execution.units import Json
from dgadiag.models.calibration import Fleet
from dgadiag.models.contract import contract_of
from dgadiag.models.kinds import MODELS, built_in_parent, model_kind, new_classifier
from dgadiag.optimizers import OPTIMIZERS, Optimizer, optimizer_class
from dgadiag.plugins import is_import_path, look_up, source_hashes
from dgadiag.stages.settings import preparation_of, revision_of

GIVEN_BY_THE_RUN = "random_state", "scaling", "anomaly", "layout", "candidates", "fleet"
PLACEHOLDERS = '"deprecated"', '"warn"'  # scikit-learn's defaults while it changes a parameter.


def name_of(label: str) -> str:
    return label.partition("@")[0]


def parameters_of(config: Config, label: str) -> Json:
    """A variant has its method's parameters, and its own on top."""
    name, is_variant, variant = label.partition("@")
    if is_variant and not re.fullmatch(r"[\w-]+", variant):
        raise InputError(f"In {label!r}, name the variant with letters, digits, _ and - only.")
    is_defined = any(label in section.variants() for section in config.stages.values())
    if is_variant and label not in config.parameters and not is_defined:
        raise InputError(f"The variant {label!r} needs its own entry under `parameters`.")
    return config.parameters.get(name, {}) | config.parameters.get(label, {})


def optimizer_of(config: Config, label: str, **changes: Any) -> Optimizer:
    algorithm, parameters = optimizer_class(name_of(label)), parameters_of(config, label) | changes
    require_known(f"parameter of {label}:", parameters, algorithm.model_fields)
    try:
        return algorithm(**parameters)
    except ValidationError as error:
        raise InputError(explain(error, f"parameters.{label}")) from None


def classifier_of(
    config: Config, label: str, seed: int = 0, used_on: Fleet = "own", **changes: Any
) -> Any:
    parameters = parameters_of(config, label) | changes
    context = {"scaling": config.scaling, "anomaly": config.data[0].positive_class}
    if not preparation_of(config).keeps_ppm:
        context["layout"] = "columns"
    return new_classifier(name_of(label), parameters, random_state=seed, fleet=used_on, **context)


def seed_name(label: str) -> str:
    """What a model's seeds derive from. A subclass has its parent's, and so the same luck."""
    name, at, variant = label.partition("@")
    return (built_in_parent(name) or "model") + at + variant


def modules_of(*labels: str) -> tuple[str, ...]:
    """What the built-in methods among `labels` need installed."""
    built_in = OPTIMIZERS | MODELS
    found = [built_in[name] for name in map(name_of, labels) if name in built_in]
    return tuple(module for method in found for module in method.requires)


def require_suitable(config: Config, label: str, dataset: Dataset) -> None:
    contract = contract_of(classifier_of(config, label))
    if isinstance(weights := parameters_of(config, label).get("class_weight"), dict):
        require_known(f"class under parameters.{label}.class_weight:", weights, dataset.classes)
    if contract.needs_ppm and not preparation_of(config).keeps_ppm:
        other = "layout" if "layout" in parameters_of(config, label) else "model"
        raise InputError(
            f"{label} needs gases in ppm, so it takes neither a table without gases nor "
            f"`preprocess`. Name another {other}."
        )
    if contract.two_classes_only and len(dataset.classes) > 2:
        raise InputError(
            f"{label} tells two classes apart, and {dataset.name} has {len(dataset.classes)}. "
            "Merge them with data.labels, or name another model."
        )


def optimizer_settings(config: Config, label: str) -> Json:
    return _settings(label, optimizer_of(config, label).model_dump(mode="json")) | revision_of(
        "search"
    )


def classifier_settings(config: Config, label: str) -> Json:
    chosen = {**model_kind(name_of(label)).parameters, **parameters_of(config, label)}
    defaults = {}
    for name, value in classifier_of(config, label).get_params().items():
        with suppress(TypeError, ValueError):  # Only what JSON can hold.
            text = json.dumps(value, allow_nan=False)
            if name not in (*chosen, *GIVEN_BY_THE_RUN) and text not in PLACEHOLDERS:
                defaults[name] = json.loads(text)
    return _settings(label, chosen) | {f"defaults.{label}": defaults}


def check_parameters(config: Config) -> None:
    """Entries that no stage uses are checked too, so that a misspelt name cannot go unseen."""
    for label in config.parameters:
        found = look_up(
            "optimiser or model under `parameters`:", name_of(label), OPTIMIZERS | MODELS
        )
        is_optimizer = isinstance(found, type) and issubclass(found, Optimizer)
        (optimizer_of if is_optimizer else classifier_of)(config, label)


def _settings(label: str, parameters: Json) -> Json:
    settings: Json = {f"parameters.{label}": parameters}
    inner = [name for name in OPTIMIZERS if name == parameters.get("optimizer")]  # A model's own.
    for name in name_of(label), *inner:
        revision = getattr(look_up("method", name, OPTIMIZERS | MODELS), "revision", 1)
        # A plug-in may mean something else by the word.
        settings[f"revision.{name}"] = revision if isinstance(revision, int) else 1
    if is_import_path(name_of(label)) and (hashes := source_hashes(name_of(label))):
        settings[f"code.{label}"], settings[f"modules.{label}"] = hashes
    return settings
