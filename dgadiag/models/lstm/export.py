"""A stored network as a model of plain Keras layers."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dgadiag.errors import InputError
from dgadiag.features.scaling import Scale
from dgadiag.files import replacing
from dgadiag.models.lstm.network import TAPS, Networks, Weights
from dgadiag.models.lstm.sequence import EMPTY
from dgadiag.models.lstm.training import tf
from dgadiag.models.model_file.predictor import Predictor

keras = tf.keras
LAYOUT = {"data_format": "channels_last"}  # Whatever the user's keras.json says.


def write_keras(path: Path, predictor: Predictor, classes: list[str]) -> None:
    """Its input is the table of `predictor.features`, and its output a column for each class."""
    members = predictor.members
    if not all(isinstance(member.decider, Networks) for member in members):
        raise InputError("Only an LSTM, a GRU or a CNN can be exported to Keras.")
    features, outputs = None, []
    for member in members:
        scale, networks = member.steps[-1], member.decider
        assert isinstance(scale, Scale) and isinstance(networks, Networks)
        if features is None:
            features = keras.Input((len(scale.logged),), name="features")
        scaled = _scaled(features, scale)
        for weights, attention in zip(networks.weights, networks.attention, strict=True):
            outputs.append(_network(scaled, networks, Weights(*weights), attention))
    mean = keras.ops.mean(keras.ops.stack(outputs), axis=0)
    order = pd.Index(predictor.classes).get_indexer(classes)
    model = keras.Model(features, _dense(mean, np.eye(len(order))[:, order], 0))
    with replacing(path) as scratch:
        model.save(scratch)


def _dense(x: Any, kernel: np.ndarray, bias: Any, activation: str | None = None) -> Any:
    layer = keras.layers.Dense(kernel.shape[1], activation)
    return _applied(layer, x, [kernel, np.broadcast_to(bias, kernel.shape[1])])


def _applied(layer: Any, x: Any, weights: list[np.ndarray]) -> Any:
    output = layer(x)
    layer.set_weights(weights)
    return output


def _scaled(features: Any, scale: Scale) -> Any:
    logs = keras.ops.log(keras.ops.relu(features) + scale.floor)
    factors = np.eye(len(scale.logged)) * scale.factor
    kernel = np.vstack([factors * ~scale.logged, factors * scale.logged])
    return _dense(keras.ops.concatenate([features, logs], 1), kernel, -scale.centre * scale.factor)


def _network(scaled: Any, networks: Networks, weights: Weights, attention: np.ndarray) -> Any:
    """Keras shares input weights between steps, so each slot is an input that one step fills."""
    steps, slots = np.nonzero(networks.slots != EMPTY)
    spread = np.zeros((scaled.shape[1], len(attention), len(steps)))
    spread[networks.slots[steps, slots], steps, np.arange(len(steps))] = attention[steps]
    flat = _dense(scaled, spread.reshape(len(spread), -1), 0)
    x = keras.layers.Reshape(spread.shape[1:])(flat)
    kernel, bias, hidden = (
        weights.inputs[steps, :, slots],
        weights.bias[:, 0],
        len(weights.readout.T),
    )
    if networks.layer == "lstm":
        x = _applied(keras.layers.LSTM(hidden), x, [kernel, weights.recurrent.T, bias])
    elif networks.layer == "gru":
        biases = np.array([bias, np.zeros_like(bias)])
        x = _applied(keras.layers.GRU(hidden), x, [kernel, weights.recurrent.T, biases])
    else:
        for taps, offset in (kernel, bias), (weights.recurrent.T, np.zeros(hidden)):
            layer = keras.layers.Conv1D(hidden, TAPS, padding="same", activation="relu", **LAYOUT)
            x = _applied(layer, x, [np.array(np.hsplit(taps, TAPS)), offset])
        x = keras.layers.GlobalAveragePooling1D(**LAYOUT)(x)
    return _dense(x, weights.readout.T, weights.readout_bias[:, 0], "softmax")
