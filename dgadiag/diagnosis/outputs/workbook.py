"""The spreadsheet: the transformers most urgent first, then every sample."""

import errno
from datetime import date
from io import BytesIO
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import numpy as np
import pandas as pd
import xlsxturbo

from dgadiag.dga.names import DATE
from dgadiag.diagnosis import Diagnosis
from dgadiag.diagnosis.fleet import rank_fleet, summary
from dgadiag.files import replacing
from dgadiag.text import counted

RED, AMBER, BLUE, GREEN = "#F6C3BE", "#FDE9B0", "#DCE8F6", "#D5EBD8"
FILLS: dict[str, dict] = {
    "priority": {"act": RED, "investigate": AMBER, "watch": BLUE, "routine": GREEN},
    "status": {3: RED, 2: AMBER, 1: GREEN},
}
WIDEST = 70
LONGEST_CELL, CUT = 32_767, " [cut: Excel holds no more]"
# More cells than this are streamed, which saves 160 bytes of memory for each and has no colours.
STREAMED_CELLS = 3_000_000

Sheets = dict[str, pd.DataFrame]


def ranked_sheet(diagnosis: Diagnosis, since: date | None) -> Sheets:
    lines = summary(diagnosis, rank_fleet(diagnosis, since))
    if lines["unit"].equals(lines["id"]) or lines["id"].isna().all():
        lines = lines.drop(columns="id")
    return {"Worst first": _with_real_dates(lines, diagnosis)}


def samples_sheet(diagnosis: Diagnosis) -> Sheets:
    return {"Samples": _with_real_dates(diagnosis.table, diagnosis)}


def _with_real_dates(table: pd.DataFrame, diagnosis: Diagnosis) -> pd.DataFrame:
    table = table.assign(resample_by=pd.to_datetime(table["resample_by"], format="ISO8601"))
    if DATE not in diagnosis.reading.table:
        return table
    dates = diagnosis.reading.table[DATE].loc[table.index].dt.round("s")
    unread = dates.isna() & table[DATE].notna()
    if unread.any():
        dates = dates.astype(object).mask(unread, table[DATE])
    return table.assign(date=dates)


def write_sheets(path: Path, sheets: Sheets) -> list[str]:
    """Each cell is written as its own type, so text never becomes a formula or a link."""
    streamed = sum(table.size for table in sheets.values()) > STREAMED_CELLS
    notes = ["  It is too large for colours."] if streamed else []
    entries = []
    for name, whole in sheets.items():
        table, cut = _within_cell_limit(whole)
        if cut:
            notes.append(
                f"  {counted(cut, 'cell')} of {name!r} had to be cut at Excel's limit of "
                f"{LONGEST_CELL:,} characters. CSV holds all the text."
            )
        entries.append((table, name, _layout(table, coloured=not streamed)))
    content = BytesIO()
    try:
        xlsxturbo.dfs_to_xlsx(entries, content, constant_memory=streamed, compression_level=2)
    except BaseException as error:
        # Rust panics if it cannot write the nameless temporary file that rows are streamed to.
        if type(error).__name__ != "PanicException":
            raise
        raise OSError(errno.EIO, "Could not write a temporary file", gettempdir()) from None
    with replacing(path) as scratch:
        scratch.write_bytes(content.getbuffer())
    return notes


def _within_cell_limit(table: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The table with its overlong cells cut and marked, and their number."""
    table, count = table.rename(columns=_shortened), 0
    for name, cells in table.select_dtypes(["object", "string"]).items():
        # Excel counts an emoji as two characters.
        long = cells[cells.astype("str").str.len() > LONGEST_CELL // 2]
        short = long.map(_shortened)
        if changed := int((short != long).sum()):
            table.loc[short.index, name] = short
            count += changed
    return table, count


def _shortened(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * LONGEST_CELL:
        return text
    return units[: 2 * (LONGEST_CELL - len(CUT))].decode("utf-16-le", "ignore") + CUT


def _layout(table: pd.DataFrame, coloured: bool) -> Any:
    widths = {}
    for column, (header, cells) in enumerate(table.head(1000).items()):
        longest = cells.astype("str").str.len().max()
        # The filter's button takes the room of three letters.
        widths[column] = float(min(np.fmax(longest + 2, len(header) + 4), WIDEST))
    formats = {}
    for name, dates in table.filter([DATE, "resample_by"]).head(1000).items():
        timed = dates.astype("str").str.contains(r" (?!00:00:00)\d\d:").any()
        formats[name] = {"num_format": "yyyy-mm-dd hh:mm:ss" if timed else "yyyy-mm-dd"}
        widths[table.columns.get_loc(name)] = 20 if timed else 15
    colours = {
        name: [
            {"type": "cell", "criteria": "equal_to", "value": value, "format": {"bg_color": fill}}
            for value, fill in fills.items()
        ]
        for name, fills in FILLS.items()
    }
    # What names a line comes before its date or, in a file without dates, its status.
    naming = table.columns.get_loc(DATE if DATE in table else "status")
    return {
        "autofilter": True,
        "freeze_panes": (1, naming),
        "header_format": {"bold": True},
        "column_widths": widths,
        "column_formats": formats,
        "conditional_formats": colours if coloured else None,
    }
