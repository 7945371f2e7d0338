"""The table that `dgadiag diagnose` writes: one row for each row read."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from dgadiag.classical import METHODS
from dgadiag.classical.keygas import PAPER
from dgadiag.classical.method import Gases, blocks, gases_of
from dgadiag.classical.screening import SCREENED, Limits, Screen
from dgadiag.classical.verdict import (
    ZONES,
    excesses,
    has_acetylene,
    rivals,
    shows_fault,
    verdicts,
)
from dgadiag.dga.names import DATE, GASES, ID, KEY_GASES
from dgadiag.diagnosis.advice import advise, days_to_wait
from dgadiag.diagnosis.findings import FindingKind, count_opinions, fault_kinds, final_kinds
from dgadiag.diagnosis.history.events import Events
from dgadiag.diagnosis.history.gassing import Gassing, measure_gassing
from dgadiag.diagnosis.history.parts import split_history
from dgadiag.diagnosis.history.series import Series
from dgadiag.diagnosis.history.timeline import (
    YEAR,
    History,
    at,
    days_of,
    has_key_gas,
    sample_numbers,
)
from dgadiag.diagnosis.history.trends import breathed_lately, compute_trend
from dgadiag.diagnosis.limits import fleet_limits
from dgadiag.diagnosis.opinion import model_columns, model_notes
from dgadiag.diagnosis.phrases import describe_courses
from dgadiag.diagnosis.priority import UNRATED, Urgency, rate_urgency
from dgadiag.diagnosis.problems import holds_nothing, lower_bounds, row_notes, row_problems
from dgadiag.diagnosis.reasons import reasons
from dgadiag.diagnosis.words import iso_dates
from dgadiag.reading import AGE, NO_TRANSFORMER, Reading, transformer_numbers

if TYPE_CHECKING:
    from dgadiag.models.model_file.saved import Model

CLASSICAL = {key: method for key, method in METHODS.items() if key != "verdict"}
MARKED_BAD = "left out as a bad sample, by the events"


@dataclass(frozen=True)
class Diagnosis:
    reading: Reading
    table: pd.DataFrame
    screen: Screen
    transformers: np.ndarray  # each row's transformer, numbered from 0, or NO_TRANSFORMER
    days: np.ndarray
    due: np.ndarray  # the day of `resample_by`
    times: np.ndarray  # `days`, or a year for each step of `numbered_by`
    numbered_by: str | None  # the column that orders undated samples
    history: History
    gassing: Gassing
    urgency: Urgency
    typed: Gases  # the key gases that the verdict was read from
    from_rise: np.ndarray  # whether those are the gases that were added
    events: Events
    answers: pd.DataFrame  # the model's columns of `table`, apart from any of the user's
    model_notes: list[str]

    @property
    def problems(self) -> pd.DataFrame:
        """The rows that could not be diagnosed in full."""
        bad = self.events.bad_samples(self.transformers, self.days)
        return self.table[self.table["problem"].notna() & ~bad]


def diagnose(
    reading: Reading,
    model: "Model | None" = None,
    limits: Limits | Literal["fleet"] | None = None,
    events: Events | None = None,
) -> Diagnosis:
    samples, gases = reading.table, gases_of(reading.table)
    transformers, days = transformer_numbers(reading), days_of(samples)
    events = events or Events()
    bad = events.bad_samples(transformers, days)
    usable = reading.reasons().isna().to_numpy() & ~holds_nothing(reading) & ~bad
    numbers = sample_numbers(samples, transformers)
    times = days if numbers is None else numbers.to_numpy(float, na_value=np.nan) * YEAR
    history = History.of(gases, np.where(usable, transformers, NO_TRANSFORMER), times)
    parts = split_history(history, events)
    series = {
        gas: Series(history, parts, gas, _undetected(reading, history, gas)) for gas in SCREENED
    }

    age = samples[AGE].to_numpy(float) if AGE in samples else np.full(len(samples), np.nan)
    dated = [gas for gas in SCREENED if numbers is None and len(series[gas].members)]
    trends = {gas: compute_trend(series[gas], gases[gas]) for gas in dated}
    screen = Screen(gases, age, trends, breathed_lately(history, parts))
    analysed = usable & has_key_gas(gases)
    own = fleet_limits(screen[analysed], transformers[analysed]) if limits == "fleet" else limits
    screen = replace(screen, own=own or {})

    bounded = np.array([lower_bounds(reading, gas) for gas in KEY_GASES])
    gassing = measure_gassing(series, screen, bounded)
    steady = replace(screen, gases={**gases, **dict(zip(KEY_GASES, gassing.level, strict=True))})
    excess = excesses(steady, gassing.stable) * ~gassing.background(screen.own)
    maybe_new = shows_fault(np.where(gassing.settled, 0, excess))
    extreme = steady.failures["extreme"] | steady.failures["extreme_rise"] > 0
    excess[:, gassing.rose | extreme] = np.inf  # No error could make these normal.

    problem = row_problems(reading, screen, shows_fault(excess)).mask(bad, MARKED_BAD)
    sound = problem.isna().to_numpy()
    # A gas over its limit is news even in a broken row, but a broken row is never called normal.
    status = screen.status()
    rated = sound | (usable & (status > 1))
    urgency = rate_urgency(gassing, steady, maybe_new, sound, rated | usable & shows_fault(excess))

    typed, from_rise = _typed_gas(gassing, urgency, gases)
    excess[:, from_rise] = np.inf
    faulty = shows_fault(excess)
    verdict, rival, kind, opinions = _read_faults(typed, excess, sound)
    kind = final_kinds(kind, faulty, gassing, screen, urgency)
    courses = describe_courses(gassing, screen, urgency, days)
    wait = days_to_wait(gassing, urgency, kind)
    due = np.where(urgency.priority == UNRATED, np.nan, days + wait)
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
        **advise(gassing, urgency, kind, courses, wait),
        "resample_by": iso_dates(due),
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
        due=due,
        times=times,
        numbered_by=None if numbers is None else str(numbers.name),
        history=history,
        gassing=gassing,
        urgency=urgency,
        typed=typed,
        from_rise=from_rise,
        events=events,
        answers=answers,
        model_notes=model_notes(model, answers) if model else [],
    )


def _undetected(reading: Reading, history: History, gas: str) -> np.ndarray:
    """Each point's detection limit where the gas was below it, and else 0."""
    limits = np.zeros(len(history.day) + 1)
    if gas in reading.detection_limits:
        np.fmax.at(limits, history.point_of, reading.detection_limits[gas].to_numpy(float))
    return limits[:-1]


def _typed_gas(gassing: Gassing, urgency: Urgency, gases: Gases) -> tuple[Gases, np.ndarray]:
    """The gas that the verdict is read from, and where that is gas that was added."""
    rows = np.arange(len(urgency.alarm))
    # An open alarm is still about the gas that raised it.
    rows = np.where(at(gassing.rose, urgency.alarm, False) & ~gassing.rose, urgency.alarm, rows)
    from_rise = gassing.rose[rows]
    typed = {**gases, **dict(zip(KEY_GASES, gassing.fault_gas()[:, rows], strict=True))}
    typed["co"] = np.where(from_rise, np.nan, gases["co"])
    # A monitor's median, or an alarm, may hold acetylene that this sample no longer has.
    typed["c2h2"] = np.where(has_acetylene(gases["c2h2"]), typed["c2h2"], 0)
    return typed, from_rise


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
    return verdict * sound, rival * sound, np.where(sound, kind, FindingKind.UNKNOWN), opinions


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
