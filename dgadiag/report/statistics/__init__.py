"""Tests on plain arrays. Where one is undefined, its numbers are None and its note says why."""

import numpy as np

ALPHA = 0.05
FEWEST = 3  # Observations that a test needs.
TOO_FEW = "too few runs"
NO_VARIANCE = "no variance"


def snapped(values: np.ndarray, scale: float | None = None) -> np.ndarray:
    """To 12 digits of `scale`, so that 3/77 - 2/77 and 2/77 - 1/77 count as the tie they are."""
    scale = np.abs(values).max(initial=0) if scale is None else scale
    if not scale:
        return values
    step = 10.0 ** (np.floor(np.log10(scale)) - 12)
    return np.round(values / step) * step + 0.0


def differences(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return snapped(first - second, np.abs([first, second]).max(initial=0))
