"""The audit's measurements on a clean table."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from dgadiag.classical import METHODS, ClassicalMethod
from dgadiag.classical.scoring import class_of
from dgadiag.dga.keys import gas_keys
from dgadiag.dga.names import CLASSES, GASES, KEY_GASES, LABEL

STRONG_CORRELATION = 0.9
RULE_AGREEMENT = 0.95
FEWEST_PAIRS = 20  # rows, below which neither a correlation nor an agreement says much
FEWEST_OF_OTHER_CLASSES = 5
_NUDGE = 1e-4
MOST_ROWS, _MOST_COLUMNS = 50_000, 200


def find_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose key gases occur more than once, with their `key` and any `conflict`."""
    rows = pd.DataFrame({"key": gas_keys(table), LABEL: table.get(LABEL)})
    rows = rows[table[list(KEY_GASES)].notna().any(axis="columns") & rows["key"].duplicated(False)]
    return rows.assign(conflict=rows.groupby("key")[LABEL].transform("nunique") > 1)


def strong_correlations(features: pd.DataFrame) -> pd.DataFrame:
    """Pairs that move together. One huge sample can make Pearson's r high; it cannot Spearman's."""
    sample = _thin(features).iloc[:, :_MOST_COLUMNS]
    both = {
        name: sample.corr(name, min_periods=FEWEST_PAIRS).to_numpy()
        for name in ("pearson", "spearman")
    }
    strength = np.fmax(np.abs(both["pearson"]), np.abs(both["spearman"]))
    first, second = np.nonzero(np.triu(strength >= STRONG_CORRELATION, 1))
    pairs = pd.DataFrame(
        {"feature": sample.columns[first], "with": sample.columns[second]}
        | {name: matrix[first, second].round(3) for name, matrix in both.items()}
    )
    return pairs.iloc[np.argsort(-strength[first, second], kind="stable")]


class Agreement(NamedTuple):
    method: str
    agreed: int
    compared: int

    @property
    def share(self) -> float:
        return self.agreed / self.compared


def closest_rule(table: pd.DataFrame) -> Agreement | None:
    """The classical method that agrees best with the labels, on the rows where both name a fault.

    Whoever labels by a rule treats healthy transformers and the rule's gaps in their own way,
    so those rows count neither for nor against it.
    """
    faults = table.loc[table[LABEL].isin(CLASSES[1:]), table.columns.isin([*GASES, LABEL])]
    faults = _thin(faults[~pd.Index(gas_keys(faults)).duplicated()])
    agreements = []
    for name, method in METHODS.items():
        if method.resolution == "class":
            rows = faults[_faults_by(method, faults).isin(CLASSES[1:])]
            if _is_enough(rows[LABEL], len(faults)):
                agreements.append(Agreement(name, _count_agreed(method, rows), len(rows)))
    return max(agreements, key=lambda found: (found.share, found.compared), default=None)


def _faults_by(method: ClassicalMethod, table: pd.DataFrame) -> pd.Series:
    return pd.Series(method.classify(table), table.index).map(class_of).astype("str")


def _count_agreed(method: ClassicalMethod, table: pd.DataFrame) -> int:
    """Programs differ on which zone owns an edge, so a sample on one agrees with both sides."""
    others = table
    for gas, factor in product(KEY_GASES, (1, 1 - _NUDGE, 1 + _NUDGE)):
        nudged = others.assign(**{gas: others[gas] * factor})
        others = others[_faults_by(method, nudged) != others[LABEL]]
    return len(table) - len(others)


def _thin(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[:: len(table) // MOST_ROWS + 1]


def _is_enough(labels: pd.Series, of_rows: int) -> bool:
    """Whether agreement on these rows would be more than luck, or than a few easy cases."""
    if len(labels) < max(FEWEST_PAIRS, of_rows / 2):
        return False
    return len(labels) - labels.value_counts().max() >= FEWEST_OF_OTHER_CLASSES
