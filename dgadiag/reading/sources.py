"""Reads a path, a catalogue name or standard input."""

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from dgadiag.data.catalogue import CATALOGUE
from dgadiag.data.names import GASES, SOURCE
from dgadiag.errors import InputError
from dgadiag.files import require_replaceable
from dgadiag.reading.joining import concatenate
from dgadiag.reading.limits import check_bytes
from dgadiag.reading.options import ReadOptions
from dgadiag.reading.result import FILE, Reading
from dgadiag.reading.samples import read_content
from dgadiag.reading.words import suggest

DEFAULTS = ReadOptions()


def read_file(
    source: str | Path, options: ReadOptions = DEFAULTS, *, need_dates: bool = True
) -> Reading:
    """Read all that can be read. Only a fault of the whole file raises `InputError`.

    Without `need_dates`, dates that read two ways are left out instead of refused.
    """
    if names_data_set(source):
        return _read_data_set(str(source), options, need_dates)
    name = source_name(source)
    try:
        return read_content(name, read_bytes(source), options, need_dates)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def source_name(source: str | Path) -> str:
    return "standard input" if str(source) == "-" else str(source)


def read_samples(source: str | Path, **options: Any) -> pd.DataFrame:
    """The clean table of a file or catalogue set: one row per sample, gases in ppm.

    `options` are the fields of `ReadOptions`. A missing value is NaN; a gas cell that cannot be
    read raises `InputError`. If some rows are out of scope or in doubt, `problem` says why.

    >>> len(read_samples("synthetic")[["h2", "c2h2", "fault"]])
    300
    """
    reading = read_file(source, ReadOptions(**options))
    reading.require_readable(GASES)
    return reading.with_reasons(reading.table)


def read_companion(source: str | Path, options: ReadOptions) -> Reading:
    """A second file, for its gases. The first one's columns, sheet or marks could misread it."""
    own = ReadOptions(dash=options.dash)
    try:
        return read_file(source, own, need_dates=False)
    except InputError as error:
        if options == own:
            raise
        raise InputError(
            f"{error} Reading options apply to the first file only. Give them to "
            "`dgadiag data check` with this one and --out, and compare against that table."
        ) from None


def refuse_overwrite(out: Path, sources: Iterable[str | Path]) -> None:
    """Raise `InputError` if `out` cannot be written, or if that would destroy one of `sources`."""
    require_replaceable(out)
    target = out.resolve()  # new/../lab.csv exists only once its folder is made.
    if not target.exists():
        return
    for source in sources:
        if str(source) == "-":
            inputs = [os.fstat(0)]
        elif names_data_set(source):
            inputs = [path.stat() for path in CATALOGUE[str(source)].fetch()]
        else:
            path = Path(source).expanduser()
            inputs = [path.stat()] if path.exists() else []
        if any(os.path.samestat(target.stat(), found) for found in inputs):
            raise InputError(f"{out} is the input, and would be lost. Write to another file.")


def names_data_set(source: str | Path) -> bool:
    if str(source) not in CATALOGUE:
        return False
    if not Path(source).is_file():
        return True
    if isinstance(source, Path):
        return False
    raise InputError(
        f"{source!r} is both a file in this folder and a data set of the catalogue. "
        f"Write ./{source} for the file, or rename the file to use the data set."
    )


def read_bytes(source: str | Path) -> bytes:
    if str(source) == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("nothing is piped in. Pipe a table in, or name a file.")
        return _read_bounded(sys.stdin.buffer)
    try:
        path = Path(source).expanduser()
        size = path.stat().st_size
        check_bytes(size)
        with path.open("rb") as stream:
            return stream.read() if size else _read_bounded(stream)
    except FileNotFoundError:
        near = suggest(str(source), CATALOGUE)
        raise InputError(
            f"no such file or data set.{near} `dgadiag data list` shows the data sets."
        ) from None
    except (OSError, RuntimeError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot be opened ({reason}). Name a file that you can read.") from None


def _read_bounded(stream: BinaryIO) -> bytes:
    """A pipe does not say how long it is, so the limit is checked on the way."""
    blocks: list[bytes] = []
    size = 0
    while block := stream.read(2**24):
        size += len(block)
        check_bytes(size)
        blocks.append(block)
    return b"".join(blocks)


def _read_data_set(name: str, options: ReadOptions, need_dates: bool) -> Reading:
    entry = CATALOGUE[name]
    if entry.table:
        raise InputError(
            f"{name} has no gases. It serves experiments: dgadiag run CONFIG --data {name}"
        )
    paths = entry.fetch()
    parts = [read_file(path, options, need_dates=need_dates) for path in paths]
    sourced = [
        replace(part, table=part.table.assign(**{SOURCE: part.table.get(SOURCE, path.name)}))
        for part, path in zip(parts, paths, strict=True)
    ]
    reading = replace(concatenate(sourced), name=name, notes=[entry.credit(name)])
    table = reading.table
    if len(parts) > 1:
        reading = replace(reading, origins=table[SOURCE].to_frame(FILE))
    if entry.without:
        from dgadiag.data.subsets import rows_kept  # Slow to import.

        reading = reading.take(rows_kept(entry, table, read_file(entry.without).table))
    return reading
