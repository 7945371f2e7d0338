"""Optuna's two best-known samplers, from their own libraries."""

from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from dgadiag.optimizers.search import Optimizer, Search


class TPE(Optimizer):
    """The tree-structured Parzen estimator. After the first population, it proposes one by one."""

    requires: ClassVar = ("optuna",)

    multivariate: bool = True

    def run(self, search: Search) -> None:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        seed, unit = int(search.rng.integers(2**31)), optuna.distributions.FloatDistribution(0, 1)
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=search.agents, multivariate=self.multivariate, seed=seed
        )
        study = optuna.create_study(sampler=sampler)
        axes: dict[str, Any] = {str(axis): unit for axis in range(search.dimensions)}
        for _ in search.iterations():
            trial = study.ask(axes)
            _, fitness = search.evaluate(np.array([[trial.params[axis] for axis in axes]]))
            study.tell(trial, fitness[0])


class CMAES(Optimizer):
    """The covariance matrix adaptation of `cmaes`, which Optuna's sampler runs."""

    requires: ClassVar = ("cmaes",)
    revision: ClassVar = 2

    sigma: Annotated[float, Field(gt=0)] = 1 / 6  # Optuna's, for a range of 1.

    def run(self, search: Search) -> None:
        from cmaes import CMA

        class Repeatable(CMA):
            def _sample_solution(self) -> np.ndarray:
                # Each BLAS picks other eigenvectors, but B D Bᵀ is the same with all of them.
                B, D = self._eigen_decomposition()
                return self._mean + self._sigma * (B * D) @ B.T @ self._rng.randn(self.dim)

        size = max(4, search.agents)  # Its weights need two parents.
        seed, cube = int(search.rng.integers(2**31)), np.tile([0.0, 1.0], (search.dimensions, 1))
        centre = np.full(search.dimensions, 0.5)
        strategy = Repeatable(centre, self.sigma, cube, seed=seed, population_size=size)
        for _ in search.iterations():
            x, fitness = search.evaluate(np.array([strategy.ask() for _ in range(size)]))
            strategy.tell(list(zip(x, fitness, strict=True)))
