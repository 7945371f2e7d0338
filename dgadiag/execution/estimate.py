"""Tries a few seconds of each kind of task, for its faults and for its time. Stores nothing."""

import math
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from dgadiag.errors import InputError
from dgadiag.execution.journal import Failure, Journal
from dgadiag.execution.pools import Pool
from dgadiag.execution.units import Json, Key, Task, Unit, Work
from dgadiag.execution.worker import Slice, attempt

DISTINCT_SHARE = 0.75  # Of a search's requests; the cache answers the rest.
ENOUGH_SCORES = 12
PROBE_SECONDS = 15
COMPILING = 10  # A score this many times slower than the median paid a cost that comes once.


@dataclass(frozen=True)
class Timing:
    per_score: float
    per_task: float  # The seconds beside those of the scores.
    result: Json | None  # None if the task takes longer than a probe.


class TrialFailed(InputError):
    pass


class Trial:
    def __init__(self, pool: Pool, done: Mapping[Key, Unit]) -> None:
        self.doubts: list[str] = []
        self._pool, self._done = pool, done
        self._probes: dict[Key, Timing] = {}
        self._explained = 0.0  # The probes' seconds that the estimate already covers.

    def estimated_seconds(self, tasks: Sequence[Task], workers: int) -> float:
        """Wall-clock time on `workers` workers like those of the pool."""
        families = defaultdict(list)
        for task in tasks:
            families[task.key.arm, task.key.dataset, task.key.stage, task.family].append(task)
        started, repeated = time.perf_counter(), 0.0
        for family in families.values():
            probe = self._probe(family[0])
            requests = sum(task.requests for task in family)
            repeated += requests * DISTINCT_SHARE * probe.per_score + len(family) * probe.per_task
        # Whatever else the probes took, such as importing and compiling, every worker pays once.
        once = max(0.0, time.perf_counter() - started - self._explained)
        for task in {task.key._replace(run=0): task for task in reversed(tasks)}.values():
            if task.dry_run:
                self._attempt(task.key, task.dry_run, {}, {})
        return once + repeated / min(workers, len(tasks) or 1)

    def _probe(self, task: Task) -> Timing:
        if task.key not in self._probes:
            *first, last = self._inputs(task.needs)
            for needed in first:
                try:
                    return self._timed(task, needed)
                except TrialFailed as failure:
                    self.doubts.append(f"{failure} That depends on what its selection will keep.")
            self._timed(task, last)
        return self._probes[task.key]

    def _inputs(self, needs: Task | None) -> Sequence[Json]:
        """The true result of `needs` if that is to be had now, and else guesses at it."""
        if needs is None:
            return [{}]
        if needs.key in self._done:
            return [self._done[needs.key].result]
        result = self._probe(needs).result
        return needs.guesses if result is None else [result]

    def _timed(self, task: Task, needed: Json) -> Timing:
        scores: dict[str, float] = {}
        durations: list[float] = []
        deadline = time.perf_counter() + PROBE_SECONDS
        while True:
            piece = self._attempt(task.key, task.work, scores, needed)
            scores = scores | piece.scores
            durations += piece.durations
            in_time = time.perf_counter() < deadline
            if piece.result is not None:
                if in_time:  # Again, now that imports are done.
                    piece = self._attempt(task.key, task.work, scores, needed)
                break
            works = any(map(math.isfinite, scores.values()))
            if works and (len(durations) >= ENOUGH_SCORES or not in_time):
                break
            if not in_time:
                reason, _ = Journal(scores).first_error() or Failure("none had a finite fitness")
                message = f"In a trial of {task.key}, every candidate failed: {reason.rstrip('.')}."
                if len(durations) >= ENOUGH_SCORES:
                    raise TrialFailed(message)
                self.doubts.append(message)
                break
        per_task = piece.seconds - sum(piece.durations)
        typical = [each for each in durations if each <= COMPILING * median(durations)]
        self._explained += sum(typical) + per_task
        self._probes[task.key] = Timing(fmean(typical or [0]), per_task, piece.result)
        return self._probes[task.key]

    def _attempt(self, key: Key, work: Work, scores: dict[str, float], needed: Json) -> Slice:
        try:
            piece: Slice = self._pool.submit(attempt, work, scores, needed).result()
        except Exception as error:  # `attempt` returns a unit's own errors, so the worker broke.
            reason = str(error).partition(".")[0]
            raise TrialFailed(f"A trial of {key} failed: its worker died: {reason}.") from None
        if piece.error is not None:
            raise TrialFailed(f"A trial of {key} failed: {piece.error.reason.rstrip('.')}.")
        return piece
