import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from dgadiag import load_model, read_samples
from dgadiag.classical import METHODS
from dgadiag.dga.names import KEY_GASES
from dgadiag.features.formulas import evaluate
from dgadiag.features.sets import VOTERS, VOTES
from dgadiag.models.ensemble import EnsembleClassifier

GASES = list(KEY_GASES)


def quick(**changes):
    return EnsembleClassifier(1, 15, networks=1, folds=3, random_state=0).set_params(**changes)


@pytest.fixture(scope="module")
def samples():
    return read_samples("synthetic")


def test_no_rule_that_was_fitted_on_data_votes():
    assert not [key for key in VOTERS if METHODS[key].fitted_on]


def test_votes_on_clear_cases():
    rows = pd.DataFrame([[200, 400, 100, 1200, 20], [0, 0, 0, 0, 0]], columns=GASES)
    hot, no_gas = evaluate(VOTES.values(), rows)
    assert (hot.tolist(), no_gas.tolist()) == ([0, 0, 0, 0, 0, 6], [0] * 6)


def test_gases_are_found_by_name(samples):
    X, y = samples[GASES], samples["fault"]
    other = X[GASES[::-1]].rename(columns=str.upper)
    expected = quick().fit(X, y).predict_proba(X)
    assert quick().fit(other, y).predict_proba(other) == pytest.approx(expected)


def test_shuffled_labels_give_wide_sets_even_when_rows_repeat(samples):
    X, y = samples[GASES], np.random.default_rng(0).permutation(samples["fault"])
    twice = np.tile(np.arange(200), 2)
    near = X.iloc[twice] * np.repeat([1, 1.001], 200)[:, None]
    for rows, groups in (X.iloc[twice], None), (near, twice):
        model = quick(leaf_rows=1).fit(rows, y[twice], groups=groups)
        assert model.calibration_.cases == 200
        assert model.predict_sets(X[200:]).sum(axis=1).mean() > 4


def test_the_rules_take_nothing_from_a_normal_class(samples):
    X = samples[GASES].to_numpy()
    rows = samples[GASES].assign(**dict(zip(GASES, np.r_[X[:200], X[200:] / 1e4].T, strict=True)))
    y = np.r_[samples["fault"][:200], ["N"] * 100]
    assert (
        np.mean(quick(rule_share=1, fleet="other").fit(rows, y).predict(rows[200:]) == "N") > 0.95
    )


@pytest.mark.parametrize(
    "change",
    [{"fleet": "other"}, {"networks": 0}, {"rule_share": 0}, {"invented_weight": 0}],
    ids=str,
)
def test_every_member_has_a_say(samples, change):
    X, y = samples[GASES], samples["fault"]
    usual, changed = (quick(**c).fit(X[:150], y[:150]).predict_proba(X[150:]) for c in ({}, change))
    assert np.abs(usual - changed).max() > 0.05


def test_a_transformer_sampled_often_weighs_as_one_case(samples):
    X, y = samples[GASES][:60], samples["fault"][:60]
    often = pd.concat([X, *(X[:1] * (1 + k / 100) for k in range(200))])
    model = quick().fit(often, [*y, *[y[0]] * 200], groups=[*range(60), *[0] * 200])
    assert (model.calibration_.cases, model.reliance_) == (60, 1)


def test_far_samples_are_unusual_and_training_rows_are_known(samples):
    X = samples[GASES]
    familiar = quick().fit(samples[GASES][::2], samples["fault"][::2]).familiar_
    assert familiar.unusual(X[1::2]).mean() < 0.15
    assert familiar.unusual(X * 1e5).all()
    assert familiar.seen(X).tolist() == [True, False] * 150


@pytest.mark.parametrize(
    "classifier",
    [
        quick(),
        GaussianNB(),
        HistGradientBoostingClassifier(max_iter=3),
        CalibratedClassifierCV(SVC(), cv=2),
    ],
)
@pytest.mark.parametrize("columns", [["load", "h2"], [*GASES, "load"]])
def test_a_model_on_other_columns_survives_its_file(classifier, columns, samples, trained, saved):
    table = samples.assign(load=np.linspace(-1, 1, len(samples)))
    y = np.where(table["load"] > 0, "high", "low")
    model, pipeline = trained(classifier, table, y, columns)
    model = load_model(saved(model))
    assert model.predict_proba(table) == pytest.approx(pipeline.predict_proba(table), abs=1e-12)
    assert np.mean(model.predict(table) == y) > 0.9


@parametrize_with_checks([EnsembleClassifier(1, 5, networks=0, leaf_rows=1, folds=2)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
