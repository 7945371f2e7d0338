"""The grouping genetic algorithm of the GGA-DCA paper, section 4.4."""

import numpy as np

from dgadiag.optimizers.search import Optimizer, Probability, Search
from dgadiag.optimizers.spaces import Groupings


class GroupingGA(Optimizer):
    """Searches `Groupings` for the lowest error rate, and so is no general optimiser."""

    groups: int = 4
    crossover: Probability = 0.65
    mutation: Probability = 0.15  # Per child.
    target: Probability = 0.99  # An accuracy above this ends the search.

    def run(self, search: Search) -> None:
        rng, space = search.rng, Groupings(search.dimensions, self.groups)
        x, error = search.evaluate(search.random())
        for _ in search.iterations():
            if 1 - search.best_fitness > self.target:
                return
            population, children = space.decode(x), []
            accuracy = np.maximum(1 - error, 1e-12)
            odds = accuracy / accuracy.sum()  # Eq. 5
            for pair in rng.choice(len(x), size=((len(x) + 1) // 2, 2), p=odds):
                first, second = population[pair]
                if rng.random() < self.crossover:
                    fitter = population[pair[error[pair].argmin()]]
                    cut = int(rng.integers(1, self.groups))
                    first, second = (
                        crossed(first, second, cut, fitter),
                        crossed(second, first, cut, fitter),
                    )
                for child in first, second:
                    children.append(mutated(child, rng) if rng.random() < self.mutation else child)
            x, error = search.evaluate(space.encode(np.array(children[: len(x)])))


def crossed(left: np.ndarray, right: np.ndarray, cut: int, fitter: np.ndarray) -> np.ndarray:
    """`left`'s groups before the cut, and `right`'s from it on.

    An item in both parts stays in the first; one in neither goes where the fitter parent has it.
    """
    return np.where(left < cut, left, np.where(right >= cut, right, fitter))


def mutated(grouping: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Two items of different groups change places."""
    child, first = grouping.copy(), rng.integers(len(grouping))
    if len(others := np.flatnonzero(grouping != grouping[first])):
        second = rng.choice(others)
        child[[first, second]] = grouping[[second, first]]
    return child
