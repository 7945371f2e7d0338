"""The figures of a results folder, each as PNG and PDF."""

import gc
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import matplotlib.style

from dgadiag.report.figures.canvas import STYLE, Drawn, Picture
from dgadiag.report.scope import ONE_COLUMN, Scope


@contextmanager
def styled() -> Iterator[None]:
    """Whatever the user's matplotlibrc says, so that a folder's figures are the same for all."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # It would warn for each letter.
        gc.freeze()  # Drawing sets off full collections, which would walk every unit each time.
        try:
            yield
        finally:
            gc.unfreeze()


def picture_name(scope: Scope, name: str, is_narrow: bool) -> str:
    return f"{scope.stage}-{name}{'-column' if is_narrow else ''}"


def draw_pictures(scope: Scope, drawings: Sequence[Callable[[Scope], Drawn]]) -> list[Picture]:
    """Each drawing for two columns, and again for one."""
    with styled():
        return [
            canvas.picture(picture_name(scope, name, sized.is_narrow))
            for sized in (scope, replace(scope, width=ONE_COLUMN))
            for draw in drawings
            for name, canvas in draw(sized)
        ]
