"""The ranking, the month's changes, and a user's own limits."""

import io
import re
import runpy
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dgadiag import InputError
from dgadiag.diagnosis.fleet import rank_fleet, summary
from dgadiag.diagnosis.limits import describe_limits, read_limits

ROOT = Path(__file__).parents[2]
HEADER = "id,date,h2,ch4,c2h6,c2h4,c2h2"
CLEAN, OLD, WARM, ARC = "9,4,3,2,0", "9,60,310,6,0", "40,60,20,55,0", "110,25,6,30,33"


def histories(**units):
    """Half-yearly samples that end on 2025-03-10."""
    days = ["2025-03-10", "2024-09-10", "2024-03-10", "2023-09-10"]
    return [
        f"{name},{day},{gases}"
        for name, samples in units.items()
        for day, gases in zip(days, reversed(samples), strict=False)
    ]


def lines(diagnosis, since=None):
    return summary(diagnosis, rank_fleet(diagnosis, since)).set_index("id")


def test_danger_comes_first_however_old_the_sample(diagnosed):
    rows = histories(fine=[CLEAN] * 2, old=[OLD] * 2, warm=[CLEAN, WARM], arcing=[CLEAN, ARC])
    quick = f"quick,2025-02-10,{CLEAN}", f"quick,2025-03-09,{ARC}"
    found = lines(diagnosed(HEADER, "gone,2019-01-15,900,200,30,400,600", *rows, *quick))
    assert list(found.index) == ["gone", "quick", "arcing", "warm", "old", "fine"]
    assert list(found["overdue"]) == [True] + [False] * 5
    assert found.loc["arcing", ["c2h2", "rise_c2h2"]].tolist() == [33, 33]


def test_a_late_resample_is_late_in_every_output(dgadiag, tmp_path):
    rows = [f"U{n},2025-03-10,900,200,30,400,{700 + n}" for n in range(11)]
    rows += [f"missed,2025-02-20,{ARC}", f"yearly,2024-03-01,{CLEAN}", f"due,2024-03-10,{CLEAN}"]
    (tmp_path / "lab.csv").write_text("\n".join([HEADER, *rows]))
    outputs = "--out", "a.html", "--out", "a.xlsx", "--summary", "a.json"
    printed = dgadiag("diagnose", "lab.csv", "--top", "3", *outputs).stdout
    assert re.findall(r"^(\w+) .* late ", printed, re.M) == ["missed", "yearly"]
    workbook = pd.read_excel(tmp_path / "a.xlsx", engine="calamine")
    for table in pd.read_json(tmp_path / "a.json"), workbook:
        assert list(table["unit"][table["overdue"]]) == ["missed", "yearly"]
    front, rest = (tmp_path / "a.html").read_text().split("</section>", 1)
    assert 'missed</span> <b class="late">' in front and '2025-03-01 <b class="late">' in rest


def test_changes_since_the_previous_sample_or_a_date(diagnosed):
    found = diagnosed(
        HEADER,
        *histories(
            new=[CLEAN, CLEAN, ARC],
            first=[ARC],
            worse=[CLEAN, WARM, "200,300,60,400,1"],
            better=[CLEAN, WARM, WARM],
            same=[CLEAN] * 3,
        ),
    )
    expected = {name: name for name in ("new", "worse", "better", "same")} | {"first": "new"}
    assert lines(found)["change"].to_dict() == expected
    since_spring = expected | {"worse": "new", "better": "worse"}
    assert lines(found, date(2024, 4, 1))["change"].to_dict() == since_spring
    assert set(lines(found, date(2025, 4, 1))["change"]) == {"same"}


def test_other_compartments_are_neither_ranked_nor_part_of_a_history(diagnosed):
    rows = f"A,2024-01-15,{CLEAN},Main", f"A,2025-01-15,{CLEAN},Main", f"A,2025-02-15,{ARC},OLTC"
    found = diagnosed(f"{HEADER},Compartment", *rows)
    assert lines(found)["priority"].to_dict() == {"A": "routine"}
    assert found.table.iloc[2][["priority", "finding", "status"]].isna().all()


def test_a_monitors_rate_ignores_wild_readings(diagnosed):
    days = pd.date_range("2025-01-01", periods=160, freq="6h")
    h2 = 20 + np.arange(160) / 2 + 900 * (np.arange(160) % 13 == 3)
    rows = (f"M,{day},{ppm},4,3,2,0" for day, ppm in zip(days, h2, strict=True))
    found = lines(diagnosed(HEADER, *rows)).iloc[0]
    assert found[["rise_h2", "rate_h2", "rate_ch4"]].tolist() == [14, 2 * 365.25, 0]


@pytest.fixture
def limits(tmp_path):
    def read(text):
        (tmp_path / "ours.yaml").write_text(text)
        return read_limits(tmp_path / "ours.yaml")

    return read


def test_own_limits_change_the_status_and_the_priority(diagnosed, limits):
    rows = histories(old=[OLD], warm=[CLEAN, WARM])
    assert set(lines(diagnosed(HEADER, *rows))["priority"]) == {"investigate"}
    own = limits("High: {C2H6: 400, ch4: 90}\nvery high: {c2h6: 6e2, ch4: 99}\npoint: {c2h4: 10}")
    found = lines(diagnosed(HEADER, *rows, limits=own))
    assert found.loc["old", ["status", "verdict", "priority"]].tolist() == [1, "N", "routine"]
    assert found.loc["warm", "priority"] == "act"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no limits"),
        ("hihg: {h2: 5}", "Did you mean 'high'"),
        ("rise: 5", "a limit for each gas"),
        ("rise: {h3: 5}", "'h3'"),
        ("rise: {h2: 5, H2: 6}", "comes twice"),
        ("rise: {h2: 5 ppm}", "plain number"),
        ("point: {h2: 0}", "above 0"),
        ("high: {h2: 300}", "very_high.h2 too"),
    ],
)
def test_bad_limits_are_named(limits, text, message):
    with pytest.raises(InputError, match=message):
        limits(text)


def test_fleet_limits_weigh_each_transformer_alike(diagnosed, limits):
    rows = [f"T{n},2025-01-15,9,4,{10 * n},2,0" for n in range(1, 42)]
    often = [f"T41,{year}-01-15,9,4,410,2,0" for year in range(1990, 2025)]
    found = diagnosed(HEADER, *rows, *often, limits="fleet")
    own = found.screen.own
    assert (own["high"]["c2h6"], own["very_high"]["c2h6"], own["high"]["c2h2"]) == (370, 390, 1)
    assert list(found.table["status"][35:41]) == [1, 1, 2, 2, 3, 3]
    assert limits(describe_limits(own)) == own
    with pytest.raises(InputError, match="30 transformers"):
        diagnosed(HEADER, *often, limits="fleet")


def test_the_tutorial_shows_real_output(dgadiag, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "data/make_synthetic_fleet.py"), run_name="__main__")
    files = "synthetic-history.csv", "synthetic-june.csv"
    printed = dgadiag("diagnose", *files, "--top", "5", "--summary", "list.csv").stdout
    shown = re.search("```text\n(.*?)```", (ROOT / "docs/tutorial-samples.md").read_text(), re.S)
    assert shown[1].split() == printed.split()
    piped = dgadiag("diagnose", *files, "--summary", "-").stdout
    assert pd.read_csv(io.StringIO(piped)).equals(pd.read_csv("list.csv"))
