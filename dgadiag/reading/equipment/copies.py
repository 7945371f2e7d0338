"""Samples that several files or sheets hold."""

import numpy as np
import pandas as pd

from dgadiag.dga.keys import gas_keys
from dgadiag.dga.names import DATE, GASES, ID, KEY_GASES
from dgadiag.reading.equipment.identity import transformer_numbers
from dgadiag.reading.result import ALSO_IN, Reading
from dgadiag.text import counted


def filled_from_copies(cells: pd.Series, table: pd.DataFrame, units: np.ndarray) -> pd.Series:
    """`cells`, with each gap filled from a row that has the same unit, day and key gases."""
    gases, blank = pd.Series(gas_keys(table), table.index), cells.isna()
    # Clean oil is alike in any tank.
    rows = gases.isin(gases[blank]) & (table[list(KEY_GASES)] > 0).any(axis="columns")
    if not (rows & ~blank).any():
        return cells
    days = [table[DATE][rows].dt.normalize()] if DATE in table else []
    keys = [units[rows], gases[rows], *days]
    return cells.fillna(cells[rows].groupby(keys, dropna=False).transform("first"))


def without_copies(reading: Reading) -> Reading:
    """Keeps the fullest copy of each sample. Equal rows of one table are replicates, and stay."""
    table, tables = reading.table, reading.source_numbers
    keys = pd.DataFrame({"gases": gas_keys(table)})
    if ID in table:
        keys["unit"] = transformer_numbers(reading)
    if DATE in table:
        days = table[DATE].dt.normalize()
        timed = (table[DATE] > days).groupby(tables).any()
        keys[DATE] = table[DATE] if timed.all() else days
    keys["replicate"] = keys.groupby([tables, *keys], dropna=False).cumcount()
    samples = keys.groupby(list(keys), dropna=False).ngroup()
    fullness = table[table.columns.intersection(GASES)].count(axis="columns")
    fullest = fullness.groupby(samples).transform("idxmax").to_numpy()
    copies = np.flatnonzero(fullest != np.arange(len(table)))
    if not len(copies):
        return reading
    places = reading.place_names(copies)
    also_in = (places + "; ").groupby(fullest[copies]).sum().str.removesuffix("; ")
    note = (
        f"Counted once: {counted(len(copies), 'sample')} that another file or sheet also holds, "
        f"the first at {places.iloc[0]}. The column {ALSO_IN} lists them."
    )
    noted = reading.with_details({ALSO_IN: also_in}).with_notes(note)
    return noted.only(fullest == np.arange(len(table)))
