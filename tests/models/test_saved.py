import json
import pickle
import zipfile
from fractions import Fraction

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score, roc_auc_score

from dgadiag import InputError, load_model, read_samples
from dgadiag.models.kinds import MODELS, new_classifier
from dgadiag.models.metrics import scores
from dgadiag.models.pipeline import Preparation, fitted, new_pipeline
from dgadiag.models.saved import packed, write_model

TWO_CLASS = "dca", "gga-dca"
FEATURES = ["h2", "duval_c2h2", "log_c2h4_c2h6"]
ABOUT = {
    "columns": ["h2", "ch4", "c2h6", "c2h4", "c2h2"],
    "classes": ["PD", "D1", "D2", "T1", "T2", "T3"],
}


@pytest.fixture(scope="module")
def samples():
    return read_samples("synthetic")


def saved(path, samples, name="knn"):
    pipeline = new_pipeline(new_classifier(name, {}, random_state=0), FEATURES, FEATURES, "log")
    fitted(pipeline, samples, samples["fault"].to_numpy(str))
    write_model(path, ABOUT, packed(pipeline))
    return pipeline


@pytest.mark.parametrize("name", TWO_CLASS)
def test_a_model_of_a_table_fills_gaps_from_its_file(name, samples, tmp_path):
    table = samples[["h2"]].assign(make=np.resize(["a", "b", None], 300), u=[np.nan, 1, 5] * 100)
    classifier, columns = new_classifier(name, {}, random_state=0), list(table)
    pipeline = new_pipeline(classifier, columns, columns, "minmax", Preparation(has_gases=False))
    fitted(pipeline, table, np.where(table["h2"] > 150, "high", "low"))
    write_model(tmp_path / "m", {"columns": columns, "classes": ["high", "low"]}, packed(pipeline))
    found = load_model(tmp_path / "m").predict_proba(table)
    assert np.array_equal(found, pipeline.predict_proba(table)) and found[:, 0].std() > 0.1


@pytest.mark.parametrize("name", [name for name in MODELS if name not in TWO_CLASS])
def test_every_model_predicts_the_same_from_its_file(name, samples, tmp_path):
    pipeline = saved(tmp_path / "m", samples, name)
    model = load_model(tmp_path / "m")
    assert np.array_equal(model.predict(samples[samples.columns[::-1]]), pipeline.predict(samples))
    if not hasattr(pipeline, "predict_proba"):
        assert np.isin(model.predict_proba(samples), [0, 1]).all()
        return
    order = np.argsort(ABOUT["classes"])
    assert np.array_equal(model.predict_proba(samples)[:, order], pipeline.predict_proba(samples))


def test_a_model_names_what_its_input_lacks(samples, tmp_path):
    saved(tmp_path / "m", samples)
    with pytest.raises(InputError, match="needs the columns h2"):
        load_model(tmp_path / "m").predict(samples.drop(columns="h2"))
    with pytest.raises(InputError, match="lack ch4"):
        load_model(tmp_path / "m").predict(samples.assign(ch4=np.nan))


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:],
        lambda whole: b"",
        lambda whole: pickle.dumps({"format": 1}),
    ],
)
def test_a_damaged_file_is_refused(damage, samples, tmp_path):
    saved(path := tmp_path / "m", samples)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="damaged or is not a dgadiag model"):
        load_model(path)


def test_newer_absent_and_foreign_files_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": 99}))
    write_model(tmp_path / "foreign", ABOUT, packed(Fraction(1, 2)))
    for name, message in {"newer": "newer", "absent": "No such", "foreign": "Fraction"}.items():
        with pytest.raises(InputError, match=message):
            load_model(tmp_path / name)


def test_scores_agree_with_scikit_learn_and_with_arithmetic():
    rng, classes = np.random.default_rng(0), np.array(["a", "b", "c"])
    truth, likelihoods = rng.choice(classes, 50), rng.dirichlet([1, 1, 1], 50)
    predicted = classes[likelihoods.argmax(axis=1)]
    found = scores(truth, predicted, likelihoods, classes)
    assert found["auc"] == pytest.approx(roc_auc_score(truth, likelihoods, multi_class="ovr"))
    assert found["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(truth, predicted))
    assert found["macro_f1"] == pytest.approx(f1_score(truth, predicted, average="macro"))

    alone = scores(np.array(["a"]), np.array(["b"]), np.array([[0.25, 0.75, 0]]), classes)
    assert (alone["accuracy"], alone["auc"], alone["mse"]) == (0, None, 2 * 0.75**2 / 3)
