"""What a results folder has, and what it lacks."""

from collections import Counter, defaultdict

from dgadiag.execution.units import Json
from dgadiag.results.results import Results


def status_of(results: Results) -> Json:
    missing = results.missing
    states = dict.fromkeys(results.planned, "done") | dict.fromkeys(results.units, "done")
    states |= {key: "failed" if key in results.failures else "missing" for key in missing}
    stages: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for key, state in states.items():
        stages[key.dataset, key.arm, key.stage][state] += 1

    def counts(counter: Counter[str]) -> dict[str, int]:
        return {state: counter[state] for state in ("done", "failed", "missing")}

    return {
        "complete": not missing and not results.differences,
        **counts(Counter(states.values())),
        "stages": [
            {"dataset": dataset, "arm": arm, "stage": stage, **counts(counter)}
            for (dataset, arm, stage), counter in stages.items()
        ],
        "failed_units": [
            key._asdict() | {"error": results.failures[key]}
            for key in missing
            if key in results.failures
        ],
        "missing_units": [key._asdict() for key in missing if key not in results.failures],
    }
