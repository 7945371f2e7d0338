"""`dgadiag calibrate`: adapt a model to a laboratory's own labelled samples."""

from pathlib import Path
from typing import Annotated

import typer

from dgadiag.cli.console import say, show
from dgadiag.cli.models import Trust, open_model
from dgadiag.cli.reading import ColumnOption, Dash, Decimal, Encoding, Label, Sheet, read_options
from dgadiag.dga.names import ID
from dgadiag.errors import InputError
from dgadiag.text import counted


def calibrate(
    model: Annotated[Path, typer.Argument(help="A model.dgadiag.", metavar="MODEL")],
    file: Annotated[
        str, typer.Argument(help="Samples whose faults are known, with ids.", metavar="FILE")
    ],
    out: Annotated[
        Path | None,
        typer.Option(help="The new model. Default: MODEL-calibrated.dgadiag.", metavar="NEW"),
    ] = None,
    trust: Trust = None,
    column: ColumnOption = None,
    sheet: Sheet = None,
    label: Label = None,
    dash: Dash = "missing",
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Teach a model your own labelled samples, and fit its probabilities and 90% sets to them.

    It takes 20 transformers or more, none of which the model was trained on.
    """
    from dgadiag.diagnosis.adaptation import adapt
    from dgadiag.models.model_file.archive import pack
    from dgadiag.models.model_file.saved import sharing_note, write_model
    from dgadiag.reading import read_file, refuse_overwrite

    loaded = open_model(model, trust)
    out = out or model.with_name(f"{model.stem}-calibrated.dgadiag")
    refuse_overwrite(out, [model, file])
    if out.suffix.lower() != ".dgadiag":
        raise InputError(f"--out is the new model. End the name {str(out)!r} in .dgadiag.")
    options = read_options(column, sheet, label, dash, decimal, encoding=encoding)
    reading = read_file(file, options, need_dates=False)
    adaptation = adapt(loaded, reading, ID in options.columns)
    new, notes, before, after = adaptation
    write_model(out, new.about, pack(new.predictor))

    for note in [*reading.notes, *notes]:
        say(note)
    assert new.calibration
    show(f"Calibrated on {counted(new.calibration.cases, 'case')} of {new.calibrated_on}.")
    for title, scores in {"Before": before, "After, cross-validated": after}.items():
        show(f"{title}: accuracy {scores.accuracy:.1%}, balanced {scores.balanced_accuracy:.1%}.")
    margin = 100 / new.calibration.cases**0.5  # The widest that a 95% interval can be.
    show(f"With this many cases, an accuracy can be off by {margin:.0f} points.")
    show(adaptation.comparison)
    say(f"Wrote {out}")
    if warning := sharing_note(out):
        say(f"{out} {warning}", "yellow")
