"""What every table, figure and page says about its data."""

from dgadiag.execution.units import Json


def is_synthetic(about: Json) -> bool:
    return "synthetic" in about["catalogue"]


def place_of(dataset: str, about: Json) -> str:
    return f"{dataset}{' (synthetic data)' * is_synthetic(about)}, {about['protocol']}"


def protocol_of(about: Json) -> str:
    return f"{about['protocol']}{', on synthetic data' * is_synthetic(about)}"
