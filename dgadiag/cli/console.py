"""Results go to stdout and messages to stderr, always as plain text."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dgadiag.text import printable

if TYPE_CHECKING:
    import pandas as pd

stdout = Console(markup=False, highlight=False, emoji=False)
stderr = Console(markup=False, highlight=False, emoji=False, stderr=True)


def say(message: str, style: str | None = None) -> None:
    """A message for the person at the terminal."""
    stderr.print(printable(message), style=style, soft_wrap=True)


def show(line: str = "", style: str | None = None) -> None:
    """A line of the result."""
    stdout.print(printable(line), style=style, soft_wrap=True)


def show_table(title: str, table: "pd.DataFrame", percent: Collection[str] = ()) -> None:
    """A table of the result; `percent` names the columns that hold fractions."""
    view = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    numbers = set(table.select_dtypes("number"))
    for name in table:
        heading = Text(printable(name) + (" %" if name in percent else ""))
        view.add_column(heading, justify="right" if name in numbers else "left", overflow="fold")
    for row in table.astype(object).where(table.notna(), "").itertuples(index=False):
        cells = zip(table, row, strict=True)
        view.add_row(*(Text(_cell(value, name in percent)) for name, value in cells))
    show(title, "bold")
    # A pipe has no right edge, so its lines are never folded.
    boundless = Console(width=10_000)
    if stdout.is_terminal and boundless.measure(view).maximum > stdout.width:
        view.padding = (0, 0, 0, 0)  # Close the gaps before folding any cell.
    (stdout if stdout.is_terminal else boundless).print(view)
    show()


def _cell(value: object, percent: bool) -> str:
    if not isinstance(value, float):
        return printable(value)
    if percent:
        return f"{100 * value:.1f}"
    return f"{value:.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
