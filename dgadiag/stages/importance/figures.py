"""The accuracy lost by each input."""

import numpy as np

from dgadiag.report.figures.canvas import (
    GREY,
    LINE,
    MARGIN,
    TALLEST,
    X_AXIS,
    Canvas,
    Drawn,
    as_rows,
    in_units_of,
    room_for,
)
from dgadiag.report.scope import Scope
from dgadiag.stages.importance.tables import caption_of, largest_losses


def losses(level: str, scope: Scope) -> Drawn:
    if level not in scope.table("summary")["level"].to_numpy():
        return
    means, spreads = largest_losses(scope, level)
    names, methods = means.index.map(scope.names.feature), list(means)
    left, step = room_for(names), min(LINE * (0.7 + 0.4 * len(methods)), TALLEST / len(names))
    title, height = f"Permutation importance of {level}s", step * len(names)
    canvas = Canvas(scope, title, caption_of(scope, level), MARGIN + height + X_AXIS, methods)
    axes = canvas.axes(left, MARGIN, scope.width - left - 0.2, height, x="Accuracy lost")
    axes.axvline(0, color=GREY, linewidth=0.6)
    for place, method in enumerate(methods):
        look, mean, std = canvas.looks[method], means[method], spreads[method]
        rows = np.arange(len(names)) + 0.7 * ((place + 0.5) / len(methods) - 0.5)
        axes.hlines(rows, mean - std, mean + std, look.color, linewidth=0.8)
        axes.plot(mean, rows, color=look.color, marker=look.marker, linestyle="")
    as_rows(axes, len(names))
    in_units_of(axes.xaxis, "accuracy")
    canvas.row_names(left, MARGIN, step, names)
    yield f"{level}s", canvas
