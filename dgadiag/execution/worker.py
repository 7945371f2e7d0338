"""What runs inside a worker process."""

import os
import platform
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from threadpoolctl import threadpool_limits

from dgadiag.execution.journal import Journal, Paused
from dgadiag.execution.units import Json
from dgadiag.startup import collect_garbage_rarely

# One thread each: results must not depend on the cores that a machine happens to have.
ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "TF_NUM_INTRAOP_THREADS",
        "TF_NUM_INTEROP_THREADS",
    ),
    "1",
)
LIBRARIES = "dgadiag", "numpy", "pandas", "scikit-learn", "scipy", "tensorflow"


@dataclass(frozen=True)
class Slice:
    """What one attempt at a task gave: a result, an error, or neither if it paused."""

    scores: dict[str, float]
    durations: list[float]
    seconds: float
    versions: dict[str, str]
    result: Json | None = None
    error: str | None = None


def attempt(work: Callable[[Journal, Json], Json], known: dict[str, float], needed: Json) -> Slice:
    _claim_one_core()
    journal, started = Journal(known), time.perf_counter()
    result = error = None
    try:
        result = work(journal, needed)
    except Paused:
        pass
    except Exception as failure:  # One unit's failure must not cost the others.
        error = f"{type(failure).__name__}: {failure}"
    seconds = time.perf_counter() - started
    return Slice(journal.fresh, journal.durations, seconds, library_versions(), result, error)


@cache
def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return versions


@cache
def _claim_one_core() -> None:
    # A cluster's workers were started by someone else, perhaps with NumPy already loaded.
    os.environ.update(ONE_THREAD)
    threadpool_limits(1)
    os.environ.setdefault("CUDA_VISIBLE_DEVICES", "-1")  # A GPU stays free unless it is named.


def start_local_worker(parent: int) -> None:
    collect_garbage_rarely()
    _claim_one_core()

    def exit_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)  # The parent got a SIGKILL, which it could not pass on.

    threading.Thread(target=exit_when_orphaned, daemon=True).start()
