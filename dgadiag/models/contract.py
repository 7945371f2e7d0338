"""What a classifier takes and what it reports. Callers ask `contract_of`, and never its type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from dgadiag.estimators import Estimator, wants_names
from dgadiag.models.model_file.predictor import Predictor
from dgadiag.models.preparation import Preparation


class Learnt(TypedDict, total=False):
    inputs: list[str]  # If they are not just the features that it was given.
    attention: dict[str, float]  # By step.
    signals: dict[str, list[str]]  # The features of each.


@dataclass(frozen=True, kw_only=True)
class Contract:
    # Its own steps before it, from the candidate features and the selected ones.
    inputs: Callable[[Sequence[str], Sequence[str], Preparation], list[Any]] | None = None
    takes_names: bool = False  # Without `inputs` it gets scaled features: as a table, if so.
    takes_selection: bool = True  # If not, it reads all columns, and nothing is selected for it.
    takes_candidates: bool = False  # As a parameter: all the features that were selected from.
    takes_groups: bool = False
    needs_ppm: bool = False
    two_classes_only: bool = False
    gives_sets: bool = False  # By `predict_sets`.
    # What it learnt, once it is fitted, given the names of its inputs.
    report: Callable[[Sequence[str]], Learnt] = lambda inputs: Learnt()


class Classifier(ClassifierMixin, Estimator):
    """One of dgadiag's own."""

    classes_: np.ndarray

    @property
    def contract(self) -> Contract:
        return Contract()

    def predict_proba(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def freeze(self) -> Predictor:
        """The fitted classifier as a model file holds it."""
        raise NotImplementedError


def contract_of(classifier: Any) -> Contract:
    """Other libraries' classifiers declare theirs in scikit-learn's way."""
    if isinstance(classifier, Classifier):
        return classifier.contract
    tags = get_tags(classifier).classifier_tags if hasattr(classifier, "__sklearn_tags__") else None
    return Contract(
        takes_names=wants_names(classifier),
        takes_groups=has_fit_parameter(classifier, "groups"),
        two_classes_only=bool(tags and not tags.multi_class),
    )
