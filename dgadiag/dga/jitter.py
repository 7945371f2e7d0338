"""Jittered copies: one sample that was repeated with a little noise, to enlarge a data set."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from dgadiag.dga.names import KEY_GASES
from dgadiag.splits import linked_groups

# In log(1 + ppm): each copy is within STEP of another, and all are within a factor of 2.
STEP, WIDEST = 0.15, np.log(2)
NEIGHBOURS = 8
# Two or three samples are that close by chance. They count only where that is common.
FEWEST_COPIES, COMMON_SHARE, COMMON_SAMPLES = 4, 0.05, 10
# Of the samples: a larger chain would fill more than a fold.
LARGEST_SHARE = 0.2


def jitter_clusters(table: pd.DataFrame) -> np.ndarray:
    """One number per row, equal for the jittered copies of a sample, however many they are."""
    logs = pd.DataFrame(np.log1p(table[list(KEY_GASES)].fillna(0).to_numpy(float)))
    chains = _chains(logs.to_numpy())
    distinct = logs.drop_duplicates()
    by_chain = distinct.groupby(chains[distinct.index])
    sizes = by_chain.size()
    is_cluster = (sizes > 1) & ((by_chain.max() - by_chain.min()).max(axis="columns") <= WIDEST)
    # Noise moves as far from one row to the next as over all rows. Drift does not.
    moves = (by_chain.diff() ** 2).groupby(chains[distinct.index]).mean()
    drifts = (moves / by_chain.var()).median(axis="columns") < 0.5
    is_cluster &= ~drifts | (sizes <= max(FEWEST_COPIES, LARGEST_SHARE * len(distinct)))
    is_small = sizes < FEWEST_COPIES
    if sizes[is_cluster & is_small].sum() < max(COMMON_SAMPLES, COMMON_SHARE * len(distinct)):
        is_cluster &= ~is_small
    alone = len(logs) + np.arange(len(logs))
    return pd.factorize(
        np.where(is_cluster.to_numpy()[chains] & logs.any(axis="columns"), chains, alone)
    )[0]


def _chains(logs: np.ndarray) -> np.ndarray:
    """Rows that steps link. One row stands for each cell of a grid, so crowds cost nothing."""
    cells = pd.DataFrame(logs // (STEP / 3)).groupby(list(range(logs.shape[1]))).ngroup().to_numpy()
    points = logs[np.unique(cells, return_index=True)[1]]
    _, nearest = KDTree(points).query(points, NEIGHBOURS + 1, p=np.inf, distance_upper_bound=STEP)
    own, rank = np.nonzero(nearest < len(points))
    return linked_groups(len(points), own, nearest[own, rank])[cells]
