"""The options of every command that reads a laboratory's file."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from dgadiag.errors import InputError

if TYPE_CHECKING:
    from dgadiag.reading import ReadOptions


def _option(name: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(
        name, help=text, metavar=metavar, show_default=False, rich_help_panel="Reading the file"
    )


ColumnOption = Annotated[
    list[str] | None,
    _option(
        "--column",
        "The header of a gas, id, date, fault, age, site, serial, compartment, fluid, "
        "built (the year of manufacture) or result (with one gas in each row). Repeatable.",
        "ROLE=HEADER",
    ),
]
Sheet = Annotated[
    str | None,
    _option(
        "--sheet",
        "A sheet's name or number. Default: the first with gases; in diagnose, all.",
        "SHEET",
    ),
]
Label = Annotated[
    list[str] | None,
    _option("--label", "The class that one of your labels means. Repeatable.", "TEXT=CLASS"),
]
Dash = Annotated[
    Literal["missing", "undetected"],
    _option("--dash", "What '-' means in a gas column. Default: missing."),
]
Decimal = Annotated[
    Literal[".", ","] | None,
    _option("--decimal", "The decimal mark, where the file cannot show it."),
]
Dates = Annotated[
    Literal["day-first", "month-first"] | None,
    _option("--dates", "The order of dates, where the file cannot show it."),
]
Encoding = Annotated[
    str | None,
    _option("--encoding", "A text file's encoding, such as cp1252. Default: detected.", "NAME"),
]
Ids = Annotated[
    Literal["shared", "separate"] | None,
    _option(
        "--ids", "Whether an id in several files or sheets is one transformer, or one in each."
    ),
]


def read_options(
    column: ColumnOption = None,
    sheet: Sheet = None,
    label: Label = None,
    dash: Dash = "missing",
    decimal: Decimal = None,
    dates: Dates = None,
    encoding: Encoding = None,
    ids: Ids = None,
) -> "ReadOptions":
    from dgadiag.reading import ReadOptions

    # A header may hold "=" and so may a label, but a role or a class never does.
    columns = _pairs("--column", "h2=Hydrogen", [text.partition("=") for text in column or ()])
    labels = _pairs("--label", "arc=D2", [text.rpartition("=") for text in label or ()])
    return ReadOptions(columns, sheet, labels, dash, decimal, dates, encoding, ids)


def _pairs(option: str, example: str, given: list[tuple[str, str, str]]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for key, equals, value in given:
        if not equals:
            raise InputError(f"{option} {key + value!r} lacks '='. Write it like {example}.")
        if pairs.setdefault(key, value) != value:
            raise InputError(f"{option} gives {key!r} two meanings. Keep one.")
    return pairs
