import numpy as np
import pandas as pd
import pytest

from dgadiag.datasets.audit.sections import audit
from dgadiag.datasets.audit.swaps import PAIRS, find_swaps
from dgadiag.reading import read_file, read_samples


@pytest.fixture(scope="module")
def samples():
    return read_samples("synthetic")


def exchanged(table, rows, a, b):
    rows = table.index.isin(rows)
    return table.assign(**{a: table[a].mask(rows, table[b]), b: table[b].mask(rows, table[a])})


def section(reading):
    return next(each.lines for each in audit(reading) if each.title == "Swapped gases")


def test_two_runs_are_named_with_their_gases_and_rows(samples, tmp_path):
    assert section(read_file("synthetic")) == ["None."]
    table = exchanged(exchanged(samples, range(60), "h2", "c2h4"), range(200, 300), "ch4", "c2h2")
    first, second = find_swaps(table)
    assert (first.gases, second.gases) == (("h2", "c2h4"), ("ch4", "c2h2"))
    assert np.allclose([*first.rows[[0, -1]], *second.rows[[0, -1]]], [0, 59, 200, 299], atol=8)
    table.to_csv(tmp_path / "lab.csv", index=False)
    line = section(read_file(tmp_path / "lab.csv"))[1]
    assert f"CH4 and C2H2 look swapped from about row {second.rows[0] + 2} to" in line


def test_a_source_is_found_although_its_rows_are_scattered(samples):
    table = samples.assign(source=np.resize(["a", "b", "c", None], len(samples)))
    (swap,) = find_swaps(exchanged(table, table.index[1::4], "c2h6", "c2h4"))
    assert (swap.source, swap.gases, len(swap.rows)) == ("b", ("c2h6", "c2h4"), 75)


def test_random_labels_and_gaps_show_no_swap(samples):
    for seed in range(5):
        labels = samples["fault"].sample(frac=1, random_state=seed).to_numpy()
        assert not find_swaps(samples.assign(fault=labels))
    assert not find_swaps(samples.assign(h2=np.nan))


@pytest.mark.parametrize("ids", [{}, {"id": "T1"}])
def test_one_odd_transformer_sampled_often_is_no_swap(samples, ids):
    odd = pd.DataFrame({"h2": np.linspace(50, 90, 60), "ch4": 200, "c2h6": 900, "c2h4": 60})
    assert not find_swaps(pd.concat([samples, odd.assign(c2h2=1, fault="T3", **ids)]))


def arcs(count, h2, c2h2, seed):
    typical = {"h2": h2, "ch4": 90, "c2h6": 20, "c2h4": 90, "c2h2": c2h2}
    rng = np.random.default_rng(seed)
    spread = rng.lognormal(0, 1, (count, 1)) * rng.lognormal(0, 0.3, (count, 5))
    return (spread * pd.DataFrame([typical] * count)).assign(fault="D2")


def test_a_run_of_one_class_needs_more_than_the_rules_vote(samples):
    others = samples[samples["fault"] != "D2"].sort_values("fault")
    block = arcs(80, h2=250, c2h2=20, seed=0)
    assert not find_swaps(pd.concat([others, block], ignore_index=True))
    mirrored = pd.concat([arcs(40, h2=20, c2h2=250, seed=1), others, block], ignore_index=True)
    assert [swap.gases for swap in find_swaps(mirrored)] == [("h2", "c2h2")]


def test_planted_swaps_are_found_in_real_rows(real_data):
    table = read_samples("dgalab-589").sample(frac=1, random_state=11, ignore_index=True)
    found = [find_swaps(exchanged(table, range(300, 400), *pair)) for pair in PAIRS]
    named = [[swap.gases for swap in swaps] for swaps in found]
    assert sum(map(len, named)) >= 8
    assert all(gases in ([], [pair]) for gases, pair in zip(named, PAIRS, strict=True))


def test_the_public_sets(real_data):
    ncepr = real_data / "other-fleets/ncepr-cases.csv"
    for name in "dgalab-386", "dgalab-589", "dgalab-extra", "china-clean", ncepr:
        assert section(read_file(name)) == ["None."]
    runs = [(*swap.gases, swap.rows[0]) for swap in find_swaps(read_samples("china-2321"))]
    assert runs == [("c2h6", "c2h4", 0), ("c2h6", "c2h2", 337), ("c2h6", "c2h4", 1253)]
