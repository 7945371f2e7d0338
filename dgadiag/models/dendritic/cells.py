"""A population of dendritic cells that votes on single rows.

In the usual algorithm a cell pools neighbouring rows of the file, so rows sorted by class give
their labels away. Here a cell's other rows, its companions, are training rows drawn once.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dgadiag.models.model_file.decider import Decider

GROUPS = PAMP, DANGER, SAFE, UNUSED = range(4)
TINY = 1e-12  # Stands for a safe signal of 0 in a ratio.
BLOCK = 2**15  # Votes held at once.


@dataclass(frozen=True, kw_only=True)
class DendriticCells(Decider):
    origin: np.ndarray  # With `span`, makes each feature rise from 0 to 1 with the anomaly.
    span: np.ndarray
    groups: np.ndarray  # Each feature's signal.
    weights: np.ndarray  # Of the three signals in eq. 1.
    signal_low: np.ndarray
    signal_span: np.ndarray
    alarms: np.ndarray  # (companion, cell)
    calms: np.ndarray
    room: np.ndarray  # A cell takes a companion if the CSM of the row in question is no more.
    safe_weight: float
    threshold: float
    anomaly: int  # The abnormal class.

    def mcav(self, X: np.ndarray) -> np.ndarray:
        """For each row, the share of the cells that mature with it (eq. 2)."""
        means = group_means(oriented(X, self.origin, self.span), self.groups)
        signals = signals_of(means, self.signal_low, self.signal_span, self.weights)
        mature = [block > self.safe_weight for block in self._balances(signals)]
        return np.concatenate([block.mean(axis=1) for block in mature])

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """The MCAV, stretched so that its threshold lies at 0.5. A ranking, not calibrated."""
        abnormal = np.interp(self.mcav(X), [0, self.threshold, 1], [0, 0.5, 1])[:, None]
        return np.where(np.arange(2) == self.anomaly, abnormal, 1 - abnormal)

    def turning_weights(self, signals: np.ndarray) -> np.ndarray:
        """For each row, the safe weight below which its MCAV exceeds the threshold."""
        cells = self.room.shape[1]
        rank = cells - 1 - int(self.threshold * cells)
        return np.concatenate([np.sort(block)[:, rank] for block in self._balances(signals)])

    def _balances(self, signals: np.ndarray) -> Iterator[np.ndarray]:
        """For blocks of rows, and each cell: the safe weight below which the cell matures.

        A cell takes the row, and then its companions until it migrates.
        """
        cells = self.room.shape[1]
        reached = np.count_nonzero((self.room >= 0).any(axis=1))
        alarms = np.vstack([np.zeros(cells), self.alarms.cumsum(axis=0)])
        calms = np.vstack([np.zeros(cells), self.calms.cumsum(axis=0)])
        height = max(1, BLOCK // cells)
        for start in range(0, signals.shape[1], height):
            stimulation, alarm, calm = signals[:, start : start + height, None]
            taken = np.zeros((len(alarm), cells), dtype=np.intp)
            for room in self.room[:reached]:
                taken += stimulation <= room
            places = taken * cells + np.arange(cells)
            yield (alarm + alarms.take(places)) / np.maximum(calm + calms.take(places), TINY)


def oriented(X: np.ndarray, origin: np.ndarray, span: np.ndarray) -> np.ndarray:
    return np.clip((X - origin) / span, 0, 1)


def group_means(features: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """0 for an empty group. The safe signal falls with the anomaly."""
    means = np.zeros((len(features), UNUSED))
    for signal in np.unique(groups[groups != UNUSED]):
        mean = features.compress(groups == signal, axis=1).mean(axis=1)
        means[:, signal] = 1 - mean if signal == SAFE else mean
    return means


def signals_of(
    means: np.ndarray, low: np.ndarray, span: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Three rows: CSM, and the two sides of MAT > SEMI, that is 2P + D > w · 2S (eq. 1)."""
    pamp, danger, safe = (weights * np.clip((means - low) / span, 0, 1)).T
    return np.array([pamp + danger + safe, pamp + danger, safe])
