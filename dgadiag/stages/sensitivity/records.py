"""What the two studies leave in the results folder."""

from dgadiag.results.records import Kind, Record, SearchRecord

OBJECTIVE = "sensitivity.objective"


class Varied(SearchRecord):
    parameter: str
    value: int | float


class Shifted(Record):
    centred: float
    shifted: float


class Planted(Record):
    planted: float
    complement: float


class Twins(Record):
    """The fitness reached on pairs of problems that differ only in where the optimum lies."""

    sphere: Shifted
    rastrigin: Shifted
    mask: Planted


VARIED = Kind("sensitivity", Varied, settings=("seed", "data", "split", OBJECTIVE))
BIAS = Kind("bias", Twins, settings=("seed",))
