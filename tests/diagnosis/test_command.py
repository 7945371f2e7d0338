import io
import os

import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis.sample import read_sample
from dgadiag.errors import InputError
from dgadiag.reading import ReadOptions

FLEET = "id,h2,ch4,c2h6,c2h4,c2h2\nfine,5,2,1,1,1\n[red]\x1b[2J,860,1670,30,2050,40\n"


def options(*gases):
    return [f"--{gas}={ppm}" for gas, ppm in zip(KEY_GASES, gases, strict=True)]


def test_one_sample_loads_no_heavy_library(dgadiag):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = dgadiag("diagnose", *options(860, 1670, 30, 2050, 40), env=environment)
    assert "Verdict T3: thermal fault above 700" in done.stdout
    assert "9 of the 9 methods" in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & {"tensorflow", "sklearn", "scipy", "matplotlib"}


def test_no_gas_is_exit_code_3(dgadiag):
    assert "insufficient gas" in dgadiag("diagnose", *options(0, 0, 0, 0, 0), code=3).stdout


def test_options_follow_the_rules_of_cells():
    values = dict(zip(KEY_GASES, ["12,5", "ND", "<1", "0.01", "1e2"], strict=True))
    assert read_sample(values, ReadOptions()).table.iloc[0].tolist() == [12.5, 0, 0, 0, 100]


@pytest.mark.parametrize("value", ["-3", "", "lots", "inf", "1\n2"])
def test_a_bad_option_is_named(value):
    with pytest.raises(InputError, match="--h2"):
        read_sample(dict.fromkeys(KEY_GASES, "1") | {"h2": value}, ReadOptions())


def test_summary_has_the_worst_first_and_ids_as_text(dgadiag, tmp_path):
    (tmp_path / "lab.csv").write_text(FLEET + "empty,0,0,0,0,0\n")
    done = dgadiag("diagnose", "lab.csv", "--out", "a.csv", "--out", "new/b.html", code=3)
    assert done.stdout.index(r"[red]\x1b[2J") < done.stdout.index("fine")
    assert "row 4: insufficient gas" in done.stderr
    assert len(pd.read_csv(tmp_path / "a.csv")) == 3
    assert (tmp_path / "new/b.html").exists()


def test_a_pipe_in_and_out(dgadiag):
    done = dgadiag("diagnose", "-", "--out", "-", input=FLEET)
    assert list(pd.read_csv(io.StringIO(done.stdout))["verdict"]) == ["N", "T3"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name a file"),
        (["--h2", "5"], "--ch4, --c2h6"),
        (["lab.csv", "--h2", "5"], "not both"),
        (["lab.csv", "--out", "a.csv", "--out", "b.pdf"], "names no format"),
        (["lab.csv", "--out", "new/../lab.csv"], "is the input"),
        (["lab.csv", "--out", "a.csv", "--summary", "./a.csv"], "its own file"),
        (["lab.csv", "--summary", "lab.csv"], "is the input"),
        (["lab.csv", "--since", "2025-01-01"], "needs dated samples"),
        (["lab.csv", "--limits", "absent.yaml"], "--limits absent.yaml"),
    ],
)
def test_mistakes_write_nothing(dgadiag, tmp_path, arguments, message):
    (tmp_path / "lab.csv").write_text(FLEET)
    assert message in dgadiag("diagnose", *arguments, code=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [FLEET]


def test_a_saved_model_adds_its_column(dgadiag, trained, saved):
    rows = pd.DataFrame([(9, 900, 9, 900, 0), (900, 9, 9, 9, 900)], columns=KEY_GASES, dtype=float)
    saved(trained(KNeighborsClassifier(1), rows, ["T2", "D1"], KEY_GASES)[0])
    done = dgadiag("diagnose", "-", "--model", "model.dgadiag", "--out", "-", input=FLEET)
    assert list(pd.read_csv(io.StringIO(done.stdout))["model_fault"]) == ["N", "T2"]


@pytest.mark.parametrize("value", ["1.200", "1,200"])
def test_an_option_that_reads_two_ways_is_refused(value):
    values = dict.fromkeys(KEY_GASES, "1") | {"h2": value}
    with pytest.raises(InputError, match=f"^--h2 '{value}' could be 1.2 or 1200"):
        read_sample(values, ReadOptions())
    assert read_sample(values, ReadOptions(decimal=value[1])).table["h2"][0] == 1.2
