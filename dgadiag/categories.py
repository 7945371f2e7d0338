"""One spelling for each category, whether a file or a DataFrame holds it."""

import pandas as pd


def as_categories(values: pd.Series) -> pd.Series:
    """As text, with 2.0 written as 2: one gap turns a column of codes into floats."""
    return values.astype("str").str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
