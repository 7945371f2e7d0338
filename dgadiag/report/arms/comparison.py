"""Each method's scores in every arm, and its paired tests against the first arm."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from dgadiag.config.method import Method
from dgadiag.execution.units import Json
from dgadiag.report.inference import contrasts
from dgadiag.report.studies import Study

REFERENCE, UNCHANGED = "reference", "changes nothing"
TEST_COLUMNS = ["difference", "low", "high", "t", "df", "p", "p_holm", "conclusion", "note"]


class Entry(NamedTuple):
    arm: str
    method: str

    @property
    def label(self) -> str:
        return f"{self.arm}: {self.method}"


@dataclass(frozen=True)
class Comparison:
    """Of one stage's score on one data set."""

    stage: str
    study: Study  # Its methods are the entries' labels.
    others: dict[Entry, Entry]  # Every entry, with its counterpart in the first arm.
    unchanged: set[Entry]

    @cached_property
    def tests(self) -> dict[Entry, Json]:
        """Holm's correction is for the entries that an arm did change."""
        pairs = {a: b for a, b in self.others.items() if a != b and a not in self.unchanged}
        labels = [(entry.label, other.label) for entry, other in pairs.items()]
        return dict(zip(pairs, contrasts(self.study, labels), strict=True)) if pairs else {}

    def rows(self) -> Iterator[Json]:
        for entry, other in self.others.items():
            values = self.study.values[entry.label]
            test = self.tests.get(entry, {"conclusion": UNCHANGED, "difference": 0.0})
            test = {"conclusion": REFERENCE} if entry == other else test
            yield {
                **{"dataset": self.study.dataset, "stage": self.stage, "score": self.study.score},
                **entry._asdict(),
                **{"n": values.count(), "mean": values.mean(), "std": values.std()},
                **{"other_arm": other.arm, "other": other.method},
                **{name: test.get(name) for name in TEST_COLUMNS},
            }


def compare(stage: str, studies: Mapping[str, Sequence[Study]]) -> list[Comparison]:
    """One for each score. `studies` has each arm's, of one stage and data set."""
    by_score: dict[str, dict[str, Study]] = {}
    for arm, own in studies.items():
        for study in own:
            by_score.setdefault(study.score, {})[arm] = study
    joined = [_joined(arms) for arms in by_score.values() if len(arms) > 1]
    changed = {
        entry
        for study, others in joined
        for entry, other in others.items()
        if not _are_equal(study, entry.label, other.label)
    }
    return [Comparison(stage, study, others, others.keys() - changed) for study, others in joined]


def _joined(arms: Mapping[str, Study]) -> tuple[Study, dict[Entry, Entry]]:
    first = next(iter(arms))
    order = list(arms[first].values)
    others = {
        Entry(arm, method): Entry(first, _counterpart(method, order))
        for arm, study in arms.items()
        for method in study.values
    }
    others = dict(sorted(others.items(), key=lambda pair: order.index(pair[1].method)))
    study = replace(
        arms[first],
        values=pd.DataFrame({e.label: arms[e.arm].values[e.method] for e in others}),
        by_row={e.label: rows for e in others if (rows := arms[e.arm].by_row.get(e.method))},
        rules=[entry.label for entry in others if entry.method in arms[entry.arm].rules],
    )
    return study, others


def _counterpart(method: str, methods: Sequence[str]) -> str:
    """The same method; or else the same model with another tuner; or else the first."""
    untuned = Method.parse(method).tuned_by(None)
    same_model = [each for each in methods if Method.parse(each).tuned_by(None) == untuned]
    return method if method in methods else [*same_model, *methods][0]


def _are_equal(study: Study, first: str, second: str) -> bool:
    """In every run that both have, and on every row."""
    splits, ours, theirs = study.shared(first, second)
    here, there = study.by_row.get(first, {}), study.by_row.get(second, {})
    same_rows = all(here[run].equals(there[run]) for run in here.keys() & there.keys())
    return len(splits) > 0 and np.array_equal(ours, theirs) and same_rows
