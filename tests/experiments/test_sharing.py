"""Commands that meet in one folder, and folders that hold what they should not."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dgadiag import load_model
from dgadiag.errors import InputError
from dgadiag.execution.runner import Runner
from dgadiag.experiment.folders import join_into, load_results
from dgadiag.results import locks
from dgadiag.results.status import status_of

OUT = Path("out")
FORMAT_1 = Path(__file__).parents[1] / "released/format-1/results"


@pytest.fixture
def meanwhile(monkeypatch):
    """Calls `action` when the next command has opened its folder, and stored nothing yet."""

    def arrange(action):
        usual = Runner.run

        def interrupted(*arguments):
            monkeypatch.setattr(Runner, "run", usual)
            action()
            return usual(*arguments)

        monkeypatch.setattr(Runner, "run", interrupted)

    return arrange


def seeds():
    return {unit.settings["seed"] for unit in load_results(OUT).units.values()}


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("change", ["seed=1", "data.name=other", "select.agents=5"])
def test_of_two_configs_started_together_the_second_is_refused(
    invocation, run, meanwhile, change, force
):
    second = invocation("select", change, force=force)  # It has seen an empty folder.

    def refused():
        with pytest.raises(InputError, match="Another command is running in out"):
            second.run(1, None)

    meanwhile(refused)
    assert run("select") == 0
    assert status_of(load_results(OUT))["complete"]


def test_two_seeds_as_two_processes(samples, warm_shell):
    command = "dgadiag", "select", "small.yaml", "--out", "out", "--set"
    environment = os.environ | warm_shell
    both = [subprocess.Popen([*command, f"seed={seed}"], env=environment) for seed in (0, 1)]
    codes = [process.wait() for process in both]
    assert sorted(codes) == [0, 2]
    assert seeds() == {codes.index(0)}


def test_commands_that_agree_work_side_by_side(run, meanwhile):
    meanwhile(lambda: run("select", "runs=1") + run("classical"))
    assert run("select") == 0
    results = load_results(OUT)
    assert set(results.planned) == set(results.units) and len(results.units) == 10


def test_without_locks_the_loser_is_told_and_nothing_is_mixed(run, meanwhile, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", unsupported)
    meanwhile(lambda: run("classical", "seed=1"))
    with pytest.raises(InputError, match="Another command wrote to out"):
        run("select")
    assert seeds() == {1} and not (OUT / "select").exists()
    assert run("select", force=True) == 0 and seeds() == {0}


def test_a_kill_leaves_nothing_stuck(run):
    code = (
        "from pathlib import Path; from dgadiag.results.locks import *\n"
        "with folder_lock(Path('out')), running_marker(Path('out')): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as holder:
        holder.stdout.readline()
        assert locks.is_busy(OUT)
        holder.kill()
    assert not locks.is_busy(OUT)
    assert run("classical") == 0
    assert not list(OUT.glob("*.running"))


def test_a_command_that_stored_nothing_does_not_bind_the_next(run, meanwhile):
    meanwhile(lambda: sys.exit(143))
    with pytest.raises(SystemExit):
        run("classical")
    assert run("classical", "seed=1") == 0


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("pattern", ["select/*gsdto-01*", "*/*"], ids=["one", "all"])
@pytest.mark.parametrize(("name", "value"), [("seed", 7), ("data", "0f"), ("select.agents", 7)])
def test_units_that_disagree_with_the_manifest_are_never_joined(
    run, released, pattern, name, value
):
    shutil.copytree(FORMAT_1, OUT) if released else run("select")
    whole, changed = len(load_results(OUT).units), 0
    for path in OUT.glob(f"units/{pattern}"):
        unit = json.loads(path.read_text())
        if name in unit["settings"]:
            unit["settings"][name] = value
            path.write_text(json.dumps(unit))
            changed += 1
    status = status_of(load_results(OUT))
    assert (status["done"], status["missing"]) == (whole - changed, changed) and changed
    for target in OUT, Path("new"):
        with pytest.raises(InputError, match=f"disagree with its manifest: .*{name}"):
            join_into(target, [OUT])
    assert not Path("new").exists()


@pytest.mark.parametrize("change", ["train.save=rf", "train.models=[nb]", "train.optimizers=[ga]"])
def test_other_stages_leave_the_model_that_train_saved(run, change):
    run("train", change)
    method = load_model(OUT / "model.dgadiag").about["method"]
    assert method != "gsdto+knn"
    for stage in "classical", "select":
        assert run(stage) == 0
        assert load_model(OUT / "model.dgadiag").about["method"] == method
        assert status_of(load_results(OUT))["complete"]
    assert load_results(OUT).manifest["earlier_configs"]


@pytest.mark.parametrize(
    "names",
    [
        ["units/notes.txt", "report.html"],
        ["units/select/pump.json", "train/runs.csv"],
        ["units/notes.txt"],
        ["model-2.dgadiag"],
        ["manifest.json"],
    ],
)
def test_a_users_own_folder_is_left_as_it_is(run, names):
    for name in names:
        (OUT / name).parent.mkdir(parents=True, exist_ok=True)
        (OUT / name).write_text('{"mine": 1}')
    before = sorted(OUT.rglob("*"))
    for command in lambda: run("classical", force=True), lambda: join_into(OUT, [FORMAT_1]):
        with pytest.raises(InputError, match=r"not a results folder|not dgadiag's"):
            command()
    assert sorted(OUT.rglob("*")) == before
    assert {(OUT / name).read_text() for name in names} == {'{"mine": 1}'}


def test_units_outlive_their_manifest(invocation, run):
    run("classical")
    (OUT / "manifest.json").unlink()
    assert invocation("classical").tasks == []
