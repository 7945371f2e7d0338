"""Invented rows with the probabilities that a model gave them when it was saved."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from dgadiag.errors import InputError
from dgadiag.features.cleaning import Filling
from dgadiag.models.model_file.predictor import Predictor

ROWS = 64
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Probe:
    columns: list[str]
    numbers: np.ndarray  # (row, column)
    words: dict[str, list[str]]
    probabilities: np.ndarray

    @classmethod
    def of(cls, predictor: Predictor) -> Self:
        """Its rows are drawn at random, so that they give no training row away."""
        rng, first = np.random.default_rng(0), predictor.steps[0]
        columns, words = predictor.columns, {}
        if isinstance(first, Filling):
            numbers = first.means + (abs(first.means) + 1) * rng.normal(size=(ROWS, len(columns)))
            words = {
                name: rng.choice([*known, ""], ROWS).tolist()
                for name, known in first.categories.items()
            }
        else:
            numbers = rng.lognormal(3.5, 2, (ROWS, len(columns))).clip(max=1e5)
            numbers[rng.random(numbers.shape) < 0.1] = 0
        return cls(
            columns, numbers, words, predictor.probabilities(_table(columns, numbers, words))
        )

    @property
    def table(self) -> pd.DataFrame:
        return _table(self.columns, self.numbers, self.words)

    def check(self, predictor: Predictor) -> None:
        found = predictor.probabilities(self.table)
        if not np.allclose(found, self.probabilities, rtol=0, atol=TOLERANCE, equal_nan=True):
            raise InputError(
                "It does not predict here as it did when it was saved. Open it with the "
                "versions that model.json inside the file lists, or train it again."
            )


def _table(columns: list[str], numbers: np.ndarray, words: dict[str, list[str]]) -> pd.DataFrame:
    return pd.concat([pd.DataFrame(numbers, columns=columns), pd.DataFrame(words)], axis="columns")
