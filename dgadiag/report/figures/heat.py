"""Heat maps: features chosen, attention weights, confusion, and accuracy by class."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.collections import QuadMesh

from dgadiag.report import comparison
from dgadiag.report.figures.canvas import (
    LINE,
    MARGIN,
    SMALL,
    TITLE,
    WIDTH,
    Canvas,
    as_rows,
    in_units_of,
    short,
    width_of,
)
from dgadiag.report.scope import MOST_FEATURES, Scope, n_of

Drawn = Iterator[tuple[str, Canvas]]  # By the name of its files.
NUMBERED_CELLS = 100
NUMBERED_CLASSES = 12  # With more, a confusion matrix has no room for numbers.


def shade(
    canvas: Canvas, box: tuple[float, float, float, float], cells: np.ndarray, top: float | None = 1
) -> QuadMesh:
    """From white at 0 to dark at `top`; with None, over the range of `cells`."""
    axes = canvas.axes(*box)
    axes.set(xticks=[], yticks=[], ylim=(len(cells), 0), facecolor="#d9d9d9")
    axes.spines[:].set(visible=True, linewidth=0.4)
    return axes.pcolormesh(cells, cmap="Blues", vmin=top and 0, vmax=top)


def scale(canvas: Canvas, mesh: QuadMesh, left: float, top: float, score: str, label: str) -> None:
    axes = canvas.axes(left, top, 2.2, 0.08)
    locator = axes.xaxis.get_major_locator()
    canvas.figure.colorbar(
        mesh, axes, orientation="horizontal", ticks=locator
    ).outline.set_linewidth(0.4)
    in_units_of(axes.xaxis, score)
    canvas.text(left + 2.45, top + 0.04, label)


def _numbers(
    canvas: Canvas, box: tuple[float, float, float, float], shares: np.ndarray, texts: np.ndarray
) -> None:
    left, top, width, height = box
    rows, columns = shares.shape
    for (row, column), text in np.ndenumerate(texts):
        if text:
            place = left + (column + 0.5) * width / columns, top + (row + 0.5) * height / rows
            colour = "white" if shares[row, column] > 0.6 else "black"
            canvas.text(*place, text, ha="center", size=SMALL, color=colour)


def _percents(shares: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(shares), "", np.char.mod("%.0f", 100 * shares))


def _heading_height(names: Sequence[str], width: float, size: float = 8) -> float:
    """Headings that are wider than their columns stand upright."""
    widest = width_of(names, size)
    return LINE if widest + 0.04 <= width / len(names) else max(widest + 0.06, LINE + 0.01)


def _headings(
    canvas: Canvas, left: float, top: float, width: float, names: Sequence[str], size: float = 8
) -> None:
    rotation = 90 * (_heading_height(names, width, size) > LINE)
    size = min(size, 66 * width / len(names))
    for column, name in enumerate(names):
        middle = left + (column + 0.5) * width / len(names)
        canvas.text(
            middle, top - 0.04, short(name), ha="center", va="bottom", rotation=rotation, size=size
        )


def _labelled(scope: Scope, title: str, caption: str, shares: pd.DataFrame, label: str) -> Canvas:
    left, height = MARGIN + width_of(shares.index) + 0.06, len(shares) * 0.15
    width = min(WIDTH - left - MARGIN, 1.2 * shares.shape[1])
    top = MARGIN + _heading_height(list(shares), width)
    canvas = Canvas(scope, title, caption, top + height + 0.42)
    mesh = shade(canvas, (left, top, width, height), shares.to_numpy())
    if shares.size <= NUMBERED_CELLS and width / shares.shape[1] > 0.2:
        _numbers(
            canvas, (left, top, width, height), shares.to_numpy(), _percents(shares.to_numpy())
        )
    canvas.row_names(left, top, 0.15, shares.index)
    _headings(canvas, left, top, width, list(shares))
    scale(canvas, mesh, left, top + height + 0.12, "share", label)
    return canvas


def frequency(scope: Scope) -> Drawn:
    if len(summary := scope.table("select/summary")):
        shares, left_out = scope.most_chosen()
        caption = f"How often each method chose each feature; {n_of(summary['n'])}.{left_out}"
        yield "frequency", _labelled(scope, "Features chosen", caption, shares, "share of runs")


def attention(scope: Scope) -> Drawn:
    if (table := scope.table("train/attention")).empty:
        return
    means = table.pivot(index="step", columns="method", values="weight")
    means = means.loc[table["step"].unique(), table["method"].unique()]
    caption = f"Each step's attention weight, as a mean over runs; {n_of(table['n'])}."
    if len(means) > MOST_FEATURES:
        caption += f" The {MOST_FEATURES} heaviest of {len(means)} steps."
        means = means.loc[means.mean(axis="columns").nlargest(MOST_FEATURES).index]
    yield "attention", _labelled(scope, "Attention weights", caption, means, "of the full weight")


def confusion(scope: Scope) -> Drawn:
    if (table := scope.table("train/confusion")).empty:
        return
    classes, methods = list(scope.about["classes"]), table["method"].unique()
    counts = table["count"].to_numpy().reshape(len(methods), len(classes), len(classes))
    totals = counts.sum(axis=2, keepdims=True)
    shares = counts / np.where(totals, totals, np.nan)
    is_numbered = len(classes) <= NUMBERED_CLASSES
    left = MARGIN + width_of(classes, SMALL) + 0.06
    least = len(classes) * (0.21 if is_numbered else 0.07)
    across = max(1, min(3, int((WIDTH - left - MARGIN + 0.15) // (least + 0.15))))
    side = min((WIDTH - left - MARGIN + 0.15) / across - 0.15, max(least, 2.1))
    tall = len(classes) * 0.16 if is_numbered else side
    heading = _heading_height(classes, side, SMALL)
    step, size = tall + heading + 0.3, min(SMALL, 66 * tall / len(classes))
    bottom = step * -(-len(methods) // across)
    caption = (
        "Rows are true classes and columns are predictions, in percent of the row, summed over "
        f"runs; {n_of(table['n'])}. A grey row had no test sample."
    )
    canvas = Canvas(scope, "Confusion matrices", caption, bottom + 0.45)
    for place, method in enumerate(methods):
        x, y = left + place % across * (side + 0.15), place // across * step + heading + 0.3
        mesh = shade(canvas, (x, y, side, tall), shares[place])
        canvas.text(x + side / 2, y - heading - 0.08, short(method, 26), ha="center", size=TITLE)
        _headings(canvas, x, y, side, classes, SMALL)
        for row, name in enumerate(classes if place % across == 0 else ()):
            middle = y + (row + 0.5) * tall / len(classes)
            canvas.text(x - 0.05, middle, short(name), ha="right", size=size)
        if is_numbered:
            texts = np.where(counts[place] > 0, _percents(shares[place]), "")
            _numbers(canvas, (x, y, side, tall), shares[place], texts)
    scale(canvas, mesh, left + 0.05, bottom + 0.14, "share", "of the true class")
    yield "confusion", canvas


def accuracy(scope: Scope) -> Drawn:
    if (table := scope.table("classical/accuracy")).empty:
        return
    table = table.sort_values("accuracy", ascending=False, kind="stable")
    (methods, footnotes), classes = comparison.marked(table), comparison.class_columns(table)
    left, height = MARGIN + width_of(methods) + 0.06, len(table) * LINE
    width = min(0.42 * len(classes), WIDTH - left - 2.2)
    top = MARGIN + _heading_height(classes, width) + 0.04
    caption = (
        "Percent right in each class and, with its 95% interval, overall; "
        f"{n_of(table['n'], 'row')}. {' '.join(footnotes)}"
    )
    canvas = Canvas(scope, "Accuracy by class and overall", caption, top + height + 0.25)
    shares = table[classes].to_numpy()
    shade(canvas, (left, top, width, height), shares)
    if width / len(classes) > 0.2:
        _numbers(canvas, (left, top, width, height), shares, _percents(shares))
    canvas.row_names(left, top, LINE, methods)
    _headings(canvas, left, top, width, classes)
    left += width + 0.25
    axes = canvas.axes(left, top, WIDTH - left - 0.25, height, title="Overall")
    colours = [canvas.looks[m].color if m in canvas.looks else "#444" for m in table["method"]]
    axes.hlines(range(len(table)), table["accuracy_low"], table["accuracy_high"], colours)
    axes.scatter(table["accuracy"], range(len(table)), c=colours, clip_on=False, zorder=3)
    axes.set_xlim(0, 1)
    as_rows(axes, len(table))
    in_units_of(axes.xaxis, "accuracy")
    yield "accuracy", canvas
