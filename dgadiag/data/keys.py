"""A key that is equal for copies of one sample."""

import numpy as np
import pandas as pd

from dgadiag.data.names import KEY_GASES


def gas_keys(table: pd.DataFrame) -> np.ndarray:
    """One number per row, equal in any table for rows whose key gases agree to 2 decimals."""
    gases = table[list(KEY_GASES)].to_numpy(float).round(2)
    # The hash reads bits, and both zero and NaN have more than one pattern.
    canonical = np.nan_to_num(gases, nan=-1.0) + 0.0
    return pd.util.hash_pandas_object(pd.DataFrame(canonical), index=False).to_numpy()
