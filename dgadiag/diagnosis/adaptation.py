"""Adapts a model to a laboratory's own labelled samples."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from dgadiag.data.copies import copy_groups
from dgadiag.data.names import KEY_GASES, LABEL
from dgadiag.errors import InputError
from dgadiag.models.calibration import case_weights
from dgadiag.models.learning import learn_fleet
from dgadiag.models.saved import Model
from dgadiag.reading import Reading, possible_transformers
from dgadiag.text import counted

FEWEST_CASES = 20  # With fewer, the cutoff is the single worst case, or there is none.


class Scores(NamedTuple):
    accuracy: float
    balanced_accuracy: float


class Adaptation(NamedTuple):
    model: Model
    notes: list[str]  # On the rows that were left out.
    before: Scores
    after: Scores  # Cross-validated.


def adapt(model: Model, reading: Reading) -> Adaptation:
    """Learns from the labelled samples, in place of whatever an earlier adaptation learnt."""
    rows, notes = _usable_rows(model, reading)
    keys = [key[rows.index] for key in possible_transformers(reading.identity)]
    cases = copy_groups(rows, *keys) if len(rows) else np.array([])
    if (count := len(np.unique(cases))) < FEWEST_CASES:
        raise InputError(
            f"{reading.name} has {counted(count, 'usable case')}, and calibration needs "
            f"{FEWEST_CASES}. A transformer's samples are one case. {' '.join(notes)}".rstrip()
        )
    if not keys:
        notes.append(
            "The samples have no ids, so each is taken for a different transformer. "
            "If a column names the transformers, give it as --column id=HEADER."
        )
    if model.seen(rows) is None:
        notes.append("This model keeps no record of its training rows. The file must hold none.")
    old = replace(model.predictor, local=None)
    truth = pd.Index(old.classes).get_indexer(rows[LABEL])
    lesson = learn_fleet(old, rows, truth, cases)
    about = model.about.copy()
    about["calibration"] = asdict(lesson.calibration)
    about["calibrated_on"] = Path(reading.name).name
    before = _scores(old.predict(rows) == rows[LABEL].to_numpy(), truth, cases)
    after = _scores(lesson.held_out.argmax(axis=1) == truth, truth, cases)
    return Adaptation(replace(model, predictor=lesson.predictor, about=about), notes, before, after)


def _scores(right: np.ndarray, truth: np.ndarray, cases: np.ndarray) -> Scores:
    weights = case_weights(cases)
    by_class = [np.average(right[truth == k], weights=weights[truth == k]) for k in set(truth)]
    return Scores(float(np.average(right, weights=weights)), float(np.mean(by_class)))


def _usable_rows(model: Model, reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    rows, columns = reading.table, list(model.columns)
    reading.require_labelled(columns, "calibration", "Name it with --column fault=HEADER.")
    if unknown := sorted(set(rows[LABEL].dropna()) - {*model.classes, "N"}):
        raise InputError(
            f"The model does not know the class {unknown[0]!r}; it has {', '.join(model.classes)}. "
            "Say which is meant with --label TEXT=CLASS, or train a model on these samples."
        )

    complete = rows[[*columns, LABEL]].notna().all(axis=1)
    seen = pd.Series(False, rows.index)
    if complete.any() and (found := model.seen(rows[complete])) is not None:
        seen[complete] = found
    unusable = {
        "that are out of scope or in doubt": reading.reasons().notna(),
        "with no label or a missing value": ~complete,
        "with no gas": (rows[list(KEY_GASES)] == 0).all(axis=1),
        "labelled normal, a class that the model lacks": ~rows[LABEL].isin(model.classes),
        "that the model was trained on": seen,
    }
    notes, kept = [], pd.Series(True, rows.index)
    for reason, left_out in unusable.items():
        if count := (kept & left_out).sum():
            notes.append(f"Left out {counted(count, 'sample')} {reason}.")
        kept &= ~left_out
    return rows[kept], notes
