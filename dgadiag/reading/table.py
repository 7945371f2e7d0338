"""A table as it was found in a grid, before its cells are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from dgadiag.errors import InputError
from dgadiag.reading.grid import Grid


class TableOrigin(NamedTuple):
    file: str
    sheet: str | None = None  # if several of the file's are read
    title: str | None = None  # the name of the sheet, or of the one that it continues

    def __str__(self) -> str:
        return self.file if self.sheet is None else f"{self.file} [{self.sheet}]"


@dataclass
class SampleTable:
    """The layout fills it in step by step."""

    origin: TableOrigin
    body: Grid  # the rows below the header
    headers: list[str]
    gases: list[str | None]  # that each header names
    measures: list[str | None]  # stated in, above or below each header
    affix: str = ""  # the words beside every gas's name, such as "main"
    header_fields: int | None = None  # in a text file, how many cells the header has
    notes: list[str] = field(default_factory=list)
    roles: dict[str, int] = field(default_factory=dict)  # the position of each role's column
    problems: list[pd.DataFrame] = field(default_factory=list)  # of whole rows


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Puts the name of a file or sheet in front of a refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
