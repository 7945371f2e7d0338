"""Times `dgadiag diagnose` as a whole process: one sample, and a large file from CSV to CSV.

    python benchmarks/diagnose.py [ROWS]

The yardstick for the file is pandas reading the same input and writing the same output.
The samples are synthetic: dated histories of ten each, most of them at status 2 or 3, which is
the slow case, since each of those is voted on again under every measurement error.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

SAMPLE = ["--h2", "120", "--ch4", "30", "--c2h6", "5", "--c2h4", "40", "--c2h2", "9"]
MEDIANS = {"h2": 40, "ch4": 20, "c2h6": 10, "c2h4": 15, "c2h2": 1}
MEDIANS |= {"co": 300, "co2": 3000, "o2": 9000, "n2": 50_000}


def fleet(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    days = np.arange(rows) % 10 * 120 + rng.integers(0, 60, rows)
    return pd.DataFrame(
        {
            "id": [f"TX-{row // 10:06}" for row in range(rows)],
            "date": np.datetime64("2020-01-01") + days,
            **{gas: rng.lognormal(np.log(x), 1, rows).round(1) for gas, x in MEDIANS.items()},
        }
    ).sample(frac=1, random_state=0)


def diagnose(*arguments: str | Path) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, cpu_start = time.perf_counter(), cpu()
    command = [sys.executable, "-m", "dgadiag", "diagnose", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, cpu() - cpu_start


def pandas_alone(source: Path, result: Path) -> tuple[float, float]:
    table = pd.read_csv(result, dtype={"paper": "str"}, dtype_backend="numpy_nullable")
    start, cpu_start = time.perf_counter(), time.process_time()
    pd.read_csv(source)
    table.to_csv(result.with_name("copy.csv"), index=False)
    return time.perf_counter() - start, time.process_time() - cpu_start


def main(rows: int) -> None:
    wall, cpu = map(statistics.median, zip(*(diagnose(*SAMPLE) for _ in range(5)), strict=True))
    print(f"One sample, median of 5: {wall:.2f} s ({cpu:.2f} s of CPU); the target is 1.5 s")
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "fleet.csv"), Path(folder, "verdicts.csv")
        fleet(rows).to_csv(source, index=False)
        wall, cpu = diagnose(source, "--out", result)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        base_wall, base_cpu = pandas_alone(source, result)
    print(f"{rows:,} rows: {wall:.1f} s ({cpu:.1f} s of CPU), peak memory {peak:,.0f} MB")
    print(f"pandas alone: {base_wall:.1f} s ({base_cpu:.1f} s of CPU)")
    print(f"Ratio: {wall / base_wall:.2f} ({cpu / base_cpu:.2f} by CPU); the target is 3")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
