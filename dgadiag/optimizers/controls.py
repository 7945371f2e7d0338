"""Searches without a heuristic, which show what a heuristic is worth."""

import numpy as np

from dgadiag.errors import InputError
from dgadiag.optimizers.search import Optimizer, Search
from dgadiag.optimizers.spaces import Masks, Space

MOST_EXHAUSTIVE_FEATURES = 16


class RandomSearch(Optimizer):
    def run(self, search: Search) -> None:
        for _ in search.iterations():
            search.evaluate(search.random())


class Exhaustive(Optimizer):
    """Every non-empty mask, whatever the budget: the true optimum."""

    def budget(self, space: Space, granted: int) -> int:
        if not isinstance(space, Masks) or space.dimensions > MOST_EXHAUSTIVE_FEATURES:
            raise InputError(
                f"'exhaustive' only selects among at most {MOST_EXHAUSTIVE_FEATURES} features. "
                "Name fewer features, or another optimiser."
            )
        return 2**space.dimensions - 1

    def run(self, search: Search) -> None:
        numbers = np.arange(1, 2**search.dimensions)[:, None]
        search.evaluate((numbers >> np.arange(search.dimensions) & 1).astype(float))
