"""Data sets of the catalogue that are a part of their publisher's file."""

import numpy as np
import pandas as pd

from dgadiag.catalogue import DataSet
from dgadiag.dga.copies import near_copies
from dgadiag.dga.keys import gas_keys, shared_rows


def rows_kept(entry: DataSet, published: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
    """Which of the `published` rows belong to the set. `other` is its set `without`."""
    keep = ~shared_rows(published, other)
    if entry.without_near_copies:
        keep &= ~near_copies(published, other)
    for run in entry.left_out:
        keep[run] = False
    keep[keep] = ~pd.Index(gas_keys(published[keep])).duplicated()
    return keep
