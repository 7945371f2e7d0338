"""Curves: convergence, ROC, sensitivity, and the twins of the bias study."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from dgadiag.execution.units import Json, Unit
from dgadiag.report.figures.canvas import (
    GREY,
    LINE,
    MARGIN,
    STEPS,
    WIDTH,
    Canvas,
    as_rows,
    short,
    width_of,
)
from dgadiag.report.figures.heat import Drawn
from dgadiag.report.scope import Scope, n_of
from dgadiag.report.scores import capitalised
from dgadiag.report.sensitivity import MASK, SOLVED, file_of, objective_of

POINTS = 200
UNSETTLED = (
    0.02  # Of the budget. These first guesses may leave the plot, or it would be all theirs.
)
LEVELS = "all", "exhaustive"  # They have no budget, so they are drawn as the levels they end at.
FALSE_RATES = np.linspace(0, 1, 401)


def _by_method(scope: Scope, stage: str) -> dict[str, list[Unit]]:
    found = scope.results.by_method(stage).items()
    return {method: units for (dataset, method), units in found if dataset == scope.dataset}


def best_so_far(search: Json, requests: np.ndarray) -> np.ndarray:
    """Blank until the first request that had a fitness."""
    when, fitness = np.array(search["history"]).T
    return np.append(np.nan, fitness)[np.searchsorted(when, requests, side="right")]


def convergence(scope: Scope, stage: str) -> Drawn:
    searches = {
        method: [unit.result.get("tuning", unit.result) for unit in units]
        for method, units in _by_method(scope, stage).items()
        if stage == "select" or "tuning" in units[0].result
    }
    budgets = [runs[0]["requests"] for method, runs in searches.items() if method not in LEVELS]
    if not budgets:
        return
    requests = np.unique(np.linspace(1, max(*budgets, 2), POINTS).round())
    caption = (
        "Lines are means, and bands span the quartiles, which the bars at the right show for the "
        f"last evaluation; {n_of([len(runs) for runs in searches.values()])}. A repeated "
        "candidate counts as an evaluation."
    )
    canvas = Canvas(scope, "Convergence", caption, 3.65, list(searches))
    end = min(2.0, 0.1 + 0.1 * len(searches))
    name = "best fitness so far" if stage == "select" else "best validation MSE so far"
    axes = canvas.axes(0.75, MARGIN, WIDTH - 1.2 - end, 3.1, x="evaluations", y=name)
    last = canvas.axes(WIDTH - MARGIN - end, MARGIN, end, 3.1, x="end")
    highest = -np.inf
    for place, (method, runs) in enumerate(searches.items()):
        when = np.full(len(requests), np.inf) if method in LEVELS else requests
        curves, look = np.array([best_so_far(run, when) for run in runs]), canvas.looks[method]
        mean, (low, high) = curves.mean(axis=0), np.percentile(curves, [25, 75], axis=0)
        marks = slice(place * 3 % len(requests), None, max(1, len(requests) // 4))
        axes.plot(requests, mean, markevery=marks, **vars(look))
        alpha = min(0.15, 0.5 / len(searches))
        axes.fill_between(requests, low, high, color=look.color, alpha=alpha, linewidth=0)
        last.vlines(place, low[-1], high[-1], look.color)
        last.plot(place, mean[-1], **vars(look))
        highest = np.nanmax([highest, *np.fmax(mean, high)[requests > UNSETTLED * requests[-1]]])
    lowest = axes.dataLim.ymin
    room = 0.06 * (highest - lowest) or 0.01
    axes.set(xlim=(0, requests[-1] * 1.01), ylim=(lowest - room, highest + room))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=STEPS))
    last.set(xlim=(-1, len(searches)), ylim=axes.get_ylim(), xticks=[], yticks=[])
    last.spines["left"].set_visible(False)
    yield "convergence", canvas


def macro_roc(unit: Unit, classes: Sequence[str]) -> np.ndarray | None:
    """True-positive rates at `FALSE_RATES`: the mean over the classes that the test rows hold."""
    truth = np.array(unit.result["truth"])
    likelihoods = np.array(unit.result.get("margins", unit.result["probabilities"]))
    curves = []
    for name, likelihood in zip(classes, likelihoods.T, strict=True):
        if (positive := truth == name).any() and not positive.all():
            level = np.unique(-likelihood, return_inverse=True)[1]
            false, true = (
                np.append(0, np.bincount(level, s).cumsum()) for s in (~positive, positive)
            )
            curves.append(np.interp(FALSE_RATES, false / false[-1], true / true[-1]))
    return np.mean(curves, axis=0) if curves else None


def roc(scope: Scope) -> Drawn:
    classes, curves = list(scope.about["classes"]), {}
    for method, units in _by_method(scope, "train").items():
        if found := [curve for unit in units if (curve := macro_roc(unit, classes)) is not None]:
            curves[method] = found
    if not curves:
        return
    caption = (
        "Each class against the rest, averaged over classes and then over runs; "
        f"{n_of([len(runs) for runs in curves.values()])}. The right panel enlarges the corner."
    )
    canvas = Canvas(scope, "ROC curves", caption, 3.25, list(curves))
    labels = {"x": "false-positive rate", "y": "true-positive rate"}
    whole, corner = (canvas.axes(left, MARGIN, 2.7, 2.7, **labels) for left in (0.75, 4.25))
    means = {method: np.mean(runs, axis=0) for method, runs in curves.items()}
    for place, (method, mean) in enumerate(means.items()):
        for axes, every in (whole, 100), (corner, 30):
            marks = slice(2 + place * 2 % every, None, every)
            points = np.append(0, FALSE_RATES), np.append(0, mean)
            axes.plot(*points, markevery=marks, **vars(canvas.looks[method]))
    whole.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    whole.set(xlim=(-0.02, 1), ylim=(0, 1.02))
    lowest = min(0.9, *(np.interp(0.03, FALSE_RATES, mean) for mean in means.values()))
    corner.set(xlim=(-0.005, 0.25), ylim=(lowest - 0.05, 1.005))
    yield "roc", canvas


def sensitivity(scope: Scope, score: str) -> Drawn:
    name = file_of(score, "means")
    if (table := scope.table(f"sensitivity/{name}")).empty:
        return
    parameters, methods = table["parameter"].unique(), list(table["method"].unique())
    caption = (
        f"Mean {score}, with one standard deviation to each side; {n_of(table['n'])}. "
        f"Objective: {objective_of(scope.results, scope.dataset)}."
    )
    title = f"{capitalised(name)} by parameter"
    canvas = Canvas(scope, title, caption, 1.95 * -(-len(parameters) // 3) + 0.08, methods)
    for place, parameter in enumerate(parameters):
        left, top = 0.72 + place % 3 * 2.34, MARGIN + place // 3 * 1.95
        axes = canvas.axes(left, top, 1.55, 1.45, x=short(parameter), y=score)
        for method, own in table[table["parameter"] == parameter].groupby("method", sort=False):
            x, mean, std = own[["value", "mean", "std"]].to_numpy(float).T
            look = canvas.looks[method]
            axes.plot(x, mean, markersize=2.5, **vars(look))
            axes.fill_between(x, mean - std, mean + std, color=look.color, alpha=0.15, linewidth=0)
        axes.set_ylim(bottom=max(0, axes.get_ylim()[0]))
    yield name, canvas


def bias(scope: Scope) -> Drawn:
    if (table := scope.table("sensitivity/bias")).empty:
        return
    methods, problems = list(table["method"].unique()), table.groupby("problem", sort=False)
    left, top, height = MARGIN + width_of(methods) + 0.06, 0.3, len(methods) * LINE * 1.2
    step = (WIDTH - left + 0.1) / len(problems)
    caption = (
        "Median fitness on twin synthetic problems, which use no row of the data. Filled: the "
        "optimum centred, or the planted mask. Hollow: shifted, or its complement. A long line may "
        f"be a bias; {n_of(table['n'])}."
    )
    canvas = Canvas(scope, "Bias", caption, top + height + 0.42)
    canvas.row_names(left, top, LINE * 1.2, methods)
    for place, (problem, own) in enumerate(problems):
        twins, label = own[["median_first", "median_second"]].to_numpy().T, "fitness"
        if problem != MASK:
            twins, label = np.log10(np.maximum(twins, SOLVED)), "log10 of fitness"
        axes = canvas.axes(
            left + place * step, top, step - 0.4, height, title=capitalised(problem), x=label
        )
        rows = [methods.index(method) for method in own["method"]]
        colours = [canvas.looks[method].color for method in own["method"]]
        axes.hlines(rows, twins[0], twins[1], colours, zorder=1)
        axes.scatter(twins[1], rows, 30, "white", edgecolors=colours)
        axes.scatter(twins[0], rows, 12, colours)
        axes.margins(x=0.08)
        as_rows(axes, len(methods))
    yield "bias", canvas
