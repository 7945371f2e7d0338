"""Measures a zipped workbook before it is opened.

Calamine lays out a sheet's whole rectangle, so one far cell in a small file could take all the
memory.
"""

import io
import re
import zipfile
from typing import IO
from xml.parsers import expat

from dgadiag.reading.limits import MAX_SHEET_CELLS, check_bytes, check_shape

ODS_SHEETS = "content.xml"
# A cell's address, unless its tag closes at once, as that of a formatted blank does.
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d+)"[^>/]*>')


def checked_members(content: bytes) -> list[str]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_bytes(sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        if name == ODS_SHEETS or ("worksheets/" in name and name.endswith(".xml")):
            with archive.open(name) as part:
                check = _check_ods if name == ODS_SHEETS else _check_xlsx
                check(part)
    return archive.namelist()


def _check_xlsx(sheet: IO[bytes]) -> None:
    rows = 0
    overlap = b""
    columns: set[bytes] = set()
    while block := sheet.read(2**22):
        cells = _FILLED_CELL.findall(overlap + block)
        overlap = block[-200:]
        if cells:
            columns.update(column for column, _ in cells)
            rows = max(rows, max(int(row) for _, row in cells))
            check_shape(rows, max(map(_column_number, columns)), MAX_SHEET_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _check_ods(sheets: IO[bytes]) -> None:
    """ODS has no addresses: each row and cell says how often it repeats."""
    row = column = width = 0

    def count(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width
        if tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                width = max(width, column)
                check_shape(row, width, MAX_SHEET_CELLS)
        elif tag == "table:table-row":
            row += int(attributes.get("table:number-rows-repeated", 1))
            column = 0
        elif tag == "table:table":
            row = width = 0

    parser = expat.ParserCreate()
    parser.StartElementHandler = count
    parser.ParseFile(sheets)
