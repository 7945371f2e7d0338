"""Experiments on tables without gases, and the options of the companion papers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from dgadiag import InputError
from dgadiag.catalogue import CATALOGUE
from dgadiag.config.schema import Data
from dgadiag.datasets.leaks import disguised_labels, label_suspects
from dgadiag.datasets.tables import load_table
from dgadiag.models.metrics import detection_scores
from dgadiag.optimizers import OPTIMIZERS

CONFIG = """
runs: 1
data: {source: samples.csv, kind: table, positive: sick}
preprocess: {outlier_z: 2.5}
scores: [precision, f_measure]
select: {optimizers: [fso], agents: 3, iterations: 2, classifier: nb, filter: 4, folds: 2}
train: {models: [svm, gga-dca], optimizers: [cgwo], agents: 2, iterations: 1, features: own}
parameters: {gga-dca: {generations: 1}}
"""


@pytest.fixture
def table():
    """Sorted by class, with a row number, gaps, words, and columns named like gas features."""
    rng, sick = np.random.default_rng(0), np.arange(100) >= 60
    table = pd.DataFrame(rng.normal(size=(100, 5)), columns=["h2", "log_total", "u", "v", "w"])
    table["h2"] += 3 * sick - 9
    table["ward"] = np.where(sick ^ (rng.random(100) < 0.1), "east", rng.choice(["a", "b"], 100))
    table = table.mask(rng.random(table.shape) < 0.05)
    return table.assign(n=range(100), state=np.where(sick, "sick", "well"))


@pytest.fixture
def planned(plan, table):
    Path("table.yaml").write_text(CONFIG)
    return lambda *changes, table=table: plan(*changes, table=table, config="table.yaml")


def by_label(plan, stage):
    return {task.key.label: task for task in plan.stages[stage] if task.key.stage == stage}


def test_gas_rules_do_not_apply(planned, table, compute):
    made = planned("classical={}", table=pd.concat([table, table]).drop(columns="n"))
    dataset = made.datasets[0]
    assert dataset.table["h2"].max() < 0 and dataset.table["h2"].isna().any()
    assert len(dataset.labels) == dataset.about["groups"] == 200
    assert (
        made.stages["classical"] == []
        and "need gases" in made.arms[0].manifest["datasets"][dataset.name]["notes"][-1]
    )
    result = compute(by_label(made, "train")["cgwo+svm"])
    assert result["scores"]["f_measure"] > 0.8 and result["robustness"] == {}
    sick, margins = np.array(result["truth"]) == "sick", np.array(result["margins"])[:, 0]
    assert result["scores"]["auc"] == pytest.approx(roc_auc_score(sick, margins))
    assert result["scores"]["auc"] > 0.8


def test_a_row_without_a_label_is_dropped_and_counted(planned, table):
    table.loc[3, "state"] = None
    about = planned(table=table).datasets[0].about
    assert (about["rows"], about["classes"]) == (99, {"sick": 40, "well": 59})
    assert about["dropped"] == [{"file": "samples.csv", "reason": "no label", "rows": 1}]


def test_rows_of_one_id_stay_together_and_out_of_the_test_set(planned, table):
    table = table.rename(columns={"n": "ID"}).eval("ID = ID // 2")
    assert planned(table=table).datasets[0].groups.tolist() == table["ID"].tolist()
    table[::7].to_csv("test.csv", index=False)
    with pytest.raises(InputError, match="Every test row has the id of a training row"):
        planned("data.test=test.csv", table=table)
    unrelated = planned("data.test=test.csv", "data.group=''", "data.ignore=ID", table=table)
    assert unrelated.datasets[0].about["groups"] == 115


def test_a_mat_file_is_a_table_without_being_told():
    assert not Data(source="genes.MAT").has_gases and Data(source="genes.csv").has_gases


def test_controls_and_own_selection(planned, compute):
    made = planned("train.optimizers=[cgwo, gwo, none]")
    found = {label: compute(task) for label, task in by_label(made, "select").items()}
    assert list(found) == ["fso", "exhaustive", "filtered", "all"]
    assert found["all"]["features"] == ["h2", "log_total", "u", "v", "w", "ward"]
    assert {"h2", "ward"} < set(found["filtered"]["features"]) >= set(found["fso"]["features"])
    assert found["exhaustive"]["requests"] == 15 and found["fso"]["scores"]["precision"] > 0.7
    needs = {label: t.needs and t.needs.key.label for label, t in by_label(made, "train").items()}
    assert needs == {"cgwo+svm": "cgwo", "gwo+svm": "gwo", "svm": None, "gga-dca": None}


@pytest.mark.parametrize("label", ["cgwo+svm", "gga-dca"])
def test_test_rows_take_part_in_no_choice(planned, table, compute, label):
    def result(test):
        test.drop(columns="n").to_csv("test.csv", index=False)
        made = planned("data.test=test.csv", "train.folds=2", table=table[::2].drop(columns="n"))
        return compute(by_label(made, "train")[label])

    test = table[1::2]
    wild = test[10:].assign(h2=1e6, u=np.nan, ward="new", state=test["state"][10:].to_numpy()[::-1])
    usual, other = result(test), result(pd.concat([test[:10], wild]))
    for choice in "features", "parameters", "tuning", "signals":
        assert usual.get(choice) == other.get(choice)
    assert usual["probabilities"][:10] == other["probabilities"][:10]
    assert usual["scores"]["accuracy"] > other["scores"]["accuracy"] + 0.2


@pytest.mark.parametrize(
    "changes",
    [
        ["select.classifier=dca"],
        ["select.classifier=svm", "parameters.svm={class_weight: {sick: 2}}"],
    ],
)
def test_a_classifier_that_names_a_class_can_select(planned, compute, changes):
    assert compute(by_label(planned(*changes), "select")["filtered"])["error"] < 0.2


@pytest.mark.parametrize("classifier", ["knn", "nb", "svm"])
def test_any_optimizer_selects_with_any_classifier(planned, compute, classifier):
    names = ",".join(OPTIMIZERS)
    made = planned(f"select.optimizers={names}", f"select.classifier={classifier}", "scores=[]")
    found = {label: compute(task)["fitness"] for label, task in by_label(made, "select").items()}
    assert all(found["exhaustive"] <= found[name] < 0.3 for name in OPTIMIZERS)


def test_new_optimizers_tune_new_models(planned, compute):
    tune = "train.tune={nb: {var_smoothing: [0.01, 1.0]}, dca: {safe_weight: [0.5, 3.0]}}"
    changes = "train.models=[nb, dca]", "train.optimizers=[fso, aquila, fpa]", "train.features=all"
    results = [compute(task) for task in by_label(planned(tune, *changes), "train").values()]
    assert [list(r["parameters"]) for r in results] == [["var_smoothing"]] * 3 + [
        ["safe_weight"]
    ] * 3


def test_every_option_is_part_of_the_settings(planned):
    usual = by_label(planned(), "train")["cgwo+svm"].settings
    for change in (
        *("select.filter=3", "select.transfer=sigmoid", "select.sigmoid_range=[-1, 1]"),
        *("select.validation_share=0.3", "train.folds=2", "preprocess.outlier_z=null"),
        *("scores=[]", "data.positive=well", "data.categorical=u"),
    ):
        other = by_label(planned(change), "train")
        assert (
            other["cgwo+svm"].settings != usual
            and other["cgwo+svm"].settings.keys() == usual.keys()
        )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["train.models=[ensemble]"], "needs gases in ppm"),
        (["train.models=[lstm]", "parameters.lstm.layout=gases"], "needs gases in ppm"),
        (["data.label=ward", "data.positive=null"], "gga-dca tells two classes apart"),
        (["data.positive=sock"], "Did you mean 'sick'"),
        (["select=null", "train=null", "classical={}"], "compare-classical needs gases"),
        (["features=[share_h2]"], "Unknown feature"),
        (["data.dash=undetected"], "only to `kind: gases`"),
        (["data.kind=gases", "data.header=true"], "only to `kind: table`"),
        (["data.kind=null", "data.source=plain.csv"], "set data.kind to table"),
        (["data.source=synthetic"], "holds gases"),
        (["select.filter=null", "train.features=filtered"], "needs select.filter"),
        (["select.sigmoid_range=[1, 0]"], "LOW, HIGH"),
    ],
)
def test_mistakes_are_named_before_any_work(planned, changes, message):
    Path("plain.csv").write_text("u,v,y\n1,2,a\n3,4,b\n")
    with pytest.raises(InputError, match=message):
        planned(*changes)


def test_a_copy_of_the_label_is_refused(planned, table):
    with pytest.raises(InputError, match="'code' gives the label away"):
        planned("data.label=state", table=table.assign(code=(table["state"] == "sick") * 7))


@settings(max_examples=15)
@given(st.integers(0, 999))
def test_the_quick_screen_misses_no_copy_of_the_label(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=80)
    copies = pd.DataFrame(rng.choice([0, 1, 2, np.nan], (3, 4))[labels])
    copies = copies.mask(rng.random((80, 4)) < 0.02, 9).mask(rng.random((80, 4)) < [0, 0, 0.1, 0.6])
    table = copies.assign(noise=rng.integers(3, size=80)).rename(columns=str)
    assert set(disguised_labels(table, labels)) <= set(label_suspects(table, labels)) <= set("0123")


def test_detection_scores():
    names = ["precision", "recall", "f_measure", "specificity"]
    truth, answers = np.array(list("ssssswwwww")), np.array(list("sssswsswww"))
    found = detection_scores(truth, answers, "s", names)
    assert list(found.values()) == pytest.approx([4 / 6, 4 / 5, 8 / 11, 3 / 5])
    truth, answers = np.random.default_rng(0).choice(list("abc"), (2, 50))
    macro = precision_recall_fscore_support(truth, answers, average="macro")[:3]
    assert list(detection_scores(truth, answers, None, names[:3]).values()) == pytest.approx(macro)


@pytest.mark.parametrize("name", [name for name, entry in CATALOGUE.items() if entry.table])
def test_published_tables_have_their_stated_shapes(real_data, name):
    rows, features = load_table(Data(source=name), ["columns"])[0].table.shape
    assert f": {rows:,} " in CATALOGUE[name].description
    assert f", {features:,} " in CATALOGUE[name].description


@pytest.mark.parametrize("config", ["quick", "paper"])
def test_the_built_in_configs_take_a_table(plan, samples, config):
    made = plan("data={source: samples.csv, kind: table}", config=config)
    assert made.datasets[0].features == list(samples.columns.drop("fault"))
