"""What the engineer says has happened."""

import pandas as pd
import pytest

from dgadiag import InputError
from dgadiag.diagnosis import diagnose
from dgadiag.diagnosis.fleet import rank_fleet, summary
from dgadiag.diagnosis.history.events import read_events
from dgadiag.reading import ReadOptions, read_file

HEADER = "id,date,h2,ch4,c2h6,c2h4,c2h2,co,co2"
CLEAN, ARC = "12,6,4,3,0,200,2000", "210,50,9,80,110,210,2000"
HOT, EMPTIED = "60,150,50,190,0,200,2000", "3,1,0,1,1,10,100"
ARCED = [f"T-1,2023-05-15,{CLEAN}", f"T-1,2024-05-15,{ARC}"]


@pytest.fixture
def told(tmp_path):
    """Diagnoses samples with the events in the lines that follow."""

    def run(samples, *events, header=HEADER, columns="id,date,event"):
        (tmp_path / "lab.csv").write_text("\n".join([header, *samples]))
        (tmp_path / "events.csv").write_text("\n".join([columns, *events]))
        reading = read_file(tmp_path / "lab.csv")
        known = read_events(tmp_path / "events.csv", reading, ReadOptions())
        return diagnose(reading, events=known)

    return run


def line(diagnosis, *columns):
    return summary(diagnosis, rank_fleet(diagnosis)).iloc[0][list(columns)].tolist()


@pytest.mark.parametrize("event", ["closed", "Repaired"])
def test_a_closed_alarm_stays_closed_until_there_is_new_gas(told, event):
    later = [f"T-1,2024-06-15,{ARC}", f"T-1,2024-12-15,{ARC}", "T-1,2025-01-15,300,70,9,99,160,,"]
    assert list(told([*ARCED, *later]).table["priority"][1:]) == ["act"] * 4
    closed = told([*ARCED, *later], f"t 1,2024-05-20,{event}").table
    assert list(closed["priority"][1:]) == ["act", "watch", "watch", "act"]


def test_closing_after_the_last_sample_changes_the_list_and_not_the_row(told):
    found = told(ARCED, "T-1,2024-05-15,closed")
    assert found.table["priority"][1] == "act"
    priority, due, finding = line(found, "priority", "resample_by", "finding")
    assert (priority, due) == ("watch", "2024-06-14")
    assert finding.startswith("Alarm closed on 2024-05-15. Before it: Arcing")


def test_gas_after_a_recorded_degassing_is_new(told):
    samples = [f"T-1,{year}-05-15,{HOT}" for year in range(2020, 2025)]
    assert line(told(samples), "priority") == ["watch"]
    priority, finding = line(told(samples, "T-1,2024-02-14,degassed"), "priority", "finding")
    assert priority == "act" and "C2H4 up 171 ppm in 3 months" in finding


def test_clean_oil_after_a_recorded_degassing_is_not_suspect(told):
    samples = [*ARCED, f"T-1,2024-07-15,{EMPTIED}"]
    assert line(told(samples), "priority") == ["act"]
    priority, finding = line(told(samples, "T-1,2024-07-01,degassed"), "priority", "finding")
    assert priority == "watch" and "Suspect" not in finding


@pytest.mark.parametrize("old", [364, 1500, 9000])
@pytest.mark.parametrize("again", [52, 120])
def test_a_recorded_degassing_hides_no_gas_that_returns(told, old, again):
    samples = [f"T-1,{year}-06-14,91,218,72,{old},0,260,2400" for year in (2023, 2024, 2025)]
    samples += ["T-1,2025-12-14,18,9,7,4,0,40,400", f"T-1,2026-06-14,30,31,15,{again},0,80,800"]
    priority, finding = line(told(samples, "T-1,2025-07-20,degassed"), "priority", "finding")
    assert priority in ("act", "investigate") and f"C2H4 up {again - 4} ppm" in finding


def test_an_arc_that_was_repaired_is_no_suspect_value(told):
    samples = [*ARCED, f"T-1,2024-12-15,{CLEAN}"]
    assert "is suspect" in told(samples).table["finding"][2]
    assert "suspect" not in told(samples, "T-1,2024-06-01,repaired").table["finding"][2].lower()


def test_a_monitors_median_does_not_span_a_recorded_degassing(told):
    days = pd.date_range("2024-03-01", periods=60)
    old = "90,99,50,70,0,200,2000"
    readings = [f"M,{day},{old if n < 55 else EMPTIED}" for n, day in enumerate(days)]
    assert set(told(readings, f"M,{days[54]},degassed").table["priority"][50:]) == {"watch"}


def test_a_bad_sample_takes_no_part(told):
    last = f"T-1,2024-08-15,{CLEAN}"
    found = told([*ARCED, last], "T-1,2024-05-15,bad_sample")
    assert list(found.table["priority"].isna()) == [False, True, False]
    assert "bad sample" in found.table["problem"][1] and found.problems.empty
    columns = "priority", "finding", "reason"
    assert line(found, *columns) == line(told([ARCED[0], last]), *columns)


def test_a_retired_transformer_is_listed_last_and_is_never_late(dgadiag, tmp_path):
    (tmp_path / "lab.csv").write_text("\n".join([HEADER, *ARCED, f"T2,2026-01-15,{CLEAN}"]))
    events = pd.DataFrame({"Transformer": ["T-1"], "Date": ["20/05/2024"], "Event": ["Retired"]})
    events.to_excel(tmp_path / "events.xlsx", index=False, engine="xlsxwriter")
    options = "--events", "events.xlsx", "--summary", "list.csv", "--out", "page.html"
    assert "Transformers: 0 act" in dgadiag("diagnose", "lab.csv", *options).stdout
    lines = pd.read_csv(tmp_path / "list.csv")
    assert lines["priority"].fillna("").tolist() == ["routine", ""] and not lines["overdue"].any()
    assert "Retired on 2024-05-20" in (tmp_path / "page.html").read_text()


def test_an_id_that_two_sites_share_needs_its_site(told):
    samples = [f"{site},{row}" for site in ("North", "South") for row in ARCED]
    header = f"Site,{HEADER}"
    with pytest.raises(InputError, match="'T-1, North' or 'T-1, South'"):
        told(samples, "T-1,2024-06-01,closed", header=header)
    by_name = told(samples, '"T-1, North",2024-06-01,closed', header=header)
    by_site = told(
        samples, "North,T-1,2024-06-01,closed", header=header, columns="site,id,date,event"
    )
    assert line(by_name, "unit") == line(by_site, "unit") == ["T-1, South"]


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ("T-9,2024-06-01,closed", "row 2: no transformer with samples has the id 'T-9'"),
        ("T-1,2024-06-01,degased", "row 2: Unknown event 'degased'. Did you mean 'degassed'"),
        ("T-1,2024-06-01,bad sample", "row 2: 'T-1' has no sample on 2024-06-01"),
        ("T-1,,closed", "row 2 has no date"),
        ("T-1,June,closed", "'June'"),
    ],
)
def test_a_mistake_is_named(told, event, message):
    with pytest.raises(InputError, match=message):
        told(ARCED, event)
