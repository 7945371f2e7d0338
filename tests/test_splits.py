import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from dgadiag.splits import folds_of, held_out, joined_groups

seeds = st.integers(0, 999)


@given(st.lists(st.integers(5, 40), min_size=1, max_size=6), st.integers(2, 5), seeds)
def test_label_sorted_rows_give_even_folds(class_sizes, count, seed):
    labels = np.repeat(np.arange(len(class_sizes)), class_sizes)
    table = pd.crosstab(labels, folds_of(labels, np.arange(len(labels)), count, seed)).to_numpy()
    assert table.shape[1] == count
    assert np.ptp(table, axis=1).max() <= 1 and np.ptp(table.sum(axis=0)) <= 1


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 15)), min_size=1), seeds)
def test_no_group_straddles_a_split(rows, seed):
    labels, groups = np.transpose(rows)
    for parts in folds_of(labels, groups, 4, seed), held_out(labels, groups, 0.3, seed):
        assert (pd.Series(parts).groupby(groups).nunique() == 1).all()


def test_a_hold_out_takes_its_share_of_every_class_and_follows_the_seed():
    labels, groups = np.repeat(["a", "b", "c"], [100, 40, 8]), np.arange(148)
    held = held_out(labels, groups, 0.25, seed=0)
    assert pd.Series(labels[held]).value_counts().to_dict() == {"a": 25, "b": 10, "c": 2}
    assert (held != held_out(labels, groups, 0.25, seed=1)).any()


def test_groups_join_through_shared_rows_but_not_through_missing_ids():
    gases = np.array([1, 2, 2, 3, 4, 5])
    ids = pd.Series(["A", "A", "B", "B", None, None])
    assert joined_groups(gases, ids).tolist() == [0, 0, 0, 0, 1, 2]
