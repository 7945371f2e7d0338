"""Which column is the id, which is the label, and which rows are of another compartment."""

import tomllib
from importlib.resources import files

import pandas as pd
import pytest

from dgadiag.reading import transformer_numbers

GASES = ["h2", "ch4", "c2h6", "c2h4", "c2h2"]
UNITS = ["TX1", "TX2", "TX3"] * 4
ROUNDS = [f"{2020 + row // 3}-05-20" for row in range(12)]
OWN_DAYS = [f"{2020 + row // 3}-05-2{row % 3}" for row in range(12)]
COUNT = list(range(1, 13))


def text(columns):
    table = pd.DataFrame(columns)
    levels = dict.fromkeys(GASES, (table.index % 3 + 1) ** 2 * 11 + table.index // 3)
    return table.assign(**levels).to_csv(index=False)


@pytest.mark.parametrize("days", [ROUNDS, OWN_DAYS])
@pytest.mark.parametrize(
    ("rival", "cells", "header", "names"),
    [
        ("ID", COUNT, "Equipment", UNITS),
        ("ID", COUNT, "Apparatus", ["Quay", "Hill", "Mill"] * 4),
        ("ID", [f"S-{n}" for n in COUNT], "Sample point", ["K7", "K8", "K9"] * 4),
        ("ID", [f"S-{n}" for n in COUNT], "Kohde", UNITS),
        ("ID", [f"24-{row % 3}{row // 6}" for row in range(12)], "Equipment", UNITS),
        ("Work order", [f"W{row // 2}" for row in range(12)], "Location", UNITS),
        ("S/N", COUNT, "Equipo", UNITS),
        ("Serial No", COUNT, "Kohde", ["K7", "K8", "K9"] * 4),
        ("Työ", [f"W{row % 3}{row // 6}" for row in range(12)], "Kohde", ["K7", "K8", "K9"] * 4),
        ("Ryhmä", [f"R{row // 3 % 2}" for row in range(12)], "Kohde", ["K7", "K8", "K9"] * 4),
        ("Ryhmä", [f"R{row % 4}" for row in range(12)], "Kohde", ["K7", "K8", "K9"] * 4),
        ("Group", [f"Crew {row % 4}" for row in range(12)], "Equipment", UNITS),
        ("Equipment", ["GC-1", "GC-2"] * 6, "Transformer", [f"K{n}" for n in COUNT]),
        ("Ryhmä", ["R1", "R2"] * 6, "ID", [f"K{n}" for n in COUNT]),
    ],
)
def test_the_id_is_what_comes_back(read, days, rival, cells, header, names):
    reading = read(text({rival: cells, header: names, "Date": days}))
    assert reading.headers["id"] == header
    assert transformer_numbers(reading).tolist() == pd.factorize(pd.Series(names))[0].tolist()


@pytest.mark.parametrize(
    ("header", "cell", "days"),
    [
        ("Sampling point", "Valve 1", OWN_DAYS),
        ("Sample point", "P1", ROUNDS[0]),
        ("Equipment", "GC-7", ROUNDS[0]),
    ],
)
def test_a_valve_or_an_instrument_does_not_join_numbered_transformers(read, header, cell, days):
    assert read(text({"ID": COUNT, header: cell, "Date": days})).headers["id"] == "ID"


def test_monthly_files_show_together_what_comes_back(history):
    months = {
        f"{day}.csv": text({"ID": [1, 2, 3], "Kohde": ["K7", "K8", "K9"], "Date": day})
        for day in ROUNDS[::3]
    }
    assert transformer_numbers(history(months)).tolist() == [0, 1, 2] * 4


@pytest.mark.parametrize(
    ("header", "main", "other"),
    [
        ("Compartment", "Main tank", "Wender"),
        ("Compartment", "MAIN", "Switch tank"),
        ("Compartment", "", "Aux"),
        ("Apparatus type", "TRN", "LSW"),
        ("Equipment type", "Transformer", "Bushing W"),
        ("Component", "Main tank", "OLTC No. 2"),
        ("Osa", "Cuba principal", "Cámara de corte"),
        ("Location", "Hauptkessel", "Schaltgefäß"),
        ("部位", "本体", "切换开关"),
        ("Tank", "MT", "X1"),
        ("Remarks", "", "Tap changer"),
        ("Huomautus", "", "sample from diverter"),
    ],
)
def test_another_compartment_under_an_id_is_out_of_scope(read, header, main, other):
    days = [*ROUNDS[:6], ROUNDS[5]]
    reading = read(text({"id": [*UNITS[:6], "TX3"], "Date": days, header: [main] * 6 + [other]}))
    assert reading.reasons().dropna().to_dict() == {6: f"out of scope: {other} is not a main tank"}


@pytest.mark.parametrize(
    ("header", "usual", "last"),
    [
        ("Compartment", "Main tank", "Tank 2"),
        ("Compartment", "Main tank", "Phase B"),
        ("Compartment", "", "Pääsäiliö"),
        ("Sampling point", "Main tank", "Drain valve"),
        ("Sampling point", "Bottom", "Radiator"),
        ("Remarks", "Main tank", "Check again"),
        ("Remarks", "", "OLTC overhauled"),
        ("Sampled by", "JM", "PT"),
    ],
)
def test_other_words_leave_a_sample_in_scope(read, header, usual, last):
    reading = read(text({"id": UNITS, "Date": ROUNDS, header: [usual] * 11 + [last]}))
    assert reading.reasons().isna().all()


@pytest.mark.parametrize(
    ("ids", "aside"),
    [
        (["T1", "T1-DIV", "OLTC T1", "T1 Bushing H2", "T1 spare", "T1 B"], [1, 2, 3]),
        (["T1 Main tank", "T1 Wender", "T2 Wender", "T1 Tank 2"], [1]),
        (["North Main", "North Aux", "Cable Street T1", "T1"], []),
    ],
)
def test_a_part_in_the_id(read, ids, aside):
    assert read(text({"id": ids})).reasons().dropna().index.tolist() == aside


NAMES = ["Arcing", "middle temperature overheat", "NORMAL FUNCTION", "Partial discharges"]


@pytest.mark.parametrize(
    ("others", "header"),
    [
        ({}, "Type"),
        ({}, "Tulos"),
        ({"label": [3, 5, 0, 1]}, "Description"),
        ({"Fault": ["F3", "F5", "F0", "F1"]}, "Meaning"),
        ({"Duval": ["D2", "T3", "T1", "PD"]}, "Found"),
    ],
)
def test_a_column_of_fault_names_is_the_label(read, others, header):
    reading = read(text(others | {header: NAMES}))
    assert reading.headers["fault"] == header
    assert reading.table["fault"].tolist() == ["D2", "T2", "N", "PD"]


@pytest.mark.parametrize(
    "columns",
    [{"Bay": ["T1", "T2", "T3"]}, {"Status": ["Normal"] * 9 + ["Caution"]}, {"IEC": ["D1", "PD"]}],
)
def test_other_columns_are_not(read, columns):
    assert "fault" not in read(text(columns)).table


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (["DISCHARGE OF ENERGY", "Electrical discharge", "放电"], "discharge"),
        (["Heat", "heat", "THERMAL", "Overheating", "Falla térmica"], "thermal"),
        (["Wet paper", "WET  PAPER", "wet paper"], "Wet paper"),
        (["Overheating, high temp.", "Surchauffe haute température"], "T3"),
        (["Discharge, low intensity", "Разряды низкой энергии"], "D1"),
        (["中低温过热"], "中低温过热"),
        (["Thermal and electrical discharge"], "Thermal and electrical discharge"),
        (["Abnormal"], "Abnormal"),
    ],
)
def test_labels_of_one_meaning_are_one_class(read, labels, name):
    assert set(read(text({"Fault": labels})).table["fault"]) == {name}


def test_a_class_that_the_user_names_keeps_its_name(read):
    table = read(text({"Fault": ["T1", "heat", "D1"]}), labels={"T1": "Heat"}).table
    assert table["fault"].tolist() == ["Heat", "Heat", "D1"]


def test_every_language_uses_the_keys_of_english():
    def keys(language):
        return set(pd.json_normalize(language).columns)

    words = files("dgadiag.reading").joinpath("languages.toml").read_text("utf-8")
    languages = tomllib.loads(words)
    assert all(keys(language) <= keys(languages["en"]) for language in languages.values())


def test_a_dutch_file(read):
    header = (
        "Trafonummer;Monsterdatum;Waterstof;Methaan;Ethaan;Ethyleen;Acetyleen;Opmerking;Storing"
    )
    rows = [
        "T1;3 mei 2021;9;8;7;6;niet aangetoond;;Normaal",
        "T1;4 mrt 2022;9;8;7;6;5;Kiezer;Vlamboog",
    ]
    reading = read("\n".join([header, *rows]))
    assert reading.table["date"].dt.month.tolist() == [5, 3]
    assert reading.table[["c2h2", "fault"]].to_numpy().tolist() == [[0, "N"], [5, "D2"]]
    assert reading.reasons().notna().tolist() == [False, True]
