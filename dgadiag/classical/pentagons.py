"""Duval's pentagons (Duval and Lamarre 2014), with the outlines of IEEE C57.104-2019."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dgadiag.classical.method import ClassicalMethod, Gases, gas_percentages
from dgadiag.classical.rules import EDGE, zone_names
from dgadiag.dga.names import KEY_GASES

Outline = list[tuple[float, float]]

AXES = ("h2", "c2h6", "ch4", "c2h4", "c2h2")  # anticlockwise from the top
_ANGLES = np.radians(90 + 72 * np.arange(5))
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def centroid(gases: Gases) -> np.ndarray:
    """x and y of the centre of the polygon that the five shares span, as two rows."""
    percent = gas_percentages(gases, KEY_GASES)
    this = np.array([percent[gas] for gas in AXES])
    following = np.roll(this, -1, axis=0)
    weight = this * following  # the area of the slice between two axes, up to a constant
    # One gas, or two on axes apart, span no area: take the limit as the others tend to 0.
    flat = weight.sum(axis=0) == 0
    weight[:, flat] = this[:, flat] + following[:, flat]
    pull = this * (weight + np.roll(weight, 1, axis=0))
    return _DIRECTIONS @ pull / (3 * weight.sum(axis=0))


@dataclass(frozen=True, kw_only=True)
class Pentagon(ClassicalMethod):
    polygons: dict[str, Outline]  # a point on an edge belongs to the first

    @cached_property
    def zones(self) -> tuple[str, ...]:
        return zone_names(self.polygons)

    def codes(self, gases: Gases) -> np.ndarray:
        return self.locate(*centroid(gases))

    def locate(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        codes = np.zeros(len(x), np.int8)
        for code, polygon in enumerate(self.polygons.values(), start=1):
            # Arithmetic on whole arrays is faster than assigning through a mask.
            codes += (_covers(polygon, x, y) & (codes == 0)) * np.int8(code)
        return codes

    def frame(self) -> dict[str, np.ndarray]:
        """Where each gas's corner lies in the plane."""
        return dict(zip(AXES, 40 * _DIRECTIONS.T, strict=True))

    def points(self, gases: Gases) -> np.ndarray:
        """Each sample's (x, y)."""
        return centroid(gases).T

    def outlines(self) -> list[tuple[str, np.ndarray]]:
        return [(zone, np.array(polygon)) for zone, polygon in self.polygons.items()]


def _covers(polygon: Outline, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether each point is inside (by the even-odd rule) or on an edge."""
    inside = np.zeros(len(x), bool)
    on_edge = np.zeros(len(x), bool)
    for (x0, y0), (x1, y1) in zip(polygon, polygon[1:] + polygon[:1], strict=True):
        side = (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)
        inside ^= ((y >= y0) != (y >= y1)) & (side > 0 if y1 > y0 else side < 0)
        near = np.flatnonzero(np.abs(side) < EDGE)
        between = (x[near] - x0) * (x[near] - x1) + (y[near] - y0) * (y[near] - y1) < EDGE
        on_edge[near[between]] = True
    return inside | on_edge


# IEEE rounds three shared vertices two ways; each has one value here, so the zones tile.
_SHARED: dict[str, Outline] = {
    "PD": [(0, 33), (-1, 33), (-1, 24.5), (0, 24.5)],
    "S": [(0, 1.5), (-35, 3.1), (-38, 12.4), (0, 40), (0, 33), (-1, 33), (-1, 24.5), (0, 24.5)],
    "D2": [(4, 16), (32, -6.1), (24.3, -30), (0, -3), (0, 1.5)],
    "D1": [(0, 40), (38, 12.4), (32, -6.1), (4, 16), (0, 1.5)],
}

PENTAGON1 = Pentagon(
    title="Duval Pentagon 1",
    polygons={
        **_SHARED,
        "T3": [(0, -3), (24.3, -30), (23.5, -32.4), (1, -32.4), (-6, -4)],
        "T2": [(-6, -4), (1, -32.4), (-22.5, -32.4)],
        "T1": [(-6, -4), (-22.5, -32.4), (-23.5, -32.4), (-35, 3.1), (0, 1.5), (0, -3)],
    },
)

PENTAGON2 = Pentagon(
    title="Duval Pentagon 2",
    resolution="family",  # Its thermal zones tell where the heat is, not how hot.
    polygons={
        **_SHARED,
        "C": [(-3.5, -3), (2.5, -32.4), (-21.5, -32.4), (-11, -8)],
        "T3-H": [(0, -3), (24.3, -30), (23.5, -32.4), (2.5, -32.4), (-3.5, -3)],
        "O": [(-3.5, -3), (-11, -8), (-21.5, -32.4), (-23.5, -32.4), (-35, 3.1), (0, 1.5), (0, -3)],
    },
)
