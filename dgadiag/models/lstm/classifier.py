"""The attention LSTM as a scikit-learn classifier."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self, get_args

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dgadiag.data.scaling import SCALINGS, Scaling
from dgadiag.models.lstm.attention import draw_tournament, no_attention
from dgadiag.models.lstm.network import Weights, initial_weights, logits
from dgadiag.models.lstm.sequence import Layout, Sequencer
from dgadiag.randomness import generator_of

ROWS_AT_ONCE = 1024  # Keeps a prediction's activations in the processor's cache.


class LSTMClassifier(ClassifierMixin, BaseEstimator):
    """An LSTM over the columns of a plain table, trained for `epochs` (Te) full-batch steps.

    Columns named as the five key gases, in ppm, become steps with three views each, unless
    `layout` is "columns". With `attention`, one weight per step is searched for during training
    by a `population` (Na) of weights of `bits` (Le) bits, with `champions` (Wa) kept in each
    generation. The prediction is the mean over `networks` separately trained networks.

    After `fit`: `weights_` and `attention_` (network, step), and `steps_`, each step's column.
    """

    _parameter_constraints: ClassVar = {
        "hidden": [Interval(Integral, 1, 1024, closed="both")],
        "epochs": [Interval(Integral, 1, 10**6, closed="both")],
        "attention": ["boolean"],
        "population": [Interval(Integral, 1, 1024, closed="both")],
        "bits": [Interval(Integral, 1, 24, closed="both")],
        "champions": [Interval(Integral, 1, None, closed="left")],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "weight_decay": [Interval(Real, 0, None, closed="left")],
        "noise": [Interval(Real, 0, None, closed="left")],
        "networks": [Interval(Integral, 1, None, closed="left")],
        "layout": [StrOptions(set(get_args(Layout)))],
        "scaling": [StrOptions(SCALINGS)],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        hidden: int = 32,
        epochs: int = 100,
        attention: bool = False,
        *,
        population: int = 36,
        bits: int = 6,
        champions: int = 6,
        learning_rate: float = 0.03,
        weight_decay: float = 0.3,
        noise: float = 0.2,
        networks: int = 1,
        layout: Layout = "gases",
        scaling: Scaling = "log",
        random_state: Any = None,
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.attention = attention
        self.population = population
        self.bits = bits
        self.champions = champions
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.noise = noise
        self.networks = networks
        self.layout = layout
        self.scaling = scaling
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        names = list(getattr(self, "feature_names_in_", [f"x{k}" for k in range(X.shape[1])]))
        self.sequencer_ = Sequencer().fit(X, names, self.layout, self.scaling)
        self.steps_ = [names[column] for column in self.sequencer_.order]
        sequence, one_hot = self.sequencer_.transform(X), np.eye(len(self.classes_))[:, y]
        rng = generator_of(self.random_state)
        trained = [self._train(sequence, one_hot, child) for child in rng.spawn(self.networks)]
        self.weights_ = [list(weights) for weights, _ in trained]
        self.attention_ = np.array([attention for _, attention in trained])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "weights_")
        X = validate_data(self, X, dtype=float, reset=False)
        blocks = (X[first : first + ROWS_AT_ONCE] for first in range(0, len(X), ROWS_AT_ONCE))
        return np.concatenate([self._probabilities(block) for block in blocks])

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _train(
        self, sequence: np.ndarray, one_hot: np.ndarray, rng: np.random.Generator
    ) -> tuple[Weights, np.ndarray]:
        from dgadiag.models.lstm.training import train  # TensorFlow takes seconds to import.

        steps, views, _ = sequence.shape
        # Separate streams: a change of Na, Le or Wa leaves the weights and the noise as they were.
        weights_rng, search_rng, noise_rng = rng.spawn(3)
        search = self.population, self.bits, self.champions, search_rng
        return train(
            initial_weights(views, self.hidden, len(one_hot), weights_rng),
            sequence,
            one_hot,
            draw_tournament(steps, self.epochs, *search)
            if self.attention
            else no_attention(steps, self.epochs),
            learning_rate=self.learning_rate,
            weight_decay=self.weight_decay,
            noise=self.noise,
            rng=noise_rng,
        )

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        sequence = self.sequencer_.transform(X)
        each = [
            softmax(logits(Weights(*weights), sequence * attention[:, None, None]), axis=0)
            for weights, attention in zip(self.weights_, self.attention_, strict=True)
        ]
        return np.mean(each, axis=0).T
