"""Transfer, the learning curve and importance, and that none of them lets test rows train."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.neighbors import KNeighborsClassifier

from dgadiag.datasets.runs import outer_runs
from dgadiag.datasets.scoring import Scorer
from dgadiag.dga.names import KEY_GASES
from dgadiag.errors import InputError
from dgadiag.execution.units import with_needs
from dgadiag.experiment import plan as planning
from dgadiag.stages.importance.tasks import accuracy_lost
from dgadiag.stages.learning.tasks import with_share
from dgadiag.stages.train import work

STAGES = "transfer={}", "learning={shares: [0.3]}", "importance={repeats: 2}"
OWN = "features=[gases, 'c2h2 / h2', 'log(ch4 + 1) - log(c2h4 + 1)']"
ARMS = "arms={full: {}, smote: {resampling: smote}, raw: {features: gases, train.features: all}}"


def table(name, folder="out"):
    return pd.read_csv(Path(folder, name))


@pytest.fixture
def sourced(samples):
    """Three sources, of which `west` is tiny. The first two share ten transformers."""
    samples["source"] = np.repeat(["north", "south", "west"], [150, 140, 10])
    samples["id"] = [f"TX{k % 140 // 2 if 130 <= k % 140 < 140 else k + 500}" for k in range(300)]
    samples.loc[299, "fault"] = "N"
    samples.to_csv("samples.csv", index=False)
    return samples


def test_transfer_is_training_on_one_file_and_testing_on_another(run, sourced):
    only = "train={models: knn, features: all}"
    assert run("transfer", only) == 0
    matrix = table("transfer/matrix.csv").set_index(["trained_on", "tested_on"])
    assert matrix["n"].to_dict() == {
        ("north", "south"): 130,
        ("north", "west"): 10,
        ("south", "north"): 140,
        ("south", "west"): 10,
    }
    assert matrix.loc[("north", "west"), "known_n"] == 9
    for name, rows in sourced.groupby("source"):
        rows.to_csv(f"{name}.csv", index=False)
    pair = "data={source: north.csv, test: south.csv, drop_shared: true}"
    run("train", only, pair, "runs=1", out="pair")
    expected = table("train/runs.csv", "pair")["accuracy"][0]
    assert matrix.loc[("north", "south"), "accuracy"] == pytest.approx(expected)


def test_transfer_says_what_it_leaves_out(plan, sourced):
    def notes(made):
        return made.arms[0].manifest["datasets"]["samples"]["notes"]

    assert "does not train on west" in notes(plan("transfer={}", "split.kind=by_source"))[-1]
    alone = plan("transfer={}", table=sourced[:290].drop(columns="source"))
    assert (
        alone.stages["transfer"] == []
        and "skipped" in notes(alone)[-1]
        and not alone.datasets[0].about["notes"]
    )
    with pytest.raises(InputError, match=r"nothing to do.*`source` column"):
        plan("transfer={}", "select=null", "train=null", "classical=null")
    with pytest.raises(InputError, match=r"transfer\.models.*'svm'"):
        plan("transfer.models=svm")


def test_the_rows_of_dgalab_589_are_traced_to_their_sources(plan, real_data):
    made = plan("transfer.models=rf", "data.source=dgalab-589")
    assert len(made.datasets[0].about["traced_sources"]) == 8
    assert len(made.stages["transfer"]) == 3


def test_shares_are_nested_stratified_and_keep_groups_whole(plan, sourced):
    made = plan(table=sourced[:290].assign(id=np.arange(290) // 2))
    [run] = outer_runs(made.datasets[0], made.config, 1)
    small, large = with_share(run, 0.25), with_share(run, 0.5)
    assert (small.is_train <= large.is_train).all() and (large.is_train <= run.is_train).all()
    assert (small.is_test == run.is_test).all() and set(small.train.labels) == set(run.train.labels)
    assert large.is_train.sum() == pytest.approx(run.is_train.sum() / 2, abs=8)
    assert set(np.unique(small.train.groups, return_counts=True)[1]) == {2}


def test_the_curve_rises_to_trainings_own_result(run):
    assert run("learning", "learning.shares=[0.01, 0.1]", "runs=5") == 0
    curve = table("learning/curve.csv").pivot(index="method", columns="share", values="accuracy")
    assert list(curve) == [0.1, 1] and (curve[0.1] < curve[1]).all()
    trained = table("train/summary.csv").set_index("method")["accuracy"]
    assert curve[1].to_dict() == pytest.approx(trained.to_dict())


def test_importance_agrees_with_scikit_learn(samples):
    X, y = np.log1p(samples[list(KEY_GASES)]), samples["fault"].to_numpy(str)
    model = KNeighborsClassifier().fit(X[:200], y[:200])
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(100), (250, 1)), axis=1)
    lost = accuracy_lost(model, X[200:], KEY_GASES, y[200:], Scorer.of({"classes": set(y)}), orders)
    oracle = permutation_importance(model, X[200:], y[200:], n_repeats=40, random_state=0)
    assert list(lost.values()) == pytest.approx(oracle.importances_mean, abs=0.02)


@pytest.mark.parametrize("kind", ["gases", "table"])
def test_importance_is_of_the_tested_model_and_on_test_rows(run, plan, compute, samples, kind):
    samples["noise"] = np.random.default_rng(1).random(300)
    samples.to_csv("samples.csv", index=False)
    changes = "features=[gases, noise]", "train.features=all", f"data.kind={kind}", "runs=5"
    run("importance", *changes, "importance.models=rf")
    lost = table("importance/summary.csv").query("level == 'column'").set_index("feature")
    assert abs(lost["accuracy_lost"]["noise"]) < 0.02 and lost["accuracy_lost"]["c2h2"] > 0.1
    task = plan(*changes, "importance={}", "train.committee=3").stages["importance"][0]
    assert compute(task)["accuracy"] == compute(task.needs)["scores"]["accuracy"]


@pytest.mark.parametrize("stage", ["train", "transfer", "learning", "importance"])
def test_no_choice_or_fit_depends_on_a_test_row(plan, compute, sourced, monkeypatch, stage):
    """With formulas, SMOTE and arms. Test rows get other gases and labels, in the same split."""
    pytest.importorskip("imblearn")
    sourced[:290].to_csv("samples.csv", index=False)
    changes = *STAGES, OWN, ARMS, "runs=1", "train.models=knn", "train.save=false"
    fits, usual = [], work.fit_pipeline

    def watched(pipeline, *rest):
        fitted = usual(pipeline, *rest)
        fits.append(fitted.predict_proba(sourced[list(KEY_GASES)]).tolist())
        return fitted

    def fitted(made):
        fits.clear()
        tasks = [task for task in with_needs(made.stages[stage]) if task.key.run == 1]
        return [compute(task) for task in tasks], fits[:]

    monkeypatch.setattr(work, "fit_pipeline", watched)
    made = plan(*changes)
    dataset = made.datasets[0]
    is_test = outer_runs(dataset, made.config, 1)[0].is_test
    if stage == "transfer":
        is_test = dataset.sources != 0

    def spoilt(rows):
        def runs(dataset, config, count):
            labels = np.where(rows, np.roll(dataset.labels, 1), dataset.labels)
            other = replace(dataset, table=dataset.table.mul(1 + 50 * rows, axis=0), labels=labels)
            return [replace(run, dataset=other) for run in outer_runs(dataset, config, count)]

        monkeypatch.setattr(planning, "outer_runs", runs)
        return fitted(plan(*changes))

    results, models = fitted(made)
    other_results, other_models = spoilt(is_test)
    assert len(models) >= 3 and models == other_models and results != other_results
    assert models != spoilt(~is_test)[1]


def test_a_stage_takes_its_models_in_its_own_order(plan):
    tasks = plan("importance={models: [rf, knn]}").stages["importance"]
    assert list(dict.fromkeys(task.key.method for task in tasks)) == ["rf", "gsdto+knn"]
