"""The table that `dgadiag diagnose` writes: one row for each row read."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from dgadiag.classical import METHODS
from dgadiag.classical.keygas import PAPER
from dgadiag.classical.method import Gases, blocks, gases_of
from dgadiag.classical.screening import Limits, Screen
from dgadiag.classical.verdict import (
    ZONES,
    excesses,
    has_acetylene,
    rivals,
    shows_fault,
    verdicts,
)
from dgadiag.data.names import DATE, GASES, ID, KEY_GASES
from dgadiag.diagnosis.advice import advise
from dgadiag.diagnosis.findings import Kind, count_opinions, fault_kinds, quiet_kinds
from dgadiag.diagnosis.gassing import Gassing, fault_gas, measure_gassing
from dgadiag.diagnosis.history import YEAR, History, days_of, has_key_gas, sample_numbers
from dgadiag.diagnosis.limits import fleet_limits
from dgadiag.diagnosis.opinion import model_columns, model_notes
from dgadiag.diagnosis.priority import NEW_GAS, Urgency, extreme, rate_urgency, stirring
from dgadiag.diagnosis.problems import holds_nothing, row_notes, row_problems
from dgadiag.diagnosis.reasons import reasons
from dgadiag.diagnosis.trends import breathed_lately, compute_trends
from dgadiag.reading import AGE, NO_TRANSFORMER, Reading, transformer_numbers

if TYPE_CHECKING:
    from dgadiag.models.saved import Model

CLASSICAL = {key: method for key, method in METHODS.items() if key != "verdict"}


@dataclass(frozen=True)
class Diagnosis:
    reading: Reading
    table: pd.DataFrame
    screen: Screen
    transformers: np.ndarray  # each row's transformer, numbered from 0, or NO_TRANSFORMER
    days: np.ndarray
    times: np.ndarray  # `days`, or a year for each step of `numbered_by`
    numbered_by: str | None  # the column that orders undated samples
    history: History
    gassing: Gassing
    urgency: Urgency
    typed: Gases  # the key gases that the verdict was read from
    answers: pd.DataFrame  # the model's columns of `table`, apart from any of the user's
    model_notes: list[str]

    @property
    def problems(self) -> pd.DataFrame:
        """The rows that could not be diagnosed in full."""
        return self.table[self.table["problem"].notna()]


def diagnose(
    reading: Reading,
    model: "Model | None" = None,
    limits: Limits | Literal["fleet"] | None = None,
) -> Diagnosis:
    samples, gases = reading.table, gases_of(reading.table)
    transformers, days = transformer_numbers(reading), days_of(samples)
    usable = reading.reasons().isna().to_numpy() & ~holds_nothing(reading)
    numbers = sample_numbers(samples, transformers)
    times = days if numbers is None else numbers.to_numpy(float, na_value=np.nan) * YEAR
    history = History.of(gases, np.where(usable, transformers, NO_TRANSFORMER), times)

    age = samples[AGE].to_numpy(float) if AGE in samples else np.full(len(samples), np.nan)
    trends = compute_trends(history, gases) if numbers is None else {}
    screen = Screen(gases, age, trends, breathed_lately(history))
    analysed = usable & has_key_gas(gases)
    own = fleet_limits(screen[analysed], transformers[analysed]) if limits == "fleet" else limits
    screen = replace(screen, own=own or {})

    gassing = measure_gassing(history, gases, reading, screen.own)
    steady = replace(screen, gases={**gases, **dict(zip(KEY_GASES, gassing.level, strict=True))})
    rose = gassing.made.points >= NEW_GAS
    excess = excesses(steady, stable=gassing.settled & ~stirring(gassing))
    maybe_new = shows_fault(np.where(gassing.settled, 0, excess))
    excess[:, rose | extreme(gassing, steady)] = np.inf  # No error could make these normal.
    faulty = shows_fault(excess)

    problem = row_problems(reading, screen, faulty)
    sound = problem.isna().to_numpy()
    # A gas over its limit is news even in a broken row, but a broken row is never called normal.
    status = screen.status()
    rated = sound | (usable & (status > 1))
    urgency = rate_urgency(history, gassing, steady, maybe_new, sound, rated | (usable & faulty))

    typed = {**gases, **fault_gas(gassing, rose), "co": np.where(rose, np.nan, gases["co"])}
    # A monitor's median may hold acetylene that its reading no longer has.
    typed["c2h2"] = np.where(has_acetylene(gases["c2h2"]), typed["c2h2"], 0)
    verdict, rival, kind, opinions = _read_faults(typed, excess, sound)
    kind = np.where(sound & ~faulty, quiet_kinds(screen, stirring(gassing)), kind)
    zones = {key: method.classify(samples) for key, method in CLASSICAL.items()}
    asked_about = samples.assign(**{gas: typed[gas] for gas in KEY_GASES})
    answers = model_columns(model, asked_about, faulty, sound) if model else samples[[]]

    columns = {
        **dict(reading.origins.items()),
        "row": reading.places,
        ID: samples.get(ID),
        DATE: reading.date_text,
        "status": pd.Series(status, dtype="Int8").where(rated),
        "verdict": _named(verdict),
        "methods_agreeing": pd.Series(opinions[0], dtype="Int8").where(sound & faulty),
        "methods_answering": pd.Series(opinions[2], dtype="Int8").where(sound & faulty),
        "borderline": pd.Series(rival > 0, dtype="boolean").where(sound),
        "could_be": _named(rival),
        "reason": reasons(screen).where(rated),
        **advise(history, gassing, urgency, kind, faulty, days),
        **{gas: samples.get(gas) for gas in GASES},
        **zones,
        "paper": PAPER.classify(samples),
        **dict(answers.items()),
        "note": row_notes(reading, screen),
        "problem": problem,
    }
    table = pd.DataFrame({name: cells for name, cells in columns.items() if cells is not None})
    return Diagnosis(
        reading=reading,
        table=_append_other_columns(table, reading.whole_table()),
        screen=screen,
        transformers=transformers,
        days=days,
        times=times,
        numbered_by=None if numbers is None else str(numbers.name),
        history=history,
        gassing=gassing,
        urgency=urgency,
        typed=typed,
        answers=answers,
        model_notes=model_notes(model, answers) if model else [],
    )


def _read_faults(gases: Gases, excess: np.ndarray, sound: np.ndarray) -> tuple[np.ndarray, ...]:
    """The verdict, its rival, its Kind and the methods' opinions."""
    verdict, rival, kind = np.zeros((3, len(sound)), int)
    opinions = np.zeros((3, len(sound)), np.int8)
    with threadpool_limits(1):  # The products are too small to share: more threads only spin.
        for rows in blocks(len(sound)):
            block = {gas: ppm[rows] for gas, ppm in gases.items()}
            verdict[rows] = verdicts(block, excess[:, rows])
            rival[rows] = rivals(block, excess[:, rows], verdict[rows])
            opinions[:, rows] = count_opinions(block, verdict[rows])
            kind[rows] = fault_kinds(block, verdict[rows], opinions[:, rows])
    return verdict * sound, rival * sound, np.where(sound, kind, Kind.UNKNOWN), opinions


def _named(codes: np.ndarray) -> pd.Categorical:
    """Verdicts by name, blank for ND."""
    return pd.Categorical.from_codes(codes - 1, ZONES[1:])


def _append_other_columns(table: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """The user's own columns follow ours, renamed where they would clash."""
    others = samples.drop(columns=[ID, DATE, *GASES], errors="ignore")
    taken = {*table, *others, "model_fault"}
    for name in others.columns.intersection([*table, "model_fault"]):
        free = name
        while free in taken:
            free += " (input)"
        taken.add(free)
        others = others.rename(columns={name: free})
    return pd.concat([table, others], axis=1)
