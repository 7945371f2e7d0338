"""Each kind of history, with the priority that an engineer would give it."""

import numpy as np
import pytest

from dgadiag.diagnosis import diagnose
from dgadiag.diagnosis.fleet import rank_fleet
from dgadiag.diagnosis.priority import INVESTIGATE, WATCH
from dgadiag.reading import read_file

CLEAN = (12, 6, 4, 3, 0)
HOT = (220, 610, 190, 1150, 4)
URGENT = {"act", "investigate"}


def last(table, *columns):
    return table.iloc[-1][list(columns)].tolist()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ((20, 150, 480, 25, 0), (85, 163, 530, 55, 42)),
        ((90, 520, 170, 1300, 3), (330, 560, 165, 1390, 110)),
        (CLEAN, (60, 14, 5, 19, 17)),
    ],
)
def test_new_arcing_is_read_from_the_gas_that_was_added(followed, old, new):
    table = followed((-500, *old), (300, *old), (340, *new))
    assert last(table, "verdict", "priority", "resample_by") == ["D2", "act", "2015-12-10"]
    assert table["priority"][1] not in URGENT
    assert "out of service" in table["action"][2]


def test_high_but_stable_gas_is_only_watched(followed):
    scatter = [1, 1.06, 0.95, 1.07, 0.96, 1.05]
    table = followed(*((250 * i, *(f * np.array(HOT)).round()) for i, f in enumerate(scatter)))
    assert list(table["priority"]) == ["act", "investigate", "investigate"] + ["watch"] * 3
    assert set(table["status"]) == {3}
    assert "C2H4 at 1,208 ppm" in table["finding"][5]


@pytest.mark.parametrize("before", [[], [(-365, *CLEAN)]], ids=["first sample", "after clean oil"])
def test_a_resample_clears_nothing_and_two_stable_years_do(followed, before):
    table = followed(*before, *((day, *HOT) for day in (0, 4, 30, 130, 700, 770)))
    held = "act" if before else "investigate"
    assert list(table["priority"][-6:]) == ["act", "act", "act", held, held, "watch"]


def test_a_climb_in_steps_within_measurement_error_is_found(followed):
    climb = ((91 * i, 30, 40, 20, round(300 * 1.06**i), 0) for i in range(6))
    table = followed((-800, 30, 40, 20, 300, 0), *climb)
    assert table["priority"][2] == "watch"
    assert table["priority"][6] in URGENT


def test_the_same_rise_is_graver_in_a_month_than_in_a_year(followed):
    warm = (50, 60, 20, 50, 0)
    priorities = [followed((0, *CLEAN), (day, *warm))["priority"][1] for day in (28, 365)]
    assert priorities == ["act", "investigate"]


def test_a_second_burst_of_acetylene_is_new_gas(followed):
    table = followed(*((400 * i, 30, 9, 4, 12, ppm) for i, ppm in enumerate([30, 14, 8, 32])))
    assert list(table["priority"][2:]) == ["watch", "act"]


@pytest.mark.parametrize(
    "acetylene", [(0, 0, 0.3), ("<2", "<2", 2), (0, 0.9, 0.6), ("<5", "<5", 5.5), (0, 0, 1)]
)
def test_traces_are_no_fault_and_not_urgent(followed, acetylene):
    table = followed(*((200 * i, *CLEAN[:4], ppm) for i, ppm in enumerate(acetylene)))
    priority = "watch" if acetylene[-1] >= 1 else "routine"
    assert last(table, "status", "verdict", "priority") == [3, "N", priority]


def test_carbon_oxides_alone_name_no_fault(followed):
    table = followed((0, *CLEAN, 300), (60, *CLEAN, 1900))
    assert last(table, "status", "verdict", "priority") == [3, "N", "watch"]
    assert table["finding"][1].startswith("Carbon oxides only")


@pytest.mark.parametrize(
    ("old", "new"),
    [((9, 80, 600, 9, 0), (9, 80, 1000, 9, 0)), ((9, 80, 50, 800, 0), (9, 80, 50, 1000, 0))],
)
def test_extreme_values_call_for_action(followed, old, new):
    table = followed((0, *old), (400, *new))
    assert table["priority"][1] == "act"
    assert table["reason"][1].startswith("extreme") and "extreme" in table["finding"][1]


def test_a_resample_that_confirms_a_rise_keeps_the_status(followed):
    def statuses(*hydrogen):
        return list(followed(*((day, h2, 3, 2, 2, 0) for day, h2 in hydrogen))["status"])

    assert statuses((0, 4), (40, 36), (52, 35), (68, 37)) == [1, 2, 2, 2]
    assert statuses((0, 4), (40, 36), (52, 9)) == [1, 2, 1]
    assert statuses((0, 4), (40, 36), (100, 36)) == [1, 2, 1]


def test_the_limits_for_a_high_ratio_hold_while_it_hovers(followed):
    oxygen = [9000, 10_500, 9500, 9000, 4000]
    table = followed(*((200 * i, 9, 70, 9, 9, 0, 99, o2, 50_000) for i, o2 in enumerate(oxygen)))
    assert list(table["status"]) == [1, 3, 3, 3, 1]


SEALED, AIRED = (520, 2500, 55_000), (4, 30, 25, 90, 0, 60, 27_000, 68_000)


@pytest.mark.parametrize("spoilt", [1, 2])
def test_samples_spoilt_by_air_clear_nothing(followed, spoilt):
    bad = [(400 + 100 * i, *AIRED) for i in range(spoilt)]
    table = followed((0, *CLEAN, *SEALED), (300, *HOT, *SEALED), *bad)
    assert last(table, "priority") == ["act"]
    assert table["finding"].iloc[-1].startswith("Suspect sample: air got in. Before it: Thermal")


def test_the_gas_that_is_back_after_a_spoilt_sample_is_no_rise(followed):
    old = (60, 70, 80, 45, 0, *SEALED)
    table = followed((0, *old), (365, *old), (500, 3, 9, 20, 9, 0, *AIRED[5:]), (520, *old))
    assert list(table["priority"]) == ["routine", "routine", "watch", "routine"]
    assert table["action"][2] == "Resample within a month"
    assert table["status"][3] == 1


def test_history_restarts_after_degassing(followed):
    regrowth = [(500 + 35 * i, 3 + 9 * i, 2 + 11 * i, 1 + i, 2 + 14 * i, 0) for i in range(4)]
    degassed = followed((0, *HOT), (330, *(1.6 * np.array(HOT))), *regrowth)
    fresh = followed((330, *regrowth[0][1:]), *regrowth)
    columns = "status", "verdict", "priority", "finding", "reason"
    assert last(degassed, *columns) == last(fresh, *columns)
    assert last(degassed, "status", "priority") == [3, "investigate"]
    assert (
        degassed["priority"][2] == "act" and "unless the oil was degassed" in degassed["finding"][2]
    )


def test_an_incomplete_row_clears_nothing(followed):
    table = followed((0, *CLEAN), (300, *HOT), (450, 95, "", "", "", ""), (460, 5, "", 1, 1, 0))
    assert list(table["priority"]) == ["routine", "act", "act", "act"]


def test_numbered_samples_without_dates_are_taken_in_that_order(diagnosed):
    rows = [f"{name},{n},{','.join(map(str, HOT))}" for name in "AB" for n in (3, 2, 1)]
    found = diagnosed("id,Test no,h2,ch4,c2h6,c2h4,c2h2", *rows)
    assert list(found.table["priority"][:3]) == ["watch", "investigate", "act"]
    assert list(rank_fleet(found).index) == [0, 3]
    assert found.table["resample_by"].isna().all()


def monitor(days, per_day, extra=lambda day: 0, seed=0):
    """Noisy readings of healthy oil, with `extra` ppm on top."""
    rng = np.random.default_rng(seed)
    for day in np.arange(0, days, 1 / per_day):
        ppm = (np.array([15, 10, 8, 6, 0.2]) + extra(day)) * rng.lognormal(0, 0.08, 5)
        yield day, *(ppm + rng.uniform(0, [3, 6, 2, 1, 0.5])).round(1)


@pytest.mark.parametrize("per_day", [1, 4, 24])
def test_a_monitor_ignores_noise_and_acts_on_a_runaway(followed, per_day):
    table = followed(
        *monitor(62, per_day, lambda day: max(day - 50, 0) * np.array([9, 7, 1, 6, 0]))
    )
    quiet = table[: 50 * per_day]
    assert (set(quiet["priority"]), set(quiet["verdict"])) == ({"routine"}, {"N"})
    assert set(table["priority"][59 * per_day :]) == {"act"}
    assert table["verdict"].iloc[-1] in ("T2", "T3")


def test_one_wild_reading_is_urgent_until_the_next_and_a_step_stays(followed):
    arc = np.array([90, 15, 2, 25, 30])
    spike = followed(*monitor(30, 1, lambda day: arc * (day == 20)))
    assert list(spike.index[spike["priority"] != "routine"]) == [20]
    wild = spike.loc[20, ["priority", "verdict", "resample_by"]].tolist()
    assert wild == ["investigate", "D2", "2015-01-21"]
    assert "not yet confirmed" in spike["finding"][20]
    assert spike["action"][20].startswith("Confirm today")
    step = followed(*monitor(30, 1, lambda day: arc * (day >= 20)))
    assert set(step["priority"][21:]) == {"act"}


def test_a_monitor_that_drops_out_makes_no_new_gas(followed):
    old = np.array([150, 80, 120, 30, 0])
    table = followed(*monitor(200, 1, lambda day: old * (day % 30 < 22)))
    assert list(table["priority"][table["priority"] != table["priority"].shift()]) == [
        "investigate",
        "watch",
    ]


@pytest.mark.parametrize("per_day", [1, 24])
@pytest.mark.parametrize("low_days", [1 / 24, 99], ids=["one low reading", "degassed"])
def test_a_monitor_that_loses_its_gas_shows_no_rise(followed, per_day, low_days):
    old = np.array([150, 80, 120, 60, 0])
    table = followed(*monitor(56, per_day, lambda day: old * (not 50 <= day < 50 + low_days)))
    assert set(table["priority"][49 * per_day :]) == {"watch"}


def priorities(source):
    return rank_fleet(diagnose(read_file(source)))["priority"]


def test_real_faults_are_urgent_and_most_of_a_real_fleet_is_not(real_data):
    fleet = priorities(real_data / "lab-files/fleet-thailand.parquet")
    assert (fleet >= INVESTIGATE).mean() <= 0.1 and (fleet == WATCH).mean() < 0.4
    assert (priorities("dgalab-589") >= INVESTIGATE).mean() >= 0.97
    cases = diagnose(read_file(real_data / "other-fleets/ncepr-cases.csv")).table
    assert cases.groupby("id").tail(1)["priority"].isin(URGENT).mean() >= 0.9


@pytest.mark.parametrize(("name", "changes"), [("spanish", 0), ("prefixed", 1)])
def test_real_monitors_do_not_flap(real_data, name, changes):
    found = diagnose(read_file(real_data / f"lab-files/monitor-{name}.csv"))
    assert np.count_nonzero(np.diff(found.urgency.priority[np.argsort(found.days)])) == changes
