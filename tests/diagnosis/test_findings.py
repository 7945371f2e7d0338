import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from dgadiag import read_samples
from dgadiag.dga.names import KEY_GASES
from dgadiag.models.ensemble import EnsembleClassifier

GASES = "h2,ch4,c2h6,c2h4,c2h2"


@pytest.mark.parametrize(
    ("gases", "words"),
    [
        ("310,38,85,3,0", "Stray gassing"),
        ("1900,110,6,1,0", "Partial discharge"),
        ("45,520,190,360,0", "carbonisation"),
        ("260,410,70,430,190", "Mixed fault"),
        ("860,1670,30,2050,40", "Thermal fault above 700"),
        ("700,160,20,300,420", "Arcing"),
        ("56,20,39,20,17", "unclear"),
        ("5,2,1,1,0.5", "No sign of a fault"),
    ],
)
def test_the_finding_says_what_the_six_classes_cannot(diagnosed, gases, words):
    assert words in diagnosed(GASES, gases).table["finding"][0]


def test_a_class_is_named_only_where_most_methods_name_it(diagnosed):
    ppm = np.random.default_rng(0).lognormal([4, 4, 3, 3.5, 1], 1.5, (1500, 5)).round(1)
    table = diagnosed(GASES, *(",".join(map(str, row)) for row in ppm)).table
    table = table[table["verdict"] != "N"]
    majority = 2 * table["methods_agreeing"] > table["methods_answering"]
    assert majority[table["finding"].str.contains("°C|Arcing|Sparking")].all()
    for family, verdicts in {"Thermal fault, of": "T", "Discharge, of": "D"}.items():
        vague = table["finding"].str.startswith(family)
        assert vague.any() and not majority[vague].any()
        assert table["verdict"][vague].str.startswith(verdicts).all()


def test_clean_oil_is_normal_and_a_row_of_zeros_is_no_sample(diagnosed):
    rows = "ND,ND,ND,ND,ND,,", "<2,<1,<1,<1,<0.5,,", "0,0,0,0,0,90,700", "0,0,0,0,0,0,0"
    table = diagnosed(f"{GASES},co,co2", *rows).table
    assert (
        table[["status", "verdict", "priority"]][:3].to_numpy().tolist()
        == [[1, "N", "routine"]] * 3
    )
    assert table["problem"].dropna().to_dict() == {3: "insufficient gas"}


def test_a_high_detection_limit_is_not_called_normal(diagnosed):
    rows = "9,4,2,2,<40,99", "9,4,2,2,<40,999", "9,4,2,2,<3,99", "9,400,99,900,<40,99"
    table = diagnosed(f"{GASES},co", *rows).table
    assert table["verdict"].dropna().to_dict() == {2: "N", 3: "T3"}
    assert "C2H2 <40: the detection limit" in table["problem"][0]
    assert "C2H2 <3" in table["note"][2]


@pytest.mark.parametrize(
    "classifier", [EnsembleClassifier(1, 20, folds=3, random_state=0), KNeighborsClassifier(1)]
)
def test_a_model_has_the_guards_of_the_verdict(followed, trained, classifier):
    rows = read_samples("synthetic")
    # To this model, hydrogen alone is a discharge.
    labels = rows["fault"].replace("PD", "D1")
    model = trained(classifier, rows[list(KEY_GASES)], labels, KEY_GASES)[0]
    gases = [(9, 3, 2, 2, 0.4, 2000), (900, 70, 40, 6, 0, 99), (1200, 200, 55, 210, 290, 99)]
    table = followed(*((400 * i, *ppm) for i, ppm in enumerate(gases)), model=model)
    assert model.predict(table)[1] == "D1"
    faults = table["model_fault"].fillna("").tolist()
    assert faults[0] == "N" and not faults[1].startswith("D") and faults[2].startswith("D")
    if model.calibration:
        guarded = table.iloc[1]
        assert guarded["model_p_D1"] == guarded["model_p_D2"] == 0
        assert guarded.filter(like="model_p_").sum() == pytest.approx(1, abs=1e-3)
        assert faults[1] in guarded["model_set"] and "D" not in guarded["model_set"]
