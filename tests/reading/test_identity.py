"""Which rows are one transformer, and which are not a main tank at all."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dgadiag.reading import possible_transformers, transformer_numbers
from dgadiag.splits import joined_groups


@pytest.fixture
def described(read):
    """Reads rows that have these cells, and then gases."""

    def described(header, *rows, **options):
        lines = [f"{row},{11 + 3 * n},7,{2 + n % 3},4,0" for n, row in enumerate(rows)]
        return read("\n".join([f"{header},h2,ch4,c2h6,c2h4,c2h2", *lines]), **options)

    return described


MAY, JUNE, JULY = "2022-05-20", "2022-06-20", "2022-07-20"


@pytest.mark.parametrize(
    ("header", "rows", "numbers"),
    [
        ("id", ["GT-1", "gt 1", "GT1", "1-11", "11-1", "-"], [0, 0, 0, 1, 2, -1]),
        ("id,Site", ["T1,Écluse", "T1,ECLUSE substation", "T1,Mill"], [0, 0, 1]),
        ("id,Location", ["T1,Mill (East)", "T1,Mill (West)", "T1,Mill (East)"], [0, 1, 0]),
        ("S/N,Plant", ["K7741,Old Quay", "K7741,Stores", "K7742,Stores"], [0, 0, 1]),
        ("S/N,Plant", ["1,Old Quay", "1,Stores"], [0, 1]),
        ("Asset,Serial", ["T1,K7741", "T1,K9000", "T2,000", "T3,000"], [0, 1, 2, 3]),
        ("Asset,Serial,Date", [f"T1,K77,{MAY}", f"T5,K77,{JUNE}", f"T5,,{JULY}"], [0, 0, 0]),
        ("Asset,Serial,Date", [f"T1,999,{MAY}", f"T5,999,{JUNE}", f"T1,999,{JULY}"], [0, 1, 0]),
        ("id,Phase", ["T1,A", "T1,B", "T1,A"], [0, 1, 0]),
        ("id,Sampling point", ["T1,Top", "T1,Bottom", "T1,Diverter"], [0, 0, 1]),
        (
            "id,date,Bölme",
            [f"T1,{MAY},Ana", f"T1,{MAY},Kademe", f"T1,{JUNE},Ana", f"T1,{JUNE},Kademe"],
            [0, 1, 0, 1],
        ),
    ],
)
def test_transformer_numbers(described, header, rows, numbers):
    assert transformer_numbers(described(header, *rows)).tolist() == numbers


@pytest.mark.parametrize(
    ("header", "cells", "aside"),
    [
        ("Punto", ["Cuba principal", "Conmutador", "Cuba principal"], [1]),
        ("Asset type", ["Power transformer", "Oil circuit breaker", "Transformer with OLTC"], [1]),
        ("Bagian", ["Tangki utama", "OLTC", "Tangki utama"], [1]),
        ("Location", ["Main tank", "HV bushing", ""], [1]),
        ("取样部位", ["本体", "有载分接开关", "本体"], [1]),
        ("Oil type", ["Type II", "MIDEL 7131", "Silicone"], [1, 2]),
        ("Medium", ["mineral", "natural ester", "mineral"], [1]),
        ("Tap changer", ["OLTC", "OLTC", "DETC"], []),
        ("Regulation", ["OLTC", "OLTC", "OLTC"], []),
        ("Remarks", ["main tank", "OLTC leak", "ester top-up"], []),
        ("Fault location", ["Tank", "Bushing", "Tap changer"], []),
        ("Substation", ["Cable Street", "Cable Street", "Cable Street"], []),
    ],
)
def test_other_equipment_and_fluids(described, header, cells, aside):
    reading = described(f"id,{header}", *(f"T1,{cell}" for cell in cells))
    assert reading.reasons().dropna().index.tolist() == aside
    numbers = transformer_numbers(reading)
    assert (numbers != numbers[0]).tolist() == [row in aside for row in range(3)]


def test_the_user_decides_what_a_compartment_is(described):
    rows = "T1,Main", "T1,LTC"
    assert described("id,Tank", *rows, columns={"compartment": ""}).reasons().dropna().empty
    named = described("id,Remarks", *rows, columns={"compartment": "Remarks"})
    assert named.reasons().dropna().to_dict() == {1: "out of scope: LTC is not a main tank"}
    assert described("id", "T1", "T1 OLTC", "Hill LTC").reasons().dropna().index.tolist() == [1]


@pytest.mark.parametrize(
    ("header", "rows", "found"),
    [
        ("Makine,Gün", [f"ZK-4,{MAY}", f"ZK-5,{MAY}", f"ZK-4,{JUNE}"], ("Makine", "Gün")),
        ("Kode Trafo,Hari", [f"Alpha,{MAY}", f"Beta,{JUNE}"], ("Kode Trafo", "Hari")),
        ("Matricola,Giorno", [f"482913,{MAY}", f"482913,{JUNE}"], ("Matricola", "Giorno")),
        ("ID,Objekt,Dag", [f"1,K4,{MAY}", f"2,K4,{JUNE}"], ("Objekt", "Dag")),
        (
            "Out,In,Mfg date",
            [f"{JUNE},{MAY},1999-01-01", f"{JULY},{JUNE},2001-01-01"],
            (None, "In"),
        ),
        ("Güç,Gün", [f"25000,{MAY}", f"25000,{JUNE}"], (None, "Gün")),
        ("Gerilim,Gün", [f"132kV,{MAY}", f"132kV,{JUNE}"], (None, "Gün")),
        ("Parti,Gün", [f"B1,{MAY}", f"B1,{MAY}", f"B2,{JUNE}", f"B2,{JUNE}"], (None, "Gün")),
        ("Sonuç,Gün", [f"T1,{MAY}", f"D2,{MAY}", f"T1,{JUNE}"], (None, "Gün")),
        ("Next sample due,Load", [f"{MAY},45000", f"{JUNE},45001"], (None, None)),
    ],
)
def test_ids_and_dates_under_unknown_headers(described, header, rows, found):
    reading = described(header, *rows)
    assert (reading.headers.get("id"), reading.headers.get("date")) == found
    assert all(f"{name!r} is read as" in " ".join(reading.notes) for name in found if name)
    refused = described(header, *rows, columns={"id": "", "date": ""})
    assert "id" not in refused.table and "date" not in refused.table


@pytest.mark.parametrize(
    ("header", "cell", "age"),
    [
        ("Baujahr", "1987", 35),
        ("Date of manufacture", "2015-02-01", 7),
        ("Commissioned", "03/2010", 12),
        ("Year", "2001", None),
        ("Manufacturer", "Acme", None),
    ],
)
def test_age_from_the_year_of_manufacture(described, header, cell, age):
    table = described(f"id,date,{header}", f"T1,{MAY},{cell}").table
    assert (table["age"][0] if "age" in table else None) == age


def test_small_numbers_are_ids_where_each_unit_resembles_itself(read):
    rng = np.random.default_rng(0)
    units = np.repeat(np.arange(1, 61), 4)
    levels = rng.lognormal(3, 1.5, (61, 5))[units] * rng.uniform(0.9, 1.1, (240, 5))
    table = pd.DataFrame(levels.round(), columns=["h2", "ch4", "c2h6", "c2h4", "c2h2"])
    table = table.assign(date=[MAY, JUNE, JULY, "2022-08-20"] * 60, Su=rng.integers(3, 30, 240))
    table["Toplam"] = levels.sum(axis=1).astype(int) // 10
    assert "id" not in read(table.to_csv(index=False)).table
    assert read(table.assign(Nesne=units).to_csv(index=False)).headers["id"] == "Nesne"


def groups_of(reading):
    rows = np.arange(len(reading.table))
    return joined_groups(rows, *possible_transformers(reading.identity))


def test_splits_part_local_names_by_site_and_join_what_may_be_one(described):
    rows = [f"T{unit},{site}" for site in ("Ashby", "Brook", "Cliff") for unit in (1, 2)]
    assert len(set(groups_of(described("id,site", *rows)))) == 6
    assert len(set(groups_of(described("id,site", *rows, "T1,Ashbye")))) == 6
    assert len(set(groups_of(described("id,site", *rows, "T1,")))) == 4
    moved = "K1,Ashby", "K1,Brook", "K2,Ashby", "K3,Ashby", "K4,Brook"
    assert len(set(groups_of(described("id,site", *moved)))) == 4


CELLS = [["T1", "t-1", "T2", ""], ["Mill", "Mill (E)", "Quay", ""], ["K100", "K200", "1", ""]]


@settings(max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(*map(st.sampled_from, [*CELLS, [MAY, JUNE]])), min_size=1, max_size=8))
def test_a_split_never_parts_a_history(described, rows):
    reading = described("Asset,Site,Serial,Date", *map(",".join, rows))
    numbers = transformer_numbers(reading)
    groups = pd.Series(groups_of(reading))[numbers >= 0]
    assert (groups.groupby(numbers[numbers >= 0]).nunique() == 1).all()
