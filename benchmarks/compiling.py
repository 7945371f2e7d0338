"""Times what each worker of `dgadiag run paper` spends on importing TensorFlow and compiling.

    python benchmarks/compiling.py

It does every LSTM unit's first candidates twice. Only the first pass compiles, and it meets every
shape that the whole run does. The rows are `dgalab-386`, as shapes depend on the splits.
"""

import os
import time

from dgadiag.execution.worker import ONE_THREAD

os.environ.update(ONE_THREAD)

from dgadiag.execution.worker import attempt
from dgadiag.experiment.config import load_config
from dgadiag.experiment.plan import make_plan

SHORT = "train.iterations=0", "train.optimizers=gsdto", "train.features=all", "train.models=lstm"


def seconds(tasks):
    start = time.perf_counter()
    for task in tasks:
        scores = {}
        while (piece := attempt(task.work, scores, {})).result is None:
            assert piece.error is None, piece.error
            scores |= piece.scores
    return time.perf_counter() - start


if __name__ == "__main__":
    tasks = make_plan(*load_config("paper", changes=SHORT), ["train"]).stages["train"]
    cold, warm = seconds(tasks), seconds(tasks)
    print(f"First pass {cold:.1f} s, second {warm:.1f} s: {cold - warm:.1f} s for each worker")
