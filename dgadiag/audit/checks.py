"""The audit's measurements on a clean table."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dgadiag.classical import METHODS
from dgadiag.classical.scoring import class_of
from dgadiag.data.leaks import gas_keys
from dgadiag.data.names import CLASSES, KEY_GASES, LABEL

STRONG_CORRELATION = 0.9
# On inspected faults the best rule stays below 0.9, even where it was tuned on those very rows.
RULE_AGREEMENT = 0.95
FEWEST_PAIRS = 20  # rows, below which neither a correlation nor an agreement says much
FEWEST_OF_OTHER_CLASSES = 5
_MOST_ROWS, _MOST_COLUMNS = 50_000, 200


def repeats(table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose key gases occur more than once, with their `key` and any `conflict`."""
    rows = pd.DataFrame({"key": gas_keys(table), LABEL: table.get(LABEL)})
    rows = rows[table[list(KEY_GASES)].notna().any(axis="columns") & rows["key"].duplicated(False)]
    return rows.assign(conflict=rows.groupby("key")[LABEL].transform("nunique") > 1)


def strong_correlations(features: pd.DataFrame) -> pd.DataFrame:
    """Pairs that move together. One huge sample can make Pearson's r high; it cannot Spearman's."""
    step = -(-len(features) // _MOST_ROWS)
    sample = features.iloc[::step, :_MOST_COLUMNS]
    both = {
        name: sample.corr(name, min_periods=FEWEST_PAIRS).to_numpy()
        for name in ("pearson", "spearman")
    }
    strength = np.fmax(*map(np.abs, both.values()))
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

    Whoever labels by a rule treats healthy units and the rule's gaps in some way of their own,
    so those rows count neither for nor against it.
    """
    faults = table[table[LABEL].isin(CLASSES[1:])]
    agreements = []
    for name, method in METHODS.items():
        if method.resolution == "class":
            zones = method.classify(faults)
            named = np.array([class_of(zone) for zone in zones.categories], object)[zones.codes]
            rows = pd.Index(named).isin(CLASSES[1:]) & (zones.codes >= 0)
            labels = faults[LABEL][rows]
            if _enough(labels, len(faults)):
                agreements.append(Agreement(name, int((labels == named[rows]).sum()), len(labels)))
    return max(agreements, key=lambda found: (found.share, found.compared), default=None)


def _enough(labels: pd.Series, of_rows: int) -> bool:
    """Whether agreement on these rows would be more than luck, or than a few easy cases."""
    if len(labels) < max(FEWEST_PAIRS, of_rows / 2):
        return False
    return len(labels) - labels.value_counts().max() >= FEWEST_OF_OTHER_CLASSES
