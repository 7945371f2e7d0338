"""One sample's priority, status and verdict in sentences, for the terminal and the page alike."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dgadiag.classical.scoring import ZONES
from dgadiag.classical.screening import STATUSES, Check, Limits, is_sealed
from dgadiag.classical.verdict import MEASUREMENT_ERROR
from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis.fleet import STATUS_MEANINGS
from dgadiag.diagnosis.history.timeline import NONE
from dgadiag.diagnosis.opinion import model_sentences
from dgadiag.diagnosis.verdicts import CLASSICAL, Diagnosis
from dgadiag.diagnosis.words import rises_in_words

AGES = ("age unknown", "under 10 years old", "10 to 30 years old", "over 30 years old")
# For each test: what failing it means, and where the standard has its limit.
FAILURES = {
    "extreme": ("is {} ppm, at or past the extreme value of {}", "IEEE"),
    "extreme_rise": ("rose {} ppm, at or past the extreme rise of {}", "IEEE"),
    "very_high": ("is {} ppm, above the 95th percentile of {}", "Table 2"),
    "rate": ("is rising by {} ppm a year, more than {}", "Table 4"),
    "high": ("is {} ppm, above the 90th percentile of {}", "Table 1"),
    "rise": ("rose {} ppm since the last sample, more than {}", "Table 3"),
    "confirmed": ("is still up by {} ppm in this resample, more than {}", "Table 3"),
}
# A test goes unmentioned where the gas also fails the one named here.
IMPLIED_BY = {"high": "very_high", "confirmed": "rise"}

Record = dict[str, Any]
Paragraph = tuple[str, list[str]]  # a heading and its points


class Explanation(NamedTuple):
    sample: Record
    checks: dict[str, dict[str, Check]]  # by gas and test, with the sample's own figures
    zones: Record  # what each method makes of the gas that the verdict was read from
    rose: bool  # whether that is the gas that was added
    priority: Paragraph
    status: Paragraph
    verdict: Paragraph

    @property
    def quiet(self) -> bool:
        """The methods have only background gas to go on."""
        return self.sample["verdict"] == "N"


def records(table: pd.DataFrame) -> list[Record]:
    """Rows as dictionaries, with None for a blank."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def explain(diagnosis: Diagnosis, positions: Sequence[int] | np.ndarray) -> list[Explanation]:
    rows = np.asarray(positions)
    screen = diagnosis.screen[rows]
    checks = list(screen.checks())
    hovers = is_sealed(screen.gases["o2"], screen.gases["n2"]) & ~screen.sealed
    typed = pd.DataFrame({gas: ppm[rows] for gas, ppm in diagnosis.typed.items()})
    zones = records(pd.DataFrame({key: m.classify(typed) for key, m in CLASSICAL.items()}))
    answers = records(diagnosis.answers.iloc[rows]) or [{}] * len(rows)
    risen = _clear_rises(diagnosis, diagnosis.urgency.basis[rows])
    told = []
    for i, sample in enumerate(records(diagnosis.table.iloc[rows])):
        by_gas: dict[str, dict[str, Check]] = {}
        for check in checks:
            if not np.isnan(check.value[i]):
                own = check._replace(value=check.value[i], limit=check.limit[i])
                by_gas.setdefault(check.gas, {})[check.test] = own
        ratio = "of 0.2 or less" if screen.sealed[i] else "above 0.2 or unknown"
        ratio = "above 0.2, as it lately was" if hovers[i] else ratio
        basis = f"Limits for O2/N2 {ratio}, {AGES[screen.age_column[i]]}."
        rose = diagnosis.from_rise[rows[i]]
        paragraphs = (
            _priority(sample, diagnosis, rows[i], risen[i]),
            _status(sample, by_gas, basis, screen.own),
            _verdict(sample, rose, answers[i]),
        )
        told.append(Explanation(sample, by_gas, zones[i], rose, *paragraphs))
    return told


def opinions(zones: Record) -> pd.DataFrame:
    """What each method that applies says."""
    said = [(method.title, zones[key]) for key, method in CLASSICAL.items() if zones[key]]
    rows = [(title, zone, ZONES[zone].meaning) for title, zone in said]
    return pd.DataFrame(rows, columns=["method", "zone", "meaning"])


def figure(value: float) -> str:
    """A concentration with no more digits than a laboratory reports."""
    if 0.1 <= abs(value) < 1e7:
        return f"{value:,.2f}".rstrip("0").rstrip(".")
    return f"{value + 0:.2g}"  # Adding 0 turns -0.0 into 0.0.


def _clear_rises(diagnosis: Diagnosis, rows: np.ndarray) -> list[str]:
    """For each row, every key gas that rose beyond measurement error."""
    rise = diagnosis.gassing.rise
    days = rise.days[:, rows] + (np.nan if diagnosis.numbered_by else 0)
    phrases = [
        rises_in_words(gas, rise.ppm[n, rows], days[n]).where(rise.points[n, rows] > 0, "")
        for n, gas in enumerate(KEY_GASES)
    ]
    return ["; ".join(filter(None, each)) for each in zip(*phrases, strict=True)]


def _priority(sample: Record, diagnosis: Diagnosis, position: int, risen: str) -> Paragraph:
    if not sample["priority"]:
        return "No priority", []
    gassing, urgency = diagnosis.gassing, diagnosis.urgency
    points = [f"{sample['finding']}.", f"{sample['action']}."]
    if (row := urgency.basis[position]) != position:
        points.append(f"The priority is kept from {diagnosis.reading.place(row)}.")
    if urgency.alarm[row] != NONE:
        points.append(
            f"The gas that raised the alarm in {diagnosis.reading.place(urgency.alarm[row])} is "
            "still there. The alarm ends after two stable years, or when it is closed by an event."
        )
    if urgency.extreme[row]:
        points.append("An extreme level calls for action at once.")
    settled = gassing.settled[:, row]
    if risen:
        points.append(f"These rises exceed measurement error: {risen}.")
    elif settled.all() and not diagnosis.screen.failures["extreme_rise"][row]:
        points.append("No key gas is rising beyond measurement error.")
    if not settled.all() and sample["verdict"] != "N":
        unknown = ", ".join(np.array(KEY_GASES)[~settled]).upper()
        points.append(f"The trend is not known, so all of this gas may be new: {unknown}.")
    return f"Priority: {sample['priority']}", points


def _status(
    sample: Record, checks: dict[str, dict[str, Check]], basis: str, own: Limits
) -> Paragraph:
    if not sample["status"]:
        return "No status", []
    failed = {(c.test, c.gas): c for tests in checks.values() for c in tests.values() if c.failed}
    points = [
        _sentence(failed[test, gas], own)
        for test in STATUSES
        for gas in checks
        if (test, gas) in failed and (IMPLIED_BY.get(test), gas) not in failed
    ]
    heading = f"Status {sample['status']}: {STATUS_MEANINGS[sample['status']]}"
    return heading, [*(points or ["No gas exceeds a limit."]), basis]


def _sentence(check: Check, own: Limits) -> str:
    words, source = FAILURES[check.test]
    if check.gas in own.get("rise" if check.test == "confirmed" else check.test, ()):
        words = "is {} ppm, above {}" if check.test in ("high", "very_high") else words
        source = "your own limit"
    figures = figure(float(check.value)), figure(float(check.limit))
    return f"{check.gas.upper()} {words.format(*figures)} ({source})."


def _verdict(sample: Record, rose: bool, answer: Record) -> Paragraph:
    verdict, rival = sample["verdict"], sample["could_be"]
    if not verdict:
        return f"No verdict: {sample['problem']}", []
    points = ["It is read from the gas that was added."] if rose else []
    if verdict != "N":
        agreeing, answering = sample["methods_agreeing"], sample["methods_answering"]
        points.append(f"{agreeing} of the {answering} methods that name a fault agree.")
    error = f"{MEASUREMENT_ERROR:.0%} measurement error"
    points.append(
        f"Borderline: a {error} could make it {rival} ({ZONES[rival].meaning})."
        if rival
        else f"A {error} does not change it."
    )
    if sample["paper"]:
        points.append(f"CO2/CO: {ZONES[sample['paper']].meaning}.")
    points += model_sentences(answer)
    if sample["note"]:
        points.append(f"Note: {sample['note']}")
    return f"Verdict {verdict}: {ZONES[verdict].meaning}", points
