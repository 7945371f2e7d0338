import pytest

from dgadiag import load_model
from dgadiag.config.method import Method
from dgadiag.datasets.runs import final_run, outer_runs
from dgadiag.stages.methods import classifier_of
from dgadiag.stages.train.fleet import fleet_of


@pytest.mark.parametrize(
    ("changes", "tested", "saved"),
    [
        ([], "own", "own"),
        (["data.source=synthetic"], "own", "other"),
        (["data.source=synthetic", "parameters.ensemble.fleet=own"], "own", "own"),
        (["parameters.ensemble.fleet=other"], "other", "other"),
        (["split.kind=by_source"], "other", "own"),
        (["data.test=test.csv"], "own", "own"),
        (["data.source=synthetic", "data.test=test.csv"], "other", "other"),
    ],
)
def test_which_fleet_the_ensemble_is_made_for(plan, samples, changes, tested, saved):
    (samples.drop(columns="fault") * 1.5).join(samples["fault"]).to_csv("test.csv", index=False)
    made = plan("train.models=[ensemble]", *changes, table=samples.assign(source=[*"ab"] * 150))
    dataset, config = made.datasets[0], made.config
    first, final = (
        classifier_of(config, Method("ensemble"), used_on=fleet_of(run)).fleet
        for run in (outer_runs(dataset, config, 1)[0], final_run(dataset, config))
    )
    assert (first, final) == (tested, saved)


def test_a_model_of_public_data_is_saved_for_another_fleet(run):
    small = "parameters.ensemble={forests: 1, trees: 5, networks: 0, folds: 2}"
    run("train", "train.models=[ensemble]", "data.source=synthetic", "runs=1", small)
    assert load_model("out/model.dgadiag").calibration.fleet == "other"
