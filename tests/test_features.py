import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from dgadiag import read_samples
from dgadiag.dga.names import KEY_GASES
from dgadiag.features.scaling import Scaler
from dgadiag.features.sets import DERIVED, feature_table, source_columns

DATA = Path(__file__).parents[1] / "data"


def test_derived_features_of_one_sample():
    sample = pd.DataFrame([[100, 50, 10, 30, 20], [0, 0, 0, 0, 0]], columns=KEY_GASES)
    table = feature_table(sample, [*KEY_GASES, *DERIVED])
    expected = {
        "h2": 100,
        "share_ch4": 50 / 210,
        "log_ch4_h2": np.log(50.1 / 100.1),
        "log_c2h2_c2h4": np.log(20.1 / 30.1),
        "duval_c2h2": 0.2,
        "hydrocarbon_c2h6": 10 / 110,
        "log_total": np.log(210.1),
    }
    assert table.shape == (2, 28)
    assert table.loc[0, list(expected)].to_dict() == pytest.approx(expected)
    assert np.isfinite(table.loc[1]).all()


def test_a_feature_needs_only_its_own_gases():
    assert source_columns(["log_ch4_h2", "moisture", "h2"], [*KEY_GASES, "moisture"]) == [
        "h2",
        "ch4",
        "moisture",
    ]


@pytest.mark.parametrize(
    ("method", "oracle", "prepare"),
    [
        ("minmax", MinMaxScaler(), np.asarray),
        ("standard", StandardScaler(), np.asarray),
        ("log", StandardScaler(), lambda ppm: np.log(np.asarray(ppm) + 0.1)),
    ],
)
def test_scaling_agrees_with_scikit_learn(method, oracle, prepare):
    gases = read_samples("synthetic")[list(KEY_GASES)]
    train, test = gases[:200], gases[200:]
    expected = oracle.fit(prepare(train)).transform(prepare(test))
    assert Scaler(method).fit(train).transform(test) == pytest.approx(expected)
    assert Scaler(method).fit(train.to_numpy()).transform(test) == pytest.approx(expected)


def test_a_constant_column_stays_silent_and_a_signed_one_is_not_logged():
    scaler = Scaler().fit(np.array([[0.3, -1], [0.3, 1], [0.3, 0]]))
    assert scaler.transform([[99, 1]])[0] == pytest.approx([0, 1.5**0.5])


def test_the_synthetic_sample_is_what_its_generator_writes():
    written = subprocess.check_output([sys.executable, DATA / "make_synthetic.py"], text=True)
    assert written == (DATA / "synthetic.csv").read_text()
