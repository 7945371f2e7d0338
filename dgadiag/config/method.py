"""A method of an experiment. Its label, such as `all/pso@calm+lstm`, is read and written here."""

import re
from dataclasses import dataclass, replace

from dgadiag.errors import InputError
from dgadiag.plugins import is_import_path

ALL_FEATURES = "all/"


@dataclass(frozen=True)
class Method:
    name: str  # A built-in one, or an import path.
    variant: str = ""  # Which has parameters of its own.
    tuner: "Method | None" = None
    on_all_features: bool = False  # As the control of selection.

    @classmethod
    def parse(cls, label: str) -> "Method":
        """Built-in names are taken in any letter case."""
        tuner, _, model = label.removeprefix(ALL_FEATURES).rpartition("+")
        name, _, variant = model.strip().partition("@")
        name = name if is_import_path(name) else name.lower()
        return cls(
            name, variant, cls.parse(tuner) if tuner else None, label.startswith(ALL_FEATURES)
        )

    @property
    def label(self) -> str:
        label = f"{self.name}@{self.variant}" if self.variant else self.name
        label = f"{self.tuner}+{label}" if self.tuner else label
        return ALL_FEATURES + label if self.on_all_features else label

    @property
    def model(self) -> "Method":
        """Without its tuner and its features."""
        return Method(self.name, self.variant)

    def tuned_by(self, tuner: "Method | None") -> "Method":
        return replace(self, tuner=tuner)

    def __str__(self) -> str:
        return self.label


def checked_method(label: object) -> Method:
    """As a config names it."""
    if isinstance(label, bool) or not isinstance(label, str | int | float):
        raise InputError("should be the name of a method")
    method = Method.parse(str(label))
    if re.search(r"@(?![\w-]+\s*(\+|$))", str(label)):
        raise InputError(f"In {label!r}, name the variant with letters, digits, _ and - only.")
    if method.tuner and method.tuner != method.tuner.model:
        raise InputError(f"{label!r} has several tuners. Write it as OPTIMISER+MODEL.")
    return method


def tuner_of(label: str) -> str | None:
    """For the labels in a table of results."""
    tuner = Method.parse(label).tuner
    return tuner.label if tuner else None


def model_of(label: str) -> str:
    return Method.parse(label).model.label
