"""A key that is equal for copies of one sample."""

import numpy as np
import pandas as pd

from dgadiag.dga.names import KEY_GASES


def gas_keys(table: pd.DataFrame) -> np.ndarray:
    """One number per row, equal in any table for rows whose key gases agree to 2 decimals."""
    gases = table[list(KEY_GASES)].to_numpy(float).round(2)
    # The hash reads bits, and both zero and NaN have more than one pattern.
    canonical = np.nan_to_num(gases, nan=-1.0) + 0.0
    return pd.util.hash_pandas_object(pd.DataFrame(canonical), index=False).to_numpy()


def has_gas(table: pd.DataFrame) -> np.ndarray:
    return (table[list(KEY_GASES)] > 0).any(axis="columns").to_numpy()


def shared_rows(table: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
    """Which rows of `table` have the key gases of a row of `other`."""
    return pd.Index(gas_keys(table)).isin(gas_keys(other)) & has_gas(table)
