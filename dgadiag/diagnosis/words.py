"""Dates, amounts and periods in words, for a million rows at a time."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from dgadiag.diagnosis.history.timeline import YEAR
from dgadiag.text import counted


def each_once(values: np.ndarray, word: Callable[[float], str]) -> pd.Series:
    """Words for each value, and none for NaN. Equal values are worded only once."""
    codes, distinct = pd.factorize(values)
    words = pd.array([word(value) for value in distinct.tolist()], dtype="str")
    return pd.Series(words.take(codes, allow_fill=True))


def chosen(wordings: list[str], positions: np.ndarray) -> pd.Series:
    return pd.Series(pd.array(wordings, dtype="str").take(positions))


def first_true(cases: dict[str, np.ndarray]) -> pd.Series:
    """For each row, the first wording whose case holds, or ""."""
    return chosen(["", *cases], np.select(list(cases.values()), range(1, len(cases) + 1)))


def iso_dates(days: np.ndarray) -> pd.Series:
    """Such as "2025-06-30", from days since 1970."""
    return each_once(np.floor(days), lambda day: str(np.datetime64(int(day), "D")))


def amounts(ppm: np.ndarray) -> pd.Series:
    rounded = np.select([ppm >= 10, ppm >= 1], [ppm.round(), ppm.round(1)], ppm.round(3))
    return each_once(rounded, lambda value: f"{value:,.8g} ppm")


def periods(days: np.ndarray) -> pd.Series:
    def word(hours: float) -> str:
        if hours < 24:
            return counted(round(hours), "hour")
        if (days := hours / 24) < 61:
            return counted(round(days), "day")
        years = days / YEAR
        return f"{round(12 * years)} months" if years < 1.95 else f"{round(years, 1):g} years"

    return each_once(np.where(days < 1, np.ceil(24 * days), 24 * days.round()), word)


def rises_in_words(gas: str, ppm: np.ndarray, days: np.ndarray) -> pd.Series:
    """Such as "C2H4 up 490 ppm in 14 years". Days of NaN leave the period out."""
    return (
        f"{gas.upper()} up " + amounts(np.maximum(ppm, 0.001)) + (" in " + periods(days)).fillna("")
    )
