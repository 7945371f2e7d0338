"""How a command opens a model file."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dgadiag.cli.console import prints_on_stderr

if TYPE_CHECKING:
    from dgadiag.models.model_file.saved import Model

Trust = Annotated[
    list[str] | None,
    typer.Option(
        help="A class of yours that the model may load, and so run. Repeatable.",
        metavar="MODULE.CLASS",
    ),
]


def open_model(path: Path, trusted: list[str] | None) -> "Model":
    from dgadiag.models.model_file.saved import load_model

    if trusted:  # As for a config, the module may lie in the working folder.
        sys.path.append(str(Path.cwd()))
    with prints_on_stderr():
        return load_model(path, trusted=trusted or ())
