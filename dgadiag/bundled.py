"""Finds the configs and the synthetic sample that ship with the package."""

from pathlib import Path


def folder(name: str) -> Path:
    """A top-level folder of the repository, which a wheel carries in `dgadiag/shipped`."""
    package = Path(__file__).parent
    shipped = package / "shipped"
    return (shipped if shipped.is_dir() else package.parent) / name


def configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder("configs").glob("*.yaml"))}
