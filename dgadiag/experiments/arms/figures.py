"""Each arm's gap to the first."""

import pandas as pd

from dgadiag.experiments.arms.comparison import UNCHANGED, Comparison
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
from dgadiag.report.scope import Scope, n_of
from dgadiag.report.scores import name_of


def gaps(comparison: Comparison, scope: Scope) -> Drawn:
    table = pd.DataFrame(comparison.rows())
    table = table[(table["arm"] != table["other_arm"]) & table["difference"].notna()]
    if table.empty:
        return
    arms, score, first = (
        list(table["arm"].unique()),
        comparison.study.score,
        table["other_arm"].iloc[0],
    )
    methods = list(table["method"].unique())
    left, step = room_for(arms), min(LINE * (1 + 0.5 * len(methods)), TALLEST / len(arms))
    height = step * len(arms)
    caption = (
        f"Each arm less {first}, with its 95% interval; "
        f"{n_of(table['n'], comparison.study.design.noun)}."
    )
    caption += (
        " An open mark: the arm changes nothing." if UNCHANGED in set(table["conclusion"]) else ""
    )
    canvas = Canvas(scope, "What each arm changes", caption, MARGIN + height + X_AXIS, methods)
    label = f"Change in {name_of(score)}"
    axes = canvas.axes(left, MARGIN, scope.width - left - 0.2, height, x=label)
    axes.axvline(0, color=GREY, linewidth=0.6)
    for line in table.astype({"low": float, "high": float}).itertuples():
        look = canvas.looks[line.method]
        place = arms.index(line.arm) + 0.7 * (
            (methods.index(line.method) + 0.5) / len(methods) - 0.5
        )
        fill = "white" if (line.arm, line.method) in comparison.unchanged else look.color
        axes.plot([line.low, line.high], [place] * 2, color=look.color)
        axes.plot(
            line.difference, place, marker=look.marker, color=look.color, markerfacecolor=fill
        )
    as_rows(axes, len(arms))
    in_units_of(axes.xaxis, score)
    canvas.row_names(left, MARGIN, step, arms)
    yield "gaps", canvas
