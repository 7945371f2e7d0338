"""Histories with blank cells and lower bounds."""

import numpy as np
import pandas as pd
import pytest

from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis.explanation import explain
from dgadiag.diagnosis.fleet import rank_fleet, summary
from dgadiag.diagnosis.outputs.page import write_page

HEADER = "id,date,h2,ch4,c2h6,c2h4,c2h2"
BLANK, ARCING, EMPTIED = ("",) * 5, (500, 120, 30, 200, 150), (5, 2, 1, 2, 0)


def last(table, *columns):
    return table.iloc[-1][list(columns)].tolist()


@pytest.mark.parametrize(
    ("old", "new"), [(BLANK, ARCING), ((20, 10, 5, 8, "-"), (30, 12, 5, 10, 40))]
)
def test_a_gas_that_was_not_measured_before_may_all_be_new(followed, old, new):
    table = followed((0, *old), (365, *new))
    assert table["priority"][1] == "act"
    assert table["finding"][1].endswith("trend not yet known")


def test_a_gap_in_one_gas_leaves_the_others_their_history(followed):
    table = followed((0, 220, 610, 190, 1150, ""), (800, 220, 610, 190, 1150, 0))
    assert table["priority"][1] == "watch"


def test_a_resample_of_a_newly_measured_gas_clears_nothing(followed):
    table = followed((0, 20, 10, 5, 8, ""), (365, 20, 10, 5, 8, 40), (368, 20, 10, 5, 8, 40))
    assert list(table["priority"][1:]) == ["act", "act"]


def test_a_gas_without_an_earlier_value_counts_as_added(followed):
    table = followed((0, 20, 10, 5, 8, ""), (365, 150, 40, 8, 70, 90))
    assert last(table, "verdict", "priority") == ["D2", "act"]


@pytest.mark.parametrize("gap", [BLANK, (20, 10, 5, "", 0)])
def test_a_rise_is_timed_from_when_that_gas_was_measured(followed, gap):
    table = followed((0, 20, 10, 5, 20, 0), (353, *gap), (365, 20, 10, 5, 88, 0))
    assert table["priority"][2] == "investigate"
    assert table["finding"][2].endswith("C2H4 up 68 ppm in 12 months")


@pytest.mark.parametrize(
    "before",
    [
        [ARCING, BLANK],
        [ARCING, ("", *ARCING[1:])],
        [ARCING, (*BLANK[:4], 150)],
        [("", *ARCING[1:])],
    ],
)
def test_a_gap_hides_no_loss_of_gas(followed, before):
    table = followed(*((day, *gases) for day, gases in enumerate([*before, EMPTIED])))
    assert last(table, "priority") == ["act"]
    assert table["finding"].fillna("").str.startswith("Suspect").tolist()[-2:] == [False, True]


def test_a_gas_that_was_not_measured_after_degassing_has_no_history(followed):
    table = followed((0, *ARCING), (200, *EMPTIED[:4], ""), (400, *EMPTIED[:4], 40))
    assert last(table, "priority") == ["act"]


def test_carbon_oxides_alone_clear_nothing(followed):
    table = followed((0, *ARCING, 200), (200, *BLANK, 1900))
    assert last(table, "status", "priority") == [3, "act"]
    assert table["finding"][1].startswith("Incomplete row. Before it: Arcing")


@pytest.mark.parametrize("limits", [None, "fleet"])
def test_a_row_without_a_key_gas_changes_no_other_row(diagnosed, limits):
    """Among samples and monitor readings with jumps, air, gaps and replicates."""
    rng = np.random.default_rng(0)
    ids = np.repeat(np.arange(100), 20)
    steps = np.where(ids % 3, rng.choice([0, 1, 20, 100, 400], len(ids)), 1)
    levels = rng.choice([0.4, 3, 20, 90, 400, 900, np.nan], (len(ids), 6))
    rows = pd.DataFrame(levels, columns=[*KEY_GASES, "co"]).assign(
        o2=rng.choice([3000, 30_000], len(ids)),
        n2=60_000,
        id=[f"T{n}" for n in ids],
        date=pd.Timestamp("2005-01-01")
        + pd.to_timedelta(pd.Series(steps).groupby(ids).cumsum(), "D"),
    )
    blank = rng.random(len(ids)) < 0.3
    rows.loc[blank, list(KEY_GASES)] = np.nan
    whole, without = (
        diagnosed(part.to_csv(index=False), limits=limits).table.drop(columns="row")
        for part in (rows, rows[~blank])
    )
    pd.testing.assert_frame_equal(whole[~blank].reset_index(drop=True), without)


def test_a_file_without_any_key_gas_has_a_page(diagnosed, tmp_path):
    found = diagnosed(f"{HEADER},co", "A,2024-06-01,,,,,,200", "A,2025-06-01,,,,,,1900")
    assert last(found.table, "status", "priority") == [3, "watch"]
    write_page(tmp_path / "page.html", found)


def test_the_page_shows_the_gases_of_one_replicate(diagnosed, tmp_path):
    found = diagnosed(
        f"{HEADER},co",
        "T1,2024-06-01,20,10,5,8,0,200",
        "T1,2024-12-01,20,10,5,8,0,210",
        "T1,2025-06-01,22,10,5,8,0,",
        "T1,2025-06-01,20,10,5,8,0,220",
    )
    write_page(tmp_path / "page.html", found)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert '<td class="text">H₂' in page and "<b>22</b>" in page
    assert '<td class="text">CO' not in page


def test_a_lower_bound_is_never_stable(diagnosed):
    found = diagnosed(HEADER, *(f"T1,{year}-06-01,>5000,500,50,30,0" for year in (2024, 2025)))
    line = summary(found, rank_fleet(found))
    assert last(line, "priority", "change", "rise_ch4") == ["act", "same", 0]
    assert line["finding"][1].endswith("trend not yet known") and np.isnan(line["rise_h2"][1])
    assert explain(found, [1])[0].priority[1][2:] == [
        "The trend is not known, so all of this gas may be new: H2."
    ]
