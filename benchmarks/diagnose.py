"""Times `dgadiag diagnose` as a whole process: one sample, and large files to CSV and XLSX.

    python benchmarks/diagnose.py [ROWS]

The yardstick for the file is pandas reading the same input and writing the same output.
The samples are synthetic: dated histories of ten each, most of them at status 2 or 3, which is
the slow case, since each of those is voted on again under every measurement error.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import cpu_seconds, median_seconds, peak_megabytes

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
            **{
                gas: rng.lognormal(np.log(median), 1, rows).clip(max=900_000).round(1)
                for gas, median in MEDIANS.items()
            },
        }
    ).sample(frac=1, random_state=0)


def monitors(rows: int) -> pd.DataFrame:
    """Four logs of two readings an hour, whose gas climbs and is removed every 20,000 readings."""
    rng = np.random.default_rng(0)
    reading = np.arange(rows) // 4
    growth = 0.1 + reading % 20_000 / 5000
    return pd.DataFrame(
        {
            "id": [f"TX-{row % 4}" for row in range(rows)],
            "date": np.datetime64("2005-01-01") + reading * np.timedelta64(30, "m"),
            **{
                gas: (median * growth * rng.lognormal(0, 0.05, rows)).round(1)
                for gas, median in MEDIANS.items()
            },
        }
    )


def pandas_alone(source: Path, result: Path) -> float:
    table = pd.read_csv(result, dtype={"paper": "str"}, dtype_backend="numpy_nullable")
    start = time.process_time()
    pd.read_csv(source)
    table.to_csv(result.with_name("copy.csv"), index=False)
    return time.process_time() - start


def main(rows: int) -> None:
    print(f"One sample: {median_seconds(5, 'diagnose', *SAMPLE):.2f} s; the target is 1.5 s")
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "fleet.csv"), Path(folder, "verdicts.csv")
        fleet(sheet_rows := rows * 3 // 10).to_csv(source, index=False)
        seconds = cpu_seconds("diagnose", source, "--out", result.with_suffix(".xlsx"))
        print(f"{sheet_rows:,} rows to XLSX: {seconds:.1f} s of CPU")

        monitors(rows).to_csv(source, index=False)
        seconds = cpu_seconds("diagnose", source, "--out", result)
        print(f"{rows:,} readings of four monitors: {seconds:.1f} s of CPU")

        fleet(rows).to_csv(source, index=False)
        ours = cpu_seconds("diagnose", source, "--out", result)
        peak = peak_megabytes(resource.RUSAGE_CHILDREN)
        theirs = pandas_alone(source, result)
    print(f"{rows:,} rows: {ours:.1f} s of CPU, peak memory {peak:,.0f} MB")
    print(f"pandas alone: {theirs:.1f} s. Ratio: {ours / theirs:.2f}; the target is 3")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
