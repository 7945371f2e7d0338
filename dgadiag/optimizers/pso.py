"""Particle swarm optimisation (Kennedy and Eberhart 1995), with falling inertia."""

import numpy as np

from dgadiag.optimizers.search import NonNegative, Optimizer, Search, improved


class PSO(Optimizer):
    inertia_start: NonNegative = 0.9
    inertia_end: NonNegative = 0.6
    c1: NonNegative = 2.0  # The pull of a particle's own best.
    c2: NonNegative = 2.0  # The pull of the swarm's best.
    max_speed: NonNegative = 0.2

    def run(self, search: Search) -> None:
        x, own_fitness = search.evaluate(search.random())
        own_best, v = x, 0 * x
        for progress in search.iterations():
            inertia = self.inertia_start + progress * (self.inertia_end - self.inertia_start)
            v = (
                inertia * v
                + self.c1 * search.random() * (own_best - x)
                + self.c2 * search.random() * (search.best - x)
            )
            v = np.clip(v, -self.max_speed, self.max_speed)
            x, fitness = search.evaluate(x + v)
            own_best, own_fitness = improved((own_best, own_fitness), (x, fitness))
