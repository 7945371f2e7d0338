"""The fitted ensemble: forests, networks and the rules' vote, calibrated."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dgadiag.features.scaling import Scale
from dgadiag.models.calibration import Calibration
from dgadiag.models.model_file.baselines import Perceptron
from dgadiag.models.model_file.decider import Decider
from dgadiag.models.model_file.trees import Forest


@dataclass(frozen=True)
class Network(Decider):
    scale: Scale
    perceptron: Perceptron
    columns: np.ndarray  # (its class, the ensemble's class)

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.perceptron.probabilities(self.scale.transform(X)) @ self.columns


@dataclass(frozen=True)
class FittedEnsemble(Decider):
    forests: Sequence[Forest]
    voted: np.ndarray  # (vote, class): the class that each of the last features votes for.
    rule_share: float
    calibration: Calibration | None = None
    networks: Sequence[Network] = ()
    network_share: float = 0.0  # Of what the rules leave.

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        scores = _mean(self.forests, X)
        if self.networks:
            scores += self.network_share * (_mean(self.networks, X) - scores)
        scores = with_votes(scores, X, self.voted, self.rule_share)
        return self.calibration.probabilities(scores) if self.calibration else scores

    @property
    def own_calibration(self) -> Calibration | None:
        return self.calibration


def with_votes(scores: np.ndarray, X: np.ndarray, voted: np.ndarray, share: float) -> np.ndarray:
    """The faults give `share` of their scores up to the rules' vote."""
    if not len(voted):
        return scores
    votes = X[:, -len(voted) :] @ voted
    cast = votes.sum(axis=1, keepdims=True)
    given_up = np.where(voted.any(axis=0) & (cast > 0), scores * share, 0)
    shares = votes / np.where(cast > 0, cast, 1)
    return scores - given_up + shares * given_up.sum(axis=1, keepdims=True)


def _mean(members: Sequence[Decider], X: np.ndarray) -> np.ndarray:
    return np.sum([member.probabilities(X) / len(members) for member in members], axis=0)
