"""The inputs that matter most, as both a table and a figure show them."""

import pandas as pd

from dgadiag.report.scope import Scope, n_of

SHOWN = 15  # Inputs in a table or figure. The CSV tables have all.
MEANINGS = {
    "column": "a column of the data is shuffled, and all features are computed anew",
    "feature": "one feature is shuffled; others that tell the same can stand in for it",
}


def largest_losses(scope: Scope, level: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Means and standard deviations by input and method, the largest loss first."""
    table = scope.table("summary").query("level == @level")
    means, spreads = (
        table.pivot(index="feature", columns="method", values=name)[table["method"].unique()]
        for name in ("accuracy_lost", "std")
    )
    order = means.fillna(0).mean(axis="columns").sort_values(ascending=False, kind="stable").index
    return means.loc[order[:SHOWN]], spreads.loc[order[:SHOWN]]


def caption_of(scope: Scope, level: str) -> str:
    runs = n_of(scope.table("summary")["n"])
    return f"Accuracy lost on test rows when {MEANINGS[level]}. Mean ± sd of {runs}."
