"""`dgadiag diagnose`: a priority and a verdict for each sample."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from dgadiag.cli.console import say
from dgadiag.cli.models import Trust, open_model
from dgadiag.cli.reading import (
    ColumnOption,
    Dash,
    Dates,
    Decimal,
    Encoding,
    Ids,
    Label,
    Sheet,
    read_options,
)
from dgadiag.errors import InputError

STDOUT = Path("-")


def _value(name: str, text: str, metavar: str = "PPM") -> Any:
    return typer.Option(
        f"--{name}", help=text, metavar=metavar, rich_help_panel="One sample, instead of FILE"
    )


def diagnose(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            help="Laboratory files, read as one history, or - for standard input.",
            metavar="FILE...",
        ),
    ] = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(
            "--out",
            help="Write a .csv, .json, .xlsx or .html file; - prints CSV. Repeatable.",
            metavar="FILE",
        ),
    ] = None,
    summary: Annotated[
        Path | None,
        typer.Option(
            help="Write a line for each transformer, most urgent first: .csv, .json, .xlsx or -.",
            metavar="FILE",
        ),
    ] = None,
    since: Annotated[
        datetime | None,
        typer.Option(
            help="Report changes since this date. Default: since each previous sample.",
            formats=["%Y-%m-%d"],
            metavar="YYYY-MM-DD",
        ),
    ] = None,
    events: Annotated[
        Path | None,
        typer.Option(
            help="What happened, by id and date: degassed, repaired, closed, retired, bad sample.",
            metavar="FILE",
        ),
    ] = None,
    limits: Annotated[
        str | None,
        typer.Option(
            help="Your own limits: a YAML file, or `fleet` for the samples' percentiles.",
            metavar="FILE|fleet",
        ),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="Add the opinion of a trained model.", metavar="FILE")
    ] = None,
    trust: Trust = None,
    top: Annotated[int, typer.Option(help="Transformers to print.", min=0, metavar="N")] = 20,
    h2: Annotated[str | None, _value("h2", "Hydrogen.")] = None,
    ch4: Annotated[str | None, _value("ch4", "Methane.")] = None,
    c2h6: Annotated[str | None, _value("c2h6", "Ethane.")] = None,
    c2h4: Annotated[str | None, _value("c2h4", "Ethylene.")] = None,
    c2h2: Annotated[str | None, _value("c2h2", "Acetylene.")] = None,
    co: Annotated[str | None, _value("co", "Carbon monoxide; optional.")] = None,
    co2: Annotated[str | None, _value("co2", "Carbon dioxide; optional.")] = None,
    o2: Annotated[str | None, _value("o2", "Oxygen; optional.")] = None,
    n2: Annotated[str | None, _value("n2", "Nitrogen; optional.")] = None,
    age: Annotated[str | None, _value("age", "The transformer's age; optional.", "YEARS")] = None,
    column: ColumnOption = None,
    sheet: Sheet = None,
    label: Label = None,
    dash: Dash = "missing",
    decimal: Decimal = None,
    dates: Dates = None,
    encoding: Encoding = None,
    ids: Ids = None,
) -> None:
    """Say which transformers need action, what to do and by when.

    For mineral oil from the main tank, as an aid to an engineer's judgement.
    Exit code 3 means that some rows could not be diagnosed.
    """
    values = {"h2": h2, "ch4": ch4, "c2h6": c2h6, "c2h4": c2h4, "c2h2": c2h2}
    values |= {"co": co, "co2": co2, "o2": o2, "n2": n2, "age": age}
    given = {name: value for name, value in values.items() if value is not None}
    if files and given:
        raise InputError(f"--{next(iter(given))} describes one sample. Give it or FILE, not both.")
    if not files and not given:
        raise InputError(
            "Name a file, or give a sample: --h2 120 --ch4 30 --c2h6 5 --c2h4 40 --c2h2 9."
        )

    if summary and any(path.resolve() == summary.resolve() for path in out or ()):
        raise InputError(f"--out and --summary both name {summary}. Give each its own file.")

    import dgadiag.diagnosis
    from dgadiag.cli import triage
    from dgadiag.diagnosis import fleet, outputs
    from dgadiag.diagnosis.history.events import read_events
    from dgadiag.diagnosis.limits import read_limits
    from dgadiag.diagnosis.sample import read_sample
    from dgadiag.files import dump_csv
    from dgadiag.reading import read_files

    own = read_limits(Path(limits)) if limits not in (None, "fleet") else None
    options = read_options(column, sheet, label, dash, decimal, dates, encoding, ids)
    reading = read_files(files, options) if files else read_sample(given, options)
    if since and "date" not in reading.table:
        raise InputError("--since needs dated samples. Give --column date=HEADER.")
    known = read_events(events, reading, options) if events else None
    day = since.date() if since else None
    targets = [*(("--out", path) for path in out or ()), ("--summary", summary)]
    paths = [(option, path) for option, path in targets if path and path != STDOUT]
    inputs = [source for source in (*(files or ()), model, limits, events) if source]
    for option, path in paths:
        outputs.check_output(path, inputs, len(reading.table), option)
    trained = open_model(model, trust) if model else None
    diagnosis = dgadiag.diagnosis.diagnose(
        reading, trained, "fleet" if limits == "fleet" else own, known
    )

    written = []
    for option, path in paths:
        write = outputs.write if option == "--out" else outputs.write_summary
        written += [f"Wrote {path}", *write(path, diagnosis, day)]
    if STDOUT in (out or ()):
        dump_csv(diagnosis.table, sys.stdout.buffer)
    elif summary == STDOUT:
        dump_csv(fleet.summary(diagnosis, fleet.rank_fleet(diagnosis, day)), sys.stdout.buffer)
    elif len(diagnosis.table) == 1:
        triage.show_sample(diagnosis)
    else:
        triage.show_fleet(diagnosis, top, day)
    if files:
        triage.say_remarks(diagnosis)
    for message in [*(() if files else diagnosis.model_notes), *written]:
        say(message)
    if len(diagnosis.problems):
        raise typer.Exit(3)
