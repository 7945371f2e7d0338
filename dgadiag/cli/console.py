"""Results go to stdout and messages to stderr, always as plain text."""

import errno
import os
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any, Literal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dgadiag.text import printable

if TYPE_CHECKING:
    import pandas as pd

WIDTH = 80  # Of a summary.


class _Plain(Console):
    def __init__(self, **options: Any) -> None:
        super().__init__(markup=False, highlight=False, emoji=False, **options)

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")  # Rich's own way out is sys.exit().


stdout = _Plain()
stderr = _Plain(stderr=True)


@contextmanager
def private_stdout() -> Iterator[None]:
    """Moves `sys.stdout` to a descriptor of its own, and points descriptor 1 at stderr for good.

    What C code and child processes write then cannot mix with the results.
    """
    # A closed standard descriptor would be given to the next file that is opened.
    while (null := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(null, True)
    os.close(null)
    sys.stderr = sys.stderr or os.fdopen(2, "w", errors="backslashreplace")
    encoding = sys.stdout.encoding if sys.stdout else None
    results = os.fdopen(os.dup(1), "w", encoding=encoding, errors="backslashreplace")
    os.dup2(2, 1)
    sys.stdout = results
    try:
        with results:
            yield
    finally:
        sys.stdout = sys.stderr


@contextmanager
def prints_on_stderr() -> Iterator[None]:
    """Leaves stdout to `show` and `show_table`."""
    stdout.file = sys.stdout
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        stdout.file = None  # type: ignore[assignment]


def say(message: str, style: str | None = None) -> None:
    """A message for the person at the terminal."""
    stderr.print(printable(message), style=style, soft_wrap=True)


def show(line: str = "", style: str | None = None) -> None:
    """A line of the result."""
    stdout.print(printable(line), style=style, soft_wrap=True)


def show_paragraph(text: str, indent: int = 0, style: str | None = None) -> None:
    width = min(WIDTH, stdout.width) if stdout.is_terminal else WIDTH
    lines = textwrap.wrap(text, width, subsequent_indent=" " * indent, break_on_hyphens=False)
    for line in lines:
        show(line, style)


def show_table(title: str, table: "pd.DataFrame") -> None:
    """A column of empty text, such as `arm` in a folder without arms, is left out."""
    table = table.loc[:, (table != "").any() | table.empty]
    numbers = set(table.select_dtypes("number"))
    rows = table.astype(object).where(table.notna(), "").itertuples(index=False)
    headings = [(name, name in numbers) for name in table]
    show_grid(title, headings, [list(map(_cell, row)) for row in rows])


def show_grid(
    title: str, headings: Iterable[tuple[str, bool]], rows: Iterable[Iterable[str]]
) -> None:
    """A table of the result. Each heading comes with whether its column holds numbers."""
    view = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading, is_number in headings:
        side: Literal["left", "right"] = "right" if is_number else "left"
        view.add_column(Text(printable(heading)), justify=side, overflow="fold")
    for row in rows:
        view.add_row(*(Text(printable(cell)) for cell in row))
    show(title, "bold")
    # A pipe has no right edge, so its lines are never folded.
    boundless = _Plain(file=stdout.file, width=10_000)
    if stdout.is_terminal and boundless.measure(view).maximum > stdout.width:
        view.padding = (0, 0, 0, 0)  # Close the gaps before folding any cell.
    (stdout if stdout.is_terminal else boundless).print(view)
    show()


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
