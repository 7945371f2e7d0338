"""Where attempts run: processes on this machine, or the workers of a Dask cluster."""

import asyncio
import logging
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from typing import Any, Protocol

from dgadiag.errors import InputError
from dgadiag.execution.worker import start_local_worker

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60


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
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._latest: dict[ProcessPoolExecutor, Future] = {}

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
        for worker in multiprocessing.active_children():
            worker.kill()  # Workers hold nothing that is not stored or quick to redo.
        for executor in self._latest:
            executor.shutdown()

    def _start(self, function: Callable[..., Any], *arguments: Any) -> Future:
        spawn = multiprocessing.get_context("spawn")
        executor = ProcessPoolExecutor(1, spawn, start_local_worker, (os.getpid(),))
        # Ctrl-C reaches the whole process group. Workers inherit "ignore", and we stop them.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._latest[executor] = executor.submit(function, *arguments)
        finally:
            signal.signal(signal.SIGINT, handler)
        return self._latest[executor]


class DaskPool:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "--scheduler needs Dask. Install dgadiag with its extra: "
                "pip install 'dgadiag[cluster]'"
            ) from None
        # A lost connection is reported once, by us, and not as their tracebacks.
        for library in "distributed", "tornado", "asyncio":
            logging.getLogger(library).setLevel(logging.CRITICAL)
        try:
            # Dask's own timeout does not cover a port that accepts and then says nothing.
            asyncio.run(asyncio.wait_for(_greet(address), CONNECT_SECONDS))
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {address}. Start one with "
                "`dask scheduler`, and give the address that it prints."
            ) from None
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            self._client.close()
            raise InputError(
                f"The scheduler at {address} has no workers. Start some with "
                f"`dask worker {address} --nthreads 1`."
            ) from None
        self._executor = self._client.get_executor(pure=False)

    @property
    def size(self) -> int:
        """Asked anew each time, since a cluster's workers come and go."""
        try:
            return max(1, sum(self._client.nthreads(callback_timeout=PATIENCE_SECONDS).values()))
        except Exception as error:  # Dask has many ways to say so.
            raise ConnectionError("The Dask scheduler no longer answers.") from error

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        return self._executor.submit(function, *arguments)

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=2)


async def _greet(address: str) -> None:
    from distributed.comm import connect

    await (await connect(address)).close()
