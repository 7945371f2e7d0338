"""The credit that an answer gets. As a rule's zone is, it is right if it lies inside the truth."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from dgadiag.classical.merging import faults_in
from dgadiag.datasets.about import RowsAbout


def wider_classes(
    classes: Sequence[str], merged: Mapping[str, Sequence[str]]
) -> dict[str, list[str]]:
    """For each class that lies inside others, as T1 does in T1/T2, those others."""
    faults = {name: faults_in(name, merged) for name in classes}
    wider = {
        name: [other for other in classes if other != name and own <= faults[other]]
        for name, own in faults.items()
        if own
    }
    return {name: others for name, others in wider.items() if others}


@dataclass(frozen=True)
class Scorer:
    """Arrays of probabilities have a column for each of `classes`."""

    classes: pd.Index
    is_right: np.ndarray  # (truth, answer)

    @classmethod
    def of(cls, about: RowsAbout) -> Self:
        classes = pd.Index(list(about["classes"]))
        is_right = np.eye(len(classes), dtype=bool)
        for answer, others in about.get("wider_classes", {}).items():
            is_right[classes.isin(others), classes.get_loc(answer)] = True
        return cls(classes, is_right)

    def right_answers(self, truth: Collection[str]) -> np.ndarray:
        """True for the classes that are right in each row."""
        return self.is_right[self.classes.get_indexer(truth)]

    def credited(self, truth: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """The answers, with the true class in the place of one that lies inside it."""
        named = self.classes.to_numpy(str) == np.asarray(answers, str)[:, None]
        return np.where((named & self.right_answers(truth)).any(axis=1), truth, answers)

    def squared_errors(self, truth: Collection[str], probabilities: np.ndarray) -> np.ndarray:
        """Each row's mean over the classes, with all its right answers taken as one."""
        right = self.right_answers(truth)
        missing = 1 - (probabilities * right).sum(axis=1)
        return (missing**2 + ((probabilities * ~right) ** 2).sum(axis=1)) / len(self.classes)

    def rankings(self, scores: np.ndarray, are_margins: bool) -> np.ndarray:
        """For AUC: how much each row looks like each class, or like one inside it."""
        if not are_margins:
            return scores @ self.is_right.T
        return np.column_stack([scores[:, inside].max(axis=1) for inside in self.is_right])

    def nameable(self, trained: Collection[str]) -> list[str]:
        """The classes for which one of the `trained` classes is right."""
        return self.classes[self.is_right[:, self.classes.isin(trained)].any(axis=1)].tolist()
