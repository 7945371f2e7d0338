"""Locks on a folder. The system holds them for a process, so they end however that ends."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """One command at a time, for the moments in which it writes what all commands share."""
    with _held(folder / ".lock"):
        yield


@contextmanager
def running_marker(folder: Path) -> Iterator[None]:
    """Shows other commands that this one is at work in `folder`. Enter it under the lock."""
    for left_by_a_kill in [path for path in _running_markers(folder) if not _is_held(path)]:
        left_by_a_kill.unlink(missing_ok=True)
    path = folder / f".{uuid.uuid4().hex}.running"
    try:
        with _held(path):
            yield
    finally:
        path.unlink(missing_ok=True)


def is_busy(folder: Path) -> bool:
    return any(map(_is_held, _running_markers(folder)))


def _running_markers(folder: Path) -> Iterator[Path]:
    return folder.glob(f".{'[0-9a-f]' * 32}.running")


def _is_held(path: Path) -> bool:
    try:
        with _held(path, blocking=False):
            return False
    except Timeout:
        return True


@contextmanager
def _held(path: Path, blocking: bool = True) -> Iterator[None]:
    """On a file system without locks this holds nothing: a marker file would outlive a kill."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path, mode=0o666, fallback_to_soft=False, preserve_lock_file=True)
    try:
        lock.acquire(blocking=blocking)
    except Timeout:
        raise
    except OSError:
        pass  # Each file system has its own number for it. A worse fault stops the next write.
    try:
        yield
    finally:
        lock.release()
