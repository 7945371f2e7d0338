"""The last part of a stored model."""

from abc import ABC, abstractmethod

import numpy as np

from dgadiag.models.calibration import Calibration


class Decider(ABC):
    @abstractmethod
    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """An array (row, class) from a block of rows."""

    def answers(self, X: np.ndarray) -> np.ndarray:
        """The number of each row's class."""
        return self.probabilities(X).argmax(axis=1)

    @property
    def own_calibration(self) -> Calibration | None:
        """The one that `probabilities` has applied, if any."""
        return None

    @property
    def rows_held(self) -> int:
        """How many training rows anyone who has the model can read from it."""
        return 0
