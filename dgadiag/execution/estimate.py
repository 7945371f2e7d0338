"""Estimates a run's time by trying a few seconds of each kind of task. Stores nothing."""

import time
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, median

from dgadiag.errors import InputError
from dgadiag.execution.pools import Pool
from dgadiag.execution.units import Task
from dgadiag.execution.worker import Slice, attempt

DISTINCT_SHARE = 0.75  # Of a search's requests; the cache answers the rest.
ENOUGH_SCORES = 12
PROBE_SECONDS = 15
COMPILING = 10  # A score this many times slower than the median paid a cost that comes once.


def estimated_seconds(tasks: Iterable[Task], pool: Pool, workers: int) -> float:
    """Wall-clock time on `workers` workers like those of `pool`."""
    families = defaultdict(list)
    for task in tasks:
        families[task.key.dataset, task.key.stage, task.family].append(task)
    started, repeated, probed = time.perf_counter(), 0.0, 0.0
    for family in families.values():
        per_score, per_task, spent = _probe(family[0], pool)
        repeated += sum(task.requests * DISTINCT_SHARE * per_score + per_task for task in family)
        probed += spent
    # Whatever else the probes took, such as importing and compiling, every worker pays once.
    once = max(0.0, time.perf_counter() - started - probed)
    return once + repeated / min(workers, sum(map(len, families.values())) or 1)


def _probe(task: Task, pool: Pool) -> tuple[float, float, float]:
    """Seconds per score, other seconds per task, and how much of the probe those explain."""
    scores: dict[str, float] = {}
    durations: list[float] = []
    deadline = time.perf_counter() + PROBE_SECONDS
    while True:
        piece: Slice = pool.submit(attempt, task.work, scores, {}).result()
        scores = scores | piece.scores
        durations += piece.durations
        if piece.error is not None:
            raise InputError(f"A trial of {task.key} failed: {piece.error}")
        if piece.result is not None:
            if time.perf_counter() < deadline:  # Again, now that imports are done.
                piece = pool.submit(attempt, task.work, scores, {}).result()
            break
        if len(durations) >= ENOUGH_SCORES or time.perf_counter() > deadline:
            break
    per_task = piece.seconds - sum(piece.durations)
    typical = [each for each in durations if each <= COMPILING * median(durations)]
    return fmean(typical or [0]), per_task, sum(typical) + per_task
