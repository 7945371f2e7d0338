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
        *tuners, model = label.removeprefix(ALL_FEATURES).split("+")
        name, at, variant = model.strip().partition("@")
        if at and not re.fullmatch(r"[\w-]+", variant):
            raise InputError(f"In {label!r}, name the variant with letters, digits, _ and - only.")
        if len(tuners) > 1:
            raise InputError(f"{label!r} has several tuners. Write it as OPTIMISER+MODEL.")
        name = name if is_import_path(name) else name.lower()
        tuner = cls.parse(tuners[0]) if tuners else None
        return cls(name, variant, tuner, label.startswith(ALL_FEATURES))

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


def tuner_of(label: str) -> str | None:
    """For the labels in a table of results."""
    tuner = Method.parse(label).tuner
    return tuner.label if tuner else None


def model_of(label: str) -> str:
    return Method.parse(label).model.label
