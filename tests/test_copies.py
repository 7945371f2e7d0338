import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgadiag.dga.copies import copy_groups, near_copies, near_pairs
from dgadiag.dga.names import KEY_GASES
from dgadiag.reading import read_samples
from dgadiag.splits import folds_of

SAMPLE = [212.9, 418.0, 96.4, 733.5, 21.7]


def gases(*rows):
    return pd.DataFrame(rows, columns=KEY_GASES, dtype=float)


def drifting(rows, seed=0):
    steps = np.random.default_rng(seed).normal(0, 0.001, (rows, 5))
    return gases(*(SAMPLE * np.exp(steps.cumsum(axis=0))).round(1))


@pytest.mark.parametrize(
    ("first", "second", "near"),
    [
        (SAMPLE, [213, 418, 96, 734, 22], True),
        (SAMPLE, [212.9, 418.0, 9.64, 733.5, 21.7], True),
        (SAMPLE, [212.9, 418.0, None, 733.5, 21.7], True),
        (SAMPLE, [230, 418.0, 80, 733.5, 21.7], False),
        (SAMPLE, np.multiply(SAMPLE, 1.05), False),
        ([5, 2, 1, 1, 0], [9, 2, 1, 1, 0], False),
        ([5, 2, 1, 1, 0], [5.2, 2.1, 1.3, 1, 0], False),
        ([9000, 40, 0, 0, 0], [9000, 70, 0, 0, 0], False),
        ([None] * 5, [1] + [None] * 4, False),
    ],
)
def test_what_a_near_copy_is(first, second, near):
    assert near_copies(gases(first), gases(second)).tolist() == [near]
    assert near_copies(gases(second), gases(first)).tolist() == [near]
    assert len(set(copy_groups(gases(first, second)))) == 2 - near


def test_an_exact_copy_is_grouped_and_is_not_called_near():
    assert not near_copies(gases(SAMPLE), gases(SAMPLE)).any()
    assert copy_groups(gases(SAMPLE, [1] * 5, SAMPLE)).tolist() == [0, 1, 0]


@given(st.integers(0, 1000))
def test_retyped_rows_join_their_originals_and_nothing_else(seed):
    rng = np.random.default_rng(seed)
    originals = rng.lognormal(5, 1, (60, 5)).round(1) + 10
    retyped = originals.round()
    retyped[:30] = originals[:30]
    retyped[np.arange(30), rng.integers(5, size=30)] *= 10
    groups = copy_groups(gases(*originals, *retyped))
    assert groups.tolist() == list(range(60)) * 2


@pytest.mark.parametrize("noise", [0.003, 0.03, 0.1])
@pytest.mark.parametrize(("samples", "copies"), [(1, 2000), (40, 12)])
def test_jittered_copies_stay_together_however_many(samples, copies, noise):
    rng = np.random.default_rng(0)
    originals = rng.lognormal(3, 2, (60, 5))
    origin = rng.permutation(np.r_[np.repeat(np.arange(samples), copies), samples:60])
    table = gases(
        *(originals[origin] * rng.uniform(1 - noise, 1 + noise, (len(origin), 5))).round(2)
    )
    assert copy_groups(table).tolist() == pd.factorize(origin)[0].tolist()
    assert copy_groups(table, np.arange(len(table))).max() == 59


def test_a_jittered_history_joins_its_original_under_any_id():
    rng = np.random.default_rng(0)
    histories = rng.lognormal(5, 1, (50, 5))
    table = gases(*np.tile(histories, (8, 1)) * rng.uniform(0.98, 1.02, (400, 5)))
    assert copy_groups(table, np.arange(400) // 5).tolist() == [k % 50 // 5 for k in range(400)]


def test_a_third_of_the_chinese_samples_are_one_jittered_sample(real_data):
    assert np.bincount(copy_groups(read_samples("china-clean"))).max() == 466


@pytest.mark.parametrize("rows", [30, 5000])
def test_a_drifting_monitor_can_still_be_split(rows):
    groups = copy_groups(drifting(rows))
    assert groups.max() < rows / 2
    sizes = np.bincount(folds_of(np.zeros(rows), groups, 5, 0))
    assert len(sizes) == 5 and sizes.max() < 0.3 * rows


def test_near_copies_do_not_join_two_long_histories():
    table = pd.concat([drifting(200, 1), drifting(200, 2), gases(np.round(SAMPLE))])
    groups = copy_groups(table, np.repeat([1, 2, np.nan], [200, 200, 1]))
    assert len(set(groups)) == 2 and groups[0] != groups[200]


def test_the_known_near_copies_in_dgalab(real_data):
    first, extra = read_samples("dgalab-386"), read_samples("dgalab-extra")
    assert len(near_pairs(first)) == 8 and near_copies(extra, first).sum() == 9
