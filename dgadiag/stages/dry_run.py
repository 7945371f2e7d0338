"""For a dry run: takes an optimiser through a whole search whose scores cost nothing."""

from functools import partial

import numpy as np

from dgadiag.config.schema import Budget
from dgadiag.execution.journal import Journal
from dgadiag.execution.units import Json, Work
from dgadiag.optimizers import Optimizer, minimize
from dgadiag.optimizers.spaces import Space

MOST_AGENTS, MOST_ITERATIONS = 50, 100


def dry_run(optimizer: Optimizer, space: Space, budget: Budget) -> Work:
    return partial(_search_random_scores, optimizer, space, budget)


def _search_random_scores(
    optimizer: Optimizer, space: Space, budget: Budget, journal: Journal, _: Json
) -> Json:
    rng = np.random.default_rng(0)
    minimize(
        lambda candidate: rng.random(),
        space,
        optimizer,
        agents=min(budget.agents, MOST_AGENTS),
        iterations=min(budget.iterations, MOST_ITERATIONS),
        seed=0,
    )
    return {}
