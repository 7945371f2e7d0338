"""The key gas method, and what the carbon oxides say about the paper insulation."""

import numpy as np

from dgadiag.classical.method import ClassicalMethod, Gases, gas_percentages
from dgadiag.classical.rules import RuleMethod, parse_rules, zone_names
from dgadiag.dga.names import KEY_GASES

_GASES = ("co", *KEY_GASES)
# Typical shares of each fault, in %.
_PROFILES = {
    "T-oil": (0.01, 2, 16, 17, 63, 2),
    "T-paper": (92, 6.7, 1.2, 0.01, 0.01, 0.01),
    "PD": (0.2, 86, 13, 0.5, 0.2, 0.1),
    "D": (0.1, 60, 5, 1.6, 3.3, 30),
}


class KeyGas(ClassicalMethod):
    """The nearest typical profile. The method has no standard limits."""

    zones = zone_names(_PROFILES)

    def codes(self, gases: Gases) -> np.ndarray:
        percent = gas_percentages({**gases, "co": np.nan_to_num(gases["co"])}, _GASES)
        sample = np.array(list(percent.values()))
        distance = [np.abs(sample.T - profile).sum(axis=1) for profile in _PROFILES.values()]
        return np.where(np.isnan(percent["h2"]), 0, 1 + np.argmin(distance, axis=0))


class CarbonOxides(RuleMethod):
    def codes(self, gases: Gases) -> np.ndarray:
        """-1 where there is nothing to remark."""
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = gases["co2"] / gases["co"]
        codes = self.first_match({**gases, "ratio": ratio}, ~np.isnan(ratio))
        return np.where(codes > 0, codes, -1)


KEYGAS = KeyGas(title="Key gas", resolution="family")

PAPER = CarbonOxides(
    title="CO2/CO (paper)",
    resolution="refinement",
    rules=parse_rules("""
        involved  ratio<3   co>=1000
        ageing    ratio>10  co2>10000
    """),
)
