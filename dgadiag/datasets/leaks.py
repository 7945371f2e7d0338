"""Finds columns that give the label away."""

from itertools import pairwise
from math import lgamma, log

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dgadiag.splits import folds_of

# The label must explain this share of a column's variation (Goodman and Kruskal's lambda).
# Below 1, so that a few typing errors do not hide a copy.
EXPLAINED = 0.95
CHANCE = 0.01
FEWEST_ROWS, FEWEST_COUNTED = 3, 5
# A column nearly gives the label if a small tree on it avoids this share of a guess's errors.
TELLING = 0.8
LEAVES, FOLDS, FEWEST_TESTED, MOST_TESTED = 32, 5, 20, 5000


def disguised_labels(features: pd.DataFrame, labels: ArrayLike) -> list[str]:
    """The columns that recode the label, or group its classes."""
    classes = pd.factorize(pd.Series(np.asarray(labels, object)))[0]
    found = []
    for name, column in features.items():
        values = pd.factorize(column)[0]
        # Blanks may be gaps in a copy of the label, or one of its codes.
        views = (classes >= 0) & (values >= 0), classes >= 0
        if any(_follows(values[rows] + 1, classes[rows]) for rows in views):
            found.append(str(name))
    return found


def row_counters(table: pd.DataFrame) -> list[str]:
    """Whole numbers that never repeat, and that run in order or mostly at one step.

    In a file that was sorted by class, they tell the label.
    """
    numeric = table.select_dtypes("number")
    values = numeric.to_numpy(float)
    if len(values) < FEWEST_COUNTED:
        return []
    steps, gaps = np.diff(values, axis=0), np.diff(np.sort(values, axis=0), axis=0)
    in_order = ((steps > 0).all(axis=0) | (steps < 0).all(axis=0)) & (len(values) >= FEWEST_TESTED)
    is_dense = (gaps == gaps.min(axis=0)).mean(axis=0) > 0.5
    is_whole = (values % 1 == 0).all(axis=0)
    return numeric.columns[is_whole & (gaps > 0).all(axis=0) & (in_order | is_dense)].tolist()


def telling_columns(table: pd.DataFrame, labels: np.ndarray, groups: np.ndarray) -> list[str]:
    """The columns that give the label away, or from any of which a small tree nearly learns it."""
    # Imported here, so that a command which only reads a file need not wait for them.
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.tree import DecisionTreeClassifier

    found = disguised_labels(table[label_suspects(table, labels)], labels)
    rows = np.random.default_rng(0).permutation(len(table))[:MOST_TESTED]
    classes, table = pd.factorize(labels)[0][rows], table.iloc[rows].drop(columns=found)
    guessed_wrong = len(rows) - np.bincount(classes).max()
    folds = folds_of(classes, groups[rows], FOLDS, seed=0)
    if guessed_wrong < FEWEST_TESTED or not np.ptp(folds):
        return found
    tree = DecisionTreeClassifier(max_leaf_nodes=max(LEAVES, 2 * classes.max()), random_state=0)
    for name, column in table.items():
        ranks = pd.factorize(column, sort=True)[0]
        # A quick screen: a tree needs neighbouring values to share their class.
        if (
            np.count_nonzero(np.diff(classes[ranks.argsort(kind="stable")]))
            > TELLING * guessed_wrong
        ):
            continue
        answers = cross_val_predict(tree, ranks[:, None], classes, cv=PredefinedSplit(folds))
        if np.count_nonzero(answers != classes) <= (1 - TELLING) * guessed_wrong:
            found.append(str(name))
    return found


def label_suspects(features: pd.DataFrame, labels: np.ndarray) -> list[str]:
    """A superset of `disguised_labels`, found without a pass in Python over numeric columns."""
    numeric = features.select_dtypes("number")
    values = np.nan_to_num(numeric.to_numpy(float), nan=np.inf)
    agreeing = sum(_commonest(values[labels == name]) for name in np.unique(labels))
    astray = np.isfinite(values).sum(axis=0) - agreeing
    is_suspect = astray <= (1 - EXPLAINED) * (len(values) - _commonest(values))
    return features.columns.drop(numeric.columns[~is_suspect]).tolist()


def _commonest(values: np.ndarray) -> np.ndarray:
    """How often each column holds its most frequent value."""
    run = longest = np.ones(values.shape[1], dtype=int)
    for above, row in pairwise(np.sort(values, axis=0)):
        run = np.where(above == row, run + 1, 1)
        longest = np.maximum(longest, run)
    return longest


def _follows(values: np.ndarray, classes: np.ndarray) -> bool:
    """Whether the class tells the value, and on too many rows for that to be chance."""
    counts = np.bincount(values, minlength=1)
    varying = len(values) - counts.max()
    if varying < FEWEST_ROWS:
        return False
    n_classes = np.count_nonzero(np.bincount(classes))
    slack = (1 - EXPLAINED) * varying
    if np.count_nonzero(counts) > n_classes + slack:
        return False
    pairs = pd.DataFrame({"class": classes, "value": values}).value_counts()
    if len(values) - pairs.groupby("class").max().sum() > slack:
        return False
    # Of all the orders that these values could come in, few give each class a single value.
    counts = counts[counts > 0]
    log_orders = lgamma(len(values) + 1) - sum(lgamma(count + 1) for count in counts)
    log_pure_orders = min(n_classes * log(len(counts)), lgamma(n_classes + 1))
    return log_pure_orders - log_orders < log(CHANCE)
