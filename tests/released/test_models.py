"""Released model files must predict the same in every later version. Never remake these files.

`dgadiag train` made each from rows of the synthetic sample: the plain names as its gases, `-water`
with an invented column, and `-table` and the two-class kinds as a table with gaps and categories.
Each format's answers.npz holds what that version answered for asked.csv.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dgadiag
from dgadiag import InputError, load_model
from dgadiag.dga.names import KEY_GASES
from dgadiag.models.model_file.foreign import Foreign

RELEASED = Path(__file__).parent
MODELS = RELEASED / "format-1/models"
FILES = sorted(RELEASED.glob("format-*/models/*.dgadiag"))
BUILT_IN = [path for path in FILES if path.stem != "plug-in"]
ASKED = pd.read_csv(MODELS / "asked.csv")


@pytest.fixture(autouse=True)
def plug_in(monkeypatch):
    monkeypatch.syspath_prepend(MODELS)


def name_of(path):
    return f"{path.parents[1].name}-{path.name}"


def assert_answers_as_released(model, path):
    with np.load(path.with_name("answers.npz")) as answers:
        own = [key for key in answers if key.split(".")[0] == path.stem]
        then = {key.split(".")[1]: answers[key] for key in own}
    # A row without gas is no longer given a fault.
    kept = (ASKED[list(KEY_GASES)] > 0).any(axis="columns").to_numpy()
    found = model.predict_proba(ASKED)[kept]
    np.testing.assert_allclose(found, then.pop("predict_proba")[kept], atol=1e-12)
    for method, expected in then.items():
        assert getattr(model, method)(ASKED)[kept].tolist() == expected[kept].tolist()


@pytest.mark.parametrize("path", FILES, ids=name_of)
def test_a_released_model_predicts_as_it_did_and_after_saving_it_again(path, saved):
    model = load_model(path, trusted=["my_lab.Linear"])
    assert isinstance(model.predictor.decider, Foreign) == (path not in BUILT_IN)
    assert_answers_as_released(model, path)
    assert_answers_as_released(load_model(saved(model), trusted=["my_lab.Linear"]), path)


@pytest.mark.parametrize("path", sorted(set(FILES) - set(BUILT_IN)), ids=name_of)
def test_a_released_plug_in_still_needs_trust(path):
    with pytest.raises(InputError, match=r"trusted=\['my_lab.Linear'\]"):
        load_model(path)


def test_a_released_subclass_of_the_ensemble_opens_with_the_trust_that_it_was_given(monkeypatch):
    """Its archive names dgadiag's classes by the paths that they had then."""
    path = RELEASED / "format-2/subclass/subclass.dgadiag"
    monkeypatch.syspath_prepend(path.parent)
    trusted = path.with_name("trusted.txt").read_text().split()
    assert_answers_as_released(load_model(path, trusted=trusted), path)
    with pytest.raises(InputError, match="FittedEnsemble"):
        load_model(path, trusted=["my_ensemble.Mine"])


def test_a_new_derived_feature_and_a_new_voter_change_no_stored_model(saved, tmp_path):
    """A copy of the package gets both, another order of features and other floors."""
    package = shutil.copytree(Path(dgadiag.__file__).parent, tmp_path / "dgadiag")
    source = (package / "features/sets.py").read_text()
    for old, new in {
        "DERIVED = {\n": 'DERIVED = {\n    "water": "h2 * ch4",\n',
        "combinations(KEY_GASES, 2)": "reversed(list(combinations(KEY_GASES, 2)))",
        'VOTERS = "duval1",': 'VOTERS = "npr", "duval1",',
        "LOG_FLOOR = 0.1": "LOG_FLOOR = 0.5",
    }.items():
        assert old in source
        source = source.replace(old, new)
    (package / "features/sets.py").write_text(source)
    for path in BUILT_IN:
        saved(load_model(path)).rename(tmp_path / name_of(path))
    script = f"""
import runpy
from dgadiag.features.sets import DERIVED
assert "water" in DERIVED
tests = runpy.run_path({__file__!r})
for path in tests["BUILT_IN"]:
    for file in path, tests["name_of"](path):
        tests["assert_answers_as_released"](tests["load_model"](file), path)
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
