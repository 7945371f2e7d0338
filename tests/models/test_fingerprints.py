import numpy as np
import pandas as pd

from dgadiag.dga.names import KEY_GASES
from dgadiag.models.fingerprints import Fingerprints


def gases(rows, seed):
    ppm = np.random.default_rng(seed).lognormal(4, 1.5, (rows, 5)).round(1)
    return pd.DataFrame(ppm, columns=KEY_GASES)


def test_every_training_row_is_recognised_in_any_table():
    training = gases(300, 0)
    asked = (training + 0.001).iloc[::-1, ::-1].assign(co=3)
    assert Fingerprints.of(training).seen(asked).all()
    assert Fingerprints.of(training).seen(asked.drop(columns="h2")) is None
    assert Fingerprints.of(training.drop(columns="h2")) is None


def test_one_guess_in_a_thousand_matches_so_guessing_finds_mostly_false_rows():
    assert 60 < Fingerprints.of(gases(300, 0)).seen(gases(100_000, 1)).sum() < 140


def test_two_models_do_not_show_which_rows_they_share():
    first, second = (Fingerprints.of(gases(301, 0)[rows]) for rows in (slice(300), slice(1, 301)))
    assert len(np.intersect1d(first.marks, second.marks)) < 5
