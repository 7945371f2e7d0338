"""Transformer fault diagnosis from dissolved gas analysis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dgadiag.errors import InputError
    from dgadiag.features.sets import feature_table
    from dgadiag.models.lstm import LSTMClassifier
    from dgadiag.models.model_file.saved import load_model
    from dgadiag.optimizers import minimize
    from dgadiag.reading import read_samples
    from dgadiag.selection.selector import MetaheuristicSelector

__all__ = [
    "InputError",
    "LSTMClassifier",
    "MetaheuristicSelector",
    "feature_table",
    "load_model",
    "minimize",
    "read_samples",
]

# Imported on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "InputError": "errors",
    "LSTMClassifier": "models.lstm",
    "MetaheuristicSelector": "selection.selector",
    "feature_table": "features.sets",
    "load_model": "models.model_file.saved",
    "minimize": "optimizers",
    "read_samples": "reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dgadiag' has no attribute {name!r}")
    return getattr(import_module(f"dgadiag.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
