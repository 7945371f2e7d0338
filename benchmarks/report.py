"""Times `dgadiag report`, and the recognition of a finished folder, as whole processes.

    python benchmarks/report.py

The folder has every unit of `paper`, on the synthetic sample. Its searches are cut short, which
changes the numbers in the units but not how many there are.
"""

import tempfile

from common import median_seconds, timed

SHORT = [
    "select.iterations=10",
    *("train.agents=2", "train.iterations=1", "train.tune.lstm.epochs=[4,8]"),
    "classical.iterations=2",
    "sensitivity.objective=sphere",
]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = ["run", "paper", "--data", "synthetic", "--out", folder]
        run += [f"--set={change}" for change in SHORT]
        timed(*run)
        for name, command, target in ("report", ["report", folder], 20), ("Finished run", run, 3):
            print(f"{name}: {median_seconds(3, *command):.1f} s; the target is {target} s")


if __name__ == "__main__":
    main()
