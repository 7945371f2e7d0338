"""What is wrong with a cell or a row: a record of facts, which gets its words at output."""

from collections.abc import Iterable
from enum import Enum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dgadiag.errors import InputError
from dgadiag.reading.grid import cell_name, place_name, quoted

FACTS = ["kind", "header", "text", "detail"]  # the columns of a record that are `worded`


class Problem(Enum):
    """Each kind, with the sentence that tells it."""

    NOT_A_NUMBER = "{cell} is not a number"
    NEGATIVE = "{cell} is negative"
    TOO_LARGE = "{cell} is more than {detail}"
    TWO_NUMBERS = "{cell} reads two ways without --decimal MARK (data.decimal in a config)"
    NOT_A_DATE = "{cell} is not a {detail}"
    FUTURE_DATE = "{cell} is in the future"
    MISALIGNED = "{place} has {text} cells and the header has {detail}: check its separators"
    LOWER_BOUND = "{cell} is read as its lower bound"
    OTHER_EQUIPMENT = "out of scope: {text} is not a main tank"
    OTHER_FLUID = "out of scope: {text} is not mineral oil"
    NAMED_STATISTIC = "doubtful: {quoted} may be a statistic of other rows"
    STATISTIC = "doubtful: its gases are the {text} of the rows above"
    LIMITS = "doubtful: {quoted} may be a row of limits, and no sample"
    SHEET_OF_LIMITS = "doubtful: the sheet {quoted} may hold limits, and no samples"
    UNREAD_SHEET = (
        "not read: the sheet {quoted} holds numbers, and no header names the key gases. Head "
        "them H2, CH4, C2H6, C2H4 and C2H2, or hide the sheet if it holds no samples"
    )


NO_NUMBER = Problem.NOT_A_NUMBER, Problem.NEGATIVE, Problem.TOO_LARGE, Problem.TWO_NUMBERS
UNREADABLE = *NO_NUMBER, Problem.NOT_A_DATE, Problem.FUTURE_DATE, Problem.MISALIGNED
# Such a row gets no main tank's verdict.
SET_ASIDE = tuple(kind for kind in Problem if kind not in (*UNREADABLE, Problem.LOWER_BOUND))


class DoubtfulNumber(InputError):
    """A gas like `1.200`, in a table where no other value shows the decimal mark."""

    def __init__(self, cell: str, header: str, question: str) -> None:
        super().__init__(f"{cell} {question}")
        self.header, self.question = header, question


def records(
    kind: Problem,
    rows: ArrayLike,
    text: ArrayLike,
    column: str = "",
    header: str = "",
    detail: str = "",
) -> pd.DataFrame:
    """One for each of the `rows`. `column` is the clean name of the file's `header`."""
    kinds = pd.Categorical([kind], list(Problem)).repeat(np.size(rows))
    facts = dict(zip(FACTS, (kinds, header, text, detail), strict=True))
    return pd.DataFrame({"row": np.asarray(rows, int), "column": column, **facts})


_NONE = records(Problem.NOT_A_NUMBER, [], "")


def in_row_order(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    found = [part for part in parts if len(part)]
    return pd.concat(found).sort_values("row", kind="stable", ignore_index=True) if found else _NONE


def worded(number: int, is_column: bool, kind: Problem, header: str, text: str, detail: str) -> str:
    """The sentence for one record, whose sample is the row or column of that `number`."""
    place = place_name(number, is_column)
    cell = f"{cell_name(number, is_column, header)}: {quoted(text)}"
    return kind.value.format(cell=cell, place=place, text=text, quoted=quoted(text), detail=detail)
