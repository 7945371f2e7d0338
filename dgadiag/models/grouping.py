"""GGA-DCA: a dendritic cell classifier whose signals a search puts together."""

from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from dgadiag.models.dendritic import GROUPS, CellClassifier
from dgadiag.optimizers import OPTIMIZERS, minimize
from dgadiag.optimizers.grouping import GroupingGA
from dgadiag.optimizers.spaces import Groupings


class GroupingDCAClassifier(CellClassifier):
    """Searches for the assignment with the best accuracy on the training rows (eq. 4).

    `optimizer` is "gga", which `crossover`, `mutation` and `target` steer, or the name of any
    other. The remaining parameters and the attributes are those of `DendriticCellClassifier`.
    """

    _parameter_constraints: ClassVar = {
        **CellClassifier._parameter_constraints,
        "optimizer": [StrOptions({"gga", *OPTIMIZERS} - {"exhaustive"})],
        "agents": [Interval(Integral, 1, None, closed="left")],
        "generations": [Interval(Integral, 0, None, closed="left")],
        **{
            name: [Interval(Real, 0, 1, closed="both")]
            for name in ("crossover", "mutation", "target")
        },
    }

    def __init__(
        self,
        optimizer: str = "gga",
        *,
        agents: int = 10,
        generations: int = 10,
        crossover: float = 0.65,
        mutation: float = 0.15,
        target: float = 0.99,
        cells: int = 100,
        capacity: int = 10,
        safe_weight: float | None = None,
        threshold: float | None = None,
        anomaly: Any = None,
        random_state: Any = None,
    ) -> None:
        self.optimizer = optimizer
        self.agents = agents
        self.generations = generations
        self.crossover = crossover
        self.mutation = mutation
        self.target = target
        self.cells = cells
        self.capacity = capacity
        self.safe_weight = safe_weight
        self.threshold = threshold
        self.anomaly = anomaly
        self.random_state = random_state

    def _assign(
        self, features: np.ndarray, abnormal: np.ndarray, error: Any, rng: np.random.Generator
    ) -> np.ndarray:
        gga = GroupingGA(
            groups=len(GROUPS), crossover=self.crossover, mutation=self.mutation, target=self.target
        )
        return minimize(
            error,
            Groupings(features.shape[1], len(GROUPS)),
            gga if self.optimizer == "gga" else self.optimizer,
            agents=self.agents,
            iterations=self.generations,
            seed=rng,
        ).best
