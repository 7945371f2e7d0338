"""What was found, what to do and by when, in an engineer's words."""

import numpy as np
import pandas as pd

from dgadiag.diagnosis.findings import FindingKind
from dgadiag.diagnosis.history.gassing import STABLE, Gassing
from dgadiag.diagnosis.history.timeline import NONE
from dgadiag.diagnosis.priority import ACT, INVESTIGATE, PRIORITIES, UNRATED, WATCH, Urgency
from dgadiag.diagnosis.words import chosen, first_true

_ARCING = ("prepare to take it out of service", "test the windings, and check the tap changer")
_HEAT = ("reduce the load, and find the hot spot", "check the load, cooling and joints")
_PD = ("measure partial discharge", "check moisture, and plan a partial discharge test")
_STRAY = ("measure partial discharge", "test the oil for stray gassing")
_ANY = ("reduce the load, and call a specialist", "check the load, and plan electrical tests")
_PAPER = (_HEAT[0], "check the load and cooling, and test for furans")
_LEAK = (
    "prepare to take it out of service, unless the tap changer leaks",
    "sample the tap changer's oil, and check its seals",
)
_NOTHING = ("call a specialist", "review its history")

# Each kind in words, and the step beside resampling at `act` and at `investigate`.
WORDS = {
    FindingKind.UNKNOWN: ("Gas above a limit, in a row too incomplete to tell the kind", _ANY),
    FindingKind.N: ("No sign of a fault", _NOTHING),
    FindingKind.NOISE: ("No clear fault", _NOTHING),
    FindingKind.EARLY: ("No fault yet", _NOTHING),
    FindingKind.OXIDES: ("Carbon oxides only", _NOTHING),
    FindingKind.PAPER: ("Possible overheating of paper", _PAPER),
    FindingKind.LEAK: ("Discharge, or a leaking tap changer (C2H2/H2 above 2)", _LEAK),
    FindingKind.PD: ("Partial discharge", _PD),
    FindingKind.D1: ("Sparking (low-energy discharge)", _ARCING),
    FindingKind.D2: ("Arcing (high-energy discharge)", _ARCING),
    FindingKind.T1: ("Thermal fault below 300 °C", _HEAT),
    FindingKind.T2: ("Thermal fault of 300 to 700 °C", _HEAT),
    FindingKind.T3: ("Thermal fault above 700 °C", _HEAT),
    FindingKind.STRAY: ("Stray gassing of the oil, or mild overheating", (_HEAT[0], _STRAY[1])),
    FindingKind.STRAY_OR_PD: ("Stray gassing of the oil, or partial discharge", _STRAY),
    FindingKind.CARBON: ("Thermal fault with possible carbonisation of paper", _PAPER),
    FindingKind.MIXED: ("Mixed fault: discharge and overheating", _ARCING),
    FindingKind.DISCHARGE: ("Discharge, of unclear energy", _ARCING),
    FindingKind.THERMAL: ("Thermal fault, of unclear temperature", _HEAT),
    FindingKind.UNCLEAR: ("Fault gas of unclear kind", _ANY),
}
WAITS = {
    0: "Confirm today",
    3: "Resample within 3 days",
    30: "Resample within a month",
    91: "Resample within 3 months",
    182: "Resample within 6 months",
    365: "Resample within a year",
}


def advise(
    gassing: Gassing,
    urgency: Urgency,
    kind: np.ndarray,
    courses: list[pd.Series],
    wait: np.ndarray,
) -> dict[str, pd.Series]:
    """The columns `priority`, `finding` and `action`."""
    history, parts = gassing.history, gassing.parts
    priority, basis = urgency.priority, urgency.basis
    kept = basis != np.arange(len(basis))
    air, doubted, lost = (
        history.by_row(each, False) for each in (parts.air, parts.doubted, parts.lost)
    )
    suspect = doubted | lost
    doubts = {
        "Suspect sample: air got in. ": air,
        "Suspect sample: gas was lost, unless the oil was degassed. ": lost,
        "Suspect sample: the carbon oxides have halved. ": doubted,
        "One reading far above the last, not yet confirmed. ": gassing.jumped,
    }
    sources = {
        "Before it: ": kept & suspect,
        "In earlier readings: ": kept & history.by_row(history.monitored, False),
        "Incomplete row. Before it: ": kept & (kind == FindingKind.UNKNOWN),
        "Too early to say that the rise has ended. Before it: ": kept,
    }
    lead = first_true(doubts)
    finding = chosen([WORDS[each][0] for each in FindingKind], kind)
    for phrase in courses:
        finding += ("; " + phrase).reindex(finding.index, fill_value="")
    finding = lead + first_true(sources) + finding.take(basis).reset_index(drop=True)
    # A spoilt sample says nothing about the oil.
    finding = finding.mask(suspect & ~kept & (kind == FindingKind.N), lead.str.removesuffix(". "))

    rated = priority != UNRATED
    return {
        "priority": pd.Series(pd.Categorical.from_codes(priority, PRIORITIES)),
        "finding": finding.where(rated),
        "action": _word_actions(priority, kind[basis], wait).where(rated),
    }


def days_to_wait(gassing: Gassing, urgency: Urgency, kind: np.ndarray) -> np.ndarray:
    """Until the next sample; one of WAITS."""
    priority, parts = urgency.priority, gassing.parts
    suspect = gassing.history.by_row(parts.doubted | parts.lost, False)
    sooner = [
        gassing.jumped,
        (priority == ACT) & ((urgency.alarm[urgency.basis] == NONE) | suspect),
        (priority >= INVESTIGATE) | suspect | (kind == FindingKind.UNKNOWN),
        (priority == WATCH) & (gassing.grade > STABLE),
        priority == WATCH,
    ]
    return np.select(sooner, list(WAITS)[:-1], max(WAITS))


def _word_actions(priority: np.ndarray, kind: np.ndarray, wait: np.ndarray) -> pd.Series:
    """Such as "Resample within a month; check the load, cooling and joints"."""
    steps = [
        "",
        "; test for furans",
        *(f"; {step}" for each in FindingKind for step in WORDS[each][1]),
    ]
    step = np.select(
        [
            priority == ACT,
            priority == INVESTIGATE,
            (priority == WATCH) & (kind == FindingKind.OXIDES),
        ],
        [2 + 2 * kind, 3 + 2 * kind, 1],
    )
    wordings = [first + then for first in WAITS.values() for then in steps]
    return chosen(wordings, np.searchsorted(list(WAITS), wait) * len(steps) + step)
