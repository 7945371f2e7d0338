"""What was found, what to do and by when, in an engineer's words."""

import numpy as np
import pandas as pd

from dgadiag.diagnosis.findings import Kind
from dgadiag.diagnosis.gassing import Gassing
from dgadiag.diagnosis.history import History
from dgadiag.diagnosis.priority import (
    ACT,
    FAST,
    INVESTIGATE,
    JUMP,
    NEW_GAS,
    PRIORITIES,
    UNRATED,
    WATCH,
    Urgency,
    stirring,
)

_ARCING = ("prepare to take it out of service", "test the windings, and check the tap changer")
_HEAT = ("reduce the load, and find the hot spot", "check the load, cooling and joints")
_PD = ("measure partial discharge", "check moisture, and plan a partial discharge test")
_STRAY = ("measure partial discharge", "test the oil for stray gassing")
_ANY = ("reduce the load, and call a specialist", "check the load, and plan electrical tests")
_PAPER = (_HEAT[0], "check the load and cooling, and test for furans")
_NOTHING = ("call a specialist", "review its history")

# Each kind in words, and the step beside resampling at `act` and at `investigate`.
WORDS = {
    Kind.UNKNOWN: ("Gas above a limit, in a row too incomplete to tell the kind", _ANY),
    Kind.N: ("No sign of a fault", _NOTHING),
    Kind.NOISE: ("No fault: too little gas, or too small a rise", _NOTHING),
    Kind.EARLY: ("No fault yet", _NOTHING),
    Kind.OXIDES: ("Carbon oxides only, as from ageing paper", _NOTHING),
    Kind.PD: ("Partial discharge", _PD),
    Kind.D1: ("Sparking (low-energy discharge)", _ARCING),
    Kind.D2: ("Arcing (high-energy discharge)", _ARCING),
    Kind.T1: ("Thermal fault below 300 °C", _HEAT),
    Kind.T2: ("Thermal fault of 300 to 700 °C", _HEAT),
    Kind.T3: ("Thermal fault above 700 °C", _HEAT),
    Kind.STRAY: ("Stray gassing of the oil, or mild overheating", (_HEAT[0], _STRAY[1])),
    Kind.STRAY_OR_PD: ("Stray gassing of the oil, or partial discharge", _STRAY),
    Kind.CARBON: ("Thermal fault with possible carbonisation of paper", _PAPER),
    Kind.MIXED: ("Mixed fault: discharge and overheating", _ARCING),
    Kind.DISCHARGE: ("Discharge, of unclear energy", _ARCING),
    Kind.THERMAL: ("Thermal fault, of unclear temperature", _HEAT),
    Kind.UNCLEAR: ("Fault gas of unclear kind", _ANY),
}
_COURSES = (
    "",
    "; gas rising fast",
    "; an extreme level or rise",
    "; gas rising",
    "; gas rising a little",
    "; trend not yet known",
    "; gas not rising",
)
WITHIN = {3: "3 days", 30: "a month", 91: "3 months", 182: "6 months", 365: "a year"}


def advise(
    history: History,
    gassing: Gassing,
    urgency: Urgency,
    kind: np.ndarray,
    faulty: np.ndarray,
    days: np.ndarray,
) -> dict[str, pd.Series]:
    """The columns `priority`, `finding`, `action` and `resample_by`."""
    priority, basis = urgency.priority, urgency.basis
    kept = basis != np.arange(len(basis))
    suspect, jumped = history.by_row(history.suspect, False), gassing.jump >= JUMP
    finding = (
        _word_findings(kind, gassing, faulty, urgency.extreme).take(basis).reset_index(drop=True)
    )
    doubts = {
        "Suspect sample: air got in. ": history.by_row(history.air, False),
        "Suspect sample: gas was lost, unless the oil was degassed. ": suspect,
        "One reading far above the last, not yet confirmed. ": jumped,
    }
    sources = {
        "Before it: ": kept & (suspect | jumped),
        "In the last month: ": kept & history.by_row(history.monitored, False),
        "Incomplete row. Before it: ": kept,
    }
    lead = _first_true(doubts)
    finding = lead + _first_true(sources) + finding
    # A spoilt sample says nothing about the oil.
    finding = finding.mask(suspect & ~kept & ~faulty, lead.str.removesuffix(". "))

    watched = priority == WATCH
    sooner = [
        (priority == ACT) | jumped,
        (priority == INVESTIGATE) | suspect | (kind == Kind.UNKNOWN),
        watched & stirring(gassing),
        watched,
    ]
    wait = np.select(sooner, list(WITHIN)[:-1], max(WITHIN))
    rated = priority != UNRATED
    return {
        "priority": pd.Series(pd.Categorical.from_codes(priority, PRIORITIES)),
        "finding": finding.where(rated),
        "action": _word_actions(priority, kind[basis], wait).where(rated),
        "resample_by": iso_dates(days + wait).where(rated),
    }


def iso_dates(days: np.ndarray) -> pd.Series:
    """Such as "2025-06-30", from days since 1970. Each date is worded only once."""
    codes, distinct = pd.factorize(np.floor(days))
    words = pd.array(distinct.astype(int).astype("datetime64[D]").astype(str), dtype="str")
    return pd.Series(words.take(codes, allow_fill=True))


def _chosen(wordings: list[str], positions: np.ndarray) -> pd.Series:
    return pd.Series(pd.array(wordings, dtype="str").take(positions))


def _first_true(cases: dict[str, np.ndarray]) -> pd.Series:
    """For each row, the first wording whose case holds, or ""."""
    return _chosen(["", *cases], np.select(list(cases.values()), range(1, len(cases) + 1)))


def _word_findings(
    kind: np.ndarray, gassing: Gassing, faulty: np.ndarray, extreme: np.ndarray
) -> pd.Series:
    """Such as "Partial discharge; gas rising"."""
    courses = [gassing.pace >= FAST, extreme, gassing.made.points >= NEW_GAS, stirring(gassing)]
    unknown = faulty & ~gassing.settled.all(axis=0)
    course = np.select([*courses, unknown, faulty], range(1, len(_COURSES)), 0)
    wordings = [WORDS[each][0] + how for each in Kind for how in _COURSES]
    return _chosen(wordings, kind * len(_COURSES) + course)


def _word_actions(priority: np.ndarray, kind: np.ndarray, wait: np.ndarray) -> pd.Series:
    """Such as "Resample within a month; check the load, cooling and joints"."""
    steps = ["", "; test for furans", *(f"; {step}" for each in Kind for step in WORDS[each][1])]
    step = np.select(
        [priority == ACT, priority == INVESTIGATE, (priority == WATCH) & (kind == Kind.OXIDES)],
        [2 + 2 * kind, 3 + 2 * kind, 1],
    )
    wordings = [f"Resample within {time}{then}" for time in WITHIN.values() for then in steps]
    return _chosen(wordings, np.searchsorted(list(WITHIN), wait) * len(steps) + step)
