"""Heavy-tailed steps, by Mantegna's method."""

from math import gamma, pi, sin

import numpy as np

from dgadiag.optimizers.search import Array, Search


def levy(search: Search, index: float = 1.5) -> Array:
    """One step for each agent and coordinate. A smaller `index` gives longer jumps."""
    above = gamma(1 + index) * sin(pi * index / 2)
    below = gamma((1 + index) / 2) * index * 2 ** ((index - 1) / 2)
    z1, z2 = search.rng.standard_normal((2, search.agents, search.dimensions))
    return (above / below) ** (1 / index) * z1 / np.abs(z2) ** (1 / index)
