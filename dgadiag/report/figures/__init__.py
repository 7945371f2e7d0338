"""The figures of a results folder, each as PNG and PDF."""

import gc
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import matplotlib.style

from dgadiag.report.figures import curves, heat, spread
from dgadiag.report.figures.canvas import STYLE, Picture
from dgadiag.report.figures.heat import Drawn
from dgadiag.report.scope import Scope


def _of(stage: str, *drawings: Callable[..., Drawn]) -> list[Callable[[Scope], Drawn]]:
    return [partial(draw, stage=stage) for draw in drawings]


DRAWINGS: dict[str, list[Callable[[Scope], Drawn]]] = {
    "select": [
        *_of("select", curves.convergence, spread.boxes, spread.ranks, spread.residuals),
        heat.frequency,
    ],
    "train": [
        *_of("train", curves.convergence, spread.boxes, spread.ranks, spread.histograms),
        *(curves.roc, heat.confusion, heat.attention),
        *_of("train", spread.residuals),
    ],
    "classical": [heat.accuracy],
    "sensitivity": [partial(curves.sensitivity, score="fitness"), curves.bias],
    "time": [partial(curves.sensitivity, score="seconds")],
}


@contextmanager
def styled() -> Iterator[None]:
    """Whatever the user's matplotlibrc says, since the layout is measured for this style."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # It would warn for each letter.
        gc.freeze()  # Drawing sets off full collections, which would walk every unit each time.
        try:
            yield
        finally:
            gc.unfreeze()


def pictures(scope: Scope, group: str) -> list[Picture]:
    stage = "sensitivity" if group == "time" else group
    with styled():
        drawn = (each for draw in DRAWINGS[group] for each in draw(scope))
        return [canvas.picture(f"{stage}-{name}") for name, canvas in drawn]
