"""Knows which files were built from a folder's units, and whether they are still whole."""

import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from dgadiag.execution.units import Json, digest
from dgadiag.files import write_text
from dgadiag.results.results import Results

INDEX = ".outputs.json"


def withdraw_outputs(folder: Path) -> None:
    """Hide outputs whose units are to go. The next build takes over their permissions and links."""
    for path in _listed(folder):
        with suppress(FileNotFoundError):
            path.replace(_aside(path))


def restore_outputs(folder: Path) -> None:
    for path in _listed(folder):
        with suppress(FileNotFoundError):
            _aside(path).replace(path)


def record_outputs(results: Results, folder: Path, files: list[str], summary: Json) -> None:
    """Removes what only an earlier build wrote."""
    for path in _listed(folder, but=files):
        path.unlink(missing_ok=True)
    built_from = _fingerprint(results, folder, files, summary)
    write_text(
        folder / INDEX, json.dumps({"built_from": built_from, "files": files, "main": summary})
    )


def recorded_summary(results: Results, folder: Path) -> Json | None:
    """None unless the folder's outputs are whole, and were built from these results."""
    index = _index(folder)
    files, summary = index.get("files", []), index.get("main", {})
    return (
        summary
        if index.get("built_from") == _fingerprint(results, folder, files, summary)
        else None
    )


def _aside(path: Path) -> Path:
    return path.with_name(f".{path.name}.outdated")


def _listed(folder: Path, but: Collection[str] = ()) -> Iterator[Path]:
    """What the last build wrote. A user's own files in the folder are not among them."""
    for name in set(_index(folder).get("files", ())).difference(but):
        path = folder / name
        if not path.is_dir() and path.parent.resolve().is_relative_to(folder.resolve()):
            yield path


def _index(folder: Path) -> Json:
    with suppress(FileNotFoundError, ValueError, RecursionError):
        match index := json.loads((folder / INDEX).read_bytes()):
            case {"files": [*names]} if all(isinstance(name, str) for name in names):
                return index
    return {}


def _fingerprint(results: Results, folder: Path, files: list[str], main: Json) -> str:
    """Changes with the results, and with any byte of what was built from them."""
    units = sorted((key, unit.seconds) for key, unit in results.units.items())
    contents = [
        path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest()
        for path in map(folder.joinpath, files)
    ]
    return digest(results.manifest, units, sorted(results.failures.items()), contents, main)
