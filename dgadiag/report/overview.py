"""What a reader needs first about a data set: a leaderboard, warnings, and a few answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from dgadiag.report.analysis import Analysis, Part
from dgadiag.report.reporter import QUESTIONS, Advice, Finding
from dgadiag.report.scope import Scope
from dgadiag.report.table import Table


@dataclass(frozen=True)
class Overview:
    scope: Scope  # Of the stage that gave the leaderboard.
    leaderboard: Table | None
    findings: list[Finding]


def overviews(analysis: Analysis) -> list[Overview]:
    datasets = dict.fromkeys(part.scope.dataset for part in analysis.parts)
    return [
        _overview([part for part in analysis.parts if part.scope.dataset == dataset])
        for dataset in datasets
    ]


def _overview(parts: Sequence[Part]) -> Overview:
    """Later stages build on earlier ones, so the last leaderboard and the last answer count."""
    findings = [finding for part in parts for finding in part.findings]
    warnings = [finding for finding in findings if finding.kind == "warning"]
    answers = {finding.topic: finding for finding in findings if finding.kind == "answer"}
    ordered = [answers.pop(question) for question in QUESTIONS if question in answers]
    shown = warnings + ([*ordered, *answers.values()] or [f for f in findings if f not in warnings])
    shown = list(_without_repeats(shown))
    for part in reversed(parts):
        if board := part.reporter.leaderboard(part.scope):
            return Overview(part.scope, part.scope.presented(board), shown)
    return Overview(parts[0].scope, None, shown)


def _without_repeats(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Each kind of advice is given once. The stages' own lists of findings keep it all."""
    given: set[str] = set()
    for finding in findings:
        kept = [s for s in finding.sentences if not (isinstance(s, Advice) and s.form in given)]
        given.update(sentence.form for sentence in kept if isinstance(sentence, Advice))
        yield finding._replace(sentences=kept)
