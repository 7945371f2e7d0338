"""`dgadiag data`: the public data sets, and the audit of a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dgadiag.cli import reading
from dgadiag.cli.console import say, show, show_table
from dgadiag.errors import InputError, unknown

if TYPE_CHECKING:
    from dgadiag.reading import Reading, ReadOptions

app = typer.Typer(help="List and fetch public data sets, and audit a file.", no_args_is_help=True)


@app.command("list")
def list_sets() -> None:
    """Show the data sets that can be used by name."""
    from dgadiag.catalogue import CATALOGUE, data_folder

    for name, entry in CATALOGUE.items():
        show(f"{name} ({'present' if entry.present() else 'not downloaded'})", "bold")
        show(f"  {entry.description}")
        if entry.citation:
            show(f"  Licence: {entry.licence}. Cite: {entry.citation}")
    say(f"Downloads are kept in {data_folder()}. Set DGADIAG_DATA to use another folder.")


@app.command()
def fetch(name: Annotated[str, typer.Argument(help="A name from `dgadiag data list`.")]) -> None:
    """Download a data set, check its checksums and print its files."""
    from dgadiag.catalogue import CATALOGUE

    if name not in CATALOGUE:
        raise unknown("data set", name, CATALOGUE)
    for path in CATALOGUE[name].fetch():
        show(str(path))
    say(CATALOGUE[name].credit(name))


@app.command()
def check(
    file: Annotated[str, typer.Argument(help="A file, a data set's name, or - for stdin.")],
    out: Annotated[Path | None, typer.Option(help="Write the clean table to this CSV.")] = None,
    against: Annotated[
        str | None, typer.Option(help="Count the samples that this file or data set also has.")
    ] = None,
    column: reading.ColumnOption = None,
    sheet: reading.Sheet = None,
    label: reading.Label = None,
    dash: reading.Dash = "missing",
    decimal: reading.Decimal = None,
    dates: reading.Dates = None,
    encoding: reading.Encoding = None,
) -> None:
    """Show how a file is read, and what in it could mislead an experiment."""
    from dgadiag.datasets.audit.sections import WarningLine, audit
    from dgadiag.dga.names import GASES
    from dgadiag.files import write_csv
    from dgadiag.reading import UNREADABLE, read_file, refuse_overwrite

    if out:
        refuse_overwrite(out, [file, against] if against else [file])
        if out.suffix.lower() != ".csv":
            raise InputError(f"The clean table is CSV. End the name {str(out)!r} in .csv.")
    options = reading.read_options(column, sheet, label, dash, decimal, dates, encoding)
    found = read_file(file, options)
    other = _read_other(against, options) if against else None
    for note in found.notes + (other.notes if other else []):
        say(note)
    if out:  # First, so that a closed pipe does not cost the file.
        write_csv(out, found.with_reasons(found.whole_table()))
    for section in audit(found, other):
        if section.table is None:
            show(section.title, "bold")
        else:
            show_table(section.title, section.table)
        for line in section.lines:
            show(f"  {line}", "yellow" if isinstance(line, WarningLine) else None)
        if section.lines:
            show()
    if out:
        say(f"Wrote the clean table to {out}.")
    if unreadable := len(found.problems_of(UNREADABLE, GASES)):
        say("Some gas cells cannot be read, and are left blank. Correct them in the file.", "red")
    for name in found.unread_sheets:
        say(f"The sheet {name!r} is not read. Head its gases, or hide it if it has none.", "red")
    if unreadable or found.unread_sheets:
        raise typer.Exit(3)


def _read_other(source: str, options: "ReadOptions") -> "Reading":
    """A second file, for its gases. The first one's columns, sheet or marks could misread it."""
    from dgadiag.reading import ReadOptions, read_file

    own = ReadOptions(dash=options.dash)
    try:
        return read_file(source, own, need_dates=False)
    except InputError as error:
        if options == own:
            raise
        raise InputError(
            f"{error} Reading options apply to the first file only. Give them to "
            "`dgadiag data check` with this one and --out, and compare against that table."
        ) from None
