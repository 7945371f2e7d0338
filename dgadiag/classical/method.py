"""What every classical method is: gases in, one zone per sample out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from dgadiag.dga.names import GASES

Gases = Mapping[str, np.ndarray]

NO_DIAGNOSIS = "ND"
# Rows classified at a time: few enough for every intermediate array to stay in the CPU's cache.
BLOCK = 16_384


def gases_of(table: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each gas as an array of ppm, NaN where it was not measured."""
    absent = np.full(len(table), np.nan)
    return {
        gas: table[gas].to_numpy(float, na_value=np.nan) if gas in table else absent
        for gas in GASES
    }


def blocks(rows: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, rows, BLOCK))


def gas_percentages(gases: Gases, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    """Each gas in % of their sum; NaN if one is missing or all are 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 100 / sum(gases[name] for name in names)
        return {name: gases[name] * scale for name in names}


@dataclass(frozen=True, kw_only=True)
class ClassicalMethod(ABC):
    title: str
    # "class" names the six faults, "family" only tells PD, discharges and heat apart,
    # and a "refinement" applies only after another method.
    resolution: Literal["class", "family", "refinement"] = "class"
    # The data set that the method was developed on, where its scores are in-sample.
    fitted_on: str | None = None
    # Raised by any change that can alter an answer, so that what was stored before is told apart.
    revision: int = 1

    @property
    @abstractmethod
    def zones(self) -> tuple[str, ...]:
        """Every answer that the method can give; the first is ND."""

    @abstractmethod
    def codes(self, gases: Gases) -> np.ndarray:
        """Each sample's position in `zones`, or -1 where a refinement does not apply."""

    def codes_in_blocks(self, gases: Gases) -> np.ndarray:
        codes = np.empty(len(gases[GASES[0]]), np.int8)
        for rows in blocks(len(codes)):
            codes[rows] = self.codes({gas: ppm[rows] for gas, ppm in gases.items()})
        return codes

    def classify(self, table: pd.DataFrame) -> pd.Categorical:
        """The zone of each row of a clean table."""
        return pd.Categorical.from_codes(self.codes_in_blocks(gases_of(table)), self.zones)
