import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgadiag.datasets.leaks import disguised_labels
from dgadiag.dga.keys import gas_keys, shared_rows
from dgadiag.dga.names import CLASSES, KEY_GASES

ROWS = 210
CODES = np.arange(ROWS) % len(CLASSES)
LABELS = np.array(CLASSES)[CODES]
ROW = np.arange(ROWS)
RANDOM = np.random.default_rng(0)


def gases(rows):
    return pd.DataFrame(rows, columns=KEY_GASES, dtype=float)


@pytest.mark.parametrize(
    "column",
    [
        CODES * 0.37 - 1,
        np.char.lower(LABELS),
        CODES >= 4,
        CODES == 1,
        np.where(ROW % 10 == 0, np.nan, CODES),
        np.where(CODES == 2, 1, np.nan),
        np.where(ROW < 3, 99, CODES),
    ],
    ids=["recoded", "text", "grouped", "one-hot", "with gaps", "blank or not", "with typos"],
)
def test_the_label_in_disguise_is_named(column):
    features = pd.DataFrame({"h2": RANDOM.random(ROWS), "x": column})
    assert disguised_labels(features, LABELS) == ["x"]


@pytest.mark.parametrize(
    "column",
    [
        ROW,
        ROW % 70,
        CODES + RANDOM.normal(0, 0.1, ROWS),
        np.ones(ROWS),
        np.full(ROWS, np.nan),
        np.isin(ROW, [0, 7, 14, 21]),
        np.where(ROW < 4, ROW, np.nan),
        (CODES >= 4) ^ (ROW % 10 == 0),
    ],
    ids=["row", "id", "measurement", "constant", "empty", "rare flag", "sparse", "good predictor"],
)
def test_innocent_columns_are_not_accused(column):
    assert disguised_labels(pd.DataFrame({"x": column}), LABELS) == []


def test_a_flag_on_the_only_row_of_a_class_is_chance():
    labels = ["T1", *["D1", "D2"] * 500]
    assert disguised_labels(pd.DataFrame({"x": [1] + [0] * 1000}), labels) == []


def test_shuffled_labels_accuse_almost_nothing_even_in_tiny_tables():
    rng = np.random.default_rng(1)
    features = pd.DataFrame(rng.integers(2, size=(8, 300)))
    assert len(disguised_labels(features, ["D1", "D2"] * 4)) <= 3


values = st.sampled_from([0.0, -0.0, 1.0, 1.004, 1.01, float("nan")])
rows = st.lists(st.tuples(values, values, st.just(1), st.just(2), values), min_size=1, max_size=12)


@given(rows, rows)
def test_keys_are_equal_exactly_where_gases_agree_to_two_decimals(first, second):
    def printed(row):
        return [f"{abs(value):.2f}" for value in row]

    equal = [[printed(a) == printed(b) for b in second] for a in first]
    reordered = gases(second).iloc[:, ::-1].assign(co=7)
    assert (gas_keys(gases(first))[:, None] == gas_keys(reordered)).tolist() == equal
    assert shared_rows(gases(first), reordered).tolist() == list(map(any, equal))


def test_rows_without_any_gas_are_not_shared():
    assert not shared_rows(gases([[None] * 5]), gases([[None] * 5])).any()
