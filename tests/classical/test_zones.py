"""What is drawn is what classifies, checked with matplotlib's own point-in-polygon test."""

from itertools import product

import numpy as np
import pytest
from matplotlib.path import Path

from dgadiag.classical import METHODS
from dgadiag.classical.pentagons import centroid
from dgadiag.dga.names import KEY_GASES

TRIANGLES, PENTAGONS = ["duval1", "duval4", "duval5"], ["pentagon1", "pentagon2"]


def area(polygon):
    x, y = polygon.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


@pytest.mark.parametrize("key", TRIANGLES + PENTAGONS)
def test_outlines_fill_the_diagram(key):
    whole = 2500 * np.sqrt(3) if key in TRIANGLES else 3804.27
    assert sum(area(piece) for _, piece in METHODS[key].outlines()) == pytest.approx(
        whole, abs=0.01
    )


@pytest.mark.parametrize("key", TRIANGLES + PENTAGONS)
def test_each_sample_is_drawn_in_its_zone_and_no_other(key):
    method = METHODS[key]
    gases = dict(zip(KEY_GASES, np.random.default_rng(0).lognormal(0, 2, (5, 20_000)), strict=True))
    zones = np.array(method.zones)[(method.locate if key in TRIANGLES else method.codes)(gases)]
    covered = 0
    for zone, piece in method.outlines():
        inside = Path(piece).contains_points(method.points(gases))
        assert set(zones[inside]) == {zone}
        covered += inside
    assert (covered == 1).all()


@pytest.mark.parametrize("key", TRIANGLES)
@pytest.mark.parametrize("factor", [1000, 0.07])
def test_points_of_a_half_percent_grid_keep_their_zone_at_any_scale(key, factor):
    method = METHODS[key]
    grid = np.array([(a, b, 200 - a - b) for a in range(201) for b in range(201 - a)]).T / 2
    codes = method.locate(dict(zip(method.corners, grid, strict=True)))
    assert (codes == method.locate(dict(zip(method.corners, grid * factor, strict=True)))).all()
    assert key != "duval1" or (codes > 0).all()


@pytest.mark.parametrize("key", PENTAGONS)
def test_pentagons_have_no_gaps(key):
    method = METHODS[key]
    mixes = np.array(list(product([0, 1, 2, 7, 100, 1e5], repeat=5))[1:]).T
    assert (method.locate(*centroid(dict(zip(KEY_GASES, mixes, strict=True)))) > 0).all()
    for zone, piece in method.outlines():
        along = np.linspace(0, 1, 50)[:, None, None]
        edges = (along * piece + (1 - along) * np.roll(piece, 1, axis=0)).reshape(-1, 2)
        codes = method.locate(*edges.T)
        assert ((codes > 0) & (codes <= method.zones.index(zone))).all()
