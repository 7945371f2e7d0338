import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import get_scorer
from sklearn.utils.estimator_checks import parametrize_with_checks

from dgadiag import InputError, minimize
from dgadiag.models.dendritic.classifier import DendriticCellClassifier
from dgadiag.models.dendritic.grouping import GroupingDCAClassifier
from dgadiag.optimizers.grouping import GroupingGA, crossed, mutated
from dgadiag.optimizers.spaces import Groupings

MODELS = [DendriticCellClassifier(), GroupingDCAClassifier(agents=4, generations=2)]


def planted(seed, rows=120, shift=2):
    """Sorted by class. The first three of eight columns tell the abnormal quarter."""
    y = np.arange(rows) >= 0.75 * rows
    X = np.random.default_rng(seed).normal(size=(rows, 8))
    X[y, :3] += shift * np.array([1, -1, 1])
    return X, y


def test_a_cell_that_holds_one_row_is_the_linear_rule():
    X, y = [[0, 0, 1], [0, 0, 1], [1, 1, 0]], ["ok", "ok", "bad"]
    model = DendriticCellClassifier([0, 1, 2], capacity=1, safe_weight=3).fit(X, y)
    # 2P + D - 6S is 0.1, -0.1, 0.6 and -3.
    asked = [[0.5, 0.3, 0.2], [0.3, 0.5, 0.2], [1, 1, 0.4], [1, 1, 1]]
    assert model.mcav(asked).tolist() == [1, 0, 1, 0]
    assert model.predict(asked).tolist() == ["bad", "ok", "bad", "ok"]


def test_votes_equal_those_of_cells_followed_one_by_one():
    X = np.random.default_rng(0).random((40, 3)) ** 2
    X[:2] = [[0, 0, 0], [1, 1, 1]]
    y = 2 * X[:, 0] + X[:, 1] - 2 * X[:, 2] > 0.8
    model = DendriticCellClassifier([0, 1, 2], safe_weight=1.5, anomaly=True, random_state=0)
    cells = model.fit(X, y).cells_
    alarms, calms = cells.alarms, cells.calms

    def matures(row, cell):
        csm, semi, mat = np.array([[2, 1, 2], [0, 0, 1.5], [2, 1, -1.5]]) @ row
        for alarm, calm in zip(alarms[:, cell], calms[:, cell], strict=True):
            if csm > 2.5 * model.lifespans_[cell]:
                break
            csm, semi, mat = csm + alarm + calm, semi + 0.75 * calm, mat + alarm - 0.75 * calm
        return mat > semi

    expected = np.array([np.mean([matures(row, cell) for cell in range(100)]) for row in X])
    assert model.mcav(X) == pytest.approx(expected)
    assert len(set(expected)) > 10
    assert (model.predict(X) == (expected > y.mean())).all()


@pytest.mark.parametrize("model", MODELS, ids=["dca", "gga"])
@settings(max_examples=8)
@given(seed=st.integers(0, 999))
def test_neither_the_order_of_rows_nor_the_batch_matters(model, seed):
    (X, y), (asked, _) = planted(seed), planted(seed + 1, rows=400)
    shuffled = np.random.default_rng(seed).permutation
    usual = model.set_params(random_state=seed).fit(X, y).predict_proba(asked)
    assert model.error_ == np.mean(model.predict(X) != y)
    order, some = shuffled(len(y)), shuffled(len(asked))[: seed % 9 + 1]
    assert (model.fit(X[order], y[order]).predict_proba(asked[some]) == usual[some]).all()


@pytest.mark.parametrize("optimizer", ["gga", "pso"])
def test_the_search_learns_what_there_is_and_no_more(optimizer):
    model = GroupingDCAClassifier(optimizer, random_state=0)
    assert model.fit(*planted(0)).score(*planted(1, rows=1000)) > 0.87
    X, y = planted(1, rows=1000, shift=0)
    answers = model.fit(*planted(0, shift=0)).predict(X)
    assert answers[y].mean() == pytest.approx(answers[~y].mean(), abs=0.06)


def test_information_gain_deals_the_telling_features_to_the_three_signals():
    groups = DendriticCellClassifier().fit(*planted(0)).groups_
    assert sorted(groups[:3]) == [0, 1, 2] and (groups[3:] == 3).all()


def test_the_threshold_is_the_share_of_the_anomaly():
    assert DendriticCellClassifier().fit(*planted(0)).threshold_ == 0.255
    assert DendriticCellClassifier(anomaly=False).fit(*planted(0)).threshold_ == 0.755
    with pytest.raises(InputError, match="anomaly 'x'"):
        DendriticCellClassifier(anomaly="x").fit(*planted(0))


def test_crossover_repairs_repeated_and_missing_items():
    # Cut after two groups. Item 1 is in both parts of the first child, and item 2 in neither.
    first, second = np.array([0, 1, 3, 2]), np.array([1, 2, 0, 3])
    assert crossed(first, second, 2, fitter=first).tolist() == [0, 1, 3, 3]
    assert crossed(first, second, 2, fitter=second).tolist() == [0, 1, 0, 3]
    assert crossed(second, first, 2, fitter=first).tolist() == [1, 1, 0, 2]


@given(st.lists(st.integers(0, 3), min_size=1, max_size=9).map(np.array))
def test_mutation_swaps_two_items_of_different_groups(grouping):
    child = mutated(grouping, np.random.default_rng(0))
    assert sorted(child) == sorted(grouping)
    assert (child != grouping).sum() == (2 if np.ptp(grouping) else 0)


def test_the_search_stops_at_its_target_or_its_last_generation():
    def requests(error):
        return minimize(lambda _: error, Groupings(6, 4), GroupingGA(), iterations=10).requests

    assert (requests(0.005), requests(0.02)) == (10, 110)


def test_roulette_alone_fills_the_population_with_accurate_parents():
    seen = []

    class Watched(Groupings):
        def key(self, candidate):
            seen.append(candidate[0])
            return super().key(candidate)

    gga = GroupingGA(crossover=0, mutation=0)
    errors = [1, 0.8, 0.8, 0.4]
    minimize(lambda g: errors[g[0]], Watched(1, 4), gga, agents=4000, iterations=1, seed=0)
    assert np.bincount(seen[4000:]) / 4000 == pytest.approx([0, 0.2, 0.2, 0.6], abs=0.03)


@parametrize_with_checks(MODELS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("fitness", ["accuracy", "balanced_accuracy", "f_measure"])
def test_the_search_maximises_the_chosen_score(fitness):
    X, y = planted(0, shift=0.5)
    score = get_scorer(fitness.replace("f_measure", "f1"))
    model = GroupingDCAClassifier(fitness=fitness, generations=2, random_state=0).fit(X, y)
    assert model.error_ == pytest.approx(1 - score(model, X, y))
    usual = GroupingDCAClassifier(generations=2, random_state=0).fit(X, y)
    assert fitness == "accuracy" or score(model, X, y) > score(usual, X, y)
