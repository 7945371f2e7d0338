"""Recognises training rows, rounded ones too, without holding them.

Five gas values are few enough to be guessed, so a full hash, salted or not, would give a row to
anyone who tries them all. These are cut short until one sample in a thousand matches by chance,
which buries the true rows among false ones.
"""

from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from dgadiag.dga.copies import in_roundings, rounded_gases
from dgadiag.dga.names import KEY_GASES

CELL = 4.0  # Roundings. A row is known by its cell in a grid, and a copy may lie in the next cell.
CELLS_TRIED = round((1 + 2 / CELL) ** len(KEY_GASES))  # For one sample, on average.
ROWS_PER_CHANCE_MATCH = 1000


@dataclass(frozen=True)
class Fingerprints:
    salt: str
    modulus: int
    marks: np.ndarray  # Sorted, which hides the order of the rows.
    cell: float = 0.0  # Format 2 has no grid: it knows the gases to 2 decimals.

    @classmethod
    def of(cls, training: pd.DataFrame) -> Self | None:
        """None for a table without the key gases."""
        if not has_key_gases(training):
            return None
        rows = np.unique(rounded_gases(training), axis=0)
        # From all the rows, so that equal models are equal files and others share no marks.
        salt = blake2b(rows.tobytes(), digest_size=16).hexdigest()
        empty = cls(salt, len(rows) * ROWS_PER_CHANCE_MATCH * CELLS_TRIED, np.array([]), CELL)
        return replace(empty, marks=np.unique(empty._marks(in_roundings(rows) // CELL)))

    def seen(self, samples: pd.DataFrame) -> np.ndarray | None:
        if not has_key_gases(samples):
            return None
        if not self.cell:
            return np.isin(self._marks(rounded_gases(samples)), self.marks)
        places, found = in_roundings(rounded_gases(samples)), np.zeros(len(samples), bool)
        low, high = (places - 1) // self.cell, (places + 1) // self.cell
        for steps in product((0, 1), repeat=len(KEY_GASES)):
            rows = (low + steps <= high).all(axis=1)
            found[rows] |= np.isin(self._marks(low[rows] + steps), self.marks)
        return found

    def _marks(self, rows: np.ndarray) -> np.ndarray:
        salt, rows = bytes.fromhex(self.salt), rows.astype("<f8")
        hashes = (blake2b(row.tobytes(), digest_size=8, salt=salt).digest() for row in rows)
        return np.frombuffer(b"".join(hashes), "<u8") % self.modulus


def has_key_gases(table: pd.DataFrame) -> bool:
    return set(KEY_GASES) <= set(table.select_dtypes("number"))
