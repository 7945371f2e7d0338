"""Features derived from the five key gases. Each depends on its own row alone."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from dgadiag.data.names import KEY_GASES

LOG_FLOOR = 0.1  # ppm, about a detection limit: keeps the logarithm of "not detected" finite.


def log_ppm(ppm: np.ndarray) -> np.ndarray:
    return np.log(ppm + LOG_FLOOR)


def shares(ppm: np.ndarray) -> np.ndarray:
    """Each column's part of its row's sum; 0 where the row is all 0."""
    total = ppm.sum(axis=1, keepdims=True)
    return ppm / np.where(total > 0, total, 1)


@dataclass(frozen=True)
class Derived:
    gases: tuple[str, ...]
    compute: Callable[[np.ndarray], np.ndarray]  # From those gases' columns, in that order.


def _share_of_each(gases: tuple[str, ...], name: str) -> dict[str, Derived]:
    return {
        name.format(gas): Derived(
            (gas, *(other for other in gases if other != gas)), lambda ppm: shares(ppm)[:, 0]
        )
        for gas in gases
    }


DERIVED = {
    **_share_of_each(KEY_GASES, "share_{}"),
    **{
        f"log_{above}_{below}": Derived((below, above), lambda ppm: np.diff(log_ppm(ppm))[:, 0])
        for below, above in combinations(KEY_GASES, 2)
    },
    **_share_of_each(("ch4", "c2h4", "c2h2"), "duval_{}"),
    **_share_of_each(KEY_GASES[1:], "hydrocarbon_{}"),
    "log_total": Derived(KEY_GASES, lambda ppm: log_ppm(ppm.sum(axis=1))),
}


def source_columns(features: Iterable[str]) -> list[str]:
    """The columns of a clean table that `features` are computed from."""
    sources = (DERIVED[name].gases if name in DERIVED else (name,) for name in features)
    return list(dict.fromkeys(column for columns in sources for column in columns))


def feature_table(samples: pd.DataFrame, features: Sequence[str]) -> pd.DataFrame:
    columns = {name: samples[name].to_numpy(float) for name in source_columns(features)}
    for name in DERIVED.keys() & features:
        ppm = np.column_stack([columns[gas] for gas in DERIVED[name].gases])
        columns[name] = DERIVED[name].compute(ppm)
    values = np.column_stack([columns[name] for name in features])
    return pd.DataFrame(values, columns=list(features), index=samples.index)
