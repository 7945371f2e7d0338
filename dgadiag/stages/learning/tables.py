"""Each method's learning curve, as both a table and a figure show it."""

import pandas as pd

from dgadiag.report.scope import Scope


def curves_by_method(scope: Scope) -> dict[str, pd.DataFrame]:
    by_method = scope.table("curve").groupby("method", sort=False)
    return {method: own.set_index("share").sort_index() for method, own in by_method}
