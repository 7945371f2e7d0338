"""A loaded model is a scikit-learn estimator."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import permutation_importance
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from dgadiag import InputError, load_model, read_samples
from dgadiag.dga.names import KEY_GASES
from dgadiag.models.kinds import new_classifier

X = read_samples("synthetic")[list(KEY_GASES)]
Y = np.where(X["c2h2"] > 20, "D2", "T1")


@pytest.fixture
def model(trained, saved):
    return load_model(saved(trained(DecisionTreeClassifier(), X, Y, list(KEY_GASES))[0]))


@pytest.mark.parametrize("rows", [X, X.to_numpy()], ids=["table", "array"])
def test_permutation_importance_finds_the_planted_gas(model, rows):
    assert is_classifier(model) and model.feature_names_in_.tolist() == list(KEY_GASES)
    found = permutation_importance(model, rows, Y, scoring="roc_auc", n_repeats=2, random_state=0)
    assert (found.importances_mean > 0.3).tolist() == [False] * 4 + [True]


def test_it_cannot_be_cross_validated_on_its_own_rows(model):
    with pytest.raises(ValueError, match="trained already"):
        cross_val_score(model, X, Y)
    assert make_pipeline(FrozenEstimator(model)).fit(X, Y[::-1]).score(X, Y) == 1


def test_a_row_without_gas_has_no_fault(model):
    rows = [[0, 0, 0, 0, 0], [0, 0, 0, 0, 99]]
    assert model.predict(rows).tolist() == ["ND", "D2"]
    assert model.predict_proba(rows).tolist() == [[0.5, 0.5], [1, 0]]


@pytest.mark.parametrize(
    "rows", [X.assign(h2="high"), X.assign(h2=np.inf), X.assign(h2=2e6), X[:0], [[1, 2]], None, "x"]
)
def test_bad_values_raise_input_error(model, rows):
    with pytest.raises(InputError):
        model.predict(rows)


@pytest.mark.parametrize("name", ["xgboost:XGBClassifier", "lightgbm.LGBMClassifier"])
def test_boosters_take_text_labels_by_their_import_paths_too(name):
    quiet = {"verbose": -1} if "lightgbm" in name else {}
    classifier = clone(new_classifier(name, {"n_estimators": 9} | quiet))
    assert classifier.fit(X, Y).score(X, Y) > 0.95
    with pytest.raises(InputError, match="Did you mean 'max_depth'"):
        new_classifier(name, {"max_deph": 2})
