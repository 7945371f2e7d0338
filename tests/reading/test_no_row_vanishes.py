"""Totals, limits and remarks, and the samples that look like them."""

import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dgadiag import read_samples

GASES = ["h2", "ch4", "c2h6", "c2h4", "c2h2"]
KEY = ",".join(GASES)
FLEET = ["U1,17,8,3,4,0", "U2,41,2,9,1,0", "U3,23,11,6,7,1"]
DATED = [row.replace(",", f",2023-04-1{day},", 1) for day, row in enumerate(FLEET)]
ARCING = "750,300,45,500,250"


def doubted(reading):
    return reading.places[reading.reasons().dropna().index].tolist()


@pytest.mark.parametrize(
    "footer",
    [
        ["Summe,81,21,18,12,1"],
        ["Fleet average,27,7,6,4,0.33"],
        ["Mean,27.0,7.0,6.0,4.0,0.3", "Max,41,11,9,7,1", "Min,17,2,3,1,0", "Count,3,3,3,3,3"],
        ["Std,12.49,4.58,3,3,0.58", "Median,23,8,6,4,0"],
    ],
)
def test_values_prove_a_statistic(read, footer):
    reading = read("\n".join([f"id,{KEY}", *FLEET, *footer]))
    assert reading.table["id"].tolist() == ["U1", "U2", "U3"] and not doubted(reading)
    assert "row 5" in reading.notes[0]


@pytest.mark.parametrize(
    "footer", [[",17,2,3,1,0", ",41,11,9,7,1"], [",41,11,9,7,1", ",27,7,6,4,0.33"]]
)
@pytest.mark.parametrize("header", ["id", "No", "Fault"])
def test_a_statistic_needs_no_name(read, header, footer):
    reading = read("\n".join([f"{header},{KEY}", *FLEET, *footer]))
    assert reading.places.tolist() == [2, 3, 4] and not doubted(reading)
    assert len(read("\n".join([f"{header},{KEY}", *FLEET, f",{ARCING}"])).table) == 4


def test_each_transformers_subtotal(read):
    rows = (
        "A,17,8,3,4,0",
        "A,41,2,9,1,0",
        "A Total,58,10,12,5,0",
        "B,5,4,3,2,1",
        "B Total,5,4,3,2,1",
    )
    reading = read("\n".join([f"id,{KEY}", *rows, "Grand Total,63,14,15,7,1"]))
    assert reading.table["id"].tolist() == ["A", "A", "B"]


@pytest.mark.parametrize(
    "lines",
    [
        [f"id,{KEY}", *FLEET, "Jumlah,81,21,18,12,1"],
        [f"id,{KEY}", *FLEET, "Rata-rata,27,7,6,4,0.33"],
        [f"id,{KEY}", *FLEET, f"Total,{ARCING}"],
        [f"id,{KEY}", *FLEET, "Batas,100,120,65,50,35"],
        [f"id,{KEY}", *FLEET, "Company limits,150,130,90,75,3"],
        [f"id,{KEY}", *FLEET, "IEC 60599 typical values,132,111,88,281,19"],
        [f"id,date,{KEY}", *DATED, "Soglia di attenzione,,150,130,90,280,20"],
        [f"id,date,{KEY}", *DATED, ",,150,130,90,280,20"],
    ],
)
def test_a_suspect_that_values_do_not_convict_stays_in_doubt(read, lines, tmp_path):
    reading = read("\n".join(lines))
    assert len(reading.table) == 4 and doubted(reading) == [5]
    problems = read_samples(tmp_path / "samples.csv")["problem"]
    assert problems.notna().tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    "lines",
    [
        [f"id,{KEY}", *FLEET, f"Speed Limit Rd TX2,{ARCING}"],
        [f"id,{KEY}", FLEET[0], f"Media,{ARCING}", FLEET[1]],
        [f"id,{KEY}", *FLEET, f"Total Refinery GSU,{ARCING}"],
        [f"id,date,{KEY}", *DATED, f"U4,,{ARCING}"],
        [f"id,date,{KEY}", *DATED, "Harbour,,753,301,47,512,248"],
        [f"id,date,{KEY}", *DATED, f"Limite,2023-05-01,{ARCING}"],
        [f"Assessment,{KEY}", f"Above limits,{ARCING}", "Fine,17,8,3,4,0"],
        [f"Rank,id,{KEY}", *(f"Low,{row}" for row in FLEET), f"Max,U9,{ARCING}"],
    ],
)
def test_a_name_or_grade_casts_no_doubt(read, lines):
    reading = read("\n".join(lines))
    assert len(reading.table) == len(lines) - 1 and not doubted(reading)


@pytest.mark.parametrize(
    "row", ["Bay 4 spare unit B,valve seized,,,,,", "East yard unit 7,,,,,,", "U7,,not sampled,,,,"]
)
@pytest.mark.parametrize("place", [1, 3])
def test_a_transformer_without_values_stays(read, row, place):
    rows = [*DATED[:place], row, *DATED[place:]]
    assert read("\n".join([f"id,date,{KEY}", *rows])).table["id"][place] == row.split(",")[0]


WORDS = [
    *("Total", "Mean", "Max", "Min", "Sum", "Limit", "Over limit", "IEEE", "Condition 4", "Note:"),
    *("OLTC", "ester", "H2", "Methane", "ppm", "ppb", "合计", "#", "---", "id", "Page 1", "ND", ""),
]
PHRASES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
TEXT = PHRASES | st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=12)
HEADERS = ["Transformer", "Date", "Fault", "Result", "Compartment", "Unknown", "Serial", "Site"]


@settings(max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data(), st.lists(st.sampled_from(HEADERS), min_size=1, max_size=3, unique=True))
def test_whatever_the_words_a_sample_is_never_lost(read, data, headers):
    # No row is a statistic of others: they are copies, or each has its own largest gas.
    pool = [[900 + 7 * n if gas == n else 10 + gas for gas in range(5)] for n in range(5)]
    values = data.draw(st.lists(st.sampled_from(pool), min_size=1, max_size=7))
    before = data.draw(st.integers(0, len(headers)))
    rows = [[*headers[:before], *GASES, *headers[before:]]]
    for gases in values:
        words = [data.draw(TEXT) for _ in headers]
        rows.append([*words[:before], *gases, *words[before:]])
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    reading = read(text.getvalue(), need_dates=False)
    assert reading.table[GASES].to_numpy().tolist() == values
    assert reading.places.tolist() == list(range(2, len(values) + 2))
