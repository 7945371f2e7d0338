"""Lays a row of a table out as a sequence. A sample has no time axis, and rows are never steps."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np

from dgadiag.data.features import log_ppm, shares
from dgadiag.data.names import KEY_GASES
from dgadiag.data.scaling import Scaler, Scaling
from dgadiag.errors import InputError

Layout = Literal["gases", "columns"]
MOST_STEPS = 128  # Steps are unrolled, and compiling takes about half a second for each.


class Sequencer:
    """One step per column. Under `gases`, the key gases come first and carry three views each."""

    def fit(self, X: np.ndarray, names: Sequence[str], layout: Layout, scaling: Scaling) -> Self:
        if X.shape[1] > MOST_STEPS:
            raise InputError(
                f"The LSTM takes at most {MOST_STEPS} columns, not {X.shape[1]}. Select fewer."
            )
        found = {name.lower(): column for column, name in enumerate(names)}
        gases = [found[gas] for gas in KEY_GASES if gas in found and layout == "gases"]
        self.order = gases + [column for column in range(X.shape[1]) if column not in gases]
        # A gas that was left out arrives as a constant, and takes no part in the shares.
        self.mixed = [column for column in gases if np.ptp(X[:, column]) > 0]
        self.level = Scaler(scaling).fit(X, names=names)
        self.mix = Scaler("standard").fit(self._mix(X)) if self.mixed else None
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        """An array (step, view, sample)."""
        views = [self.level.transform(X)]
        if self.mix is not None:
            views += np.hsplit(self.mix.transform(self._mix(X)), 2)
        return np.stack(views).transpose(2, 0, 1)[self.order]

    def _mix(self, X: np.ndarray) -> np.ndarray:
        """Every gas's share, then its centred logarithm; 0 for other columns."""
        ppm = X[:, self.mixed]
        if (ppm < 0).any():
            raise InputError("Gases must be in ppm, which cannot be negative.")
        logs, mix = log_ppm(ppm), np.zeros((2, *X.shape))
        mix[:, :, self.mixed] = shares(ppm), logs - logs.mean(axis=1, keepdims=True)
        return np.hstack(list(mix))
