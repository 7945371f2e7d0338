"""Times the reader against pandas.read_csv on a million rows, saved in several ways.

Run: python benchmarks/reading.py [ROWS]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from dgadiag.dga.names import CLASSES, KEY_GASES
from dgadiag.reading import read_samples

GASES = [*KEY_GASES, "co", "co2"]
LIMIT = 3.0
REPEATS = 3


def fleet(rows):
    rng = np.random.default_rng(0)
    gases = pd.DataFrame(rng.lognormal(3, 2, (rows, len(GASES))), columns=GASES)
    about = {
        "id": "TX-" + pd.Series(rng.integers(5000, size=rows)).astype(str),
        "date": pd.Timestamp("2000-01-01") + pd.to_timedelta(rng.integers(9000, size=rows), "D"),
        "fault": rng.choice(CLASSES, rows),
    }
    return gases.assign(**about)


def files(rows):
    """Each way to save the fleet: its table, to_csv's options and read_csv's."""
    exact = fleet(rows)
    table = exact.round(dict.fromkeys(GASES, 1))
    yield "gases only", table[list(KEY_GASES)], {}, {}
    yield "ids, dates, labels", table, {}, {}
    yield "17 digits", exact, {}, {}
    worded = table.astype(dict.fromkeys(GASES, str))
    worded[GASES] = worded[GASES].mask(table[GASES] < 1, "<1")
    yield "with <1 cells", worded, {}, {"low_memory": False}
    european = {"sep": ";", "decimal": ",", "encoding": "cp1252"}
    monitor = table.assign(date=pd.date_range("2000-01-01", periods=rows, freq="7min"))
    monitor = monitor.rename(columns={"h2": "Hidrógeno (ppm)"})
    yield "decimal commas, times", monitor, european | {"date_format": "%d/%m/%Y %H:%M"}, european


def cpu_seconds(read, path, options):
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        read(path, **options)
        times.append(time.process_time() - start)
    return min(times)


def main():
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    print(f"{rows:,} rows; CPU seconds, best of {REPEATS}")
    print(f"{'file':24}{'MB':>6}{'pandas':>9}{'dgadiag':>9}{'ratio':>7}")
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "fleet.csv"
        for name, table, writing, reading in files(rows):
            table.to_csv(path, index=False, **writing)
            found = read_samples(path)
            assert len(found) == rows and found.notna().all(axis=None)
            theirs = cpu_seconds(pd.read_csv, path, reading)
            ours = cpu_seconds(read_samples, path, {})
            worst = max(worst, ours / theirs)
            size = path.stat().st_size / 1e6
            print(f"{name:24}{size:6.0f}{theirs:9.2f}{ours:9.2f}{ours / theirs:7.2f}", flush=True)
    sys.exit(f"Slower than {LIMIT:g} times pandas." if worst > LIMIT else 0)


if __name__ == "__main__":
    main()
