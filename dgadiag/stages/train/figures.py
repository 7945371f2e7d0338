"""The figures that only models have: tuning, ROC curves, attention and confusion."""

from math import ceil

import numpy as np

from dgadiag.datasets.scoring import Scorer
from dgadiag.report.figures import curves, heat
from dgadiag.report.figures.canvas import (
    GREY,
    LINE,
    MARGIN,
    TALLEST,
    TITLE,
    X_AXIS,
    Y_AXIS,
    Canvas,
    Drawn,
    panels,
    room_for,
    short,
)
from dgadiag.report.scope import MOST_FEATURES, Scope, n_of
from dgadiag.stages.train.records import TESTED, Tested

FALSE_RATES = np.linspace(0, 1, 401)
NUMBERED_CLASSES = 12  # With more, a confusion matrix has no room for numbers.


def convergence(scope: Scope) -> Drawn:
    searches = {}
    for method, units in scope.by_method(TESTED).items():
        if tunings := [unit.record.tuning for unit in units if unit.record.tuning]:
            searches[method] = tunings
    return curves.convergence(
        scope, searches, "Convergence of tuning", "Best validation MSE so far"
    )


def macro_roc(tested: Tested, scorer: Scorer) -> np.ndarray | None:
    """True-positive rates at `FALSE_RATES`: the mean over the classes that the test rows hold."""
    truth = np.array(tested.truth)
    likelihoods = scorer.rankings(np.array(tested.rankings), not tested.has_probabilities)
    rates = []
    for name, likelihood in zip(scorer.classes, likelihoods.T, strict=True):
        positive = truth == name
        if positive.any() and not positive.all():
            level = np.unique(-likelihood, return_inverse=True)[1]
            false, true = (
                np.append(0, np.bincount(level, s).cumsum()) for s in (~positive, positive)
            )
            rates.append(np.interp(FALSE_RATES, false / false[-1], true / true[-1]))
    return np.mean(rates, axis=0) if rates else None


def roc(scope: Scope) -> Drawn:
    scorer, rates = Scorer.of(scope.about), {}
    for method, units in scope.by_method(TESTED).items():
        each = (macro_roc(unit.record, scorer) for unit in units)
        if found := [curve for curve in each if curve is not None]:
            rates[method] = found
    if not rates:
        return
    caption = (
        "Each class against the rest, averaged over classes and then over runs; "
        f"{n_of([len(runs) for runs in rates.values()])}."
    )
    caption += "" if scope.is_narrow else " The right panel enlarges the corner."
    areas = scope.table("summary").set_index("method")["auc"]
    remarks = {method: f", AUC {areas[method]:.3f}" for method in rates}
    across, height = (1, 2.1) if scope.is_narrow else (2, 2.4)
    canvas = Canvas(scope, "ROC curves", caption, height + X_AXIS + 0.1, list(rates), remarks)
    corners, width = panels(scope, across, across, Y_AXIS, Y_AXIS + 0.2, 0, MARGIN)
    labels = {"x": "False-positive rate", "y": "True-positive rate"}
    plots = [canvas.axes(left, top, width, height, **labels) for left, top in corners]
    means = {method: np.mean(runs, axis=0) for method, runs in rates.items()}
    for place, (method, mean) in enumerate(means.items()):
        for axes, every in zip(plots, (100, 30), strict=False):
            marks = slice(2 + place * every // len(means), None, every)
            points = np.append(0, FALSE_RATES), np.append(0, mean)
            axes.plot(*points, markevery=marks, linewidth=0.9, **vars(canvas.looks[method]))
    plots[0].plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    plots[0].set(xlim=(-0.02, 1), ylim=(0, 1.02))
    lowest = min(0.9, *(np.interp(0.03, FALSE_RATES, mean) for mean in means.values()))
    for corner in plots[1:]:
        corner.set(xlim=(-0.005, 0.25), ylim=(lowest - 0.05, 1.005))
    yield "roc", canvas


def attention(scope: Scope) -> Drawn:
    table = scope.table("attention")
    if table.empty:
        return
    means = table.pivot(index="step", columns="method", values="weight")
    means = means.loc[table["step"].unique(), table["method"].unique()]
    caption = f"Each step's attention weight, as a mean over runs; {n_of(table['n'])}."
    if len(means) > MOST_FEATURES:
        caption += f" The {MOST_FEATURES} heaviest of {len(means)} steps."
        means = means.loc[means.mean(axis="columns").nlargest(MOST_FEATURES).index]
    means = means.rename(index=scope.names.feature, columns=scope.name)
    title, label = "Attention weights", "Of the full weight"
    yield "attention", heat.labelled(scope, title, caption, means, label, ("Step", "Method"))


def confusion(scope: Scope) -> Drawn:
    table = scope.table("confusion")
    if table.empty:
        return
    classes, methods = list(scope.about["classes"]), table["method"].unique()
    counts = table["count"].to_numpy().reshape(len(methods), len(classes), len(classes))
    totals = counts.sum(axis=2, keepdims=True)
    shares = counts / np.where(totals, totals, np.nan)
    left = LINE + room_for(classes)
    room = scope.width - left - MARGIN + 0.12
    is_numbered = len(classes) <= NUMBERED_CLASSES and len(classes) * heat.NUMBER < room - 0.12
    least = max(1.3, len(classes) * (heat.NUMBER if is_numbered else 0.11))
    across = max(1, min(len(methods), int(room // (least + 0.12))))
    side = min(room / across - 0.12, max(least, 2.1))
    tall = max(0.6, len(classes) * LINE) if is_numbered else side
    heading = heat.heading_height(classes, side) + 0.22
    step = heading + tall
    shown = methods[: across * max(1, int((0.8 * TALLEST - heat.SCALE) // step))]
    bottom = LINE + step * ceil(len(shown) / across)
    caption = f"In percent of the true class, summed over runs; {n_of(table['n'])}."
    caption += " A grey row had no test sample." if not totals.all() else ""
    caption += (
        f" The first {len(shown)} of {len(methods)} models." if len(methods) > len(shown) else ""
    )
    canvas = Canvas(scope, "Confusion matrices", caption, bottom + heat.SCALE)
    canvas.upright(MARGIN + 0.04, (LINE + heading + bottom) / 2, "True class")
    middle = left + (across * (side + 0.12) - 0.12) / 2
    canvas.text(middle, MARGIN + 0.03, "Predicted class", ha="center", size=TITLE)
    for place, method in enumerate(shown):
        x, y = left + place % across * (side + 0.12), LINE + place // across * step + heading
        mesh = heat.shade(canvas, (x, y, side, tall), shares[place])
        name = short(scope.name(method), int(side / 0.06))
        canvas.text(x + side / 2, y - heading + 0.14, name, ha="center")
        heat.write_headings(canvas, x, y, side, classes)
        canvas.row_names(x, y, tall / len(classes), [] if place % across else classes)
        if is_numbered:
            texts = np.where(counts[place] > 0, heat.percents(shares[place]), "")
            heat.write_numbers(canvas, (x, y, side, tall), shares[place], texts)
    heat.scale(canvas, mesh, left + 0.05, bottom, "share", "Of the true class")
    yield "confusion", canvas
