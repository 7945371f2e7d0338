"""Writing files so that a reader sees the old content or the new, never a part."""

import codecs
import csv
import errno
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import pandas as pd

from dgadiag.errors import InputError
from dgadiag.text import FORMULA_START, PLAIN_NUMBER


def require_writable(folder: Path, named: Path) -> None:
    """By making the missing folders inside a scratch one, since permissions do not tell all.

    `named` is what the user asked for: that folder, or a file in it.
    """
    path = Path(os.path.realpath(folder))
    existing = next(place for place in (path, *path.parents) if os.path.lexists(place))
    if existing.is_file():
        raise InputError(f"{folder if existing == path else existing} is a file. Name a folder.")
    if any(os.path.lexists(p) and not p.exists() for p in (folder, *folder.parents)):
        raise InputError(f"{named} is behind a link that leads nowhere. Give another --out.")
    try:
        with TemporaryDirectory(prefix=".dgadiag-", dir=existing) as scratch:
            (scratch / path.relative_to(existing)).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise OSError(error.errno, error.strerror, str(named)) from None
        raise InputError(
            f"Cannot write to {named}: {error.strerror}. Give another --out."
        ) from None


def require_replaceable(path: Path) -> None:
    """Refuse, before any work, a file that `replacing` could not write."""
    if os.path.isdir(path):  # noqa: PTH112
        raise InputError(f"{path} is a folder. Name a file to write.")
    if os.path.isfile(path) or not os.path.exists(path):  # noqa: PTH110, PTH113
        require_writable(Path(os.path.realpath(path)).parent, path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` if the block succeeds.

    A link is followed, and a file keeps its permissions and group.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        old = path.stat()
    except FileNotFoundError:
        old = None
    if old and not stat.S_ISREG(old.st_mode):
        yield path  # A pipe or a device is written to, never replaced.
        return
    target = path.resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex}.part{path.suffix}")
    try:
        scratch.touch(0o600 if old else 0o666)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if old:
            _copy_access(old, scratch)
        scratch.replace(target)
    except OSError as error:
        if error.filename == str(scratch):
            error.filename = str(path)  # The user never named the scratch file.
        raise
    finally:
        with suppress(OSError):  # It is gone, or was never made.
            scratch.unlink()


def _copy_access(old: os.stat_result, path: Path) -> None:
    mode = stat.S_IMODE(old.st_mode)
    if path.stat().st_gid != old.st_gid:
        try:
            os.chown(path, -1, old.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3  # The new group gains nothing.
    with suppress(PermissionError):  # Some network shares have no modes to set.
        path.chmod(mode)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    with replacing(path) as scratch, scratch.open("wb") as stream:
        dump_csv(table, stream, for_excel=True)


def dump_csv(table: pd.DataFrame, stream: BinaryIO, for_excel: bool = False) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    names = table.columns.to_series()
    texts = {name: table[name] for name, dtype in table.dtypes.items() if dtype.kind == "O"}
    parts = [part.astype("str") for part in (names, *texts.values())]
    all_text = pd.concat(parts, ignore_index=True)
    # Excel takes a CSV for UTF-8 only after a byte-order mark.
    if for_excel and all_text.str.contains("[^\x00-\x7f]").any():
        stream.write(codecs.BOM_UTF8)
    if all_text.str.contains(FORMULA_START).any():
        table = table.copy(deep=False)
        for name, cells in texts.items():
            table[name] = _defused(cells)
        table.columns = _defused(names)
    # The writer quotes only its own line end, and a spreadsheet ends a row at a bare CR too.
    quoting = csv.QUOTE_NONNUMERIC if all_text.str.contains("\r").any() else csv.QUOTE_MINIMAL
    table.to_csv(stream, index=False, lineterminator="\n", quoting=quoting)


def _defused(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    risky = text.str.contains(FORMULA_START) & ~text.str.contains(PLAIN_NUMBER)
    return text.mask(risky, "'" + text) if risky.any() else cells
