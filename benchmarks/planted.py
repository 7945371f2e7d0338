"""Plants faults in real quiet histories, and counts those that `dgadiag diagnose` calls urgent.

    python benchmarks/planted.py [--seed N] [--half 0|1] [--logs N] [--command PATH]

It needs DGADIAG_DATA. The laboratory histories are those of the Thai fleet that span three years
in four samples or more, and never pass the limits in QUIET. A monitor log is three years of the
Spanish monitor's daily readings, on top of one such history's median gas. Each planted value has
a random error of its own. `--command` names another dgadiag, to compare two versions.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from dgadiag.reading import read_file

GASES = ["h2", "ch4", "c2h6", "c2h4", "c2h2", "co", "co2"]
QUIET = {"h2": 100, "ch4": 120, "c2h4": 50, "c2h2": 0.9}  # Doernenburg's L1, and no acetylene
YEAR, LOG_DAYS = 365.25, 1130
# A monitor has no visits, so these days before its last reading stand for its last samples.
LOG_VISITS = [3, 120, 240, 900]
ERROR = 0.05

ARC = np.array([150, 40, 0, 60, 80, 0, 0])
HEAT = np.array([10, 25, 8, 35, 0, 0, 0])
DISCHARGES = np.array([100, 8, 1, 0, 0, 0, 0])
SPARKS = np.array([5, 1, 0, 2, 3, 0, 0])
PAPER = np.array([0, 0, 0, 0, 0, 1000, 1000])
OLD = 50 * HEAT


class Unit:
    """A quiet history. `ago` is in days before its last sample, and `visits[0]` is that one's."""

    def __init__(self, table, visits, rng):
        self.table, self.rng = table, rng
        self.ago = (table["date"].max() - table["date"]).dt.days.to_numpy()[:, None]
        self.visits = visits or [*self.ago[:-4:-1, 0], self.ago[self.ago >= 800].min()]
        self.own = table[GASES].to_numpy(float)

    def since(self, visit):
        return self.ago <= self.visits[visit]

    def plus(self, ppm, error=ERROR):
        return self.own + ppm * self.rng.lognormal(0, error, self.own.shape)


def step(ppm, visit=0, over=0, error=ERROR):
    return lambda unit: unit.plus(over + ppm * unit.since(visit), error)


def climb(ppm_a_year, years=3, over=0):
    return lambda unit: unit.plus(over + ppm_a_year * np.maximum(years - unit.ago / YEAR, 0))


def degassed(ppm, share, first=2):
    """The gas comes, degassing leaves a twentieth of every gas, and `share` is made again."""

    def plant(unit):
        before = unit.plus(ppm if first is None else ppm * unit.since(first))
        left = np.where(unit.since(1), 0.05, 1) + 0.2 * unit.since(0) * (PAPER > 0)
        again = unit.plus(share * ppm * unit.since(0)) - unit.own
        return before * left + again

    return plant


def misread(factors, over=0):
    """The sample before the last is wrong by these factors."""

    def plant(unit):
        wrong = np.arange(len(unit.ago))[:, None] == len(unit.ago) - 2
        return unit.plus(over) * np.where(wrong, factors, 1)

    return plant


FAULTS = {
    "An arc in the last sample": step(ARC),
    "The arc one sample earlier, and the gas stays": step(ARC, 1),
    "The arc, degassing, and 90% of it again": degassed(ARC, 0.9),
    "C2H4 +35 ppm a year for 3 years": climb(HEAT),
    "C2H4 +245 ppm over a stable 1,750, error 2%": step(7 * HEAT, over=OLD, error=0.02),
    "The same, error 5%": step(7 * HEAT, over=OLD),
    "C2H4 +500 ppm over 1,750": step(OLD / 3.5, over=OLD),
    "C2H4 +120 ppm over 1,750, error 2%": step(OLD / 14.6, over=OLD, error=0.02),
    "C2H2 +70 ppm over a stable 500, error 2%": step(0.875 * ARC, over=6.25 * ARC, error=0.02),
    "An arc with C2H2 +8 ppm": step(ARC / 10),
    "An arc with C2H2 +4 ppm": step(ARC / 20),
    "An arc with C2H2 +2 ppm": step(ARC / 40),
    "An arc with C2H2 +16 ppm, one sample earlier": step(ARC / 5, 1),
    "C2H4 +70 ppm in the last sample": step(2 * HEAT),
    "C2H4 +35 ppm in the last sample": step(HEAT),
    "H2 +200 ppm in the last sample": step(2 * DISCHARGES),
    "H2 +100 ppm in the last sample": step(DISCHARGES),
    "Old gas, degassing, and 20% of it again": degassed(OLD, 0.2, first=None),
    "C2H4 +35 ppm a year for 10 years": climb(HEAT, 10),
    "C2H4 +20 ppm a year for 5 years": climb(HEAT / 1.75, 5),
    "C2H4 +10 ppm a year for 5 years": climb(HEAT / 3.5, 5),
    "C2H4 +175 ppm a year for 3 years, over 1,750": climb(5 * HEAT, over=OLD),
    "C2H2 +3 ppm a year for 3 years": climb(SPARKS),
    "C2H2 +1 ppm a year for 3 years": climb(SPARKS / 3),
    "H2 +100 ppm a year for 3 years": climb(DISCHARGES),
    "H2 +50 ppm a year for 3 years": climb(DISCHARGES / 2),
    "CO and CO2 +2,000 ppm a year for 2 years": climb(2 * PAPER, 2),
}
CONTROLS = {
    "Nothing": step(0),
    "Stable C2H4 of 350 ppm": step(0, over=10 * HEAT),
    "Stable C2H4 of 1,750 ppm, error 2%": step(0, over=OLD, error=0.02),
    "Stable C2H4 of 1,750 ppm, error 5%": step(0, over=OLD),
    "An arc over two years ago, and stable since": step(ARC, 3),
    "One C2H4 value ten times too high": misread([1, 1, 1, 10, 1, 1, 1], HEAT),
    "One sample that lost 90% of all gas": misread(0.1, 5 * HEAT),
}


def quiet_histories(folder):
    fleet = read_file(folder / "fleet-thailand.parquet").table
    for _, table in fleet.drop_duplicates(["id", "date"]).sort_values("date").groupby("id"):
        long = len(table) >= 4 and (table["date"].max() - table["date"].min()).days >= 3 * YEAR
        if long and (table[list(QUIET)] <= pd.Series(QUIET)).all(axis=None):
            yield table[["date", *GASES, "o2", "n2"]]


def monitor_logs(folder, histories, count, rng):
    readings = read_file(folder / "monitor-spanish.csv").table.sort_values("date")
    daily = readings.assign(date=readings["date"].dt.floor("D")).drop_duplicates("date")
    for choice in rng.choice(len(histories), count, replace=False):
        start = daily["date"].min() + pd.Timedelta(days=rng.integers(0, 200))
        log = daily[daily["date"].between(start, start + pd.Timedelta(days=LOG_DAYS))]
        errors = rng.lognormal(0, ERROR, (len(log), len(GASES)))
        gases = log[GASES] + histories[choice][GASES].median().to_numpy() * errors
        yield gases.assign(date=log["date"])


def urgent_shares(units, command):
    """For each fault and control, the percentage of `units` that end as `act` or `investigate`."""
    plants = FAULTS | CONTROLS
    tables = [
        unit.table.assign(id=f"F{kind}-{number}", **dict(zip(GASES, plant(unit).T, strict=True)))
        for kind, plant in enumerate(plants.values())
        for number, unit in enumerate(units)
    ]
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "planted.csv"), Path(folder, "list.csv")
        pd.concat(tables).to_csv(source, index=False, float_format="%.1f")
        done = subprocess.run(
            [*command, "diagnose", source, "--summary", result], capture_output=True, text=True
        )
        if done.returncode not in (0, 3):  # A few real rows have no verdict.
            sys.exit(done.stderr)
        lines = pd.read_csv(result)
    kinds = lines["id"].str.extract(r"(\d+)")[0].astype(int)
    urgent = lines["priority"].isin(["act", "investigate"])
    return (100 * urgent.groupby(kinds).mean()).set_axis(list(plants))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--half", type=int, choices=[0, 1])
    parser.add_argument("--logs", type=int, default=50)
    parser.add_argument("--command")
    options = parser.parse_args()
    command = [options.command] if options.command else [sys.executable, "-m", "dgadiag"]
    folder, rng = Path(os.environ["DGADIAG_DATA"], "lab-files"), np.random.default_rng(options.seed)

    histories = list(quiet_histories(folder))
    histories = histories if options.half is None else histories[options.half :: 2]
    logs = monitor_logs(folder, histories, options.logs, rng)
    sampled = urgent_shares([Unit(table, None, rng) for table in histories], command)
    monitored = urgent_shares([Unit(log, LOG_VISITS, rng) for log in logs], command)

    print(f"| Planted | {len(histories)} sample histories | {options.logs} monitor logs |")
    print("|---|---|---|")
    for name in sampled.index:
        print(f"| {name} | {sampled[name]:.1f} | {monitored[name]:.0f} |")


if __name__ == "__main__":
    main()
