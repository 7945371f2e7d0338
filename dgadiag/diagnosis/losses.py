"""Signs that a sample has lost gas since an earlier one.

Acetylene takes no part, so that more of it can never make a sample look better.
"""

import numpy as np

from dgadiag.classical.method import Gases

LEAST_LOSS = 50  # ppm. Smaller falls are common in healthy oil.


def lost_gas(now: Gases, then: Gases) -> np.ndarray:
    """Two thirds of the fault gas has gone, or half of it with half of the CO."""
    gases = ("h2", "ch4", "c2h6", "c2h4")
    left = sum(now[gas] for gas in gases)
    held = np.nansum([then[gas] for gas in gases], axis=0)  # at least, if one was not measured
    with_co = (left < held / 2) & (now["co"] < then["co"] / 2)
    return (held - left >= LEAST_LOSS) & ((left < held / 3) | with_co)


def has_air(now: Gases, then: Gases) -> np.ndarray:
    """O2/N2 has jumped towards that of air, and the least soluble gases have escaped."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio, earlier = now["o2"] / now["n2"], then["o2"] / then["n2"]
    left, held = (gases["h2"] + np.nan_to_num(gases["co"]) for gases in (now, then))
    escaped = (left < held / 2) & (held - left >= LEAST_LOSS)
    return escaped & (ratio > 0.25) & (ratio > 2 * earlier)
