"""The DGA status of IEEE C57.104-2019: more gas than in nine healthy transformers of ten?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dgadiag.classical.method import Gases
from dgadiag.classical.rules import EDGE
from dgadiag.dga.names import KEY_GASES

SCREENED = (*KEY_GASES, "co", "co2")

# Each gas has its limits for O2/N2 <= 0.2, then those for a higher or unknown ratio.
# In Tables 1 and 2 they go by age: unknown, under 10 years, 10 to 30, over 30.
TABLE_1 = {
    "h2": ((80, 75, 75, 100), 40),
    "ch4": ((90, 45, 90, 110), 20),
    "c2h6": ((90, 30, 90, 150), 15),
    "c2h4": ((50, 20, 50, 90), (50, 25, 60, 60)),
    "c2h2": (1, 2),
    "co": (900, 500),
    "co2": ((9000, 5000, 10000, 10000), (5000, 3500, 5500, 5500)),
}
TABLE_2 = {
    "h2": (200, 90),
    "ch4": ((150, 100, 150, 200), (50, 60, 60, 30)),
    "c2h6": ((175, 70, 175, 250), (40, 30, 40, 40)),
    "c2h4": ((100, 40, 95, 175), (100, 80, 125, 125)),
    "c2h2": ((2, 2, 2, 4), 7),
    "co": (1100, 600),
    "co2": ((12500, 7000, 14000, 14000), (7000, 5000, 8000, 8000)),
}
# ppm since the last sample.
TABLE_3 = {
    "h2": (40, 25),
    "ch4": (30, 10),
    "c2h6": (25, 7),
    "c2h4": (20, 20),
    "c2h2": (0, 0),
    "co": (250, 175),
    "co2": (2500, 1750),
}
# ppm a year, over 4 to 9 months and over 10 to 24.
TABLE_4 = {
    "h2": ((50, 20), (25, 10)),
    "ch4": ((15, 10), (4, 3)),
    "c2h6": ((15, 9), (3, 2)),
    "c2h4": ((10, 7), (7, 5)),
    "c2h2": (0, 0),
    "co": ((200, 100), (100, 80)),
    "co2": ((1750, 1000), (1000, 800)),
}
TEN_MONTHS = 303  # days, at the least
# The standard's examples of values that call for action at once, in ppm.
EXTREMES = {"extreme": {"c2h6": 1000}, "extreme_rise": {"c2h4": 200}}

# Each test, gravest first, and the status of a sample that fails it.
STATUSES = {
    "extreme": 3,
    "extreme_rise": 3,
    "very_high": 3,
    "rate": 3,
    "high": 2,
    "rise": 2,
    "confirmed": 2,
}

# A user's limits, by test and gas. They replace the standard's at every age and O2/N2.
Limits = Mapping[str, Mapping[str, float]]


class Trend(NamedTuple):
    """How one gas has changed up to each sample; NaN where the history is too short."""

    rise: np.ndarray  # ppm since the sample before
    confirmed: np.ndarray  # ppm of a rise in the last month that this resample still shows
    rate: np.ndarray  # ppm a year
    days: np.ndarray  # that the rate spans


class Check(NamedTuple):
    """One gas in one test, for every sample."""

    test: str
    gas: str
    value: np.ndarray
    limit: np.ndarray

    @property
    def status(self) -> int:
        return STATUSES[self.test]

    @property
    def failed(self) -> np.ndarray:
        """A value equal to a table's limit passes; an extreme value need only be reached."""
        if self.test in EXTREMES:
            return self.value >= self.limit * (1 - EDGE)
        return self.value > self.limit * (1 + EDGE)


def is_sealed(o2: np.ndarray, n2: np.ndarray) -> np.ndarray:
    """Whether O2/N2 is known to be 0.2 or less, as in a transformer that does not breathe."""
    return (n2 > 0) & (o2 <= 0.2 * (1 + EDGE) * n2)


@dataclass(frozen=True)
class Screen:
    gases: Gases
    age: np.ndarray  # years; NaN if unknown
    trends: Mapping[str, Trend] = field(default_factory=dict)
    breathed: np.ndarray | None = None  # whether O2/N2 was above 0.2 in a recent sample
    own: Limits = field(default_factory=dict)

    def __getitem__(self, rows: np.ndarray | slice) -> "Screen":
        return Screen(
            {gas: ppm[rows] for gas, ppm in self.gases.items()},
            self.age[rows],
            {gas: Trend(*(part[rows] for part in trend)) for gas, trend in self.trends.items()},
            None if self.breathed is None else self.breathed[rows],
            self.own,
        )

    @cached_property
    def sealed(self) -> np.ndarray:
        """Whether the limits for a low O2/N2 hold. They do not while it hovers around 0.2."""
        sealed = is_sealed(self.gases["o2"], self.gases["n2"])
        return sealed if self.breathed is None else sealed & ~self.breathed

    @cached_property
    def age_column(self) -> np.ndarray:
        return np.select([self.age > 30, self.age >= 10, self.age >= 0], [3, 2, 1], default=0)

    def fixed_limit(self, test: str, gas: str) -> float:
        """A user's limit or an extreme value, which hold for all samples; NaN if there is none."""
        return {**EXTREMES.get(test, {}), **self.own.get(test, {})}.get(gas, np.nan)

    def limit(self, test: str, gas: str) -> np.ndarray:
        """Each sample's limit; NaN where there is none."""
        if gas in self.own.get(test, ()) or test in EXTREMES:
            return np.full(len(self.age), self.fixed_limit(test, gas), float)
        section = np.where(self.sealed, 0, 1)
        if test == "rise":
            return _limits(TABLE_3[gas], 1)[section, 0]
        if test == "rate":
            period = np.where(self.trends[gas].days >= TEN_MONTHS, 1, 0)
            return _limits(TABLE_4[gas], 2)[section, period]
        table = TABLE_1 if test == "high" else TABLE_2
        return _limits(table[gas], 4)[section, self.age_column]

    def checks(self) -> Iterator[Check]:
        for gas in SCREENED:
            values = dict.fromkeys(("high", "very_high", "extreme"), self.gases[gas])
            if trend := self.trends.get(gas):
                values |= {"rise": trend.rise, "rate": trend.rate, "extreme_rise": trend.rise}
                yield Check("confirmed", gas, trend.confirmed, self.limit("rise", gas))
            for test, value in values.items():
                if test not in EXTREMES or gas in EXTREMES[test] or gas in self.own.get(test, ()):
                    yield Check(test, gas, value, self.limit(test, gas))

    @cached_property
    def failures(self) -> dict[str, np.ndarray]:
        """For each test and sample, a bit for each gas of SCREENED that fails."""
        bits = {test: np.zeros(len(self.age), np.uint8) for test in STATUSES}
        for check in self.checks():
            bits[check.test] |= check.failed * np.uint8(1 << SCREENED.index(check.gas))
        return bits

    def fails(self, test: str, gas: str) -> np.ndarray:
        return self.failures[test] >> SCREENED.index(gas) & 1 > 0

    def status(self) -> np.ndarray:
        earned = [(bits > 0) * np.int8(STATUSES[test]) for test, bits in self.failures.items()]
        return np.max(earned, axis=0, initial=1)


def _limits(sections: tuple, columns: int) -> np.ndarray:
    """One gas's row of a table; a lone value stands for all of its section's columns."""
    return np.array([np.broadcast_to(section, columns) for section in sections], float)
