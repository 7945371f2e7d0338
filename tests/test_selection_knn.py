import sys
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from dgadiag import read_samples
from dgadiag.features.scaling import Scaler
from dgadiag.features.sets import DERIVED, feature_table
from dgadiag.selection import knn, knn_pairs
from dgadiag.selection.knn import NeighbourError, choose_search, on_grid
from dgadiag.selection.knn_pairs import PairSearch

TABLES = {
    "smooth": lambda rng, shape: rng.normal(size=shape),
    "discrete": lambda rng, shape: rng.integers(3, size=shape).astype(float),
    "copies": lambda rng, shape: rng.normal(size=shape)[rng.integers(shape[0] // 4, size=shape[0])],
    "constant": lambda rng, shape: np.ones(shape),
    # Neighbours a few steps of the grid apart, which float32 cannot tell from each other.
    "crowded": lambda rng, shape: rng.choice([-1, 1], (shape[0], 1)) + 3e-7 * rng.random(shape),
}


@pytest.fixture(scope="module")
def knn_blocks():
    pytest.importorskip("numba")
    from dgadiag.selection import knn_blocks

    return knn_blocks


@pytest.fixture(scope="module", params=["pairs", "blocks"])
def search(request):
    if request.param == "pairs":
        return PairSearch
    return request.getfixturevalue("knn_blocks").BlockSearch


def brute_force_error(X, y, folds, k, mask):
    turns = [*np.unique(folds[folds >= 0]), -1]
    order = np.concatenate([np.flatnonzero(folds == fold) for fold in turns])
    grid, y, folds = on_grid(X[order])[:, mask].astype(np.int64), y[order], folds[order]
    k = min(k, *(np.count_nonzero(folds != fold) for fold in turns[:-1]))
    wrong = []
    for turn, fold in enumerate(turns[:-1]):
        later = turns[turn + 1 :] + turns[:turn]
        others = np.concatenate([np.flatnonzero(folds == other) for other in later])
        for row in np.flatnonzero(folds == fold):
            distances = ((grid[others] - grid[row]) ** 2).sum(axis=1)
            nearest = others[distances.argsort(kind="stable")[:k]]
            wrong.append(np.bincount(y[nearest]).argmax() != y[row])
    return np.mean(wrong)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 999),
    kind=st.sampled_from(list(TABLES)),
    shape=st.tuples(st.integers(4, 200), st.integers(1, 9)),
    parts=st.integers(1, 30),
    k=st.integers(1, 7) | st.integers(1, 250),
)
@example(seed=0, kind="discrete", shape=(1100, 6), parts=5, k=3)  # More than one group of blocks.
@example(seed=0, kind="crowded", shape=(1100, 3), parts=5, k=1)
def test_both_searches_agree_with_brute_force_even_on_ties(search, seed, kind, shape, parts, k):
    rng = np.random.default_rng(seed)
    X, y = TABLES[kind](rng, shape), rng.integers(4, size=shape[0])
    folds = rng.integers(-(seed % 2), parts, size=shape[0])
    folds[:2] = 0, -1 if parts == 1 else 1
    with patch.object(knn, "choose_search", return_value=search):
        error = NeighbourError(X, y, folds, k)
    for mask in rng.random((3, shape[1])) < [[0.2], [0.6], [1]]:
        assert error(mask) == brute_force_error(X, y, folds, k, mask)


def scikit_learn_error(X, y, folds, k):
    return np.mean(cross_val_predict(KNeighborsClassifier(k), X, y, cv=PredefinedSplit(folds)) != y)


@given(st.integers(0, 999), st.integers(30, 90), st.integers(1, 9), st.integers(1, 6))
def test_fast_knn_agrees_with_scikit_learn(seed, rows, columns, k):
    rng = np.random.default_rng(seed)
    X, y, folds = rng.normal(size=(rows, columns)), *rng.integers(4, size=(2, rows))
    mask = rng.random(columns) < 0.5
    mask[0] = True
    assert NeighbourError(X, y, folds, k)(mask) == scikit_learn_error(X[:, mask], y, folds, k)


def test_rows_of_fold_minus_one_only_serve_as_neighbours():
    rng = np.random.default_rng(0)
    X, y, folds = rng.normal(size=(90, 3)), rng.integers(3, size=90), -rng.integers(2, size=90)
    held = folds == 0
    expected = 1 - KNeighborsClassifier(3).fit(X[~held], y[~held]).score(X[held], y[held])
    assert NeighbourError(X, y, folds, 3)(np.ones(3, dtype=bool)) == pytest.approx(expected)


def test_every_search_agrees_with_scikit_learn_on_real_rows(real_data, monkeypatch):
    samples = read_samples("dgalab-386")
    X = Scaler().fit_transform(feature_table(samples, list(DERIVED)))
    y, rng = samples["fault"].factorize(sort=True)[0], np.random.default_rng(0)
    folds = rng.integers(5, size=len(y))
    by_blocks = NeighbourError(X, y, folds, 3)
    monkeypatch.setattr(knn, "LEAST_ROWS", len(y) + 1)
    whole = NeighbourError(X, y, folds, 3)
    monkeypatch.setattr(knn_pairs, "BLOCK", 5000)
    piecewise = NeighbourError(X, y, folds, 3)
    for mask in rng.random((25, X.shape[1])) < 0.5:
        expected = scikit_learn_error(X[:, mask], y, folds, 3)
        assert whole(mask) == piecewise(mask) == by_blocks(mask) == expected


def test_only_long_narrow_tables_are_searched_by_blocks(knn_blocks):
    assert choose_search(np.empty((2000, 34))) is knn_blocks.BlockSearch
    assert choose_search(np.empty((100, 34))) is PairSearch
    assert choose_search(np.empty((2000, 1000))) is PairSearch


def test_long_tables_work_without_numba(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    monkeypatch.delitem(sys.modules, "dgadiag.selection.knn_blocks", raising=False)
    assert choose_search(np.empty((2000, 34))) is PairSearch


def test_the_search_compiles_with_nowhere_to_cache_it(knn_blocks, monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    compiled = knn_blocks.compile_once(lambda a, b, c, d, e, f, g, h, i: 0)
    assert compiled.signatures and compiled.stats.cache_path is None
