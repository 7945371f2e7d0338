"""Feature selection: which optimiser finds the best subset, and does it hold on test rows?"""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.base import clone

from dgadiag.data.features import feature_table
from dgadiag.execution.journal import Journal
from dgadiag.execution.units import Json, Key, Task
from dgadiag.experiments import methods
from dgadiag.experiments.config import Config, Select
from dgadiag.experiments.protocol import Run, shared_settings
from dgadiag.models.pipeline import fitted, scaled_pipeline
from dgadiag.optimizers import Masks, Result
from dgadiag.selection.selector import MetaheuristicSelector

ALL = "all"  # The control that keeps every feature.
EXHAUSTIVE_FEATURES = 12  # Up to here the true optimum costs no more than a few searches.


def tasks(config: Config, runs: list[Run]) -> list[Task]:
    assert config.select
    small = len(runs[0].dataset.features) <= EXHAUSTIVE_FEATURES
    labels = dict.fromkeys([*config.select.optimizers, *(["exhaustive"] if small else []), ALL])
    return [task for label in labels for task in method_tasks(config, runs, label)]


def method_tasks(config: Config, runs: list[Run], label: str, stage: str = "select") -> list[Task]:
    section, dataset = config.select or Select(), runs[0].dataset
    settings, requests = objective_settings(config, runs[0]), 0
    selector = selector_of(config)
    if label != ALL:
        optimizer = methods.optimizer_of(config, label)
        requests = optimizer.budget(Masks(len(dataset.features)), section.requests)
        selector.set_params(optimizer=optimizer)
        settings |= methods.optimizer_settings(config, label)
        settings |= {"select.agents": section.agents, "select.iterations": section.iterations}
    return [
        Task(
            Key.of(dataset.name, stage, label, run.number),
            settings,
            partial(_select, selector, run, label),
            requests=requests,
            family="all" if label == ALL else "search",
        )
        for run in runs
    ]


def selector_of(config: Config) -> MetaheuristicSelector:
    section = config.select or Select()
    return MetaheuristicSelector(
        agents=section.agents,
        iterations=section.iterations,
        classifier=methods.classifier_of(config, section.classifier, config.seed % 2**31),
        folds=section.folds,
        error_weight=section.error_weight,
        scaling=config.scaling,
    )


def objective_settings(config: Config, run: Run) -> Json:
    section = config.select or Select()
    own = section.model_dump(exclude={"optimizers", "agents", "iterations"})
    return {
        **shared_settings(run.dataset, config),
        "features": run.dataset.features,
        "scaling": config.scaling,
        **{f"select.{key}": value for key, value in own.items()},
        **methods.classifier_settings(config, section.classifier),
    }


def prepared(
    template: MetaheuristicSelector, run: Run, journal: Journal, *purpose: str
) -> tuple[MetaheuristicSelector, Callable[[np.ndarray], float]]:
    """A selector seeded for `purpose`, and the error that every method of this run minimises."""
    seeds = {"split_seed": run.seed("inner folds"), "random_state": run.seed(*purpose)}
    selector, train = clone(template).set_params(**seeds), run.train
    X = feature_table(train.table, run.dataset.features)
    error = selector.error_function(X, train.labels, train.groups)
    return selector, journal.remembering(error, lambda mask: np.packbits(mask).tobytes().hex())


def search_record(result: Result) -> Json:
    """A search as a unit keeps it. The history holds (request, fitness) at each improvement."""
    improved = np.flatnonzero(result.history < np.append(np.inf, result.history[:-1]))
    return {
        "fitness": result.fitness,
        "requests": result.requests,
        "evaluations": result.evaluations,
        "failures": result.failures,
        "history": [[int(index) + 1, float(result.history[index])] for index in improved],
    }


def _select(
    template: MetaheuristicSelector, run: Run, label: str, journal: Journal, _: Json
) -> Json:
    selector, error = prepared(template, run, journal, "select", label)
    candidates = run.dataset.features
    if label == ALL:
        mask = np.ones(len(candidates), dtype=bool)
        fitness = selector.fitness(error(mask), mask)
        result = Result(mask, fitness, np.array([fitness]), requests=1, evaluations=1, failures=0)
    else:
        result = selector.search(error).result_
    features = [name for name, kept in zip(candidates, result.best, strict=True) if kept]
    record = {**search_record(result), "error": error(result.best), "features": features}
    if run.is_test.any():
        train, test = run.train, run.test
        pipeline = scaled_pipeline(selector.classifier, features, selector.scaling)
        predicted = fitted(pipeline, train.table, train.labels).predict(test.table)
        record["test_error"] = float(np.mean(predicted != test.labels))
    return record
