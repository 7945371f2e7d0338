from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest

from dgadiag.classical import METHODS
from dgadiag.classical.method import gases_of
from dgadiag.classical.screening import Screen
from dgadiag.classical.verdict import excesses, rivals, verdicts
from dgadiag.dga.names import CLASSES, KEY_GASES
from dgadiag.reading import read_samples

HEALTHY = {"h2": 5, "ch4": 2, "c2h6": 1, "c2h4": 1, "c2h2": 1}
SEALED = {"o2": 2000, "n2": 50_000}
VERDICT = METHODS["verdict"]


def screen(age=np.nan, **gases):
    return Screen(gases_of(pd.DataFrame([HEALTHY | gases])), np.array([age], float))


@pytest.mark.parametrize(
    ("sample", "status"),
    [
        ({}, 1),
        ({"h2": 40}, 1),
        ({"h2": 40.1}, 2),
        ({"h2": 90}, 2),
        ({"h2": 91}, 3),
        ({"h2": 80, **SEALED}, 1),
        ({"h2": 80, "o2": 10_000, "n2": 50_000}, 1),
        ({"h2": 80, "o2": 10_001, "n2": 50_000}, 2),
        ({"h2": 80, "o2": 0, "n2": 0}, 2),
        ({"h2": 80, "o2": 2000}, 2),
        ({"c2h2": 3}, 2),
        ({"c2h2": 3, **SEALED}, 3),
        ({"c2h2": 3, "age": 31, **SEALED}, 2),
        ({"c2h2": 3, "age": 30, **SEALED}, 3),
        ({"c2h4": 45, "age": 0.5, **SEALED}, 3),
        ({"c2h4": 45, "age": 9.5, **SEALED}, 3),
        ({"c2h4": 45, "age": 10, **SEALED}, 1),
        ({"ch4": 40, "age": 35}, 3),
        ({"co": 550}, 2),
        ({"co2": 7500}, 3),
    ],
)
def test_status(sample, status):
    assert screen(**sample).status()[0] == status


def test_a_healthy_unit_is_normal_whatever_the_triangle_says():
    rows = pd.DataFrame([HEALTHY])
    assert (METHODS["duval1"].classify(rows)[0], VERDICT.classify(rows)[0]) == ("D2", "N")


@pytest.mark.parametrize("gases", [{"co2": 9000}, {"co": 2000}, {"c2h2": 2.5, **SEALED}])
def test_carbon_oxides_and_traces_name_no_fault_whatever_the_status(gases):
    assert screen(**gases).status()[0] == 3
    assert VERDICT.classify(pd.DataFrame([HEALTHY | gases]))[0] == "N"


def test_no_discharge_without_acetylene():
    rng = np.random.default_rng(0)
    ppm = rng.lognormal(3, 2.5, (5000, 4)) * (rng.random((5000, 4)) < 0.6)
    rows = pd.DataFrame(ppm, columns=KEY_GASES[:4]).assign(c2h2=rng.choice([0, 0.1, 0.9], 5000))
    assert {"D1", "D2"} <= set(METHODS["iec_refined"].classify(rows))
    assert set(VERDICT.classify(rows[rows["h2"] > 40])) == {"PD", "T1", "T2", "T3"}


@pytest.fixture
def samples():
    ppm = np.random.default_rng(0).lognormal([3, 2.5, 2, 2.5, 0, 5], 1.5, (600, 6))
    return pd.DataFrame(ppm, columns=[*KEY_GASES, "co"])


def test_the_vote_equals_a_count_by_hand(samples):
    samples = samples[(samples["h2"] > 40) & (samples["c2h2"] >= 1)]
    voters = ("npr", "iec_refined", "duval1", "pentagon1", "rogers3")
    ballots = zip(*(METHODS[key].classify(samples) for key in voters), strict=True)
    counted = [Counter(z for z in row if z in CLASSES[1:]).most_common(1)[0][0] for row in ballots]
    assert list(VERDICT.classify(samples)) == counted


def test_rivals_equal_diagnosing_each_erroneous_sample_anew(samples):
    whole = Screen(gases_of(samples), np.full(len(samples), np.nan))
    verdict = verdicts(whole.gases, excesses(whole))
    errors = product([0.85, 1.15], repeat=5)
    anew = [VERDICT.classify(samples * np.array([*factors, 1])).codes for factors in errors]
    others = [sorted(row[row != own]) for row, own in zip(np.transpose(anew), verdict, strict=True)]
    expected = [Counter(codes).most_common(1)[0][0] if codes else 0 for codes in others]
    assert list(rivals(whole.gases, excesses(whole), verdict)) == expected
    assert 0 < np.count_nonzero(expected) < len(samples)


def test_few_real_faults_are_called_normal(real_data):
    assert (VERDICT.classify(read_samples("dgalab-589")) == "N").mean() <= 0.03


def test_the_verdict_beats_the_triangle_on_rows_it_was_not_chosen_on(real_data):
    cases = read_samples(real_data / "other-fleets/ncepr-cases.csv").groupby("id").tail(1)
    assert len(cases) == 107
    for rows in (read_samples("dgalab-extra"), cases):
        ours, duval = (
            rows["fault"] == np.asarray(METHODS[key].classify(rows))
            for key in ("verdict", "duval1")
        )
        assert ours.mean() > duval.mean()
        assert (
            ours.groupby(rows["fault"]).mean().mean() > duval.groupby(rows["fault"]).mean().mean()
        )
