"""A folder of units. Every write is atomic or an append, so writers need no locks."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from pydantic import TypeAdapter

from dgadiag.execution.units import Key, Task, Unit, digest
from dgadiag.files import write_text

UNIT = TypeAdapter(Unit)
FAILURE = TypeAdapter(tuple[Key, str])
JOURNAL_LINE = TypeAdapter(tuple[dict[str, float], float])
DAMAGE = ValueError, RecursionError, FileNotFoundError, IsADirectoryError


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def units(self) -> dict[Key, Unit]:
        """Every whole unit. A damaged one counts as not done, and a stray copy not at all."""
        found = {}
        for path in self._files("json"):
            with suppress(*DAMAGE):
                unit = UNIT.validate_python(json.loads(path.read_bytes()))
                if path == self._path(unit.key, "json"):
                    found[unit.key] = unit
        return found

    def save(self, unit: Unit) -> None:
        stored = {field.name: getattr(unit, field.name) for field in fields(Unit)}
        write_text(self._path(unit.key, "json"), json.dumps(stored, separators=(",", ":")))
        failed = (self._path(unit.key, suffix) for suffix in ("failed", "traceback"))
        for leftover in *failed, self._journal(unit):
            leftover.unlink(missing_ok=True)

    def remove(self, key: Key) -> None:
        self._path(key, "json").unlink(missing_ok=True)

    def failures(self) -> dict[Key, str]:
        found = {}
        for path in self._files("failed"):
            with suppress(*DAMAGE):
                key, error = FAILURE.validate_python(json.loads(path.read_bytes()))
                if path == self._path(key, "failed"):
                    found[key] = error
        return found

    def fail(self, key: Key, reason: str, traceback: str = "") -> None:
        write_text(self._path(key, "failed"), json.dumps([key, reason]))
        if traceback:
            write_text(self._path(key, "traceback"), traceback.encode(errors="replace").decode())
        else:
            self._path(key, "traceback").unlink(missing_ok=True)

    def journalled(self, task: Task) -> tuple[dict[str, float], float]:
        """The scores of a task's earlier slices, and the seconds that they took."""
        scores: dict[str, float] = {}
        seconds = 0.0
        with suppress(FileNotFoundError):
            for line in self._journal(task).read_bytes().splitlines():
                with suppress(*DAMAGE):  # A kill or a full disk tears a line.
                    more, took = JOURNAL_LINE.validate_python(json.loads(line))
                    scores |= more
                    seconds += took
        return scores, seconds

    def journal(self, task: Task, scores: dict[str, float], seconds: float) -> None:
        path = self._journal(task)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as lines:
            # The line break comes first, to close a torn line.
            lines.write("\n" + json.dumps([scores, seconds]))

    def _files(self, suffix: str) -> Iterator[Path]:
        return self.folder.glob(f"*/[!.]*.{suffix}")

    def _journal(self, unit: Task | Unit) -> Path:
        return self._path(unit.key, f"{digest(unit.settings)[:12]}.journal")

    def _path(self, key: Key, suffix: str) -> Path:
        # The name is for people; the digest keeps apart keys that it would confuse.
        name = re.sub(r"[^\w+@=-]", "_", f"{key.dataset[:30]}-{key.label[:60]}", flags=re.ASCII)
        return self.folder / key.stage / f"{name}-{key.run:02}.{digest(key)[:8]}.{suffix}"
