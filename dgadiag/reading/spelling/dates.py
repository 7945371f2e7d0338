"""Reads each date with the day first and with the month first, then lets the column decide."""

import re
import unicodedata
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dgadiag.reading.grid import cast, distinct, raw_bytes
from dgadiag.reading.words import known, meanings, tokens

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

_CLOCK = re.compile(
    r"(?:^|(?<=[\s日])|(?<=\d)t)(\d\d?)[:h](\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])\.? ?m\.?)?"
    r" ?(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$"
)
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_EXCEL_DAYS = range(20_000, 70_000)  # 1954 to 2091
_LONGEST = 60
_NEITHER = (None, None)


class Dates(NamedTuple):
    """A column's cells, read both ways. Each reading is NaT where it is impossible."""

    day_first: np.ndarray
    month_first: np.ndarray

    def shown_orders(self) -> list[str]:
        """The orders that some cell cannot be read without."""
        no_day, no_month = np.isnat(self.day_first), np.isnat(self.month_first)
        needs = {DAY_FIRST: no_month & ~no_day, MONTH_FIRST: no_day & ~no_month}
        return [order for order, cells in needs.items() if cells.any()]

    def two_way(self) -> np.ndarray:
        both = ~np.isnat(self.day_first) & ~np.isnat(self.month_first)
        return both & (self.day_first != self.month_first)

    def values(self, order: str | None) -> np.ndarray:
        """The dates in that order. Without one, each in an order that it can have."""
        if order:
            return (self.day_first if order == DAY_FIRST else self.month_first).copy()
        return np.fmax(self.day_first, self.month_first)


def read_dates(cells: pa.Array) -> Dates:
    iso = cast(cells, pa.timestamp("us"))
    if iso is not None:
        iso[iso < np.datetime64("1901")] = np.datetime64("NaT")
        return Dates(iso, iso)
    # A long record has many distinct timestamps, but few distinct days and times of day.
    for half in ("AM", "PM"):
        if ord(half[0]) in raw_bytes(cells):
            cells = pc.replace_substring(cells, f" {half}", half)
    parts = pc.split_pattern(cells, " ", max_splits=1, reverse=True)
    starts = parts.offsets.to_numpy()
    endings, codes = distinct(parts.values.take(starts[1:] - 1))
    clocks = [_CLOCK.match(text.lower()) for text in endings.to_pylist()]
    times = np.array([clock and _clock_time(clock) for clock in clocks], "m8[us]")[codes]
    timed = ~np.isnat(times)
    days, codes = distinct(pc.if_else(timed, parts.values.take(starts[:-1]), cells))
    both = np.array([_both_ways(text) for text in days.to_pylist()], "M8[us]").reshape(-1, 2)
    times[~timed] = 0
    return Dates(both[codes, 0] + times, both[codes, 1] + times)


def read_years(cells: pa.Array) -> pd.Series:
    """The year in each cell, which may be a whole date."""
    words, codes = distinct(cells)
    written = words.to_pandas().str.extract(r"^(?:\d\d?/)?((?:19|20)\d\d)(?:[.,]0+|年)?$")[0]
    years = written.astype(float).fillna(pd.Series(read_dates(words).values(None)).dt.year)
    return pd.Series(years.where(years > 1900).to_numpy()[codes])  # 1900 stands for unknown.


def looks_like_date(text: str) -> bool:
    return not text.isdigit() and any(_both_ways(text))


def month_of(word: str) -> str | None:
    """The number of the month that a token names or abbreviates."""
    if len(word) < 3:
        return None
    months = {month for name, month in meanings("month").items() if name.startswith(word)}
    return months.pop() if len(months) == 1 else None


def _clock_time(clock: re.Match[str]) -> timedelta | None:
    hours, minutes, seconds = int(clock[1]), int(clock[2]), float(clock[3] or 0)
    if hours > (12 if clock[4] else 24) or minutes > 59 or seconds > 60:
        return None
    if clock[4]:
        hours = hours % 12 + (12 if clock[4] == "p" else 0)
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)


def _both_ways(text: str) -> tuple[datetime | None, datetime | None]:
    if len(text) > _LONGEST:
        return _NEITHER
    text = unicodedata.normalize("NFKC", text).lower()
    if re.fullmatch(r"\d{5}([.,]\d+)?", text) and int(text[:5]) in _EXCEL_DAYS:
        seconds = round(float(text.replace(",", ".")) * 86_400)
        moment = _EXCEL_DAY_ZERO + timedelta(seconds=seconds)
        return moment, moment
    time: timedelta | None = timedelta()
    if clock := _CLOCK.search(text):
        text = text[: clock.start()]
        time = _clock_time(clock)
    first, second = _days(text)
    if time is None:
        return _NEITHER
    return (first + time if first else None), (second + time if second else None)


def _days(text: str) -> tuple[datetime | None, datetime | None]:
    numbers = re.findall(r"\d+", text)
    letters = re.findall(r"[^\W\d]+", text)
    words = [word for run in letters for word in tokens(run) if word not in known("beside_date")]
    if not words and len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    month = month_of(words[0]) if len(words) == 1 else None
    if month and len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        return (_day(year, month, day),) * 2
    if words or len(numbers) != 3:
        return _NEITHER
    first, second, third = numbers
    if len(first) == 4 or "年" in text:
        return (_day(first, second, third),) * 2
    return _day(third, second, first), _day(third, first, second)


def _day(year: str, month: str, day: str) -> datetime | None:
    full_year = int(year)
    if len(year) == 2:
        full_year += 2000 if full_year < 60 else 1900
    try:
        return datetime(full_year, int(month), int(day)) if 1900 < full_year < 2200 else None
    except (ValueError, OverflowError):
        return None
