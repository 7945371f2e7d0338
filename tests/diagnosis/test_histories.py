"""Each kind of history, at several sizes and spacings and with noise, judged by its last sample."""

import re

import numpy as np
import pandas as pd
import pytest

from dgadiag.classical.screening import SCREENED
from dgadiag.diagnosis import diagnose
from dgadiag.reading import read_file


def ppm(*gases):
    """H2, CH4, C2H6, C2H4, C2H2, CO and CO2; those left out are 0."""
    return np.pad(np.array(gases, float), (0, len(SCREENED) - len(gases)))


OIL = ppm(14, 8, 6, 4, 0, 220, 2400)
ARC, HEAT, CORONA = ppm(170, 45, 5, 70, 95), ppm(12, 30, 9, 42), ppm(130, 10, 2)
ETHANE, CO = ppm(0, 0, 1), ppm(0, 0, 0, 0, 0, 1)
NO_OXIDES = np.array([1] * 5 + [np.nan] * 2)
ACT, URGENT, CALM = {"act"}, {"act", "investigate"}, {"watch", "routine"}


def every(days, *samples):
    return [(days * number, gases) for number, gases in enumerate(samples)]


def daily(days, gases, step=1):
    return [(day, gases(day)) for day in np.arange(0, days, step)]


def degassed_at(day, before, after):
    return lambda now: before if now < day else 0.04 * before + after(now - day)


def sampled(gap, size):
    """Name: the history, the priorities that are right, and a pattern for the finding."""
    arc, heat, corona, old = size * ARC, size * HEAT, size * CORONA, OIL + 9 * size * HEAT
    stable = [old] * (3 + 740 // gap)
    years = np.arange(0, 9 * 365, gap) / 365
    leak = [OIL + ppm(-6, 0, 0, 3, size * c2h2) for c2h2 in (24, 31, 26, 35, 28, 33, 50)]
    arced, clean = [OIL, OIL, OIL + arc], 0.04 * (OIL + arc)
    cases = {
        "arc that stays": ([*arced, OIL + arc], ACT, r"Arcing.*C2H2 up \d+ ppm in \d+"),
        "arc that fades": ([*arced, OIL + 0.3 * arc], URGENT, "C2H2"),
        "arc, then one clean sample": ([*arced, OIL + arc, OIL], URGENT, ""),
        "arc, stable for two years": (arced + [OIL + arc] * (2 + 740 // gap), {"watch"}, "C2H2 at"),
        "arc, degassed, unconfirmed": ([*arced, clean], ACT, "^Suspect sample"),
        "arc, degassed, and gone": ([*arced, clean, clean + 0.1 * OIL], CALM, ""),
        "arc, degassed, and back": ([*arced, clean, 0.2 * OIL + arc / 2], ACT, "C2H2 up"),
        "paper gives gas back": (
            [*arced, clean, clean + 0.03 * arc, clean + 0.05 * arc, clean + 0.055 * arc],
            CALM | {"investigate"},
            "",
        ),
        "heat, degassed, and back": ([*stable, 0.3 * old, 0.7 * old], ACT, "C2H4 up"),
        "partly degassed, and back": (
            [*stable, 0.6 * old, old * np.where(HEAT > 0, 1, 0.65)],
            URGENT,
            "C2H4 up",
        ),
        "back, with no oxides to tell": (np.array([*stable, old / 9, old]) * NO_OXIDES, ACT, ""),
        "spoilt sample": ([*stable, old / 9, old], {"watch"}, "C2H4 at"),
        "rise over old gas": ([*stable, old * (1 + 0.25 * (HEAT > 0))], URGENT, "C2H4 up"),
        "old gas": (stable, {"watch"}, r"C2H4 at \d"),
        "steady heat": ([OIL + heat * year for year in years], URGENT, r"C2H4 up .* years"),
        "steady corona": ([OIL + corona * year for year in years], URGENT, r"H2 up .* years"),
        "steady sparks": ([OIL + arc * year / 35 for year in years], URGENT, "C2H2 up"),
        "growing heat": ([OIL + 3 * heat * 1.16**year for year in years], URGENT, "C2H4 up"),
        "climb that ended": ([OIL + heat * min(year, 4) for year in years], {"watch"}, ""),
        "climb, last value low": ([*(OIL + heat * year for year in years), OIL], URGENT, "Before"),
        "one value too high": ([OIL, OIL, OIL + 9 * heat * (HEAT > 40), OIL], CALM, "the C2H4 of"),
        "one value too low": ([*stable, old * (HEAT < 40), old], {"watch"}, "the C2H4 of 0 ppm"),
        "rise after an odd value": ([OIL, OIL, OIL + 30 * heat, OIL + 3 * heat], URGENT, ""),
        "stable ethane": ([OIL + 1200 * size * ETHANE] * 3, {"watch"}, "C2H6 at"),
        "a little ethane": ([OIL + 60 * ETHANE] * 3, {"routine"}, "No clear fault; C2H6 at"),
        "tap changer": (leak, {"investigate"}, "tap changer.*C2H2 up"),
        "arc beside a leak": ([*leak, leak[-1] + arc / 2], ACT, ""),
        "first acetylene": ([OIL, OIL, OIL + ppm(0, 0, 0, 0, 1.2)], {"watch"}, "C2H2 up 1"),
        "new transformer": (
            [OIL / 9, OIL / 8, OIL / 4 + ppm(25, 6, 1, 5, 1.7)],
            {"investigate"},
            "C2H2 up",
        ),
        "stable acetylene": ([OIL + ppm(0, 0, 0, 0, 6)] * 4, {"watch"}, "C2H2 at"),
        "ethylene and oxides": ([OIL + ppm(0, 0, 0, 75, 0, 500)] * 4, {"watch"}, "C2H4 at"),
        "hot paper": (
            [OIL + size * CO * co for co in (0, 0, 900, 2100)],
            {"investigate"},
            "overheating of paper; CO up .* CO2/CO at",
        ),
        "one jump of CO": ([OIL, OIL, OIL + 800 * size * CO], {"watch"}, "CO up"),
        "old paper": ([OIL * ppm(1, 1, 1, 1, 1, 6, 5)] * 4, {"routine"}, "Carbon oxides only"),
    }
    return {name: (every(gap, *samples), *rest) for name, (samples, *rest) in cases.items()}


def monitored(step, size):
    arc, heat, old = size * ARC, size * HEAT, OIL + 2 * size * HEAT
    cases = {
        "regrowth": (64, degassed_at(60, OIL + 3 * arc, lambda days: days * arc / 20), ACT),
        "regrowth of old gas": (125, degassed_at(110, old, lambda days: days * heat / 10), URGENT),
        "regrowth after slow degassing": (
            215,
            lambda day: old * 0.97 ** np.clip(day - 100, 0, 95) + max(day - 195, 0) * heat / 12,
            URGENT,
        ),
        "degassed and clean": (130, degassed_at(60, OIL + arc, lambda days: 0), CALM),
        "quick rise": (47, lambda day: OIL + max(day - 40, 0) * size * ppm(11, 0, 0, 2), URGENT),
        "slow rise": (500, lambda day: OIL + heat * day / 365, URGENT),
        "step that stays": (300, lambda day: OIL + arc * (day > 30), ACT),
        "dropout": (140, lambda day: old * (0.02 if 100 < day < 130 else 1), {"watch"}),
        "load cycle": (140, lambda day: old * (1 + 0.1 * np.sin(day)), {"watch"}),
    }
    return {name: (daily(days, log, step), right, "") for name, (days, log, right) in cases.items()}


VARIANTS = [sampled(gap, size) for gap, size in [(91, 1), (182, 2.5), (350, 1.4)]]
VARIANTS += [monitored(step, size) for step, size in [(1, 1), (0.5, 1.2)]]


def last_rows(folder, seed=0, noise=0.02):
    """The last row of each history, by its kind and variant."""
    rng = np.random.default_rng(seed)
    rows = [
        (f"{name}/{number}", day, *gases * rng.lognormal(0, noise, len(SCREENED)))
        for number, cases in enumerate(VARIANTS)
        for name, (history, _, _) in cases.items()
        for day, gases in history
    ]
    table = pd.DataFrame(rows, columns=["id", "date", *SCREENED]).round(1)
    table["date"] = pd.Timestamp("2012-03-04") + pd.to_timedelta(table["date"], "D")
    table.to_csv(folder / "histories.csv", index=False)
    diagnosed = diagnose(read_file(folder / "histories.csv")).table
    return diagnosed.drop_duplicates("id", keep="last").set_index("id")


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    return last_rows(tmp_path_factory.mktemp("histories"))


@pytest.mark.parametrize("name", VARIANTS[0] | VARIANTS[-1])
def test_each_kind_of_history(judged, name):
    for number, cases in enumerate(VARIANTS):
        if name in cases:
            _, right, pattern = cases[name]
            priority, finding = judged.loc[f"{name}/{number}", ["priority", "finding"]]
            assert priority in right and re.search(pattern, finding), (number, priority, finding)


def test_a_climb_is_told_by_its_gas_rise_and_period(followed):
    table = followed(*((365.25 * year, 20, 30, 9, 6 + 28 * year, 0) for year in range(12)))
    assert table["finding"].iloc[-1].endswith("; C2H4 up 308 ppm in 11 years")


def test_the_error_shrinks_as_samples_agree(followed):
    def priority(*ethylene):
        return followed(*((400 * i, 90, 300, 90, ppm, 0) for i, ppm in enumerate(ethylene)))[
            "priority"
        ].iloc[-1]

    assert priority(900, 901, 899, 900, 900, 1010) == "investigate"
    assert priority(900, 780, 910, 800, 900, 1010) == "watch"


@pytest.mark.parametrize(
    ("limits", "last"),
    [
        (None, (400, 3000, 900, 5210, 0)),
        ({"extreme_rise": {"h2": 20}}, (420, 3000, 900, 5000, 0)),
        ({"extreme": {"c2h6": 800}}, (400, 3000, 900, 5000, 0)),
    ],
)
def test_an_extreme_is_act_even_within_measurement_error(followed, limits, last):
    table = followed((0, 400, 3000, 900, 5000, 0), (900, *last), limits=limits)
    assert table["priority"][1] == "act" and "extreme" in table["finding"][1]
