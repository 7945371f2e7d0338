"""A method's transfer matrix, as both a table and a figure show it."""

import pandas as pd

from dgadiag.report.scope import Scope
from dgadiag.stages.transfer.records import source_names


def matrix_of(scope: Scope, method: str) -> pd.DataFrame:
    """Accuracy, with a row for each source that trained and a column for each that was tested."""
    table, sources = scope.table("matrix"), pd.Index(source_names(scope.about))
    cells = table[table["method"] == method].pivot_table("accuracy", "trained_on", "tested_on")
    return cells.reindex(sources[sources.isin(cells.index)], columns=sources)
