import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from dgadiag.dga.names import KEY_GASES
from dgadiag.errors import InputError
from dgadiag.models.tuned_ratios import TunedRatioClassifier
from dgadiag.optimizers import optimizer_class


def planted(seed, rows=400):
    """Arcing where C2H2/C2H4 passes 0.5, which is no limit of IEC's."""
    ppm = np.random.default_rng(seed).lognormal(3, 1, (rows, 5))
    table = pd.DataFrame(ppm, columns=KEY_GASES)
    return table, np.where(table["c2h2"] / table["c2h4"] > 0.5, "D2", "T3")


@pytest.mark.parametrize("optimizer", ["gsdto", optimizer_class("pso")()])
def test_finds_a_planted_limit(optimizer):
    model = clone(TunedRatioClassifier("iec", optimizer, random_state=0)).fit(*planted(0))
    assert np.abs(model.limits_["r2"] - 0.5).min() < 0.02
    assert model.score(*planted(1)) > 0.96
    assert model.score(*planted(0)) == pytest.approx(1 - model.training_error_)


def test_is_never_worse_on_its_rows_than_the_standard_limits():
    model = TunedRatioClassifier("rogers", agents=2, iterations=0, random_state=0)
    assert model.fit(*planted(0)).training_error_ == 0


def test_a_seed_fixes_the_result_and_shuffled_labels_give_chance():
    table, labels = planted(0)
    shuffled = np.random.default_rng(0).permutation(np.resize(["D2", "T3"], len(labels)))
    model = TunedRatioClassifier(iterations=10, random_state=3)
    first, second = (cross_val_score(model, table, shuffled) for _ in range(2))
    assert (first == second).all()
    assert first.mean() == pytest.approx(0.5, abs=0.08)


def test_an_unseen_code_takes_the_class_of_its_neighbours():
    hot, arc = (10, 500, 10, 900, 0), (900, 10, 100, 1, 900)
    table = pd.DataFrame([hot] * 9 + [arc], columns=KEY_GASES)
    model = TunedRatioClassifier(iterations=1, random_state=0).fit(table, ["T3"] * 9 + ["D1"])
    unseen = pd.DataFrame([(900, 400, 100, 1, 900), (10, 500, 0, 0, 0)], columns=KEY_GASES)
    assert list(model.predict(unseen)) == ["D1", "T3"]


def test_bad_input_is_named():
    table, labels = planted(0)
    with pytest.raises(InputError, match="need c2h2"):
        TunedRatioClassifier().fit(table.drop(columns="c2h2"), labels)
    with pytest.raises(InputError, match="Did you mean 'rogers'"):
        TunedRatioClassifier("roger").fit(table, labels)
