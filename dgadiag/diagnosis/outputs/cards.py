"""What the page shows of one transformer when its line is opened."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dgadiag.classical.screening import SCREENED
from dgadiag.diagnosis import Diagnosis
from dgadiag.diagnosis.explanation import Explanation, Record, explain, records
from dgadiag.diagnosis.fleet import changes_in_gas
from dgadiag.diagnosis.outputs.plots import Chart, plot_trend
from dgadiag.reading import NO_TRANSFORMER

LISTED_SAMPLES = 24


class Card(NamedTuple):
    told: Explanation  # of the sample that stands for the transformer
    recent: list[Record]  # latest first
    faulty: np.ndarray  # positions of the other samples that show a fault, oldest first
    changes: Record  # rise_h2, rate_h2 and so on
    monitored: bool
    charts: list[Chart]
    ends: tuple[str, str]  # of the charts' time axis


def build_cards(diagnosis: Diagnosis, positions: np.ndarray) -> dict[int, Card]:
    """The card of each sample at `positions`."""
    if not len(positions):
        return {}
    table = diagnosis.table
    faulty = (table["verdict"].notna() & (table["verdict"] != "N")).to_numpy()
    monitored = diagnosis.history.by_row(diagnosis.history.monitored, False)
    changes = records(changes_in_gas(diagnosis, pd.Index(positions))) or [{}] * len(positions)
    histories = [_history(diagnosis, position) for position in positions]
    listed = np.concatenate([rows[-LISTED_SAMPLES:] for rows in histories])
    samples = dict(zip(listed, records(table.iloc[listed]), strict=True))
    each = zip(positions, explain(diagnosis, positions), histories, changes, strict=True)
    return {
        position: Card(
            told,
            [samples[row] for row in rows[-LISTED_SAMPLES:][::-1]],
            rows[faulty[rows] & (rows != position)],
            changed,
            monitored[position],
            *_charts(diagnosis, rows, position),
        )
        for position, told, rows, changed in each
    }


def _history(diagnosis: Diagnosis, position: int) -> np.ndarray:
    """The samples of a sample's transformer in time order, the undated ones first."""
    transformer = diagnosis.transformers[position]
    if transformer == NO_TRANSFORMER:
        return np.array([position])
    rows = np.flatnonzero(diagnosis.transformers == transformer)
    return rows[np.argsort(np.nan_to_num(diagnosis.times[rows], nan=-np.inf), kind="stable")]


def _charts(
    diagnosis: Diagnosis, rows: np.ndarray, position: int
) -> tuple[list[Chart], tuple[str, str]]:
    """Gases by date or, without two dates, in the order given."""
    if len(rows) < 2:
        return [], ("", "")
    dated = rows[~np.isnan(diagnosis.days[rows])]
    if len(dated) > 1 and np.ptp(diagnosis.days[dated]) > 0:
        rows = dated
        time = diagnosis.days[rows]
        first, last = (str(np.datetime64(int(day // 1), "D")) for day in time[[0, -1]])
    else:
        time = np.arange(len(rows))
        word = diagnosis.reading.place_word
        first, last = (f"{word} {place}" for place in diagnosis.reading.places[rows[[0, -1]]])
    along = (time - time[0]) / np.ptp(time)

    screen = diagnosis.screen[position : position + 1]
    limits = {
        gas: {test: screen.limit(test, gas)[0] for test in ("high", "very_high")}
        for gas in SCREENED
    }
    series = {gas: diagnosis.screen.gases[gas][rows] for gas in SCREENED}
    measured = (gas for gas in SCREENED if not np.isnan(series[gas]).all())
    return [plot_trend(gas, along, series[gas], limits[gas]) for gas in measured], (first, last)
