"""A file as it was understood."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from dgadiag.data.names import KEY_GASES, LABEL
from dgadiag.errors import InputError
from dgadiag.reading.grid import place_name

SHOWN = 5
NAME, PART = "name", "part"  # columns of `Reading.identity`, beside the site and serial number
FILE, SHEET, ALSO_IN = "file", "sheet", "also_in"  # columns of `Reading.origins`

Rows = TypeVar("Rows", pd.DataFrame, pd.Series)


@dataclass(frozen=True)
class Reading:
    """Every frame but `problems` and `flags` has the rows of `table`, and may have no columns."""

    name: str  # the source, as the user named it
    table: pd.DataFrame  # one row per sample, in the file's order
    places: np.ndarray  # each sample's row in the file, from 1
    date_text: pd.Series | None  # the dates as they were written
    problems: pd.DataFrame  # cells that could not be read: row, column, message
    flags: pd.DataFrame  # cells that give only a lower bound: row, column, message
    headers: dict[str, str]  # clean name -> header in the file
    notes: list[str]
    sideways: np.ndarray  # the samples whose place is a column, and not a row
    unread: dict[str, pd.Series]  # text in numeric non-gas columns, by row
    identity: pd.DataFrame  # name, serial, site and part, for `transformer_numbers`
    # Text that may name a compartment or fluid, by row, for the rows whose file has the column.
    descriptions: dict[str, pd.Series]
    set_aside: pd.Series  # by row, for those only: why it gets no main tank's verdict
    # For gases with reported non-detects: 100 for `<100`, 0 for `ND`, NaN for any other cell.
    detection_limits: pd.DataFrame
    origins: pd.DataFrame  # of a joined reading: file, sheet, and where else the sample stands

    @property
    def place_word(self) -> str:
        return "column" if self.sideways.all() else "row"

    def reasons(self) -> pd.Series:
        """Why each row is out of scope or may be no sample; missing for the others."""
        return self.set_aside.reindex(self.table.index)

    def out_of_scope(self) -> np.ndarray:
        """The rows of other equipment or another fluid. Those in doubt are not among them."""
        return self.reasons().str.startswith("out of scope").to_numpy(bool)

    def with_reasons(self, table: pd.DataFrame) -> pd.DataFrame:
        """`table` with a last column, `problem`, if any row has a reason."""
        if self.set_aside.empty:
            return table
        return table.rename(columns={"problem": "problem (input)"}).assign(problem=self.reasons())

    def reports_non_detects(self) -> np.ndarray:
        """The rows where a key gas is written as `ND` or `<1`, which a plain 0 is not."""
        limits = self.detection_limits
        return limits[limits.columns.intersection(KEY_GASES)].notna().to_numpy(bool).any(axis=1)

    def take(self, kept: np.ndarray) -> "Reading":
        """The reading of only the rows where `kept` is true."""
        new_row = np.cumsum(kept) - 1

        def rows(frame: Rows) -> Rows:
            frame = frame[kept[frame.index]]
            return frame.set_axis(new_row[frame.index])

        def cells(found: pd.DataFrame) -> pd.DataFrame:
            found = found[kept[found["row"]]]
            return found.assign(row=new_row[found["row"]]).reset_index(drop=True)

        return replace(
            self,
            table=rows(self.table).reset_index(drop=True),
            places=self.places[kept],
            date_text=None if self.date_text is None else rows(self.date_text),
            problems=cells(self.problems),
            flags=cells(self.flags),
            sideways=self.sideways[kept],
            unread={name: rows(texts) for name, texts in self.unread.items()},
            identity=rows(self.identity),
            descriptions={key: rows(texts) for key, texts in self.descriptions.items()},
            set_aside=rows(self.set_aside),
            detection_limits=rows(self.detection_limits),
            origins=rows(self.origins),
        )

    def whole_table(self) -> pd.DataFrame:
        """The table to write out, with lower bounds, whole numbers and cells like `<5` intact."""
        table = self.table.copy(deep=False)
        texts = dict(self.unread)
        for name in table.columns.intersection(list(self.unread)):
            if table[name].dtype == float and _is_whole(table[name].dropna()):
                table[name] = table[name].astype("Int64")
        for gas, rows in self.flags.groupby("column")["row"]:
            texts[gas] = ">" + table.loc[rows, gas].dropna().map("{:.10g}".format).astype("str")
        for name, cells in texts.items():
            if len(cells):
                table[name] = table[name].astype(object)
                table.loc[cells.index, name] = cells
        return table

    def place(self, row: int) -> str:
        """Where the user finds a row of the table: "row 7", or "june.xlsx column G"."""
        place = place_name("column" if self.sideways[row] else "row", int(self.places[row]))
        return f"{self.origin(row)} {place}".lstrip()

    def place_names(self, rows: np.ndarray) -> pd.Series:
        """The `place` of many rows at once."""
        origins = self.origins.reindex(columns=[FILE, SHEET]).astype("str").iloc[rows]
        parts = (origins[FILE] + " [" + origins[SHEET] + "]").fillna(origins[FILE]) + " "
        words = np.where(self.sideways[rows], "column", "row").tolist()
        places = map(place_name, words, self.places[rows].tolist())
        return parts.fillna("") + pd.Series(places, origins.index, "str")

    def located(self, row: int, message: str) -> str:
        """A message about a row, with its place in front unless it starts with it."""
        if message.startswith(("row ", "column ")):
            return f"{self.origin(row)} {message}".lstrip()
        return f"{self.place(row)}: {message}"

    def origin(self, row: int) -> str:
        """The file and sheet of a row, or "" if the reading has only one."""
        known = self.origins.iloc[row].dropna()
        return part_name(known.get(FILE, ""), known.get(SHEET))

    def require_labelled(self, numeric: Sequence[str], job: str, cure: str) -> None:
        """Refuse the file unless `job` can learn from it. `cure` says how to name the label."""
        if LABEL not in self.table:
            raise InputError(
                f"{self.name} has no label column, and {job} needs each sample's fault. {cure}"
            )
        numbers = self.table.select_dtypes("number")
        if lacking := [name for name in numeric if name not in numbers]:
            raise InputError(
                f"{self.name} lacks numbers for {', '.join(lacking)}, which {job} needs."
            )
        self.require_readable([*numeric, LABEL])

    def require_readable(self, columns: Iterable[str]) -> None:
        """Refuse the file if a cell of one of `columns` could not be read."""
        found = self.problems[self.problems["column"].isin(list(columns))]
        messages = found["message"].drop_duplicates()
        if len(messages):
            lines = [f"{self.name} has cells that cannot be read. Correct or empty them:"]
            lines += list(messages[:SHOWN])
            if len(messages) > SHOWN:
                lines.append(f"and {len(messages) - SHOWN:,} more")
            raise InputError("\n  ".join(lines))


def part_name(file: str, sheet: str | None) -> str:
    return file if sheet is None else f"{file} [{sheet}]"


def _is_whole(values: pd.Series) -> bool:
    return bool(((values % 1 == 0) & (values.abs() < 2**53)).all())


def remarks(
    rows: Sequence[int] | np.ndarray = (), column: str = "", messages: Sequence[str] = ()
) -> pd.DataFrame:
    """Remarks on cells of one column, in the shape of `Reading.problems`."""
    columns, texts = pd.array([column] * len(rows), "str"), pd.array(messages, "str")
    return pd.DataFrame({"row": np.asarray(rows, int), "column": columns, "message": texts})


def in_row_order(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    if not (parts := list(parts)):
        return remarks()
    return pd.concat(parts).sort_values("row", kind="stable", ignore_index=True)
