"""A table for people, which Markdown, LaTeX, the workbook and the page each write their way."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from dgadiag.text import printable

Kind = Literal["text", "count", "number", "percent", "p", "wide"]  # A wide one spans decades.
SMALLEST_P = 0.0001


class Column:
    def __init__(self, heading: str, values: Iterable[Any], kind: Kind = "number") -> None:
        self.heading = one_line(heading) + " %" * (kind == "percent")
        self.values: list[Any] = [None if pd.isna(value) else value for value in values]
        self.kind = kind

    @cached_property
    def decimals(self) -> int:
        """The same down a column: four digits of its largest number."""
        if self.kind != "number":
            return {"percent": 1, "p": 4}.get(self.kind, 0)
        largest = max((abs(value) for value in self.values if value), default=1)
        return max(0, 3 - math.floor(math.log10(largest)))

    @cached_property
    def cells(self) -> list[str]:
        return ["" if value is None else self._written(value) for value in self.values]

    def _written(self, value: Any) -> str:
        if self.kind == "text":
            return one_line(value)
        if self.kind == "p" and value < SMALLEST_P:
            return f"<{SMALLEST_P}"
        if self.kind == "wide" or self.decimals > 6:
            return f"{value:.4g}"
        return f"{value * (100 if self.kind == 'percent' else 1):z.{self.decimals}f}"


@dataclass(frozen=True)
class Table:
    name: str  # Of its files. Tables of one name share them.
    title: str
    columns: list[Column]
    note: str
    keys: int = 1  # The leading columns that say what a row is about.

    def __post_init__(self) -> None:
        # A column with nothing in it, such as notes that no row needs, is left out.
        self.columns[:] = [column for column in self.columns if any(column.cells)]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def columns_of(table: pd.DataFrame, **wanted: "Kind | tuple[str, Kind]") -> list[Column]:
    """By their names in a CSV table: the kind, or a heading and the kind."""
    found = []
    for name, how in wanted.items():
        heading, kind = how if isinstance(how, tuple) else (name.replace("_", " "), how)
        found.append(Column(heading, table[name], kind))
    return found


def one_line(text: object) -> str:
    return printable(" ".join(str(text).split()))
