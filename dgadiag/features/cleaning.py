"""From columns with gaps, categories and outliers to plain numbers, learnt from training rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from dgadiag.categories import as_categories
from dgadiag.errors import InputError

MOST_CATEGORIES = 32  # Of a column. Rarer ones count as none, like a gap or an unseen one.


@dataclass(frozen=True)
class Filling:
    numeric: list[str]
    means: np.ndarray
    reach: np.ndarray  # A value further than this from its mean counts as a gap.
    categories: dict[str, list[str]]

    @property
    def names(self) -> list[str]:
        coded = [f"{name}={each}" for name, known in self.categories.items() for each in known]
        return [*self.numeric, *coded]

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        values = X[self.numeric].to_numpy(float)
        gaps = np.isnan(values)
        if np.isfinite(self.reach).any():
            gaps |= np.abs(values - self.means) > self.reach
        parts = [np.where(gaps, self.means, values) if gaps.any() else values]
        for name, categories in self.categories.items():
            codes = pd.Index(categories, dtype="str").get_indexer(as_categories(X[name]))
            parts.append(codes[:, None] == np.arange(len(categories)))
        values = np.hstack(parts) if self.categories else parts[0]
        return pd.DataFrame(values, columns=self.names, index=X.index, copy=False)


class Cleaner(TransformerMixin, BaseEstimator):
    """Takes the columns `names`, fills gaps with the mean, and gives each category a 0/1 column.

    It can drop columns that lack more than the share `most_missing` or are constant, and treat
    values more than `outlier_z` standard deviations from the mean as gaps.

    After `fit`, `owners_` holds for each output column the position in `names` of its source.
    """

    def __init__(
        self,
        names: Sequence[str] = (),
        most_missing: float = 1.0,
        drop_constant: bool = False,
        outlier_z: float | None = None,
    ) -> None:
        self.names = names
        self.most_missing = most_missing
        self.drop_constant = drop_constant
        self.outlier_z = outlier_z

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        table = X[list(self.names)]
        is_number = np.array([dtype.kind in "fiub" for dtype in table.dtypes])
        numbers = table.loc[:, is_number].to_numpy(float)
        present = ~np.isnan(numbers)
        counts = np.maximum(present.sum(axis=0), 1)
        means = numbers.sum(axis=0, where=present) / counts
        varies = np.fmax.reduce(numbers, axis=0) > np.fmin.reduce(numbers, axis=0)
        kept = self._keeps((~present).mean(axis=0), varies)
        owners = np.flatnonzero(is_number)[kept].tolist()
        numeric, reach = table.columns[owners].tolist(), np.full(len(means), np.inf)
        if self.outlier_z:
            spread = np.sqrt(((numbers - means) ** 2).sum(axis=0, where=present) / counts)
            reach = self.outlier_z * spread
        categories = {}
        for position in np.flatnonzero(~is_number).tolist():
            column = table.iloc[:, position]
            found = Counter(sorted(as_categories(column.dropna())))
            if self._keeps(column.isna().mean(), len(found) > 1):
                commonest = sorted(name for name, _ in found.most_common(MOST_CATEGORIES))
                categories[column.name] = commonest
                owners += [position] * len(commonest)
        if not owners:
            raise InputError("Every feature is constant or mostly missing in the training rows.")
        self.owners_ = np.array(owners)
        self.filling_ = Filling(numeric, means[kept], reach[kept], categories)
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return self.filling_.transform(X)

    def freeze(self) -> Filling:
        return self.filling_

    def _keeps(self, missing: Any, varies: Any) -> Any:
        return (missing <= self.most_missing) & (varies | (not self.drop_constant))
