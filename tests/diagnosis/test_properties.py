"""What holds for every history, however wild."""

import numpy as np
import pandas as pd
import pytest

from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis import diagnose
from dgadiag.diagnosis.history.events import EVENTS, read_events
from dgadiag.reading import ReadOptions, read_file

UNITS = 500


def wild_histories(seed, units=UNITS):
    """Samples and monitor readings with jumps, climbs, losses, air, gaps and replicates."""
    rng = np.random.default_rng(seed)
    ids = np.repeat(np.arange(units), rng.integers(1, 18, units))
    dense, sparse = rng.choice([0.25, 1], len(ids)), rng.choice([0, 1, 20, 100, 400], len(ids))
    days = pd.Series(np.where(ids % 3, sparse, dense)).groupby(ids).cumsum()
    gases = [*KEY_GASES, "co", "co2"]
    levels = pd.DataFrame(rng.choice([0, 0.4, 3, 20, 90, 400], (len(ids), 7)), columns=gases)
    calm = rng.choice([0.5, 0.9, 1], units)[ids, None]
    starts = np.diff(ids, prepend=-1)[:, None] > 0
    levels = levels.mask((rng.random(levels.shape) < calm) & ~starts).ffill()
    growth = np.exp(days * rng.choice([0, 0.001], units)[ids]) * rng.choice(
        [1] * 6 + [0.1], len(ids)
    )
    table = (levels * [1, 1, 1, 1, 0.1, 5, 10]).mul(growth, axis=0).round(1)
    table = table.mask(rng.random(table.shape) < 0.01)
    table.loc[ids % 5 == 0, ["co", "co2"]] = np.nan
    table["o2"], table["n2"] = rng.choice([3000] * 4 + [30_000], len(ids)), 60_000
    dates = pd.Timestamp("2005-01-01") + pd.to_timedelta(days, "D")
    return table.assign(id=[f"T{n}" for n in ids], date=dates)


def wild_events(samples, seed):
    rng = np.random.default_rng(seed)
    events = samples[["id", "date"]].sample(frac=0.05, random_state=seed)
    events["event"] = rng.choice(EVENTS, len(events))
    delay = rng.choice([0, 1, 10], len(events)) * (events["event"] != "bad sample")
    return events.assign(date=events["date"].dt.floor("D") + pd.to_timedelta(delay, "D"))


def table_of(samples, events, folder):
    samples.to_csv(folder / "wild.csv", index=False)
    events.to_csv(folder / "events.csv", index=False)
    reading = read_file(folder / "wild.csv")
    known = read_events(folder / "events.csv", reading, ReadOptions())
    return diagnose(reading, events=known).table.set_axis(samples.index).drop(columns="row")


def with_more_gas(samples, events, seed):
    """Copies of each history. In each, one to five gases of the last sample are higher again."""
    rng = np.random.default_rng(seed)
    latest = ~samples["id"].duplicated(keep="last")
    raised = rng.random((latest.sum(), 5)) < rng.choice([0.25, 1], (latest.sum(), 1))
    copies = []
    for step, (factor, ppm) in enumerate([(0.1, 0), (0.6, 0), (1, 0), (1.3, 2), (9, 9), (12, 900)]):
        copy = samples.assign(id=samples["id"] + f"x{step}")
        gases = copy.loc[latest, list(KEY_GASES)]
        copy.loc[latest, list(KEY_GASES)] = gases.mask(raised, gases * factor + ppm + 0.1)
        copies.append((copy, events.assign(id=events["id"] + f"x{step}")))
    return (pd.concat(each, ignore_index=True) for each in zip(*copies, strict=True))


@pytest.fixture(scope="module")
def wild(tmp_path_factory):
    samples = wild_histories(0)
    events = wild_events(samples, 0)
    return samples, events, table_of(samples, events, tmp_path_factory.mktemp("wild"))


def test_more_fault_gas_in_the_latest_sample_never_lowers_its_priority(wild, tmp_path):
    table = table_of(*with_more_gas(*wild[:2], seed=0), tmp_path)
    latest = table["priority"][~table["id"].duplicated(keep="last")]
    steps = np.diff(latest.cat.codes.to_numpy().reshape(-1, UNITS), axis=0)
    assert steps.min() == 0 and (steps > 0).any(axis=1).all()


@pytest.mark.parametrize("count", [3, 10])
def test_a_row_depends_only_on_earlier_samples_and_events(wild, tmp_path, count):
    samples, events, whole = wild
    early = samples[samples.groupby("id")["date"].rank(method="dense") <= count]
    last = events["id"].map(early.groupby("id")["date"].max()).dt.floor("D")
    known = (events["date"] < last) | (events["date"] == last) & (events["event"] == "bad sample")
    part = table_of(early, events[known], tmp_path)
    pd.testing.assert_frame_equal(whole.loc[part.index], part)


def test_the_columns_of_a_row_agree(wild):
    table = wild[2].dropna(subset="priority")
    reason, finding = table["reason"].fillna(""), table["finding"]
    own = ~finding.str.contains("Before it|earlier readings")
    assert not (table["verdict"].isin(["D1", "D2"]) & (table["c2h2"] < 1)).any()
    assert set(table["priority"][reason.str.contains("extreme: (?:C2H6, )?C2H4")]) == {"act"}
    rising = reason.str.contains("rising|up since|confirmed")
    assert rising.any() and not finding[own & rising].str.contains("not rising").any()
    key_gas = reason.str.contains("H")
    assert not finding[own & key_gas].str.contains("oxides only|No sign").any()
    assert not finding[own & table["paper"].notna()].str.contains("No sign").any()
    assert not finding.str.contains("point|nan|up -|up 0 ppm").any()
