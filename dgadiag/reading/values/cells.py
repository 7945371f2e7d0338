"""Turns each column of text into clean values, and records what could not be read."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from dgadiag.dga.names import DATE
from dgadiag.errors import InputError
from dgadiag.reading.grid import Grid, distinct, matches, quoted, with_nulls
from dgadiag.reading.options import AGE, ReadOptions, option_hint
from dgadiag.reading.problems import DoubtfulNumber, Problem, records
from dgadiag.reading.spelling.dates import DAY_FIRST, MONTH_FIRST, Dates, read_dates
from dgadiag.reading.spelling.equipment import NO_NAME
from dgadiag.reading.spelling.labels import classes_of
from dgadiag.reading.spelling.numbers import ABOVE, DASH, TEXT, UNDETECTED, Numbers
from dgadiag.reading.words import find, folded

DETECTION_FLOOR = 0.01  # ppm; public sets store an undetected gas as 0.01, 0.001 or 0.0001
MOST_PPM = 1_000_000  # more is a slip, or a code for a missing value
MOST_YEARS = 150  # more is a year of manufacture
_NO_DATE = r"[-–—?]*|#?n/?a|nat|nan|null|none"


@dataclass
class SampleColumn:
    """One column of the samples, with the problems that reading it gives."""

    body: Grid
    position: int
    header: str
    name: str  # in the clean table
    problems: list[pd.DataFrame] = field(default_factory=list)
    limits: np.ndarray | None = None  # of detection, in ppm

    @property
    def cells(self) -> pa.Array:
        return self.body.columns[self.position]

    def text(self) -> pd.Series:
        return pd.Series(with_nulls(self.cells), dtype="str")

    def names(self) -> pd.Series:
        """Ids. A placeholder is none, or all the samples that have it would be one transformer."""
        words, codes = distinct(self.cells)
        placeholders = matches(words, NO_NAME)
        return self.text().mask(placeholders[codes]) if placeholders.any() else self.text()

    def labels(self, own: dict[str, str]) -> pd.Series:
        words, codes = distinct(self.cells)
        numbered = matches(words, r"-?[\d.,]+")
        dgalab = folded(self.header) == "act" and matches(words, r"[0-6]([.,]0+)?")[numbered].all()
        classes = classes_of(words.to_pylist(), own, dgalab)
        return pd.Series(pa.array(classes, pa.large_string()).take(codes), dtype="str")

    def gas(
        self, numbers: Numbers, mark: str | None, powers: np.ndarray | int, options: ReadOptions
    ) -> np.ndarray:
        if mark is None and len(numbers.doubtful):
            row = numbers.doubtful[0]
            low, high = sorted((numbers.with_point[row], numbers.with_comma[0]))
            question = (
                f"could be {low:g} or {high:g}, and no other value decides. "
                f"Give the decimal mark: --decimal . or {option_hint('decimal', ',')}."
            )
            raise DoubtfulNumber(self._cell(row), self.header, question)
        values = self._keep_within(_to_ppm(numbers.values(mark), powers), MOST_PPM, "ppm")
        self.report(numbers.kinds == TEXT, Problem.NOT_A_NUMBER)
        self.report(numbers.kinds == ABOVE, Problem.LOWER_BOUND)
        undetected = (numbers.kinds == UNDETECTED) | (values <= DETECTION_FLOOR)
        if numbers.limits is not None:
            self.limits = _to_ppm(numbers.limits, powers)
        if options.dash == "undetected":
            dashes = numbers.kinds == DASH
            undetected |= dashes
            self.limits = np.where(dashes, 0.0, np.nan if self.limits is None else self.limits)
        values[undetected] = 0.0
        return values

    def measurement(self, numbers: Numbers, mark: str | None) -> np.ndarray:
        """A numeric column that is no gas, where `ND` and `<10` have no agreed value."""
        unreadable = numbers.is_text()
        self.report(unreadable, Problem.NOT_A_NUMBER)
        if mark is None:
            doubt = np.isin(np.arange(len(self.body)), numbers.doubtful)
            self.report(doubt, Problem.TWO_NUMBERS)
        values = np.where(unreadable, np.nan, numbers.values(mark))
        return self._keep_within(values, MOST_YEARS, "years") if self.name == AGE else values

    def dates(self, given: str | None, needed: bool, notes: list[str]) -> np.ndarray:
        dates = read_dates(self.cells)
        order = given or self._date_order(dates)
        doubt = dates.two_way() if order is None else np.zeros(len(self.body), bool)
        question = "could have the day or the month first, and the column does not show which"
        if not given and not doubt.any():
            doubt = self._year_may_be_first(dates)
            question = "could begin or end with the year. Write years in full, or if they are last"
        values = dates.values(order)
        values[doubt] = np.datetime64("NaT")
        if doubt.any():
            message = (
                f"{self._cell(int(doubt.argmax()))} {question}: use --dates {DAY_FIRST} or "
                f"{option_hint('dates', MONTH_FIRST)}."
            )
            if needed:
                raise InputError(message)
            notes.append(f"Some dates are not read: {message}")
        unreadable = np.isnat(values) & ~doubt
        unreadable[unreadable] = ~matches(self.cells.filter(unreadable), _NO_DATE)
        self.report(unreadable, Problem.NOT_A_DATE, f"{given} {DATE}" if given else DATE)
        # A mistyped year would make this the latest sample for ever. Two days cover time zones.
        future = values > np.datetime64("today") + 2
        self.report(future, Problem.FUTURE_DATE)
        values[future] = np.datetime64("NaT")
        if self._half_converted(dates):
            notes.append(
                f"In {quoted(self.header)}, only dates up to the 12th are stored as dates. The "
                "spreadsheet may have swapped their day and month: check them against the source."
            )
        return values

    def report(self, cells: np.ndarray, kind: Problem, detail: str = "") -> None:
        if len(rows := np.flatnonzero(cells)):
            texts = pd.array(self.cells.take(rows), "str")
            self.problems.append(records(kind, rows, texts, self.name, self.header, detail))

    def _cell(self, row: int) -> str:
        return f"{self.body.cell_name(row, self.header)}: {quoted(self.cells[int(row)].as_py())}"

    def _keep_within(self, values: np.ndarray, most: int, measure: str) -> np.ndarray:
        negative, excessive = values < 0, values > most
        self.report(negative, Problem.NEGATIVE)
        self.report(excessive, Problem.TOO_LARGE, f"{most:,} {measure}")
        values[negative | excessive] = np.nan
        return values

    def _date_order(self, dates: Dates) -> str | None:
        if shown := dates.shown_orders():
            return shown[0] if len(shown) == 1 else None
        if find(self.header, "header.day_first"):
            return DAY_FIRST
        return MONTH_FIRST if find(self.header, "header.month_first") else None

    def _year_may_be_first(self, dates: Dates) -> np.ndarray:
        """24-03-15 is as often 15 March 2024 as 24 March 2015."""
        rows = ~np.isnat(dates.day_first) & np.isnat(dates.month_first)
        shape = r"\d\d-\d\d-([0-2]\d|3[01])( .*)?"
        telling = self.cells.take(np.flatnonzero(rows)[:1000])
        is_short = len(telling) and matches(telling, shape).all()
        if is_short and not find(self.header, "header.day_first"):
            return matches(self.cells, shape)
        return np.zeros_like(rows)

    def _half_converted(self, dates: Dates) -> bool:
        """What a spreadsheet leaves when it opens a CSV that has dates in the other order."""
        typed = self.body.typed_in(self.position)
        if typed.sum() < 3 or not dates.shown_orders() or dates.two_way().any():
            return False
        return bool(pd.DatetimeIndex(dates.day_first[typed]).day.max() <= 12)


def _to_ppm(values: np.ndarray, powers: np.ndarray | int) -> np.ndarray:
    if not np.any(powers):
        return values
    # Rounding removes the binary residue of, say, 0.0003 * 10000.
    return np.where(powers, (values * 10.0**powers).round(8), values)
