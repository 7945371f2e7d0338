"""Labels here are random for each transformer, so any accuracy far above chance is a leak."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesClassifier

from dgadiag import InputError, read_samples
from dgadiag.config.schema import Data
from dgadiag.datasets.gases import load_gases
from dgadiag.datasets.tables import load_table
from dgadiag.dga.names import KEY_GASES
from dgadiag.splits import folds_of

GASES, FAULTS = list(KEY_GASES), np.array(["PD", "D1", "D2", "T1", "T2", "T3"])
ORIGINALS = read_samples("synthetic")[GASES].to_numpy()
UNITS = 90
SPELLINGS = {
    "code": lambda unit, rng: [f"TR-{k:03}" for k in unit],
    "careless": lambda unit, rng: [
        rng.choice(["TR-{:03}", "tr {}", "Tr_{:02}."]).format(k) for k in unit
    ],
    "number": lambda unit, rng: rng.permutation(900)[unit] + 100,
    "latitude": lambda unit, rng: rng.uniform(40, 50, UNITS).round(4)[unit],
    "with gaps": lambda unit, rng: [None if rng.random() < 0.03 else f"变压器{k}" for k in unit],
}


def fleet(seed=0, each=4, noise=0.2, units=UNITS):
    """The rows, sorted by class, and each one's transformer."""
    rng, unit = np.random.default_rng(seed), np.repeat(np.arange(units), each)
    gases = ORIGINALS[rng.permutation(300)[unit]] * rng.lognormal(0, noise, (len(unit), 5))
    table = pd.DataFrame(gases.round(2), columns=GASES)
    return table.assign(fault=np.sort(np.resize(FAULTS, units))[unit]), unit


@pytest.fixture
def load(tmp_path):
    def loaded(table, test=None, features=("gases",), **keys):
        table.to_csv(tmp_path / "train.csv", index=False)
        if test is not None:
            test.to_csv(tmp_path / "test.csv", index=False)
            keys["test"] = str(tmp_path / "test.csv")
        data = Data(source=str(tmp_path / "train.csv"), **keys)
        return (load_gases if data.has_gases else load_table)(data, features)[0]

    return loaded


def accuracy(dataset):
    X, y = dataset.table[dataset.features], dataset.labels
    held = folds_of(y, dataset.groups, 2, 0) == 0
    forest = ExtraTreesClassifier(15, random_state=0)
    return np.mean(
        [forest.fit(X[~part], y[~part]).score(X[part], y[part]) for part in (held, ~held)]
    )


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    seed=st.integers(0, 999),
    spelling=st.sampled_from([*SPELLINGS, "site and bay", "jittered copies"]),
    header=st.sampled_from(["Transformer", "Name", "Objekt", "ref 2"]),
    extras=st.sets(st.sampled_from(["ID", "Case", "code", "Job"])),
    shuffled=st.booleans(),
)
def test_no_spelling_of_ids_copies_or_extra_columns_beats_chance(
    load, seed, spelling, header, extras, shuffled
):
    rng = np.random.default_rng(seed)
    noise = rng.choice([0.003, 0.02, 0.04]) if spelling == "jittered copies" else 0.2
    table, unit = fleet(seed, rng.choice([2, 4, 10]), noise)
    if spelling == "site and bay":
        place = rng.permutation(UNITS)[unit]
        table["Ort"], table["Feld"] = [f"S{k // 9}" for k in place], [f"F{k % 9}" for k in place]
    elif spelling in SPELLINGS:
        table[header] = SPELLINGS[spelling](unit, rng)
    rows = np.arange(len(table))
    more = {
        "ID": rows + 1,
        "Case": 2 * rows + 7001,
        "code": table["fault"].factorize()[0] * 10 + rng.integers(3, size=len(rows)),
        "Job": [f"J-{k}" for k in rng.permutation(len(rows))],
    }
    table = table.assign(**{name: more[name] for name in sorted(extras)})
    table = table.sample(frac=1, random_state=seed) if shuffled else table
    try:
        dataset = load(table, features=["gases", "columns"])
    except InputError as error:
        assert "code" in extras and "'code'" in str(error)
        dataset = load(table)
    assert accuracy(dataset) < 0.36


def test_the_control_without_any_id_does_leak(load):
    assert accuracy(load(fleet(each=10)[0])) > 0.6


@pytest.mark.parametrize("spelling", ["code", "careless", "number"])
@pytest.mark.parametrize("units", [12, UNITS])
def test_a_test_set_may_head_the_same_transformers_otherwise(load, spelling, units):
    table, unit = fleet(units=units, noise=0.1 if units == 12 else 0.5)
    table["Transformer"] = SPELLINGS[spelling](unit, np.random.default_rng(0))
    is_test = np.arange(len(table)) % 4 == 0
    test = table[is_test].rename(columns={"Transformer": "Objekt"})
    with pytest.raises(InputError, match=r"Every test row.*'Objekt'"):
        load(table[~is_test], test)


def test_many_words_group_the_rows_even_if_nothing_else_is_alike(load):
    table = read_samples("synthetic").assign(
        ID=range(300), Objekt=[f"u{k // 3}" for k in range(300)]
    )
    assert load(table).groups.tolist() == [k // 3 for k in range(300)]
    assert load(table, group="").about["groups"] == 300


def test_a_number_groups_transformers_whose_labels_change(load):
    table, unit = fleet(each=8, noise=1)
    rng = np.random.default_rng(0)
    table["fault"] = table["fault"].mask(
        rng.random(len(table)) < 0.3, rng.choice(FAULTS, len(table))
    )
    assert load(table.assign(ref=SPELLINGS["number"](unit, rng))).about["groups"] == UNITS


def test_what_transformers_merely_have_in_common_joins_none(load):
    table, unit = fleet()
    rng = np.random.default_rng(0)
    table = table.assign(
        Transformer=SPELLINGS["code"](unit, rng),
        Region=[f"R{k}" for k in rng.permutation(UNITS)[unit] // 2],
        Crew=[f"C{k}" for k in rng.integers(40, size=len(unit))],
        Finding=table["fault"] + rng.choice([" seen", " likely"], len(unit)),
        Total=table[GASES].sum(axis=1).round(-1),
        Water=rng.integers(40, size=len(unit)),
    )
    assert load(table).groups.tolist() == unit.tolist()
    assert load(table[unit % 2 == 0], table[unit % 2 == 1]).fixed_test.sum() == len(table) / 2


def test_a_table_without_gases_is_grouped_by_its_patients(load):
    table, unit = fleet()
    dataset = load(table.assign(patient=[f"p{k}" for k in unit]), features=GASES, kind="table")
    assert dataset.groups.tolist() == unit.tolist()


@pytest.mark.parametrize("kind", ["gases", "table"])
@pytest.mark.parametrize("wrong", [0, 0.05, 0.12])
def test_a_column_that_nearly_gives_the_label_is_refused_unless_named(load, kind, wrong):
    table, rng = fleet(each=1, units=300)[0], np.random.default_rng(0)
    codes = np.where(
        rng.random(300) < wrong, rng.integers(6, size=300), table["fault"].factorize()[0]
    )
    table.insert(0, "code", codes * 10 + rng.integers(3, size=300))
    with pytest.raises(InputError, match="'code' gives the label away"):
        load(table, features=["gases", "columns"], kind=kind)
    named = load(table, features=["columns", "code"], kind=kind)
    assert "code" in named.features and "nearly tells" in " ".join(named.about["notes"])


def test_a_useful_column_is_no_leak_and_a_counter_no_feature(load):
    table, rng = fleet(each=1, units=300)[0], np.random.default_rng(0)
    table["Furan"] = table["fault"].factorize()[0] + rng.normal(0, 0.7, 300)
    table["Case"] = rng.permutation(320)[:300]
    assert load(table, features=["columns"]).features == ["Furan"]
    assert load(table, features=["columns", "Case"]).features == ["Furan", "Case"]


def test_rows_out_of_scope_are_left_out_unless_asked_for(load):
    table, unit = fleet()
    table["Compartment"] = np.resize(["OLTC", "Main tank", "Main tank", "Main tank"], len(table))
    table["Transformer"] = unit
    about = load(table).about
    assert (about["rows"], about["dropped"][0]["rows"]) == (3 * UNITS, UNITS)
    assert load(table, columns={"compartment": ""}).about["rows"] == len(table)


@pytest.mark.parametrize("labels", [{}, {"N": "group A"}])
def test_clean_oil_is_a_normal_sample_and_joins_no_transformers(load, labels):
    table, unit = fleet()
    table.loc[::4, [*GASES, "fault"]] = [0, 0, 0, 0, 0, "N"]
    table.loc[1, GASES] = 0
    about = load(table.assign(id=unit), labels=labels).about
    assert about["classes"][labels.get("N", "N")] == about["groups"] == UNITS
    assert [(gap["reason"], gap["rows"]) for gap in about["dropped"]] == [("no gas detected", 1)]
