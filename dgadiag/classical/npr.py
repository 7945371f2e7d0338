"""Taha and Ghoneim's conditional probability method, with the constants of DGALab."""

import numpy as np

from dgadiag.classical.method import ClassicalMethod, Gases
from dgadiag.classical.rules import zone_names
from dgadiag.dga.names import KEY_GASES

# Mean and variance of each gas's share given the fault, then given any other; in 1/10,000.
_MOMENTS = {
    "PD": ("7911 5479 5486 4287 2001", "1866 1759 2233 3620 1875",
           "2807 2529 3326 6090 6446", "2299 1561 3514 3387 2479"),
    "arcing": ("4138 2198 1715 3380 9573", "4927 1274 5371 2095 1013",
               "2707 3437 5193 8092 2771", "3042 1765 3746 2862 3937"),
    "thermal": ("1329 2896 5115 9099 2975", "1299 1761 3701 1448 4072",
                "4864 2829 2441 3555 8115", "2597 2194 2967 2477 3444"),
    "D1": ("5680 2188 1878 2983 9266", "1829 1461 2313 2050 1223",
           "3149 2204 1610 3635 9770", "1545 1146 1708 2095 394"),
    "D2": ("3149 2204 1610 3635 9770", "1545 2465 5490 4714 394",
           "5680 2188 1878 2983 9266", "2164 730 2313 1742 1501"),
    "T1": ("1663 3033 8413 8453 670", "1490 1815 2054 1822 1927",
           "1015 2767 2005 9707 5148", "1001 1711 1616 447 4366"),
    "T2": ("875 3241 3150 9693 4115", "1127 1293 51 514 4447",
           "1432 2818 5558 8965 2718", "1343 1062 3938 1555 3959"),
    "T3": ("1092 2503 1369 9715 5723", "1015 1277 1535 411 4262",
           "1447 3090 6968 8794 1616", "1409 1933 2985 1667 3217"),
}  # fmt: skip


def _log_density(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Coefficients of x², x and 1 in the sum over gases of -(x - m)²/2v - ln(v)/2."""
    constant = -(mean**2 / variance + np.log(variance)).sum() / 2
    return np.array([*(-0.5 / variance), *(mean / variance), constant])


def _log_odds(moments: tuple[str, ...]) -> np.ndarray:
    values = np.array([row.split() for row in moments], float) / 1e4
    return _log_density(*values[:2]) - _log_density(*values[2:])


_COEFFICIENTS = np.array([_log_odds(moments) for moments in _MOMENTS.values()])


def scores(gases: Gases) -> dict[str, np.ndarray]:
    """The log likelihood ratio of each fault and of the two groups of faults."""
    x = np.array([gases[gas] for gas in KEY_GASES])
    # Each share is taken of a sum that holds the shares before it in place of their ppm.
    # The constants were fitted that way, so the result depends on the gases' scale.
    with np.errstate(invalid="ignore"):
        for share in x:
            share /= x.sum(axis=0)
    terms = np.vstack([x**2, x, np.ones(x.shape[1])])
    return dict(zip(_MOMENTS, _COEFFICIENTS @ terms, strict=True))


class ConditionalProbability(ClassicalMethod):
    zones = zone_names(["PD", "D1", "D2", "T1", "T2", "T3"])

    def codes(self, gases: Gases) -> np.ndarray:
        score = scores(gases)

        def best(*faults: str) -> np.ndarray:
            return self.zones.index(faults[0]) + np.argmax([score[f] for f in faults], axis=0)

        group = np.argmax([score["arcing"], score["thermal"], score["PD"]], axis=0)
        codes = np.choose(group, [best("D1", "D2"), best("T1", "T2", "T3"), self.zones.index("PD")])
        return np.where(np.isnan(score["PD"]), 0, codes)


NPR = ConditionalProbability(title="Conditional probability (NPR)", fitted_on="dgalab")
