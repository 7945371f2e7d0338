"""What a unit's result may and may not depend on."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from dgadiag import MetaheuristicSelector
from dgadiag.datasets.runs import outer_runs
from dgadiag.dga.names import KEY_GASES
from dgadiag.execution import journal
from dgadiag.features.scaling import Scaler
from dgadiag.features.sets import feature_table
from dgadiag.models.pipeline import new_pipeline
from dgadiag.models.preparation import Preparation
from dgadiag.optimizers import OPTIMIZERS
from dgadiag.splits import folds_of, held_out
from dgadiag.stages import STAGES

TINY_LSTM = "train.models=[lstm]", "parameters.lstm={hidden: 8, networks: 1}"


def task_of(plan, stage, label):
    return next(t for t in plan.stages[stage] if (t.key.label, t.key.run) == (label, 1))


def runs_of(plan):
    return outer_runs(plan.datasets[0], plan.config, plan.config.runs)


def with_other_test_rows(plan, label, keep):
    """The first run's task, with new gases and labels in every test row but the first `keep`."""
    run, rng = runs_of(plan)[0], np.random.default_rng(0)
    rows = np.flatnonzero(run.is_test)[keep:]
    table, labels = run.dataset.table.copy(), run.dataset.labels.copy()
    table.iloc[rows] = rng.lognormal(9, 2, (len(rows), table.shape[1]))
    labels[rows] = rng.permutation(labels[rows])
    other = replace(run, dataset=replace(run.dataset, table=table, labels=labels))
    tasks = STAGES["train"].planner.tasks(plan.config, [other])
    return next(task for task in tasks if (task.key.label, task.key.run) == (label, 1))


@pytest.mark.parametrize(
    ("changes", "label"), [((), "gsdto+knn"), ((), "rf"), (TINY_LSTM, "gsdto+lstm")]
)
def test_test_rows_take_part_in_no_choice(plan, compute, changes, label):
    made = plan(*changes)
    usual = compute(task_of(made, "train", label))
    other = compute(with_other_test_rows(made, label, keep=10))
    for choice in "features", "parameters", "tuning", "attention":
        assert usual.get(choice) == other.get(choice)
    # Equal predictions on the rows that were kept show equal scaling and weights.
    assert usual["probabilities"][:10] == other["probabilities"][:10]
    assert usual["scores"]["accuracy"] > other["scores"]["accuracy"] + 0.2


def test_the_saved_model_never_sees_a_fixed_test_set(plan, compute, samples):
    def final_choices(test):
        test.to_csv("test.csv", index=False)
        result = compute(plan("data.test=test.csv", table=samples[:200]).stages["train"][0])
        return result["features"], result["parameters"], result["tuning"]

    assert final_choices(samples[200:250]) == final_choices(samples[250:])


def test_shuffled_labels_give_chance_accuracy(plan, compute, samples):
    table = samples.assign(fault=np.random.default_rng(0).permutation(samples["fault"]))
    # Every row twice: a copy on the other side of a split would be answered perfectly.
    made = plan("runs=5", "train.save=false", table=table.loc[table.index.repeat(2)])
    scores = [compute(task)["scores"]["balanced_accuracy"] for task in made.stages["train"]]
    assert np.mean(scores) == pytest.approx(1 / 6, abs=0.06)


def test_a_saved_mask_scores_its_saved_fitness(plan, compute):
    task = task_of(plan(), "select", "gsdto")
    run, result = runs_of(plan())[0], compute(task)
    table, labels, groups, *_ = run.train
    X = Scaler().fit_transform(feature_table(table, result["features"]))
    split = PredefinedSplit(folds_of(labels, groups, 5, run.seed("inner folds")))
    error = np.mean(cross_val_predict(KNeighborsClassifier(3), X, labels, cv=split) != labels)
    assert result["error"] == error
    assert result["fitness"] == pytest.approx(0.99 * error + 0.01 * X.shape[1] / 28)
    assert result["history"][-1][1] == result["fitness"]


def test_saved_parameters_score_their_saved_fitness(plan, compute):
    task = task_of(plan(), "train", "gsdto+knn")
    run, result = runs_of(plan())[0], compute(task)
    table, labels, groups, *_ = run.train
    held = held_out(labels, groups, 0.25, run.seed("validation"))
    model = new_pipeline(
        KNeighborsClassifier(**result["parameters"]), [], result["features"], Preparation()
    )
    likelihoods = model.fit(table[~held], labels[~held]).predict_proba(table[held])
    expected = np.mean((likelihoods - (labels[held, None] == model.classes_)) ** 2)
    assert result["tuning"]["fitness"] == pytest.approx(expected)


def test_a_run_has_one_split_for_every_method_and_its_own_seeds(plan, compute):
    made = plan("runs=20", "train.save=false")
    assert len({run.is_test.tobytes() for run in runs_of(made)}) == 20
    assert len({run.seed("select", "gsdto") for run in runs_of(made)}) == 20
    for stage, label in ("train", "rf"), ("train", "gsdto+knn"), ("classical", "duval1"):
        assert (
            compute(task_of(made, stage, label))["rows"] == runs_of(made)[0].test.positions.tolist()
        )


def test_adding_an_optimiser_or_runs_changes_no_other_numbers(plan, compute):
    wider = plan("select.optimizers=[ga, pso, gsdto]", "train.optimizers=[ga, gsdto]", "runs=9")
    for stage, label in ("select", "pso"), ("train", "gsdto+knn"):
        before, after = task_of(plan(), stage, label), task_of(wider, stage, label)
        assert (before.settings, compute(before)) == (after.settings, compute(after))


def test_pausing_after_every_score_changes_nothing(plan, compute, monkeypatch):
    task = task_of(plan(), "train", "gsdto+knn")
    whole = json.dumps(compute(task))
    monkeypatch.setattr(journal, "SLICE_SECONDS", 0)
    monkeypatch.setattr(journal, "WORK_PER_REPLAY", 0)
    assert json.dumps(compute(task)) == whole


def test_few_features_bring_the_true_optimum_as_a_control(plan, compute):
    made = plan("features=gases", "runs=1")
    results = {task.key.label: compute(task) for task in made.stages["select"]}
    assert list(results) == ["gsdto", "pso", "exhaustive", "all"]
    assert results["exhaustive"]["evaluations"] == 31
    assert results["exhaustive"]["fitness"] == min(found["fitness"] for found in results.values())
    assert results["all"]["features"] == list(KEY_GASES)


def test_sensitivity_varies_one_parameter_at_a_time(plan, compute):
    tasks = plan("sensitivity={runs: 1}").stages["sensitivity"]
    varied = {task.key.variant: task for task in tasks if task.key.stage == "sensitivity"}
    assert len(varied) == 100
    assert {"swimming=0.05", "exploration=1.0", "iterations=200", "c=0.1"} < varied.keys()
    assert compute(varied["agents=20"])["requests"] == 20 * 81
    run = runs_of(plan())[0]
    seeds = {
        "split_seed": run.seed("inner folds"),
        "random_state": run.seed("sensitivity", "c", "0.1"),
    }
    alone = MetaheuristicSelector(OPTIMIZERS["gsdto"](c=0.1), **seeds)
    alone.fit(
        feature_table(run.train.table, run.dataset.features), run.train.labels, run.train.groups
    )
    assert compute(varied["c=0.1"])["fitness"] == alone.fitness_
    bias = compute(next(task for task in tasks if task.key.stage == "bias"))
    assert list(bias["sphere"]) == ["centred", "shifted"]
    assert list(bias["mask"]) == ["planted", "complement"]


def test_an_ensemble_reads_every_column_and_asks_for_no_selection(plan, compute):
    small = "parameters.ensemble={forests: 1, trees: 2, folds: 2}"
    tasks = plan("train.models=ensemble", "features=gases", small).stages["train"]
    assert [task.needs for task in tasks] == [None] * 3
    assert compute(tasks[0])["columns"] == list(KEY_GASES)
