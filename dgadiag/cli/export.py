"""`dgadiag export`: a trained network for plain Keras."""

from pathlib import Path
from typing import Annotated

import typer

from dgadiag.cli.console import say, show, show_grid
from dgadiag.errors import InputError


def export(
    model: Annotated[Path, typer.Argument(help="A model.dgadiag.", metavar="MODEL")],
    out: Annotated[
        Path | None, typer.Option(help="The Keras file. Default: MODEL.keras.", metavar="FILE")
    ] = None,
) -> None:
    """Write an LSTM, GRU or CNN as a .keras file, and print its inputs and outputs."""
    from dgadiag.files import require_replaceable
    from dgadiag.libraries import require_modules
    from dgadiag.models.model_file.saved import load_model

    loaded, out = load_model(model), out or model.with_suffix(".keras")
    if out.suffix != ".keras":
        raise InputError(f"Keras needs the name {str(out)!r} to end in .keras.")
    require_replaceable(out)
    require_modules(["tensorflow"])
    loaded.to_keras(out)
    inputs = enumerate(loaded.predictor.feature_names)
    show_grid("Inputs", [("column", True), ("feature", False)], [(str(k), f) for k, f in inputs])
    show(f"Outputs: the probabilities of {', '.join(loaded.classes)}.")
    say(f"Wrote {out}")
