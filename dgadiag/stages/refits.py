"""For the stages that put training's methods to another test: which methods, and their tasks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from dgadiag.config.schema import Config, Names, StageSection
from dgadiag.datasets.dataset import Dataset
from dgadiag.errors import unknown
from dgadiag.execution.journal import Journal
from dgadiag.execution.units import Json, Key, Task, Work
from dgadiag.results.records import Kind
from dgadiag.stages.train.records import Tested
from dgadiag.stages.train.tasks import recipes_of
from dgadiag.stages.train.work import Recipe

FEWEST_ROWS = 20  # Fewer do not suffice for inner folds and five neighbours.


class OfModels(StageSection):
    models: Names = []  # Of train's models or methods. Default: all.

    def recipes(self, config: Config, dataset: Dataset) -> list[Recipe]:
        every = recipes_of(config, dataset)
        known = {name: None for recipe in every.values() for name in (recipe.model, recipe.label)}
        for name in self.models:
            if name not in known:
                raise unknown(f"model of train under {self.key}.models:", name, known)
        wanted = {
            label: recipe
            for name in self.models
            for label, recipe in every.items()
            if name in (recipe.model, label)
        }
        return list((wanted or every).values())


def refit(
    task: Task, kind: Kind, selection: Kind, variant: str, summarise: Callable[[Tested], Json]
) -> Task:
    """A task of training, and its selection, as units of other kinds."""
    needs = task.needs and replace(task.needs, key=key_as(task.needs.key, selection, variant))
    return replace(
        task,
        key=key_as(task.key, kind, variant),
        settings=task.settings | (selection.revised if needs else {}),
        work=partial(_summarised, task.work, summarise),
        needs=needs,
    )


def key_as(key: Key, kind: Kind, variant: str = "") -> Key:
    return key._replace(stage=kind.name, variant=variant)


def _summarised(
    work: Work, summarise: Callable[[Tested], Json], journal: Journal, selection: Json
) -> Json:
    return summarise(Tested.model_validate(work(journal, selection)))
