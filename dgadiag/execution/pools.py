"""Where attempts run, and the pool of processes on this machine."""

import multiprocessing
import os
import signal
import subprocess
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, Protocol

from dgadiag.execution.worker import start_local_worker

# Kills its own process group when its stdin closes, which even our SIGKILL brings about.
GUARD = "/bin/sh", "-c", "read line; kill -s KILL 0"


class Pool(Protocol):
    @property
    def size(self) -> int:
        """How many attempts to keep in flight."""

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future: ...

    def close(self) -> None: ...


def available_cores() -> int:
    """The cores that CPU affinity, cgroups and SLURM all allow."""
    from joblib import cpu_count

    granted = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE", "")
    return max(1, min(cpu_count(), int(granted))) if granted.isdecimal() else cpu_count()


class LocalPool:
    """Long-lived processes, started on need.

    Each is its own executor, so that a death is charged to the attempt that ran there alone.
    They are not loky's, which takes TensorFlow's compiled graphs for a leak and restarts them.
    They join a guard's process group, and so does whatever they start: all end when we do.
    """

    processes = multiprocessing.get_context("spawn")  # A fork could inherit a lock that is held.

    def __init__(self, size: int) -> None:
        self.size = size
        self._latest: dict[ProcessPoolExecutor, Future] = {}
        self._guard: subprocess.Popen | None = None

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        for executor, latest in list(self._latest.items()):
            if latest.done():
                try:
                    self._latest[executor] = executor.submit(function, *arguments)
                    return self._latest[executor]
                except BrokenExecutor:
                    del self._latest[executor]
        return self._start(function, *arguments)

    def close(self) -> None:
        if self._guard:
            self._guard.communicate()
        for worker in multiprocessing.active_children():
            worker.kill()  # Workers hold nothing that is not stored or quick to redo.
        for executor in self._latest:
            executor.shutdown()

    def _start(self, function: Callable[..., Any], *arguments: Any) -> Future:
        if os.name == "posix" and not self._guard:
            self._guard = subprocess.Popen(GUARD, stdin=subprocess.PIPE, process_group=0)
        group = self._guard.pid if self._guard else 0
        executor = ProcessPoolExecutor(1, self.processes, start_local_worker, (os.getpid(), group))
        # Ctrl-C reaches a worker that is still starting. It inherits "ignore", and we stop it.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._latest[executor] = executor.submit(function, *arguments)
        finally:
            signal.signal(signal.SIGINT, handler)
        return self._latest[executor]
