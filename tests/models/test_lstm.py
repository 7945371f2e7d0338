import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import parametrize_with_checks

from dgadiag import InputError, LSTMClassifier, read_samples
from dgadiag.data.names import KEY_GASES
from dgadiag.models.lstm.attention import draw_tournament, no_attention
from dgadiag.models.lstm.network import Weights, initial_weights, logits
from dgadiag.models.lstm.sequence import Sequencer

STEPS, VIEWS, HIDDEN, CLASSES, ROWS = 5, 3, 8, 6, 230
# Tests that share compiled graphs stay in one process.
pytestmark = pytest.mark.xdist_group("lstm")


@pytest.fixture(scope="module")
def samples():
    table = read_samples("synthetic")
    return table[list(KEY_GASES)], table["fault"]


@pytest.fixture
def twins():
    """Our weights, a Keras network that holds the same, and a batch."""
    from dgadiag.models.lstm.training import tf

    rng = np.random.default_rng(0)
    start = initial_weights(VIEWS, HIDDEN, CLASSES, rng)
    weights = Weights(*(part + rng.normal(0, 0.3, part.shape).astype("f4") for part in start))
    layers = tf.keras.layers
    keras = tf.keras.Sequential(
        [layers.Input((STEPS, VIEWS)), layers.LSTM(HIDDEN), layers.Dense(CLASSES)]
    )
    keras.set_weights(as_keras(weights))
    sequence = rng.normal(size=(STEPS, VIEWS, ROWS)).astype("f4")
    return (
        weights,
        keras,
        sequence,
        np.eye(CLASSES, dtype="f4")[:, rng.integers(CLASSES, size=ROWS)],
    )


def as_keras(weights):
    gates, readout, bias = (np.asarray(part).T for part in weights)
    return [gates[:VIEWS], gates[VIEWS + 1 :], gates[VIEWS], readout, bias[0]]


def assert_all_close(ours, theirs, tolerance):
    for mine, other in zip(as_keras(ours), theirs, strict=True):
        np.testing.assert_allclose(mine, other, atol=tolerance)


def test_forward_pass_agrees_with_keras(twins):
    weights, keras, sequence, _ = twins
    expected = keras(sequence.transpose(2, 0, 1)).numpy()
    np.testing.assert_allclose(logits(weights, sequence).T, expected, atol=1e-5)


def test_gradients_agree_with_keras(twins):
    from dgadiag.models.lstm.training import losses_and_gradients, tf

    weights, keras, sequence, one_hot = twins
    with tf.GradientTape() as tape:
        scores = keras(sequence.transpose(2, 0, 1))
        loss = tf.keras.losses.CategoricalCrossentropy(from_logits=True)(one_hot.T, scores)
    tensors = Weights(*map(tf.constant, weights))
    losses, gradients = losses_and_gradients(tensors, tf.constant(sequence), one_hot / ROWS)
    assert np.sum(losses) == pytest.approx(loss.numpy(), abs=1e-5)
    assert_all_close(gradients, tape.gradient(loss, keras.trainable_weights), 1e-6)


def test_a_whole_padded_training_agrees_with_keras_fit(twins):
    from dgadiag.models.lstm.training import tf, train

    weights, keras, sequence, one_hot = twins
    rate = tf.keras.optimizers.schedules.CosineDecay(0.02, decay_steps=20)
    loss = tf.keras.losses.CategoricalCrossentropy(from_logits=True)
    keras.compile(tf.keras.optimizers.AdamW(rate, weight_decay=0.3), loss)
    keras.fit(sequence.transpose(2, 0, 1), one_hot.T, batch_size=ROWS, epochs=20, verbose=0)
    settings = {"learning_rate": 0.02, "weight_decay": 0.3, "noise": 0}
    trained, attention = train(
        weights,
        sequence,
        one_hot,
        no_attention(STEPS, 20),
        **settings,
        rng=np.random.default_rng(0),
    )
    assert attention.tolist() == [1] * STEPS
    assert_all_close(trained, keras.get_weights(), 1e-3)


def fit(X, y, **changes):
    settings = {"hidden": HIDDEN, "attention": True, "random_state": 0} | changes
    return LSTMClassifier(**settings).fit(X[:ROWS], y[:ROWS])


@pytest.mark.parametrize(
    "change",
    [
        {"population": 20},
        {"bits": 3},
        {"champions": 3},
        {"epochs": 101},
        {"attention": False},
        {"learning_rate": 0.02},
        {"weight_decay": 0},
        {"noise": 0},
        {"networks": 2},
    ],
    ids=str,
)
def test_every_parameter_changes_the_result_in_the_same_graph(samples, change):
    from dgadiag.models.lstm.training import _compiled

    X, y = samples
    usual = fit(X, y).predict_proba(X)
    graphs = _compiled.cache_info().currsize
    assert np.array_equal(fit(X, y).predict_proba(X), usual)
    assert np.abs(fit(X, y, **change).predict_proba(X) - usual).max() > 1e-3
    assert _compiled.cache_info().currsize == graphs


def test_learns_raw_ppm_and_rows_are_never_steps(samples):
    X, y = samples
    model = fit(X, y)
    assert model.score(X[ROWS:], y[ROWS:]) > 0.75
    order = np.random.default_rng(0).permutation(len(X))
    np.testing.assert_allclose(model.predict_proba(X.iloc[order]), model.predict_proba(X)[order])


def test_attention_weights_have_le_bits_and_favour_the_step_that_matters():
    X = pd.DataFrame(np.random.default_rng(0).lognormal(3, 1, (ROWS, 5)), columns=KEY_GASES)
    y = pd.qcut(X["c2h6"], CLASSES, labels=False)
    attention = fit(X, y, bits=3, networks=12).attention_
    assert set(np.round(attention * 7, 2).flat) <= {np.float32(0.07), *range(1, 8)}
    assert attention.mean(axis=0).argmax() == KEY_GASES.index("c2h6")
    assert attention[:, 2].mean() > 0.75


@given(st.integers(1, 300), st.integers(1, 70), st.integers(1, 24), st.integers(1, 80))
def test_a_tournament_is_sound_for_any_parameters(epochs, population, bits, champions):
    drawn = draw_tournament(3, epochs, population, bits, champions, np.random.default_rng(0))
    assert drawn.last_epochs[-1] == epochs and (np.diff(drawn.last_epochs) >= 0).all()
    assert ((drawn.heats >= 0).sum(axis=1) == population).all()
    assert len(set(drawn.heats[0]) - {-1}) == min(champions, population)
    assert all(set(p.flat) <= set(h) for p, h in zip(drawn.parents, drawn.heats, strict=True))
    assert max(drawn.members.max(), drawn.flips.max()) <= drawn.full_weight == 2**bits - 1


def test_gases_lead_in_a_fixed_order_and_an_unused_one_is_out_of_the_shares():
    names = ["water", "CH4", "c2h6", "H2"]
    X = np.array([[1, 10, 0, 30], [3, 10, 0, 10], [2, 30, 0, 10]], dtype=float)
    sequencer = Sequencer().fit(X, names, "gases", "log")
    sequence = sequencer.transform(X)
    assert [names[column] for column in sequencer.order] == ["H2", "CH4", "c2h6", "water"]
    assert sequence[0, 1] == pytest.approx([1.5**0.5, 0, -(1.5**0.5)])  # Shares 3/4, 1/2, 1/4.
    assert not sequence[2].any() and not sequence[3, 1:].any()
    X[:, 2] = 500
    assert np.array_equal(sequencer.transform(X), sequence)
    assert Sequencer().fit(X, names, "columns", "log").transform(X).shape == (4, 1, 3)


def test_refuses_negative_gases_and_too_many_columns(samples):
    X, y = samples
    with pytest.raises(InputError, match="negative"):
        fit(-X, y)
    with pytest.raises(InputError, match="at most 128"):
        fit(np.ones((ROWS, 129)), y)


@parametrize_with_checks([LSTMClassifier(hidden=HIDDEN, attention=True)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
