"""Scaling, learnt from training rows."""

from collections.abc import Sequence
from typing import Any, Literal, Self, get_args

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from dgadiag.data.features import DERIVED, log_ppm
from dgadiag.data.names import GASES

Scaling = Literal["log", "standard", "minmax"]
SCALINGS = set(get_args(Scaling))
STRONG_SKEW = 2.0


class Scaler(TransformerMixin, BaseEstimator):
    """`minmax`, `standard`, or `log`: standard after the logarithm of gases and their like.

    A column is like a gas if it is never negative and strongly skewed, which also catches ppm
    in an array without column names.
    """

    def __init__(self, method: Scaling = "log") -> None:
        self.method = method

    def fit(self, X: Any, y: Any = None, names: Sequence[str] | None = None) -> Self:
        values = np.asarray(X, dtype=float)
        self.logged_ = np.zeros(values.shape[1], dtype=bool)
        if self.method == "log":
            centred = values - values.mean(axis=0)
            skewed = (centred**3).mean(axis=0) > STRONG_SKEW * centred.std(axis=0) ** 3
            self.logged_ = skewed & (values.min(axis=0) >= 0)
            for column, name in enumerate(getattr(X, "columns", ()) if names is None else names):
                if (clean := str(name).lower()) in GASES or clean in DERIVED:
                    self.logged_[column] = clean in GASES
        values = self._log(values)
        extent = np.ptp(values, axis=0)
        minmax = self.method == "minmax"
        self.centre_ = values.min(axis=0) if minmax else values.mean(axis=0)
        # A column that is constant in training rows says nothing, whatever it holds later.
        spread = np.where(extent > 0, extent if minmax else values.std(axis=0), np.inf)
        self.factor_ = 1 / np.maximum(spread, np.finfo(float).tiny)
        return self

    def transform(self, X: Any) -> np.ndarray:
        return (self._log(np.asarray(X, dtype=float)) - self.centre_) * self.factor_

    def _log(self, values: np.ndarray) -> np.ndarray:
        return np.where(self.logged_, log_ppm(np.maximum(values, 0)), values)
