"""Times `dgadiag report`, and the recognition of a finished folder, as whole processes.

    python benchmarks/report.py

The folder has every unit of `paper`, on the synthetic sample. Its searches are cut short, which
changes the numbers in the units but not how many there are.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time

SHORT = [
    "select.iterations=10",
    *("train.agents=2", "train.iterations=1", "train.tune.lstm.epochs=[4,8]"),
    "classical.iterations=2",
    "sensitivity.objective=sphere",
]


def timed(*arguments: str) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, cpu_start = time.perf_counter(), cpu()
    subprocess.run([sys.executable, "-m", "dgadiag", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start, cpu() - cpu_start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = ["run", "paper", "--data", "synthetic", "--out", folder]
        run += [f"--set={change}" for change in SHORT]
        timed(*run)
        for name, command, target in ("report", ["report", folder], 20), ("Finished run", run, 3):
            times = zip(*(timed(*command) for _ in range(3)), strict=True)
            wall, cpu = map(statistics.median, times)
            print(
                f"{name}, median of 3: {wall:.1f} s ({cpu:.1f} s of CPU); the target is {target} s"
            )


if __name__ == "__main__":
    main()
