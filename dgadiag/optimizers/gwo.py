"""Grey wolf optimiser (Mirjalili et al. 2014)."""

from dgadiag.optimizers.search import NonNegative, Optimizer, Search, fittest

LEADERS = 3


class GWO(Optimizer):
    a: NonNegative = 2.0  # Falls to 0.

    def run(self, search: Search) -> None:
        x, fitness = search.evaluate(search.random())
        leaders = fittest(LEADERS, (x, fitness))
        for progress in search.iterations():
            a, prey = self.a * (1 - progress), leaders[0][:, None]
            r1, r2 = search.rng.random((2, len(prey), *x.shape))
            steps = prey - a * (2 * r1 - 1) * abs(2 * r2 * prey - x)
            x, fitness = search.evaluate(steps.mean(axis=0))
            leaders = fittest(LEADERS, leaders, (x, fitness))
