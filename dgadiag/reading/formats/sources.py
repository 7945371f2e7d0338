"""The bytes of a path or of standard input, and what tells those from a catalogue name."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from dgadiag.catalogue import CATALOGUE
from dgadiag.errors import InputError
from dgadiag.files import require_replaceable
from dgadiag.reading.limits import MAX_BYTES, check_bytes
from dgadiag.reading.words import suggest


def source_name(source: str | Path) -> str:
    return "standard input" if str(source) == "-" else str(source)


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
    """A pipe does not say how long it is."""
    content = stream.read(MAX_BYTES + 1)
    check_bytes(len(content))
    return content
