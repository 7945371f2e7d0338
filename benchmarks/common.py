"""What the benchmarks share."""

import resource
import runpy
import statistics
import subprocess
import sys
import time
from pathlib import Path

GENERATOR = Path(__file__).parents[1] / "data/make_synthetic.py"


def synthetic_samples(rows, seed):
    return runpy.run_path(str(GENERATOR))["synthetic_samples"](rows, seed)


def timed(*arguments):
    """The seconds that a dgadiag command takes as a whole process, and what it prints."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "dgadiag", *map(str, arguments)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, output


def cpu_seconds(*arguments):
    """The processor time of a command with its workers, which other work disturbs little."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    timed(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def median_seconds(repeats, *arguments):
    return statistics.median(timed(*arguments)[0] for _ in range(repeats))


def peak_megabytes(who=resource.RUSAGE_SELF):
    return resource.getrusage(who).ru_maxrss / 1024
