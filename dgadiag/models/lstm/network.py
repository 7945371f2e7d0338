"""One layer over the steps and a linear read-out, written once for NumPy and for TensorFlow.

Every feature has its own input weights, and a step multiplies only those of its own features.
Samples lie along the last axis, which keeps each gate's block contiguous in memory.
"""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import softmax

from dgadiag.models.lstm.sequence import as_sequence
from dgadiag.models.model_file.decider import Decider

Layer = Literal["lstm", "gru", "cnn"]
ROWS_AT_ONCE = 1024  # Keeps a prediction's activations in the processor's cache.
TAPS = 3  # The width of a convolution.


class Weights(NamedTuple):
    """Blocks of rows are an LSTM's i, f, g and o gates, a GRU's z, r and n, or a CNN's taps."""

    inputs: Any  # (step, row, slot)
    bias: Any
    recurrent: Any  # In a CNN, the second convolution.
    readout: Any
    readout_bias: Any


def initial_weights(
    layer: Layer, steps: int, slots: int, hidden: int, classes: int, rng: np.random.Generator
) -> Weights:
    """Glorot inputs, orthogonal recurrence and an open forget gate, as Keras starts."""

    def glorot(*shape: int) -> np.ndarray:
        return rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape[-2:]))

    blocks = 4 if layer == "lstm" else 3
    recurrent, _ = np.linalg.qr(rng.standard_normal((blocks * hidden, hidden)))
    biases = {"lstm": [0, 1, 0, 0], "gru": [0, 0, 0], "cnn": [0]}[layer]
    weights = Weights(
        glorot(steps, blocks * hidden, slots),
        np.repeat(biases, hidden)[:, None],
        recurrent,
        glorot(classes, hidden),
        np.zeros((classes, 1)),
    )
    return Weights(*(part.astype(np.float32) for part in weights))


def _lstm(weights: Weights, steps: list[Any], inputs: list[Any], xp: ModuleType) -> Any:
    # sigmoid(z) = (tanh(z / 2) + 1) / 2, so one tanh serves all four gates.
    halving = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), weights.readout.shape[1])[:, None]
    ones = xp.ones_like(steps[0][:1])
    cell = hidden = None
    for x, own in zip(steps, inputs, strict=True):
        if hidden is None:
            gates, signals = [own, weights.bias], [x, ones]
        else:
            gates, signals = [own, weights.bias, weights.recurrent], [x, ones, hidden]
        i, f, g, o = xp.split(xp.tanh(xp.concat(gates, 1) * halving @ xp.concat(signals, 0)), 4, 0)
        written = (0.5 * i + 0.5) * g
        cell = written if cell is None else written + (0.5 * f + 0.5) * cell
        hidden = (0.5 * o + 0.5) * xp.tanh(cell)
    return hidden


def _gru(weights: Weights, steps: list[Any], inputs: list[Any], xp: ModuleType) -> Any:
    def sigmoid(z: Any) -> Any:
        return 0.5 * xp.tanh(0.5 * z) + 0.5

    hidden = None
    for x, own in zip(steps, inputs, strict=True):
        z, r, n = xp.split(own @ x + weights.bias, 3, 0)
        if hidden is None:
            hidden = sigmoid(-z) * xp.tanh(n)
            continue
        old_z, old_r, old_n = xp.split(weights.recurrent @ hidden, 3, 0)
        kept = sigmoid(z + old_z)
        hidden = kept * hidden + (1 - kept) * xp.tanh(n + sigmoid(r + old_r) * old_n)
    return hidden


def _cnn(weights: Weights, steps: list[Any], inputs: list[Any], xp: ModuleType) -> Any:
    """Two convolutions with ReLU, padded with zeros, and the mean over the steps."""

    def convolve(products: list[Any], bias: Any) -> list[Any]:
        taps = [xp.split(product, TAPS, 0) for product in products]
        outputs = []
        for step in range(len(taps)):
            reached = [k for k in range(TAPS) if 0 <= step + k - 1 < len(taps)]
            total = sum((taps[step + k - 1][k] for k in reached), bias)
            outputs.append(xp.maximum(total, 0.0))
        return outputs

    first = convolve([own @ x for x, own in zip(steps, inputs, strict=True)], weights.bias)
    second = convolve([weights.recurrent @ x for x in first], 0.0)
    return sum(second) / len(second)


LAYERS: dict[Layer, Callable[..., Any]] = {"lstm": _lstm, "gru": _gru, "cnn": _cnn}


def logits(layer: Layer, weights: Weights, sequence: Any, xp: ModuleType = np) -> Any:
    """Scores (class, sample) from a sequence (step, slot, sample). `xp` is numpy or tensorflow."""
    unstack = list if xp is np else xp.unstack
    summary = LAYERS[layer](weights, unstack(sequence), unstack(weights.inputs), xp)
    return weights.readout @ summary + weights.readout_bias


@dataclass(frozen=True)
class Networks(Decider):
    """The mean of trained networks that read the same sequence."""

    layer: Layer
    slots: np.ndarray  # (step, slot): positions among the features.
    weights: list[list[np.ndarray]]
    attention: np.ndarray  # (network, step)

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        blocks = (X[first : first + ROWS_AT_ONCE] for first in range(0, len(X), ROWS_AT_ONCE))
        return np.concatenate([self._mean(as_sequence(block, self.slots)) for block in blocks])

    def _mean(self, sequence: np.ndarray) -> np.ndarray:
        scores = [
            logits(self.layer, Weights(*weights), sequence * attention[:, None, None])
            for weights, attention in zip(self.weights, self.attention, strict=True)
        ]
        return softmax(scores, axis=1).mean(axis=0).T
