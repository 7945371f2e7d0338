"""Stratified splits that never part a group."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dgadiag.errors import InputError


def joined_groups(*keys: np.ndarray | pd.Series) -> np.ndarray:
    """One number per row, equal for rows linked by equal keys, directly or through other rows.

    A missing key links nothing.
    """
    rows = np.arange(len(keys[0]))
    anchors = []
    for key in keys:
        codes, _ = pd.factorize(key)
        _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
        anchors.append(np.where(codes < 0, rows, first[inverse]))
    return linked_groups(len(rows), np.tile(rows, len(keys)), np.concatenate(anchors))


def linked_groups(rows: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number per row, equal for rows that the pairs of positions link."""
    links = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(rows, rows))
    return connected_components(links, directed=False)[1]


def stratified_group_split(
    labels: np.ndarray, groups: np.ndarray, shares: Sequence[float], rng: np.random.Generator
) -> np.ndarray:
    """The part that each row goes to, so that part k holds about `shares[k]` of every class.

    Groups are dealt largest first, each to the part that most lacks the group's main class.
    """
    classes, _ = pd.factorize(labels, sort=True)
    groups, _ = pd.factorize(groups)
    counts = np.zeros((groups.max() + 1, classes.max() + 1), dtype=int)
    np.add.at(counts, (groups, classes), 1)
    sizes, main = counts.sum(axis=1), counts.argmax(axis=1)
    order = np.lexsort((rng.random(len(sizes)), main, -sizes))

    parts = range(len(shares))
    held = [[0] * len(shares) for _ in range(counts.shape[1])]
    total = [0] * len(shares)
    part_of = np.empty(len(sizes), dtype=int)
    for group, size, label in zip(order, sizes[order].tolist(), main[order].tolist(), strict=True):
        fill = [((held[label][k] + size / 2) / shares[k], total[k] / shares[k], k) for k in parts]
        part_of[group] = part = min(fill)[2]
        held[label][part] += size
        total[part] += size
    return part_of[groups]


def folds_of(labels: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    return stratified_group_split(labels, groups, [1] * folds, np.random.default_rng(seed))


def held_out(labels: np.ndarray, groups: np.ndarray, share: float, seed: int) -> np.ndarray:
    """True for about `share` of the rows of every class."""
    return (
        stratified_group_split(labels, groups, [1 - share, share], np.random.default_rng(seed)) == 1
    )


def inner_folds(labels: np.ndarray, groups: np.ndarray, size: float, seed: int) -> np.ndarray:
    """Each row's fold, of `size` folds. A `size` below 1 holds that share out; the rest is -1."""
    if size < 1:
        folds = held_out(labels, groups, size, seed) - 1
    else:
        folds = folds_of(labels, groups, int(size), seed)
    if np.ptp(folds) == 0:
        raise InputError("The training rows are too few, equal or of one group to be split.")
    return folds


def parts_of(folds: np.ndarray) -> list[np.ndarray]:
    """For each of the `inner_folds`, the rows that it holds out."""
    return [folds == fold for fold in np.unique(folds[folds >= 0])]
