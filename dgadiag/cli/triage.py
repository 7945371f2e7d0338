"""What `dgadiag diagnose` prints."""

from datetime import date

import pandas as pd

from dgadiag.cli.console import say, show, show_table
from dgadiag.diagnosis import Diagnosis
from dgadiag.diagnosis.explanation import explain, opinions
from dgadiag.diagnosis.fleet import (
    CHANGES,
    RETIRED_LIST,
    STATUS_MEANINGS,
    overview,
    rank_fleet,
    sections,
)
from dgadiag.diagnosis.notes import notes
from dgadiag.diagnosis.priority import PRIORITIES
from dgadiag.diagnosis.problems import NO_VALUE
from dgadiag.text import counted

STYLES = {"routine": "green", "watch": "blue", "investigate": "yellow", "act": "red"}
COLUMNS = ["unit", "date", "priority", "resample_by", "change", "finding", "model"]
SHOWN_APART, SHOWN_PROBLEMS = 5, 5


def show_sample(diagnosis: Diagnosis) -> None:
    (told,) = explain(diagnosis, [0])
    for heading, points in (told.priority, told.status, told.verdict):
        show(heading, f"bold {STYLES.get(told.sample['priority'], '')}")
        for point in points:
            show(f"  {point}")
    show()
    if told.sample["verdict"]:
        title = "Methods, for reference only" if told.quiet else "Methods"
        show_table(title, opinions(told.zones))


def show_fleet(diagnosis: Diagnosis, top: int, since: date | None) -> None:
    lists = sections(rank_fleet(diagnosis, since))
    fleet = next(iter(lists.values()))
    for title, ranked in lists.items():
        _show_list(diagnosis, title, ranked, top if ranked is fleet else min(top, SHOWN_APART))
    unlisted = fleet[top:]
    _show_list(diagnosis, "Also overdue", unlisted[unlisted["overdue"]], min(top, SHOWN_APART))

    overdue = fleet[fleet["overdue"]]
    for title, ranked in (lists | {"Overdue for a sample": overdue}).items():
        counts = ranked["priority"].value_counts()
        each = [f"{counts.get(rank, 0):,} {name}" for rank, name in enumerate(PRIORITIES)]
        if title != RETIRED_LIST and (len(ranked) or ranked is fleet):
            show(f"{title}: {', '.join(reversed(each))}")
    changes = fleet["change"].value_counts()
    if len(changes):
        each = [f"{changes.get(change, 0):,} {words}" for change, words in CHANGES.items()]
        show(f"Since {since or 'the previous sample'}: {', '.join(each)}")
    statuses = diagnosis.table["status"].value_counts()
    for status, meaning in STATUS_MEANINGS.items():
        show(f"Status {status}, {meaning}: {counted(statuses.get(status, 0), 'sample')}")


def _show_list(diagnosis: Diagnosis, title: str, ranked: pd.DataFrame, shown: int) -> None:
    if shown and len(ranked):
        part = f" ({shown:,} of {len(ranked):,})" if shown < len(ranked) else ""
        order = "" if title == RETIRED_LIST else ", most urgent first"
        lines = overview(diagnosis, ranked.head(shown))
        lines["resample_by"] += lines["overdue"].map({True: " late", False: ""}).astype("str")
        show_table(f"{title}{order}{part}", lines.filter(COLUMNS).dropna(axis=1, how="all"))


def say_remarks(diagnosis: Diagnosis) -> None:
    for note in notes(diagnosis):
        say(note)
    problems = diagnosis.problems
    if len(problems):
        say(f"{counted(len(problems), 'sample')} could not be diagnosed:", "yellow")
        for row, problem in problems["problem"].head(SHOWN_PROBLEMS).items():
            say(f"  {diagnosis.reading.located(row, problem)}")
        if len(problems) > SHOWN_PROBLEMS:
            say(f"  and {len(problems) - SHOWN_PROBLEMS:,} more; --out lists each with its problem")
        if problems["problem"].str.startswith(NO_VALUE).any():
            say("A blank is missing, not 0. If '-' means not detected, add --dash undetected.")
