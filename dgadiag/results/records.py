"""What units hold. A record's fields are the stored keys, so none may be renamed."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Generic, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from dgadiag.execution.units import Json, Unit
from dgadiag.optimizers import Result
from dgadiag.results.settings import are_settings

NameList = Annotated[list[str], Field(min_length=1)]
Improvement = Annotated[list[int | float], Field(min_length=2, max_length=2)]


class Record(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)

    def stored(self) -> Json:
        return self.model_dump(exclude_unset=True)


class SearchRecord(Record):
    fitness: float
    requests: int
    evaluations: int
    failures: int
    history: list[Improvement] = Field(min_length=1)  # The request, and the fitness that it gave.

    @classmethod
    def of(cls, result: Result, **more: object) -> Self:
        improved = np.flatnonzero(result.history < np.append(np.inf, result.history[:-1]))
        return cls(
            fitness=result.fitness,
            requests=result.requests,
            evaluations=result.evaluations,
            failures=result.failures,
            history=[[int(index) + 1, float(result.history[index])] for index in improved],
            **more,
        )

    @property
    def counts(self) -> dict[str, int]:
        return {
            "evaluations": self.evaluations,
            "requests": self.requests,
            "failures": self.failures,
        }


class Answers(Record):
    rows: list[int] = Field(min_length=1)  # Positions in the data set.
    truth: list[str]
    predicted: list[str]

    @model_validator(mode="after")
    def _one_for_each_row(self) -> Self:
        if not len(self.rows) == len(self.truth) == len(self.predicted):
            raise ValueError("the answers are not one for each row")
        return self


R = TypeVar("R", bound=Record, covariant=True)


@dataclass(frozen=True)
class Done(Unit, Generic[R]):
    """A unit whose result has been checked."""

    record: R

    @property
    def names(self) -> Json:
        """The columns that a table of runs begins with."""
        return {"dataset": self.key.dataset, "method": self.key.label, "run": self.key.run}


@dataclass(frozen=True)
class Kind(Generic[R]):
    """A kind of unit. Its `name` is the `stage` in a unit's key."""

    name: str
    record: type[R]
    revision: int = 1  # Of the procedure that makes one.
    settings: Collection[str] = ("seed", "data", "split")  # Those that its tables rely on.
    serves: str | None = None  # The kind that it is only ever made for.

    @property
    def revised(self) -> Json:
        return {f"revision.{self.name}": self.revision}

    def checked(self, unit: Unit) -> Done[R] | None:
        if not (unit.settings.keys() >= set(self.settings) and are_settings(unit.settings)):
            return None
        try:
            return Done(**vars(unit), record=self.record.model_validate(unit.result))
        except ValidationError:
            return None
