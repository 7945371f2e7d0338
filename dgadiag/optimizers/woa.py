"""Whale optimisation algorithm (Mirjalili and Lewis 2016)."""

import numpy as np

from dgadiag.optimizers.search import NonNegative, Optimizer, Probability, Search


class WOA(Optimizer):
    a: NonNegative = 2.0  # Falls to 0.
    spiralling: Probability = 0.5

    def run(self, search: Search) -> None:
        x, _ = search.evaluate(search.random())
        for progress in search.iterations():
            r1, r2, r3, choice = search.rng.random((4, search.agents, 1))
            reach = self.a * (1 - progress) * (2 * r1 - 1)
            strangers = x[search.rng.integers(search.agents, size=search.agents)]
            prey = np.where(abs(reach) < 1, search.best, strangers)
            encircle = prey - reach * abs(2 * r2 * prey - x)
            turn = 1 - (2 + progress) * r3  # l, from U(-1 - t/T, 1) as in the authors' code.
            spiral = search.best + abs(search.best - x) * np.exp(turn) * np.cos(2 * np.pi * turn)
            x, _ = search.evaluate(np.where(choice < self.spiralling, spiral, encircle))
