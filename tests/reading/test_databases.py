"""Exports of laboratory databases, with one result in each row."""

import pandas as pd
import pytest

from dgadiag.errors import InputError

GASES = ["h2", "ch4", "c2h6", "c2h4", "c2h2"]
TESTS = ["Wasserstoff", "Methan", "Ethan", "Ethylen", "Acetylen"]
SAMPLES = {
    ("WERK-TR1", "2022-04-19"): [14, 5, 3, 2, 0],
    ("WERK-TR2", "2022-04-19"): [19, 8, 2, 4, 0],
    ("WERK-TR1", "2023-04-18"): [280, 61, 8, 90, 133],
    ("WERK-TR2", "2023-04-18"): [17, 7, 2, 5, 0],
}


@pytest.fixture
def export():
    rows = [
        {"Probe": 70 + number, "Anlage": unit, "Datum": day, "Prüfung": test, "Wert": value}
        for number, ((unit, day), gases) in enumerate(SAMPLES.items())
        for test, value in [("Nehmer", "Gruppe 4"), ("Wasser", 9), *zip(TESTS, gases, strict=True)]
    ]
    return pd.DataFrame(rows)


def samples(reading):
    table = reading.table
    keys = zip(table["id"], reading.date_text, strict=True)
    return dict(zip(keys, table[GASES].to_numpy().tolist(), strict=True))


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows,
        lambda rows: rows.assign(Ergebnis_Nr=range(4000, 4028), Eingabe=rows["Wert"]),
        lambda rows: rows.assign(Rohwert=rows.index * 3.5, Temperatur=rows["Probe"] - 30),
        lambda rows: rows.assign(Einheit=["ppm"] * 14 + ["NONE"] * 7 + ["µL/L"] * 7),
        lambda rows: rows.assign(Stelle=rows.index % 7, Grenzwert=rows.index % 7 * 50),
        lambda rows: rows.assign(Erfasst=["2023-05-02"] * 26 + ["2023-05-03"] * 2),
        lambda rows: rows.assign(Methode=["-", "KF", *["GC"] * 5] * 4),
        lambda rows: pd.DataFrame("x", rows.index, [f"f{n}x" for n in range(60)]).join(rows),
        lambda rows: pd.concat([rows[:1]] * 210 + [rows]),
        lambda rows: rows.sort_values(["Prüfung", "Anlage"]),
    ],
)
def test_other_columns_and_tests_do_not_matter(read, export, change):
    reading = read(change(export).to_csv(index=False))
    assert samples(reading) == SAMPLES and reading.table["Wasser"].eq(9).all()


def test_a_gas_that_was_measured_again_is_kept(read, export):
    table = read(pd.concat([export, export[-1:].assign(Wert=40)]).to_csv(index=False)).table
    assert table["c2h2"].tolist() == [0, 0, 133, 0, 40]


def headed(rows, **options):
    return rows.to_csv(index=False), options


ADVICE = {
    "--column result=HEADER": (
        lambda rows: rows.rename(columns={"Wert": "A"}).assign(B=rows.index**2),
        lambda rows: headed(rows, columns={"result": "A"}),
    ),
    "Add a column that numbers the samples": (
        lambda rows: rows.drop(columns=["Probe", "Datum"]).drop(index=3),
        lambda rows: headed(rows.assign(Lauf=rows.index // 7)),
    ),
    "Convert them to one": (
        lambda rows: rows.assign(Einheit=["ppm"] * 21 + ["ppb"] * 7),
        lambda rows: headed(rows.assign(Einheit="ppm")),
    ),
    "Name its gas": (
        lambda rows: rows.assign(Prüfung=rows["Prüfung"].mask(rows.index == 3)),
        lambda rows: headed(rows.fillna("Methan")),
    ),
    "--column c2h2=NAME": (
        lambda rows: rows.replace("Acetylen", "AZ"),
        lambda rows: headed(rows, columns={"c2h2": "AZ"}),
    ),
    "--column h2=NAME": (
        lambda rows: rows.replace(TESTS, ["G1", "G2", "G3", "G4", "G5"]),
        lambda rows: headed(rows, columns={gas: f"G{n}" for n, gas in enumerate(GASES, 1)}),
    ),
    "--column c2h2='Acetylen (mg/kg)'": (
        lambda rows: rows.assign(Einheit=(["ppm"] * 6 + ["mg/kg"]) * 4),
        lambda rows: headed(rows, columns={"c2h2": "Acetylen (mg/kg)"}),
    ),
}


@pytest.mark.parametrize("advice", ADVICE)
def test_the_advice_in_a_refusal_works(read, export, advice):
    spoil, follow = ADVICE[advice]
    with pytest.raises(InputError) as refusal:
        read(spoil(export).to_csv(index=False))
    assert advice in str(refusal.value)
    text, options = follow(spoil(export))
    assert read(text, **options).table["c2h2"].tolist() == [0, 0, 133, 0]


def test_the_advice_to_add_a_header_works(read, export):
    with pytest.raises(InputError, match="Add a header row"):
        read(export.to_csv(index=False, header=False))
    assert samples(read(export.to_csv(index=False))) == SAMPLES
