"""Each transformer's samples in time order.

Whatever is said of a sample rests on that sample and earlier ones only.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.indexers import BaseIndexer
from pandas.api.typing import Rolling

from dgadiag.classical.method import Gases
from dgadiag.dga.names import DATE, KEY_GASES
from dgadiag.reading import NO_TRANSFORMER, ROLES

NONE = -1  # as a position
MONTH, YEAR = 31, 365.25
SECONDS = 86_400  # in a day
# Readings this dense come from a monitor, which is still one after an outage of this many days.
MONITOR_READINGS, MONITOR_DAYS, OUTAGE = 8, 10, 60
RECALL = 91  # days. A monitor's gas is not new if the monitor showed as much this recently.


def days_of(table: pd.DataFrame) -> np.ndarray:
    """Each sample's time in days since 1970; NaN if it has no date."""
    if DATE not in table:
        return np.full(len(table), np.nan)
    return ((table[DATE] - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1)).to_numpy(float)


def sample_numbers(table: pd.DataFrame, transformers: np.ndarray) -> pd.Series | None:
    """The column that counts each transformer's samples 1, 2, 3, in a file without dates.

    It is blank for a transformer whose numbers repeat.
    """
    named = transformers != NO_TRANSFORMER
    if DATE in table or not named.any():
        return None
    for _, column in table.drop(columns=list(ROLES), errors="ignore").items():
        if column.dtype.kind not in "if" or column.min() != 1:
            continue
        numbers = column[named].groupby(transformers[named])
        count = numbers.transform("size")
        distinct = numbers.transform("nunique") == count
        counts_up = distinct & (numbers.transform("max") == count)
        if counts_up[count > 1].mean() > 0.75:
            return column[named].where(distinct).reindex(table.index)
    return None


def has_key_gas(gases: Gases) -> np.ndarray:
    """False for a visit that measured only such things as moisture or carbon oxides."""
    return ~np.all([np.isnan(gases[gas]) for gas in KEY_GASES], axis=0)


def last_where(chosen: np.ndarray) -> np.ndarray:
    """For each position, the last chosen one before it, or NONE."""
    latest = np.maximum.accumulate(np.where(chosen, np.arange(len(chosen)), NONE))
    return np.r_[NONE, latest][:-1]


def next_where(chosen: np.ndarray) -> np.ndarray:
    """For each position, the first chosen one from it on, or else the last position."""
    positions = np.where(chosen, np.arange(len(chosen)), len(chosen) - 1)
    return np.minimum.accumulate(positions[::-1])[::-1]


def at(values: np.ndarray, positions: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    """The values at `positions`, and `otherwise` at NONE."""
    if not len(values):
        return np.full(len(positions), otherwise)
    found = values.take(positions).astype(np.result_type(values, otherwise), copy=False)
    found[positions == NONE] = otherwise
    return found


def clock(groups: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Seconds that sort by group and then by time, with millennia between groups."""
    return groups.astype(np.int64) * 2**38 + np.rint(days * SECONDS).astype(np.int64)


class _Windows(BaseIndexer):
    def get_window_bounds(
        self,
        num_values: int = 0,
        min_periods: int | None = None,
        center: bool | None = None,
        closed: str | None = None,
        step: int | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        return self.index_array, np.arange(num_values) + 1


def rolling(values: np.ndarray, starts: np.ndarray) -> Rolling:
    """Windows from each of `starts` up to its own position."""
    return pd.Series(values).rolling(_Windows(starts), min_periods=1)


@dataclass(frozen=True)
class History:
    """A point for each date of each transformer, sorted by both. Replicates become their mean.

    A row without a key gas has no point, so nothing is compared with it.
    """

    rows: np.ndarray  # of the file that have a point, in the points' order
    point_of: np.ndarray  # for each row of the file, or NONE
    last_point: np.ndarray  # for each row: its own point, or else the last before it, or NONE
    transformer: np.ndarray
    day: np.ndarray
    ppm: Gases

    @classmethod
    def of(cls, gases: Gases, transformers: np.ndarray, days: np.ndarray) -> "History":
        rows = np.flatnonzero((transformers != NO_TRANSFORMER) & ~np.isnan(days))
        analysed = has_key_gas(gases)
        placed = rows[np.lexsort((~analysed[rows], days[rows], transformers[rows]))]
        rows = placed[analysed[placed]]
        new = np.diff(transformers[rows], prepend=NO_TRANSFORMER) != 0
        new |= np.diff(days[rows], prepend=np.nan) != 0
        point_of = np.full(len(days), NONE)
        point_of[rows] = np.cumsum(new) - 1
        transformer = transformers[rows[new]]
        latest = np.maximum.accumulate(point_of[placed])
        own = at(transformer, latest, NO_TRANSFORMER) == transformers[placed]
        last_point = point_of.copy()
        last_point[placed[own]] = latest[own]
        means = pd.DataFrame({gas: ppm[rows] for gas, ppm in gases.items()})
        means = means.groupby(point_of[rows]).mean() if not new.all() else means
        ppm = {gas: means[gas].to_numpy(float) for gas in gases}
        return cls(rows, point_of, last_point, transformer, days[rows[new]], ppm)

    def by_row(self, values: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
        """Each row's value, from one for each point."""
        return at(values, self.point_of, otherwise)

    def any_row(self, chosen: np.ndarray) -> np.ndarray:
        """For each point, whether one of its rows is chosen."""
        return np.isin(self.points, self.point_of[chosen])

    @cached_property
    def points(self) -> np.ndarray:
        return np.arange(len(self.day))

    @cached_property
    def first(self) -> np.ndarray:
        """The first point of each point's transformer."""
        return np.searchsorted(self.transformer, self.transformer)

    @cached_property
    def previous(self) -> np.ndarray:
        return np.where(self.points > self.first, self.points - 1, NONE)

    @cached_property
    def _clock(self) -> np.ndarray:
        return clock(self.transformer, self.day)

    def since(self, days: float) -> np.ndarray:
        """For each point, the first of its transformer that is at most `days` older."""
        return np.searchsorted(self._clock, self._clock - int(days * SECONDS))

    def before(self, chosen: np.ndarray) -> np.ndarray:
        """For each point, the last chosen one of its transformer before it, or NONE."""
        earlier = last_where(chosen)
        return np.where(earlier >= self.first, earlier, NONE)

    @cached_property
    def day_start(self) -> np.ndarray:
        """For each point, the first reading of its last day, or of the last three in a week."""
        return np.minimum(self.since(1), np.maximum(self.points - 2, self.since(7)))

    @cached_property
    def monitored(self) -> np.ndarray:
        dense = self.points - self.since(MONITOR_DAYS) + 1 >= MONITOR_READINGS
        return dense | (self.before(dense) >= self.since(OUTAGE))
