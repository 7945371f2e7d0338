"""Units are reused if, and only if, the same code and parameters would make them again."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from sklearn.ensemble import RandomForestClassifier

from dgadiag.classical import METHODS
from dgadiag.errors import InputError
from dgadiag.execution.units import Key
from dgadiag.experiment.folders import KINDS, join_into, load_results
from dgadiag.models.kinds import MODELS
from dgadiag.optimizers import OPTIMIZERS
from dgadiag.results.migrations.format1 import upgraded_settings
from dgadiag.results.settings import Settings
from dgadiag.stages.settings import PROCEDURES

FORMAT_1 = Path(__file__).parents[1] / "released/format-1"


def stale(command):
    return {f"{key.stage} {key.label}" for key in command.reuse.stale.values()}


def revise(monkeypatch, name):
    if name in PROCEDURES:
        monkeypatch.setitem(PROCEDURES, name, 99)
    elif name in KINDS:
        monkeypatch.setitem(vars(KINDS[name]), "revision", 99)
    elif name in OPTIMIZERS:
        monkeypatch.setattr(OPTIMIZERS[name], "revision", 99)
    else:
        registry = MODELS if name in MODELS else METHODS
        monkeypatch.setitem(registry, name, replace(registry[name], revision=99))


def test_a_raised_revision_costs_just_the_units_that_ran_that_code(invocation, run):
    run(None)
    models = {"train gsdto+knn", "train rf", "final_train gsdto+knn"}
    searches = {"select gsdto", "select pso", "final_select gsdto", *models}
    for name, expected in {
        "pso": {"select pso"},
        "gsdto": searches - {"select pso"},
        "rf": {"train rf"},
        "duval1": {"classical duval1"},
        "train": models,
        "final_train": {"final_train gsdto+knn"},
        "search": searches,
        "select": searches | {"select all"},
    }.items():
        with pytest.MonkeyPatch.context() as patch:
            revise(patch, name)
            with pytest.raises(InputError, match=rf"code of {name} is revision \d+ there and 99"):
                invocation(None)
            assert stale(invocation(None, force=True)) == expected


def test_a_librarys_new_and_renamed_parameters_cost_nothing_but_a_new_default_does(
    invocation, run, monkeypatch
):
    run("train")
    usual = RandomForestClassifier.get_params
    monkeypatch.setattr(RandomForestClassifier, "_validate_params", lambda _: None)

    def upgrade(**changes):
        def get_params(self, deep=True):
            return {k: v for k, v in (usual(self) | changes).items() if k != "warm_start"}

        monkeypatch.setattr(RandomForestClassifier, "get_params", get_params)

    upgrade(brand_new=1, oob_score="deprecated")
    assert invocation("train").tasks == []
    upgrade(max_depth=4)
    with pytest.raises(InputError, match=r"parameters\.rf\.max_depth is None there and 4 here"):
        invocation("train")


@pytest.fixture
def released(invocation):
    shutil.copytree(FORMAT_1, ".", dirs_exist_ok=True)
    return lambda *changes, **more: invocation(
        None, *changes, config="config.yaml", out="results", **more
    )


def contents():
    return {path: path.read_bytes() for path in Path("results/units").rglob("*.json")}


def test_a_released_folder_is_neither_reused_nor_deleted_after_a_revision(released, monkeypatch):
    before = contents()
    revise(monkeypatch, "duval1")
    with pytest.raises(InputError, match="duval1 is revision 1 there and 99 here"):
        released()
    assert "classical duval1" in stale(released(force=True))
    join_into(Path("copy"), [Path("results")])
    assert len(load_results(Path("copy")).units) == len(before) and contents() == before


def test_a_released_unit_knows_the_defaults_of_its_day():
    then = upgraded_settings(Key.of("d", "train", "dca", 1), {"parameters.dca": {}})

    def differences(chosen, cells):
        today = Settings({"d": {"parameters.dca": chosen, "defaults.dca": {"cells": cells}}})
        return list(today.differences("d", then))

    assert differences({}, 50) == ["parameters.dca.cells"]
    assert differences({}, 100) == differences({"cells": 100}, 50) == []


def test_a_unit_that_does_not_record_a_setting_is_not_reused(invocation, run):
    run("select")
    path = next(Path("out/units/select").iterdir())
    unit = json.loads(path.read_text())
    del unit["settings"]["scaling"]
    path.write_text(json.dumps(unit))
    with pytest.raises(InputError, match="scaling is not recorded there"):
        invocation("select")


@pytest.mark.parametrize(
    ("statement", "helper"),
    [
        ("import own_helper", "own_helper.py"),
        ("def later(): from own_helper import SIZE", "own_helper.py"),
        ("import own_middle", "own_helper.py"),
        ("from . import near", "own_lab/near.py"),
        ("from .deep.down import SIZE", "own_lab/deep/down.py"),
        ("from own_bare import part", "own_bare/part.py"),
        ("", "own_lab/__init__.py"),
    ],
)
def test_a_plug_ins_helper_modules_are_part_of_its_code(invocation, run, module, statement, helper):
    module("own_lab/__init__.py", "")
    module("own_middle.py", "import own_helper, own_middle, numpy")
    module(helper, "SIZE = 1")
    base = "from sklearn.naive_bayes import GaussianNB"
    module("own_lab/model.py", f"{base}\n{statement}\nclass Own(GaussianNB): pass")
    own = "train={models: ['own_lab.model:Own'], features: all, save: false}", "runs=1"
    assert run("train", *own) == 0
    module("own_unused.py", "SIZE = 2")
    assert invocation("train", *own).tasks == []
    module(helper, "SIZE = 2")
    with pytest.raises(InputError, match=r"own_lab\.model:Own imports own_\S+, which differs"):
        invocation("train", *own)
