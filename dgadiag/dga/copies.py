"""Near-copies: one sample that was rounded, or retyped with a slip, on its way between papers.

Two samples are near-copies if four key gases are equal, or all five agree within rounding, and
those gases are too particular to agree by chance.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from dgadiag.dga.jitter import jitter_clusters
from dgadiag.dga.keys import gas_keys, has_gas, shared_rows
from dgadiag.dga.names import KEY_GASES
from dgadiag.splits import joined_groups, linked_groups

ROUNDING_PPM, ROUNDING_SHARE = 0.5, 0.01  # A gas may differ by the sum of the two.
# Background levels such as 5, 2, 1, 0, 0 recur in unrelated transformers.
FEWEST_DETECTED, FEWEST_DIGITS = 3, 3.5
NEIGHBOURS = 3
# Drifting readings are each near the last. So near-copies add to a group at most this share of
# the distinct samples, or this many if that is more.
GROWTH_SHARE, GROWTH_SAMPLES = 0.02, 4


def near_copies(table: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
    """Which rows of `table` have a near-copy in `other`, but no exact one."""
    ours, theirs = rounded_gases(table), np.unique(rounded_gases(other), axis=0)
    found = np.zeros(len(ours), bool)
    for (rows, keys), (_, others) in zip(_four_gases(ours), _four_gases(theirs), strict=True):
        found[rows] |= pd.Index(keys).isin(others)
    found[_within_rounding(ours, theirs, 1)[:, 0]] = True
    return found & ~shared_rows(table, other)


def copies_in(table: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
    """Which rows of `table` may be a copy of one of `other`, even at background levels."""
    places, others = (in_roundings(rounded_gases(each)) for each in (table, other))
    is_rounded = KDTree(others).query(places, p=np.inf)[0] <= 1
    ours, theirs = np.split(jitter_clusters(pd.concat([table, other])), [len(table)])
    return is_rounded | near_copies(table, other) | np.isin(ours, theirs)


def near_pairs(table: pd.DataFrame) -> np.ndarray:
    """An array (pair, 2) of the positions of near-copies, enough of them to link all."""
    gases, first = np.unique(rounded_gases(table), axis=0, return_index=True)
    pairs = [_within_rounding(gases, gases, NEIGHBOURS + 1)]
    for rows, keys in _four_gases(gases):
        _, earliest, inverse = np.unique(keys, return_index=True, return_inverse=True)
        pairs.append(np.column_stack([rows, rows[earliest[inverse]]]))
    every = np.concatenate(pairs)
    return first[np.unique(np.sort(every[every[:, 0] != every[:, 1]]), axis=0)]


def copy_keys(table: pd.DataFrame) -> np.ndarray:
    """Equal for exact copies, and missing without gas: clean oil is alike in any transformer."""
    return np.where(has_gas(table), pd.factorize(gas_keys(table))[0], np.nan)


def copy_groups(table: pd.DataFrame, *links: np.ndarray) -> np.ndarray:
    """One number per row, equal for copies of any kind, and for rows with one key in `links`."""
    keys = copy_keys(table)
    samples = joined_groups(keys, jitter_clusters(table))
    groups = _with_jittered_copies(joined_groups(keys, *links), samples)
    size = np.bincount(np.unique(groups * len(groups) + samples) // len(groups))
    most_growth = max(GROWTH_SAMPLES, GROWTH_SHARE * size.sum())
    pairs = groups[near_pairs(table)]
    joined = DisjointSet(np.unique(pairs).tolist())
    total, largest = size.tolist(), size.tolist()
    for pair in pairs.tolist():
        a, b = joined[pair[0]], joined[pair[1]]
        both, core = total[a] + total[b], max(largest[a], largest[b])
        if a != b and both - core <= most_growth:
            joined.merge(a, b)
            total[joined[a]], largest[joined[a]] = both, core
    root = np.arange(len(size))
    root[list(joined)] = [joined[group] for group in joined]
    return pd.factorize(root[groups])[0]


def _with_jittered_copies(groups: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Joins each group to one that has most of its samples. Histories share a few by chance."""
    members = pd.DataFrame({"group": groups, "sample": samples}).drop_duplicates()
    members["size"] = members.groupby("group")["sample"].transform("size")
    largest_first = members.sort_values(["size", "group"], ascending=False)
    members["host"] = largest_first.groupby("sample")["group"].transform("first")
    shared = members.groupby(["group", "host"])["sample"].transform("size")
    copies = members[shared > members["size"] / 2]
    return linked_groups(groups.max() + 1, copies["group"], copies["host"])[groups]


def rounded_gases(table: pd.DataFrame) -> np.ndarray:
    """A missing gas is -1, which equals only another missing one."""
    return np.nan_to_num(table[list(KEY_GASES)].to_numpy(float).round(2), nan=-1.0) + 0.0


def in_roundings(gases: np.ndarray) -> np.ndarray:
    """On a scale where rounding moves a gas by 1 at most, at any level."""
    return np.log(gases.clip(-1) + ROUNDING_PPM / ROUNDING_SHARE) / -np.log(1 - ROUNDING_SHARE)


def _are_particular(steps: np.ndarray) -> np.ndarray:
    """`steps` are the gases, in units of the precision to which they are compared."""
    digits = np.log10(1 + steps.clip(0)).sum(axis=1)
    return ((steps > 0).sum(axis=1) >= FEWEST_DETECTED) & (digits >= FEWEST_DIGITS)


def _four_gases(gases: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """With each gas left out in turn, the rows that are still particular, and a key for each."""
    for left_out in range(len(KEY_GASES)):
        four = np.delete(gases, left_out, axis=1)
        rows = np.flatnonzero(_are_particular(four))
        yield rows, pd.util.hash_pandas_object(pd.DataFrame(four[rows]), index=False).to_numpy()


def _within_rounding(ours: np.ndarray, theirs: np.ndarray, most: int) -> np.ndarray:
    """Pairs of a row of `ours` and one of the `most` nearest of `theirs`."""
    rows, others = (np.flatnonzero(_are_particular(each)) for each in (ours, theirs))
    distances, nearest = KDTree(in_roundings(theirs[others])).query(
        in_roundings(ours[rows]), k=range(1, most + 1), p=np.inf, distance_upper_bound=1
    )
    found = np.isfinite(distances)
    return np.column_stack([rows[np.nonzero(found)[0]], others[nearest[found]]])
