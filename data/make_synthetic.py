"""Writes synthetic.csv: invented samples for trying dgadiag. No transformer produced them.

Each class has a typical mix of gases. A sample is that mix, scattered and scaled at random, so
the classes overlap as real ones do. Usage: python data/make_synthetic.py [ROWS] > FILE
"""

import sys

import numpy as np
import pandas as pd

from dgadiag.dga.names import KEY_GASES, LABEL

# Class: its share of the rows, and its mix of H2, CH4, C2H6, C2H4 and C2H2.
CLASSES = {
    "PD": (0.12, (88, 7, 4, 0.6, 0.1)),
    "D1": (0.17, (48, 10, 3, 9, 30)),
    "D2": (0.26, (32, 14, 2, 22, 30)),
    "T1": (0.18, (14, 40, 34, 11, 0.1)),
    "T2": (0.11, (9, 38, 14, 38, 0.3)),
    "T3": (0.16, (9, 25, 7, 57, 2)),
}
SCATTER = 0.42  # Of each gas's logarithm.
DETECTION_LIMIT = 0.5


def synthetic_samples(rows: int = 300, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    shares, mixes = (np.array(column) for column in zip(*CLASSES.values(), strict=True))
    classes = rng.choice(len(CLASSES), size=rows, p=shares)
    totals = rng.lognormal(np.log(600), 1.1, size=(rows, 1))
    ppm = totals * mixes[classes] / 100 * rng.lognormal(0, SCATTER, size=(rows, len(KEY_GASES)))
    table = pd.DataFrame(np.where(ppm < DETECTION_LIMIT, 0, ppm.round(1)), columns=KEY_GASES)
    return table.assign(**{LABEL: np.array(list(CLASSES))[classes]})


if __name__ == "__main__":
    synthetic_samples(*map(int, sys.argv[1:])).to_csv(sys.stdout, index=False, lineterminator="\n")
