"""XLSX, XLS, ODS and Parquet."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dgadiag.errors import InputError, unknown
from dgadiag.reading.formats.archives import ODS_SHEETS, checked_members
from dgadiag.reading.grid import Grid, texts
from dgadiag.reading.limits import MAX_SHEET_CELLS, check_bytes, check_shape

ZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"


def read_sheets(content: bytes, wanted: str | int | None) -> Iterator[Grid]:
    """The wanted sheet, or else every sheet as it is needed."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _report_damage("workbook"):
        members = checked_members(content) if content.startswith(ZIP) else []
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if not names:
        raise InputError("is empty.")
    hidden = {sheet.name: sheet.visible != SheetVisibleEnum.Visible for sheet in sheets}
    chosen = sorted(names, key=hidden.__getitem__)
    if wanted is not None:
        chosen = [_sheet_name(wanted, names)]
    has_merges = ODS_SHEETS not in members
    return (replace(_read_sheet(book, name, has_merges), hidden=hidden[name]) for name in chosen)


def read_parquet(content: bytes) -> Grid:
    import pyarrow.parquet

    with _report_damage("Parquet file"):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        check_bytes(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        # Batch by batch, because repeated text unpacks to far more than its stated size.
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=4096):
            batches.append(batch)
            size += batch.nbytes
            check_bytes(size)
        table = pa.Table.from_batches(batches, file.schema_arrow)
        kept = [
            (field, column)
            for field, column in zip(table.schema, table.columns, strict=True)
            if not pa.types.is_nested(field.type) and not field.name.startswith("__index_level_")
        ]
        columns = [
            texts(pa.chunked_array([[field.name], *_as_text(column).chunks], pa.string()))
            for field, column in kept
        ]
    stored = [pa.types.is_primitive(f.type) or pa.types.is_decimal(f.type) for f, _ in kept]
    typed = np.broadcast_to(stored, (len(table) + 1, len(kept)))
    return Grid(columns, np.arange(len(table) + 1), typed)


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if isinstance(column.type, pa.BaseExtensionType):
        column = column.cast(column.type.storage_type)
    if pa.types.is_timestamp(column.type):
        return _times_as_text(column)
    try:
        return column.cast(pa.string())
    except pa.ArrowInvalid:  # Bytes that are no text, such as a key or a place on a map.
        return pa.chunked_array([[cell and cell.hex() for cell in column.to_pylist()]], pa.string())


def _times_as_text(times: pa.ChunkedArray) -> pa.ChunkedArray:
    """As the clock on the spot showed them, and no finer than they need."""
    if times.type.tz:
        times = pc.local_timestamp(times)
    for unit, kind in (("day", pa.date32()), ("second", pa.timestamp("s"))):
        if pc.all(pc.equal(pc.floor_temporal(times, unit=unit), times)).as_py():
            return times.cast(kind).cast(pa.string())
    return times.cast(pa.timestamp("ms"), safe=False).cast(pa.string())


@contextmanager
def _report_damage(kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine's Rust is no Exception.
        raise InputError(
            f"cannot be read as a {kind} ({error}). If it is damaged or has a password, "
            "save it again without one."
        ) from None


def _sheet_name(wanted: str | int, names: list[str]) -> str:
    by_name = {name.strip().casefold(): name for name in names}
    by_position = {str(position): name for position, name in enumerate(names, 1)}
    # YAML makes a number of a sheet named 2024.
    known = by_name | by_position if isinstance(wanted, int) else by_position | by_name
    if name := known.get(str(wanted).strip().casefold()):
        return name
    raise unknown("sheet", str(wanted), names)


def _read_sheet(book: Any, name: str, has_merges: bool) -> Grid:
    with _report_damage("workbook"):
        sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        last_row, last_column = sheet.end or (0, 0)
        check_shape(last_row + 1, last_column + 1, MAX_SHEET_CELLS)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        merges = sheet.merged_cell_ranges if has_merges else []
    cells = np.array(rows or [[""]], object)
    # A name merged down several rows belongs to each of them.
    across = []
    for (top, left), (bottom, right) in merges:
        if top < len(cells) and left < cells.shape[1]:
            cells[top : bottom + 1, left] = cells[top, left]
            if right > left:
                across.append((top, left, right))
    typed = np.frompyfunc(lambda cell: not isinstance(cell, str), 1, 1)(cells).astype(bool)
    columns = [texts([_text(cell) for cell in column]) for column in cells.T]
    return Grid(columns, np.arange(1, len(cells) + 1), typed, sheet=name, merged_across=across)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(getattr(cell, "value", cell))  # An error cell has a value, like "#DIV/0!".
