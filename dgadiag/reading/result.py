"""Files as they were understood: one frame of samples, and one of problems."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from dgadiag.dga.names import DATE, GASES, KEY_GASES, LABEL
from dgadiag.errors import InputError
from dgadiag.reading import problems
from dgadiag.reading.grid import place_name
from dgadiag.reading.options import SERIAL, SITE
from dgadiag.reading.problems import Problem, in_row_order
from dgadiag.reading.table import TableOrigin

SHOWN = 5
# The details of a sample. There are also its date as written, each gas's detection limit, and
# its site, serial number, compartment and fluid, all under the names of those roles.
PLACE, SIDEWAYS = "place", "sideways"  # its row in the file from 1, or else its column
TABLE = "table"  # the number of its table in `Reading.sources`
FILE, SHEET, ALSO_IN = "file", "sheet", "also_in"  # columns of `Reading.origins`
NAME, PART = "name", "part"  # its id unless that is a serial number, and its tank or fluid
_DETAIL = " "  # in front of each detail's column, since no header starts with a space


@dataclass(frozen=True)
class Reading:
    """`samples` is indexed by an id that a row keeps, and that the `row` of `problems` holds.

    All else is a view of those two, in which a row goes by its position.
    """

    sources: list[TableOrigin]  # of the tables that were read
    samples: pd.DataFrame  # the clean table, and each sample's details
    problems: pd.DataFrame  # of `problems.records`
    headers: dict[str, str]  # clean name -> header in the file
    notes: list[str]
    unread_sheets: list[str] = field(default_factory=list)  # with numbers, but with no row here

    @property
    def name(self) -> str:
        """The files, as the user named them."""
        return ", ".join(dict.fromkeys(source.file for source in self.sources))

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row per sample, in the file's order."""
        details = [name for name in self.samples if name.startswith(_DETAIL)]
        return self.samples.drop(columns=details).reset_index(drop=True)

    def details(self, *names: str) -> pd.DataFrame:
        """Those of the details that any sample has."""
        found = [name for name in names if _DETAIL + name in self.samples]
        columns = self.samples[[_DETAIL + name for name in found]]
        return columns.set_axis(found, axis="columns").reset_index(drop=True)

    def detail(self, name: str) -> pd.Series:
        """One detail, which is missing in the samples that lack it."""
        cells = self.samples.get(_DETAIL + name)
        if cells is None:
            return pd.Series(pa.nulls(len(self.samples), pa.string()), dtype="str")
        return cells.reset_index(drop=True)

    def with_details(self, details: Mapping[str, object]) -> "Reading":
        return self.with_columns({_DETAIL + name: cells for name, cells in details.items()})

    def with_columns(self, columns: Mapping[str, object]) -> "Reading":
        samples = self.samples.reset_index(drop=True).assign(**columns)
        return replace(self, samples=samples.set_axis(self.samples.index))

    def with_problems(self, kind: Problem, texts: pd.Series) -> "Reading":
        if texts.empty:
            return self
        found = problems.records(kind, self.samples.index[texts.index], texts.array)
        return replace(self, problems=in_row_order([self.problems, found]))

    def with_notes(self, *notes: str) -> "Reading":
        return replace(self, notes=[*self.notes, *notes])

    def only(self, kept: np.ndarray) -> "Reading":
        return replace(self, samples=self.samples[kept])

    @cached_property
    def places(self) -> np.ndarray:
        return self.detail(PLACE).to_numpy()

    @property
    def date_text(self) -> pd.Series | None:
        return self.details(DATE).get(DATE)

    @property
    def detection_limits(self) -> pd.DataFrame:
        """For gases with reported non-detects: 100 for `<100`, 0 for `ND`, and otherwise NaN."""
        return self.details(*GASES)

    @cached_property
    def source_numbers(self) -> np.ndarray:
        return self.detail(TABLE).to_numpy()

    def by_source(self, names: Sequence[str | None]) -> pd.Series:
        """For each sample, the name that is given for its table."""
        return pd.Series(pd.array(names, "str").take(self.source_numbers))

    def in_tables_with(self, cells: pd.Series) -> np.ndarray:
        """The rows of the tables in which a column has any value."""
        return np.isin(self.source_numbers, np.unique(self.source_numbers[cells.notna()]))

    @cached_property
    def origins(self) -> pd.DataFrame:
        """Each sample's file and sheet where several were read, and where else it stands."""
        origins = self.details(FILE, ALSO_IN)  # A data set of the catalogue may have several files.
        if len(self.sources) > 1:
            files, sheets, _ = map(self.by_source, zip(*self.sources, strict=True))
            origins = origins.assign(**{FILE: self.detail(FILE).fillna(files), SHEET: sheets})
        return origins.filter([FILE, SHEET, ALSO_IN]).dropna(axis="columns", how="all")

    @property
    def identity(self) -> pd.DataFrame:
        return self.details(NAME, SERIAL, SITE, PART)

    def reports_non_detects(self) -> np.ndarray:
        """The rows where a key gas is written as `ND` or `<1`, which a plain 0 is not."""
        return self.details(*KEY_GASES).notna().to_numpy(bool).any(axis=1)

    def problems_of(self, kinds: Collection[Problem], columns: Collection = ()) -> pd.DataFrame:
        """The problems of these kinds, in the given columns or else in any."""
        found = self.problems[self.problems["kind"].isin(kinds)]
        found = found[found["column"].isin(columns)] if len(columns) else found
        found = found.assign(row=self.samples.index.get_indexer(found["row"]))
        return found[found["row"] >= 0]

    def messages(self, found: pd.DataFrame) -> pd.Series:
        """The words for the problems that were `found`."""
        facts = (found[name].tolist() for name in problems.FACTS)
        places = self._places(found["row"].to_numpy())
        return pd.Series(map(problems.worded, *places, *facts), found.index, "str")

    def reasons(self) -> pd.Series:
        """Why each row is out of scope or may be no sample; missing for the others."""
        found = self.problems_of(problems.SET_ASIDE).drop_duplicates("row")
        kinds = found.groupby(["kind", "text"], sort=False)  # Their words do not name the row.
        words = self.messages(kinds.head(1)).array.take(kinds.ngroup())
        return pd.Series(words, found["row"].to_numpy()).reindex(self.table.index)

    def with_reasons(self, table: pd.DataFrame) -> pd.DataFrame:
        """`table` with a last column, `problem`, if any row has a reason."""
        if self.problems_of(problems.SET_ASIDE).empty:
            return table
        return table.rename(columns={"problem": "problem (input)"}).assign(problem=self.reasons())

    def whole_table(self) -> pd.DataFrame:
        """The table to write out, with lower bounds, whole numbers and cells like `<5` intact."""
        table = self.table.copy(deep=False)
        others = table.columns.difference(GASES)
        unread = self.problems_of(problems.NO_NUMBER).set_index("row")
        texts = dict(list(unread[unread["column"].isin(others)].groupby("column")["text"]))
        for name, cells in table[others].select_dtypes(float).items():
            if (cells.isna() | ((cells % 1 == 0) & (cells.abs() < 2**53))).all():
                table[name] = cells.astype("Int64")
        for gas, rows in self.problems_of([Problem.LOWER_BOUND]).groupby("column")["row"]:
            texts[gas] = ">" + table.loc[rows, gas].dropna().map("{:.10g}".format).astype("str")
        for name, cells in texts.items():
            table[name] = table[name].astype(object)
            table.loc[cells.index, name] = cells
        return table

    @property
    def place_word(self) -> str:
        return "column" if self.detail(SIDEWAYS).all() else "row"

    def place(self, row: int) -> str:
        """Where the user finds a row of the table: "row 7", or "june.xlsx column G"."""
        return self.place_names(np.array([row])).iloc[0]

    def place_names(self, rows: np.ndarray) -> pd.Series:
        """The `place` of many rows at once."""
        origins = self.origins.iloc[rows].reindex(columns=[FILE, SHEET]).astype("str")
        parts = (origins[FILE] + " [" + origins[SHEET] + "]").fillna(origins[FILE]) + " "
        return parts.fillna("") + pd.Series(self._place_names(rows), origins.index, "str")

    def located(self, row: int, message: str) -> str:
        """A message about a row, with its place in front unless it starts with it."""
        place, (in_table,) = self.place(row), self._place_names(np.array([row]))
        if message.startswith(in_table):
            return place + message.removeprefix(in_table)
        return f"{place}: {message}"

    def _place_names(self, rows: np.ndarray) -> list[str]:
        return list(map(place_name, *self._places(rows)))

    def _places(self, rows: np.ndarray) -> tuple[list[int], np.ndarray]:
        """Each sample's number in its file, and whether it is a column there."""
        return self.places[rows].tolist(), self.detail(SIDEWAYS).to_numpy()[rows]

    def require_labelled(self, numeric: Sequence[str], job: str, hint: str) -> None:
        """Refuse the file unless `job` can learn from it. `hint` says how to name the label."""
        if LABEL not in self.table:
            raise InputError(
                f"{self.name} has no label column, and {job} needs each sample's fault. {hint}"
            )
        numbers = self.table.select_dtypes("number")
        if lacking := [name for name in numeric if name not in numbers]:
            raise InputError(
                f"{self.name} lacks numbers for {', '.join(lacking)}, which {job} needs."
            )
        self.require_readable([*numeric, LABEL])

    def require_readable(self, columns: Collection[str]) -> None:
        """Refuse the file if a cell of one of `columns` could not be read."""
        if lines := self.first_messages(self.problems_of(problems.UNREADABLE, columns), SHOWN):
            opening = f"{self.name} has cells that cannot be read. Correct or empty them:"
            raise InputError("\n  ".join([opening, *lines]))

    def first_messages(self, found: pd.DataFrame, shown: int) -> list[str]:
        """The first of the problems that were `found`, and how many more there are."""
        found = found.drop_duplicates(["row", "kind", "header"])
        lines = list(map(self.located, found["row"], self.messages(found[:shown])))
        return lines + ([f"and {len(found) - shown:,} more"] if len(found) > shown else [])


def stacked(readings: Sequence[Reading]) -> Reading:
    """The readings end to end. Their rows get new ids."""
    if len(readings) == 1:
        return readings[0]
    sources: list[TableOrigin] = []
    samples, found, rows = [], [], 0
    for reading in readings:
        samples.append(reading.with_details({TABLE: reading.source_numbers + len(sources)}).samples)
        own = reading.problems_of(list(Problem))
        found.append(own.assign(row=own["row"] + rows))
        sources, rows = sources + reading.sources, rows + len(reading.samples)
    headers = {name: header for r in reversed(readings) for name, header in r.headers.items()}
    notes = [note for reading in readings for note in reading.notes]
    table = pd.concat(samples, ignore_index=True)
    return Reading(sources, table, in_row_order(found), headers, notes)
