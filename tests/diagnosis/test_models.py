import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from dgadiag import InputError, load_model, read_samples
from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis import adaptation
from dgadiag.diagnosis.explanation import explain
from dgadiag.diagnosis.fleet import overview, rank_fleet
from dgadiag.diagnosis.notes import notes
from dgadiag.models.ensemble import EnsembleClassifier
from dgadiag.models.model_file.saved import sharing_note
from dgadiag.reading import read_file

GASES = ",".join(KEY_GASES)
HOT, QUIET, HUGE = "200,400,100,1200,20", "5,2,1,1,1", "900000,1,900000,1,900000"
SAMPLES = read_samples("synthetic")[[*KEY_GASES, "fault"]].sample(frac=1, random_state=0)
TRAIN, OWN = SAMPLES[:200], SAMPLES[200:]


@pytest.fixture(scope="module")
def model(trained):
    ensemble = EnsembleClassifier(1, 20, folds=3, random_state=0)
    return trained(ensemble, TRAIN, TRAIN["fault"], KEY_GASES)[0]


@pytest.fixture
def adapt(tmp_path):
    def run(model, table):
        table.to_csv(tmp_path / "own.csv", index=False)
        return adaptation.adapt(model, read_file(tmp_path / "own.csv"))

    return run


def test_a_calibrated_model_gives_probabilities_a_set_and_a_mark(diagnosed, model):
    result = diagnosed(
        f"{GASES},co", f"{HOT},1", f"{HUGE},1", f"{QUIET},1", f"{QUIET},5000", model=model
    )
    hot, huge, quiet, paper = (row for _, row in result.table.iterrows())
    assert (hot["model_fault"], hot["model_unusual"], huge["model_unusual"]) == ("T3", False, True)
    assert "T3" in hot["model_set"].split("|")
    assert hot["model_probability"] == hot["model_p_T3"]
    assert hot.filter(like="model_p_").sum() == pytest.approx(1, abs=1e-3)
    for healthy in quiet, paper:
        assert healthy.filter(like="model_").dropna().tolist() == ["N"]
    assert "like the 200 cases" in " ".join(notes(result))
    assert "unlike the model's" in explain(result, [1])[0].verdict[1][-1]
    assert overview(result, rank_fleet(result))["model"][1].endswith(" unusual")
    assert list(diagnosed(f"{GASES},co", f"{QUIET},1", model=model).table) == list(result.table)


def test_a_model_claims_coverage_only_once_it_is_calibrated(diagnosed, adapt, trained):
    plain, _ = trained(GaussianNB(), TRAIN, TRAIN["fault"], KEY_GASES)
    result = diagnosed(f"{GASES},model_set", f"{HOT},mine", model=plain)
    assert list(result.answers) == ["model_fault"]
    assert "90%" not in " ".join([*notes(result), *explain(result, [0])[0].verdict[1]])
    result = diagnosed(GASES, HOT, model=adapt(plain, OWN)[0])
    assert result.table["model_set"].notna().all()
    assert "100 cases of own.csv" in " ".join(notes(result))


def test_calibration_learns_a_fleet_that_labels_otherwise(model, adapt):
    own = OWN.replace({"fault": {"T3": "PD", "PD": "T3"}})
    new, _, before, after = adapt(model, own[:60])
    rest = own[60:]
    gain = np.mean(new.predict(rest) == rest["fault"]) - np.mean(
        model.predict(rest) == rest["fault"]
    )
    assert gain > 0.15 and after.accuracy > before.accuracy + 0.1
    assert before.accuracy == pytest.approx(np.mean(model.predict(own[:60]) == own["fault"][:60]))
    assert np.array_equal(adapt(new, own[:60])[0].predict_proba(rest), new.predict_proba(rest))


def test_the_accuracy_after_is_not_that_of_the_rows_that_were_learnt(model, adapt):
    own = OWN.assign(fault=np.random.default_rng(0).permutation(OWN["fault"]))[:60]
    found = adapt(model, own)
    assert found.after.accuracy < 0.4 < np.mean(found.model.predict(own) == own["fault"])


def test_a_fleet_that_was_learnt_is_no_longer_unusual(model, adapt):
    own = OWN.assign(c2h6=OWN["c2h6"] + 200_000)
    new = adapt(model, own[:50]).model
    assert new.unusual(own[50:]).mean() < 0.2 < 0.5 < model.unusual(own[50:]).mean()


def test_a_class_that_the_cases_lack_is_not_given_up(model, adapt):
    rare = OWN[OWN["fault"] == "PD"]
    new = adapt(model, OWN[OWN["fault"] != "PD"][:30]).model
    assert np.mean(new.predict(rare) == "PD") >= np.mean(model.predict(rare) == "PD") - 0.1


@pytest.mark.parametrize(("features", "has_gases"), [(KEY_GASES, True), (["h2", "c2h4"], False)])
def test_any_model_recognises_its_rows_and_keeps_none(features, has_gases, adapt, trained, saved):
    plain = load_model(saved(trained(GaussianNB(), TRAIN, TRAIN["fault"], features, has_gases)[0]))
    new, remarks, *_ = adapt(plain, pd.concat([TRAIN[:7], OWN[:30]]))
    assert "Left out 7 samples that the model was trained on." in remarks
    path = saved(new)
    assert sharing_note(path) is None
    assert np.array_equal(load_model(path).predict_proba(OWN), new.predict_proba(OWN))


def test_a_set_within_one_family_names_it(diagnosed, trained):
    ensemble = EnsembleClassifier(1, 20, fleet="other", random_state=0)
    model, _ = trained(ensemble, TRAIN, TRAIN["fault"], KEY_GASES)
    result = diagnosed(*OWN[list(KEY_GASES)].to_csv(index=False).splitlines(), model=model)
    assert "for an unseen fleet" in " ".join(notes(result))
    answers = result.table.dropna(subset="model_set")
    families = {"P": "PD", "D": "discharge", "T": "thermal"}
    for row, chosen in answers["model_set"].str.split("|").items():
        letters = {name[0] for name in chosen}
        family = families[letters.pop()] if len(letters) == 1 else ""
        assert answers["model_family"].fillna("")[row] == family
    pair = answers.index[answers["model_set"] == "D1|D2"][0]
    assert "a discharge fault" in " ".join(explain(result, [pair])[0].verdict[1])


def test_training_rows_and_normal_rows_are_left_out(model, adapt):
    new, remarks, *_ = adapt(model, pd.concat([TRAIN[:7], OWN[:30], OWN[30:33].assign(fault="N")]))
    assert new.calibration == adapt(model, OWN[:30])[0].calibration
    assert "Left out 7 samples that the model was trained on." in remarks


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (OWN.assign(id=np.arange(100) % 19), "19 usable cases"),
        (TRAIN, "0 usable cases.*trained on"),
        (OWN.drop(columns="fault"), "no label column"),
        (OWN.assign(h2="broken"), "h2|cannot be read"),
    ],
)
def test_unfit_samples_are_refused(model, adapt, table, message):
    with pytest.raises(InputError, match=message):
        adapt(model, table)


def test_calibrate_writes_a_new_model_and_never_its_input(dgadiag, model, adapt, saved, tmp_path):
    saved(model).rename(tmp_path / "m.dgadiag")
    expected = adapt(model, OWN).model
    before = (tmp_path / "m.dgadiag").read_bytes()
    dgadiag("calibrate", "m.dgadiag", "own.csv", "--out", "new/../m.dgadiag", code=2)
    dgadiag("calibrate", "m.dgadiag", "own.csv", "--out", "june.xlsx", code=2)
    done = dgadiag("calibrate", "m.dgadiag", "own.csv")
    assert "After, cross-validated: accuracy" in done.stdout
    assert "100 cases" in done.stdout and "200 training rows" in done.stderr
    assert (tmp_path / "m.dgadiag").read_bytes() == before
    done = dgadiag("diagnose", "own.csv", "--model", "m-calibrated.dgadiag", "--out", "-")
    found = pd.read_csv(io.StringIO(done.stdout)).filter(like="model_p_")
    asked = found.notna().all(axis=1).to_numpy() & (OWN["c2h2"] >= 1).to_numpy()
    assert asked.sum() > 50
    assert found[asked].to_numpy() == pytest.approx(expected.predict_proba(OWN)[asked], abs=1e-4)


def test_negative_gases_are_refused(model):
    with pytest.raises(InputError, match="negative h2"):
        model.predict(OWN.assign(h2=-1))


def test_a_description_that_does_not_fit_its_model_is_damage(model, saved):
    path = saved(replace(model, about=model.about | {"calibration": {"cutoff": 1}}))
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


@pytest.mark.parametrize("kind", ["ensemble", "nb"])
def test_rounded_training_rows_are_left_out_with_their_transformers(kind, model, adapt, trained):
    model = (
        model if kind == "ensemble" else trained(GaussianNB(), TRAIN, TRAIN["fault"], KEY_GASES)[0]
    )
    rounded = TRAIN.sort_values("h2")[::5].round()
    ids = [*range(40), *range(35, 95)]
    new, remarks, *_ = adapt(model, pd.concat([rounded, OWN[:60]]).assign(id=ids))
    assert "other samples of their transformers." in " ".join(remarks)
    assert new.calibration.cases == 55


def test_calibration_says_whether_it_gained(model, adapt):
    otherwise = OWN.replace({"fault": {"T3": "PD", "PD": "T3"}})
    assert adapt(model, otherwise).comparison.startswith("The new model is better than the old")
    assert "not detectably better or worse" in adapt(model, OWN[:30]).comparison


@pytest.mark.parametrize("features", [[*KEY_GASES, "c2h2 / (h2 + ch4)"], ["h2 / ch4", "c2h4"]])
def test_a_model_with_a_formula_can_be_calibrated(features, adapt, trained, saved):
    ensemble = EnsembleClassifier(1, 5, networks=0, folds=2, random_state=0)
    model, _ = trained(ensemble, TRAIN, TRAIN["fault"], features)
    new, remarks, *_ = adapt(model, pd.concat([TRAIN[:7], OWN[:30]]))
    assert "Left out 7 samples that the model was trained on." in remarks
    assert load_model(saved(new)).unusual(OWN).mean() < 0.3
