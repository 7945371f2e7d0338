"""k-NN by k-d tree, for tables so long that comparing all pairs of rows is slower."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

LEAST_ROWS, MOST_COLUMNS = 5000, 64


def suits_tree(X: np.ndarray) -> bool:
    """Whether the rows are many, and spread in few directions, as features of five gases are."""
    if len(X) < LEAST_ROWS or X.shape[1] > MOST_COLUMNS:
        return False
    covariance = np.atleast_2d(np.cov(X.T))
    # trace² / sum of squares counts the directions. Each one takes about four times the rows.
    return covariance.trace() ** 2 < (covariance**2).sum() * np.log2(len(X)) / 2


def tree_predictor(
    X: np.ndarray, y: np.ndarray, held: np.ndarray, neighbours: int
) -> Callable[[np.ndarray], np.ndarray]:
    """A function from a mask to the answers for the `held` rows, learnt from the others."""
    ballots = np.eye(y.max() + 1, dtype=np.int32)[y[~held]]
    ranks = range(1, min(neighbours, len(ballots)) + 1)

    def predict(mask: np.ndarray) -> np.ndarray:
        tree = KDTree(X[np.ix_(~held, mask)], leafsize=32, balanced_tree=False)
        _, nearest = tree.query(X[np.ix_(held, mask)], ranks)
        return ballots[nearest].sum(axis=1).argmax(axis=1)

    return predict
