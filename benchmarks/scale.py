"""Times every command and public function at the usual size and at ten times that.

    python benchmarks/scale.py

Experiments use the config `quick`, with one tuning optimiser. The rows are synthetic.
"""

import os
import tempfile
import time
from functools import partial

import numpy as np
from common import synthetic_samples, timed

import dgadiag

SIZES = 400, 4000
QUICK = "quick --data rows.csv --out r --set train.optimizers=gsdto --set report=false"
COMMANDS = [
    *(f"{stage} {QUICK}" for stage in ("select", "train", "compare-classical", "sensitivity")),
    "status r",
    "report r",
    "data check rows.csv",
    "diagnose rows.csv --out verdicts.html --out verdicts.xlsx",
    "calibrate r/model.dgadiag other.csv --out adapted.dgadiag",
]


def timings(rows):
    samples = synthetic_samples(rows, seed=2)
    samples.to_csv("rows.csv", index=False)
    synthetic_samples(rows, seed=3).to_csv("other.csv", index=False)
    found = {command.split(" -")[0]: timed(*command.split())[0] for command in COMMANDS}
    X, y = samples.drop(columns="fault"), samples["fault"]
    calls = {
        "read_samples": partial(dgadiag.read_samples, "rows.csv"),
        "minimize, in rows / 10 dimensions": partial(
            dgadiag.minimize, np.linalg.norm, [(-1, 2)] * (rows // 10)
        ),
        "MetaheuristicSelector.fit": partial(dgadiag.MetaheuristicSelector().fit, X, y),
        "LSTMClassifier.fit": partial(dgadiag.LSTMClassifier().fit, X, y),
        "load_model and predict": lambda: dgadiag.load_model("r/model.dgadiag").predict(X),
    }
    for name, call in calls.items():
        call()  # Imports and compiles.
        start = time.perf_counter()
        call()
        found[name] = time.perf_counter() - start
    return found


if __name__ == "__main__":
    columns = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            columns.append(timings(size))
    print(f"{'Seconds, by rows':40}", *(f"{size:8}" for size in SIZES))
    for name in columns[0]:
        print(f"{name:40}", *(f"{column[name]:8.3f}" for column in columns))
