import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgadiag.classical import METHODS
from dgadiag.classical.keygas import PAPER
from dgadiag.classical.method import BLOCK, gases_of
from dgadiag.classical.npr import scores
from dgadiag.classical.pentagons import centroid
from dgadiag.classical.ratios import RatioMethod
from dgadiag.classical.scoring import ZONES, abstains, class_of, family_of
from dgadiag.dga.names import KEY_GASES
from dgadiag.reading import read_samples


def table(*rows, **others):
    return pd.DataFrame(rows, columns=KEY_GASES, dtype=float).assign(**others)


def zone(key, *gases, **others):
    return METHODS[key].classify(table(gases, **others))[0]


# Rows right on dgalab-386, dgalab-589 and dgalab-extra, from an independent implementation.
COUNTS = {
    "duval1": (230, 369, 137),
    "pentagon1": (230, 363, 130),
    "iec60599": (167, 266, 99),
    "iec599": (188, 323, 133),
    "rogers3": (113, 223, 108),
    "rogers4": (170, 277, 105),
    "iec_refined": (246, 395, 145),
    # The reference has 235 and 372: one sample has a 0/0 ratio, and gets no diagnosis here.
    "rogers_refined": (234, 371, 133),
    "npr": (331, 471, 138),
}


def test_reference_counts(real_data):
    sets = [read_samples(f"dgalab-{name}") for name in ("386", "589", "extra")]

    def right(key, rows):
        return (rows["fault"] == [class_of(z) for z in METHODS[key].classify(rows)]).sum()

    assert {key: tuple(right(key, rows) for rows in sets) for key in COUNTS} == COUNTS
    assert [(METHODS["duval1"].classify(rows) == "DT").sum() for rows in sets[:2]] == [15, 26]


def test_worked_cases(real_data):
    cases = pd.read_csv(real_data / "classical-cases.csv")
    disputed = cases["source"].str.extract(r"MISMATCH: sheet gives (.+)\]")[0]
    assert disputed.isna().sum() == 72
    found = []
    for row, name in enumerate(cases["method"]):
        key = name.replace("triangle", "duval").split("_")[0]
        method, gases = METHODS[key], gases_of(cases.iloc[[row]])
        if name.startswith("triangle"):
            code = method.locate(gases)
        elif name.endswith("ratios_only"):
            code = RatioMethod.codes(method, gases)
        else:
            code = method.codes(gases)
        found.append(method.zones[code[0]])
    assert found == list(disputed.fillna(cases["expected"]))


@pytest.mark.parametrize(
    ("gases", "expected"),
    [
        ((134, 13, 267, 0.001, 0.001), "PD ND PD D1 PD"),
        ((843, 133, 12, 168, 385), "D2 D2 D2 D2 D1"),
        ((19, 12, 2, 8, 63), "D1 D2 D2 D2 D2"),
        ((9, 38, 93, 8, 0.001), "T1 T1 T1 T1 T1"),
        ((200, 700, 250, 740, 1), "T2 ND T2 T2 T2"),
        ((860, 1670, 30, 2050, 40), "T3 T3 T3 T3 T3"),
    ],
)
def test_answers_of_dgalab(gases, expected):
    keys = ("iec599", "rogers4", "iec_refined", "rogers_refined", "npr")
    assert [zone(key, *gases) for key in keys] == expected.split()


def test_worked_figures():
    # The constants are rounded, T2's smallest variance to two digits.
    score = scores(gases_of(table((200, 700, 250, 740, 1))))
    assert np.exp([score["thermal"][0], score["T2"][0]]) == pytest.approx([6.09, 11.8], rel=0.01)
    point = centroid(gases_of(table((31, 192, 130, 31, 0))))[:, 0]
    assert point == pytest.approx([-17.3, -9.1], abs=0.05)


def test_a_lone_gas_lies_a_third_of_the_way_along_its_axis():
    assert centroid(gases_of(table((50, 0, 0, 0, 0))))[:, 0] == pytest.approx([0, 100 / 3])
    assert zone("pentagon1", 50, 0, 0, 0, 0) == "S"
    assert zone("pentagon1", 0, 0, 0, 0, 50) == "D1"


@pytest.mark.parametrize("key", METHODS)
def test_zero_and_missing_gases(key):
    assert zone(key, 200, 50, 5, 0, 300) != "N"
    assert abstains(zone(key, 0, 0, 0, 0, 0))
    assert abstains(zone(key, 200, np.nan, 5, 10, 300))
    assert len(METHODS[key].classify(table())) == 0


def test_x_over_zero_is_infinite():
    assert zone("iec60599", 100, 200, 0, 600, 5) == "T3"


@pytest.mark.parametrize("key", ["iec_refined", "rogers_refined"])
@pytest.mark.parametrize("gases", [(900, 100, 0, 0, 0), (900, 200, 20, 0, 0), (0, 9, 7, 0, 0)])
def test_zero_over_zero_is_never_arcing(key, gases):
    assert zone(key, *gases) == "ND"


def test_a_ratio_on_its_limit_is_not_lost_to_rounding():
    assert 0.21 / 1.05 < 0.2
    assert zone("iec60599", 100, 5, 1.05, 0.21, 0) == "ND"
    assert zone("iec60599", 100, 5, 1.05, 0.209, 0) == "PD"


def test_triangles_4_and_5_answer_only_after_their_zones_of_triangle_1():
    rows = table(
        (900, 99, 9, 1, 0), (9, 90, 9, 10, 0), (9, 70, 9, 30, 0), (9, 30, 9, 70, 0), (9, 9, 9, 9, 9)
    )
    assert list(METHODS["duval1"].classify(rows)) == ["PD", "T1", "T2", "T3", "D2"]
    assert list(METHODS["duval4"].classify(rows).notna()) == [True, True, True, False, False]
    assert list(METHODS["duval5"].classify(rows).notna()) == [False, False, True, True, False]


def test_carbon_oxides():
    assert zone("keygas", 20, 5, 2, 9, 0, co=900) == "T-paper"
    oxides = pd.DataFrame({"co": [1200, 300, 900, 900, np.nan], "co2": [3000, 600, 11e3, 5e3, 9]})
    notes = pd.Series(PAPER.classify(oxides)).astype("str").fillna("")
    assert list(notes) == ["involved", "", "ageing", "", ""]


@given(st.tuples(*[st.integers(0, 12)] * 5), st.sampled_from([0.07, 0.3, 1000]))
def test_shares_and_ratios_ignore_scale(gases, factor):
    rows = table(gases, tuple(ppm * factor for ppm in gases))
    for key in METHODS.keys() - {"npr", "doernenburg", "verdict"}:
        first, second = METHODS[key].classify(rows).codes
        assert first == second, key


def test_rows_do_not_affect_each_other():
    rows = table(*np.random.default_rng(0).lognormal(3, 2, (BLOCK + 50, 5)).round())
    for method in METHODS.values():
        assert method.classify(rows)[-100:].equals(method.classify(rows.tail(100)))


def test_scoring():
    assert {z for method in METHODS.values() for z in method.zones} <= ZONES.keys()
    zones = ["T3-H", "S", "DT", "D1/D2", "ND", "N"]
    assert list(map(class_of, zones)) == ["T3", None, None, None, None, "N"]
    assert list(map(family_of, zones)) == ["thermal", "thermal", None, "discharge", None, "N"]
    assert list(filter(abstains, zones)) == ["ND"]
