"""What a released version stored must open, whole, in every later one. Never remake these files."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from dgadiag import load_model, read_samples

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.mark.parametrize(
    ("name", "correct", "first_t1"), [("lstm", 290, 0.9115), ("ensemble", 286, 0.998)]
)
def test_a_model_of_format_1_predicts_as_it_did(name, correct, first_t1):
    model, samples = load_model(FORMAT_1 / f"{name}.dgadiag"), read_samples("synthetic")
    assert (model.predict(samples) == samples["fault"]).sum() == correct
    assert model.predict_proba(samples)[0, 3] == pytest.approx(first_t1, abs=1e-4)


def test_a_folder_of_format_1_reports_and_counts_as_finished(dgadiag, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    dgadiag("report", "results")
    then = pd.read_csv(tmp_path / "train-summary.csv")
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "results/train/summary.csv")[list(then)], then
    )
    assert load_model(tmp_path / "results/model.dgadiag").about["method"] == "gsdto+lstm"
    assert ", 0 to do" in dgadiag("run", "config.yaml", "--out", "results").stderr
