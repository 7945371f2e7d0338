"""Runs the built-in configs on generated wide tables, as a user would.

noise: 70 rows by 7,000 columns that say nothing. Every method must score at chance.
wide: 569 rows by 16,382 columns in a CSV file. All processes together must stay under 2 GB.

Needs psutil, which the extra `cluster` brings. Run: python benchmarks/wide_tables.py [noise] [wide]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from scipy.io import savemat

LIMIT_BYTES = 2e9
# With 70 rows, the accuracy of guessing has a standard deviation of 0.06, however many runs.
CHANCE, MARGIN = 0.5, 0.15
FOLDS = "runs=5", "split={kind: kfold, folds: 5}"
UNTUNED = "train.optimizers=[none]", "train.controls=false", "train.save=false"
MAIN = *FOLDS, *UNTUNED, "sensitivity=null"
NOISE = {
    "bfso": FOLDS,
    "cgwo-svm": FOLDS,
    "gga-dca": FOLDS,
    "quick": (*MAIN, "train.models=[mlp, knn, rf]"),
    # The LSTM has one step for each feature, so it needs the filter.
    "paper": (*MAIN, "train.models=[lstm]", "select.optimizers=[gsdto]", "select.filter=8"),
}


def run(config, data, *changes):
    """The results folder, and the peak memory of the command with its worker."""
    out = data.with_name(config)
    changes = "data.kind=table", "report=false", *changes
    command = [sys.executable, "-m", "dgadiag", "run", config, "--data", data, "--out", out]
    command += ["--jobs=1", "--quiet", *(f"--set={change}" for change in changes)]
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        try:
            family = process, *process.children(recursive=True)
            peak = max(peak, sum(each.memory_info().rss for each in family))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{config} failed")
    return out, peak


def accuracies(out):
    for path in sorted(out.glob("*/summary.csv")):
        for row in pd.read_csv(path).to_dict("records"):
            tested = row["accuracy"] if "accuracy" in row else 1 - row["test_error"]
            inner = f", inner {1 - row['error']:.3f}" if "error" in row else ""
            print(f"{out.name} {path.parent.name} {row['method']}: test {tested:.3f}{inner}")
            yield tested


def noise(folder):
    data = folder / "noise.mat"
    savemat(data, {"X": np.random.default_rng(0).normal(size=(70, 7000)), "Y": np.arange(70) // 35})
    found = [a for name, changes in NOISE.items() for a in accuracies(run(name, data, *changes)[0])]
    print(f"Test accuracy {min(found):.3f} to {max(found):.3f}, mean {np.mean(found):.3f}")
    return np.abs(np.array(found) - CHANCE).max() <= MARGIN


def wide(folder):
    rng, data = np.random.default_rng(0), folder / "wide.csv"
    y = np.repeat([0, 1, 2], [245, 142, 182])
    X = rng.normal(8, 1, size=(len(y), 16_382))
    X[:, :40] += rng.normal(0, 0.5, (3, 40))[y]  # Forty genes tell the class.
    header = ",".join([*(f"g{number}" for number in range(X.shape[1])), "class"])
    np.savetxt(data, np.column_stack([X, y]), "%.6g", ",", header=header, comments="")
    out, peak = run("cgwo-svm", data, "runs=1")
    list(accuracies(out))
    print(f"Peak memory of all processes: {peak / 1e9:.2f} GB")
    return peak < LIMIT_BYTES


if __name__ == "__main__":
    passed = []
    for check in sys.argv[1:] or ["noise", "wide"]:
        with tempfile.TemporaryDirectory() as scratch:
            passed.append({"noise": noise, "wide": wide}[check](Path(scratch)))
    print(f"CPU seconds: {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]):.0f}")
    sys.exit(not all(passed))
