"""The layouts that laboratories' systems export, and several files as one history."""

import csv
import io
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from dgadiag.errors import InputError
from dgadiag.files import write_csv
from dgadiag.reading import UNREADABLE, transformer_numbers

GASES = ["h2", "ch4", "c2h6", "c2h4", "c2h2"]
NAMES = ["Hydrogen", "Methane", "Ethane", "Ethylene", "Acetylene"]
KEY = ",".join(GASES)
CALM, ARCING = [21, 9, 4, 3, 0], [612, 188, 17, 243, 301]


def line(*cells, between=","):
    return between.join(map(str, cells))


def values(reading):
    return reading.table[GASES].to_numpy().tolist()


@pytest.mark.parametrize("form", ["Bay 7 / {} [ppm]", "dga.mon1.{}", "{} (main tank)", "1_{}"])
@pytest.mark.parametrize("between", [",", ";", "\t"])
def test_the_same_words_beside_every_gas(read, form, between):
    header = [form.format(name) for name in NAMES] + [f"Rate {name}" for name in NAMES]
    text = f"{line(*header, between=between)}\n{line(*ARCING, *CALM, between=between)}"
    assert values(read(text)) == [ARCING]


def test_of_two_compartments_the_main_tank_is_read(read):
    def side_by_side(*prefixes):
        header = (f"{prefix}: {gas}" for prefix in prefixes for gas in GASES)
        return read(f"{line(*header)}\n{line(*(ARCING + CALM)[: 5 * len(prefixes)])}")

    assert values(side_by_side("LTC", "Main")) == [CALM]
    assert side_by_side("OLTC").reasons().dropna()[0].startswith("out of scope")
    with pytest.raises(InputError, match="several sets of gases"):
        side_by_side("North", "South")
    with pytest.raises(InputError, match="no column for h2"):
        side_by_side("log")


def long_rows():
    return [
        {"Asset": unit, "Taken": day, "Analyte": name, "Result": ppm, "UoM": "µL/L", "Limit": limit}
        | {"Flag": "H" if ppm > limit else ""}
        for unit, day, gases in [("G1", "2021-02-15", CALM), ("G2", "2021-02-15", ARCING)]
        for name, ppm, limit in zip(NAMES, gases, [100, 120, 65, 50, 1], strict=True)
    ]


@pytest.mark.parametrize("order", ["Asset", "Analyte", "Result"])
@pytest.mark.parametrize("without", [[], ["Taken"], ["UoM", "Limit", "Flag"]])
def test_one_gas_in_each_row(read, order, without):
    rows = pd.DataFrame(long_rows()).sort_values(order, kind="stable").drop(columns=without)
    reading = read("Results export\n" + rows.to_csv(index=False))
    assert dict(zip(reading.table["id"], values(reading), strict=True)) == {
        "G1": CALM,
        "G2": ARCING,
    }
    assert ("date" in reading.table) == ("Taken" not in without)


def test_a_long_table_sorted_by_gas_with_gaps_signs_and_other_tests(read):
    rows = [(f"N-{n}", gas, "", n + 2, "ppm") for gas in GASES for n in range(300)]
    rows[-1] = "N-299", "c2h2", "<", 1, "ppm"
    rows += [("N-0", "Water", "", 8, "mg/kg"), ("N-0", "CO", "", 5000, "ppb")]
    del rows[301]
    table = read("\n".join(["Objekt,Test,Op,Value,Units", *(line(*row) for row in rows)])).table
    assert len(table) == 300 and np.isnan(table["ch4"][1]) and table["ch4"][2] == 4
    assert (table["c2h2"][299], table["co"][0], table["Water (mg/kg)"][0]) == (0, 5, 8)


def test_a_long_table_that_does_not_show_its_samples_is_refused(read):
    rows = [f"{gas},{n}" for n in (1, 2, 3) for gas in GASES]
    assert len(read("\n".join(["gas,ppm", *rows])).table) == 3
    with pytest.raises(InputError, match="some gases more often than others"):
        read("\n".join(["gas,ppm", *rows[:6], *rows[7:]]))


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Spec.", "<100"),
        ("Max", 100),
        ("Grenzwert", 150),
        ("Batas", "50 - 150"),
        ("Sınır", 150),
        ("Method", "GC"),
    ],
)
def test_a_certificate(read, workbook, heading, cell):
    rows = [["Transformer:", "GSU-2"], ["Sample date: 2020-11-23"], [], ["Test", heading, "Value"]]
    rows += [[name, cell, ppm] for name, ppm in zip(NAMES, ARCING, strict=True)]
    reading = read(workbook(a=rows))
    assert values(reading) == [ARCING] and reading.place(0) == "column C"
    assert (reading.table["id"][0], reading.date_text[0]) == ("GSU-2", "2020-11-23")


def test_a_certificate_keeps_its_unit_and_its_earlier_samples(read):
    rows = [line(gas, 1000 * ppm, "ppb") for gas, ppm in zip(GASES, CALM, strict=True)]
    assert values(read("\n".join(["Gas,Result,Unit", *rows]))) == [CALM]
    assert values(read("\n".join(["Gas,Result (ppb)", *(row[:-4] for row in rows)]))) == [CALM]
    rows = [line(*cells) for cells in zip(GASES, ARCING, CALM, [100] * 5, strict=True)]
    assert values(read("\n".join(["Gas,2021-03-20,2020-03-20,Limit", *rows]))) == [ARCING, CALM]
    names = "Transformer,City Limits,Max,T3"
    assert len(read("\n".join([names, *rows])).table) == 3


@pytest.mark.parametrize("name", ["Alarm level", "Sınır"])
def test_limits_above_the_header(read, name):
    above = [line("", *reversed(NAMES)), line(name, 5, 60, 70, 130, 150), ""]
    assert values(read("\n".join([*above, f"id,{KEY}", line("T1", *ARCING)]))) == [ARCING]
    with pytest.raises(InputError, match="second table"):
        read("\n".join([above[0], line("T0", *ARCING), f"id,{KEY}", line("T1", *CALM)]))


def test_a_csv_inside_one_column(read, workbook):
    lines = [line("id", *GASES, between=";"), "T1;1,5;2;3;4;5"]
    expected = [[1.5, 2, 3, 4, 5]]
    assert values(read(workbook(a=[["", text] for text in lines]))) == expected
    assert values(read("\r\n".join(f'"{text}"' for text in lines))) == expected


def test_parquet_with_bytes_and_nanoseconds(read):
    columns = {gas: [ppm] for gas, ppm in zip(GASES, CALM, strict=True)}
    columns["place"] = [b"\xff\x00"]
    columns["date"] = pa.array([datetime(2021, 3, 4)], pa.timestamp("ns"))
    columns["stored"] = pa.array([datetime(2021, 3, 4, 5, 6, 7)], pa.timestamp("ns", "+02:00"))
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), file)
    reading = read(file.getvalue())
    assert values(reading) == [CALM] and reading.date_text[0] == "2021-03-04"
    assert reading.table.loc[0, ["place", "stored"]].tolist() == ["ff00", "2021-03-04 07:06:07"]


def test_reported_non_detects_and_their_limits(read):
    reading = read(f"{KEY}\n0,0,0,0,0\nND,<2,<2,<2,<0.5\n5,4,3,2,<50")
    assert reading.reports_non_detects().tolist() == [False, True, True]
    np.testing.assert_equal(reading.detection_limits["c2h2"].to_numpy(), [np.nan, 0.5, 50])
    assert reading.detection_limits["h2"][1] == 0


@pytest.mark.parametrize(
    ("label", "name"),
    [("Corona (partial discharge)", "PD"), ("Normal (aged)", "N"), ("Arc (low energy)", None)],
)
def test_a_label_with_a_gloss(read, label, name):
    assert read(f"{KEY},fault\n1,2,3,4,5,{label}").table["fault"][0] == (name or label)


OLD = f"Asset,Date,{KEY}\nK1,2020-01-20,{line(*CALM)}\nK1,2021-01-20,{line(*CALM)}"


def test_a_sample_in_two_files_counts_once_and_keeps_its_fullest_copy(history):
    new = f"Kit;Sampled;{KEY};CO\nk-1;20/01/2021;{line(*CALM)};300\nK1;20/01/2022;{line(*ARCING)};x"
    reading = history({"old.csv": OLD, "new.csv": new.replace(",", ";")})
    assert values(reading) == [CALM, CALM, ARCING]
    assert transformer_numbers(reading).tolist() == [0, 0, 0]
    assert reading.table["co"][1] == 300 and reading.place(1).endswith("new.csv row 2")
    assert reading.origins["also_in"][1].endswith("old.csv row 3")
    assert reading.problems_of(UNREADABLE)["row"].tolist() == [2]


def test_a_named_column_may_be_in_one_file_only(history):
    files = {"old.csv": OLD, "new.csv": f"Nom,Date,{KEY}\nK2,2022-01-20,{line(*CALM)}"}
    assert history(files, columns={"id": "Nom"}).table["id"].tolist() == ["K1", "K1", "K2"]
    with pytest.raises(InputError, match="no column 'Nome'"):
        history(files, columns={"id": "Nome"})


def test_a_serial_number_links_files(history):
    both = f"Asset,Serial,Date,{KEY}\nK1,SN-4410,2020-01-20,{line(*CALM)}"
    serial = f"Serial,Date,{KEY}\nSN-4410,2021-01-20,{line(*ARCING)}"
    assert transformer_numbers(history({"a.csv": both, "b.csv": serial})).tolist() == [0, 0]


def log(*years, gases=CALM):
    return [["date", *GASES], *([f"{year}-01-20", *gases] for year in years)]


def test_every_sheet_with_samples_is_read(history, workbook):
    limits = [GASES, [150, 130, 90, 280, 20]]
    sheets = {"East": log(2019, 2020), "Form": log(), "West": log(2021, 2022), "Limits": limits}
    reading = history({"fleet.xlsx": workbook(Cover=[["Our fleet, 2022"]], **sheets)})
    assert reading.table["id"].tolist()[:4] == ["East", "East", "West", "West"]
    assert reading.reasons().dropna().index.tolist() == [4] and "[Form]" in " ".join(reading.notes)
    assert len(history({"fleet.xlsx": workbook(**sheets)}, sheet="West").table) == 2


@pytest.mark.parametrize("names", [("Transformer 1", "Transformer 2"), ("101", "102")])
def test_a_sheet_for_each_transformer(history, workbook, names):
    book = workbook(**dict(zip(names, [log(2019, 2020), log(2021, 2022)], strict=True)))
    assert tuple(history({"fleet.xlsx": book}).table["id"].unique()) == names


def test_logs_without_ids_are_one_transformer_unless_they_overlap(history):
    def numbers(first, second):
        texts = ("\n".join(line(*row) for row in rows) for rows in (first, second))
        return transformer_numbers(history(dict(zip("ab", texts, strict=True)))).tolist()

    assert numbers(log(2018, 2019), log(2019, 2020)) == [0, 0, 0]
    assert numbers(log(2018, 2020), log(2019, 2021, gases=ARCING)) == [0, 0, 1, 1]


def test_a_csv_that_a_spreadsheet_opens_right(tmp_path):
    path = tmp_path / "out.csv"
    write_csv(
        path, pd.DataFrame({"id": ["Łódź 1", "T2"], "note": ["leak\r=2+2", None], "ppm": 1.5})
    )
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:] == [["Łódź 1", "leak\r=2+2", "1.5"], ["T2", "", "1.5"]]
    write_csv(path, pd.DataFrame({"id": ["T1"]}))
    assert path.read_bytes() == b"id\nT1\n"
