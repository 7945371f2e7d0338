"""One sample given as values rather than as a file."""

from collections.abc import Mapping

from dgadiag.dga.names import KEY_GASES
from dgadiag.errors import InputError
from dgadiag.reading import UNREADABLE, Reading, ReadOptions, read_cells
from dgadiag.reading.grid import quoted
from dgadiag.reading.problems import DoubtfulNumber


def read_sample(values: Mapping[str, str], options: ReadOptions) -> Reading:
    """Passes the values through the reader of files, so that the same rules hold for both."""
    if lacking := [f"--{gas}" for gas in KEY_GASES if gas not in values]:
        raise InputError(
            f"A sample needs {', '.join(lacking)} too. Give 0 for a gas that was not detected."
        )
    # A terminal in another encoding sends bytes that are no text.
    typed = {name: value.encode(errors="replace").decode() for name, value in values.items()}
    try:
        reading = read_cells(typed, options)
    except DoubtfulNumber as doubt:
        raise InputError(f"{_option(doubt.header, typed)} {doubt.question}") from None
    if len(unread := reading.problems_of(UNREADABLE)):
        problem = unread.iloc[0]
        cell = _option(problem["header"], typed)
        raise InputError(f"{problem['kind'].value.format(cell=cell, detail=problem['detail'])}.")
    for name, value in values.items():
        if name not in reading.table or reading.table[name].isna().any():
            raise InputError(f"--{name} {value!r} cannot be read. Give a number, 0 or more.")
    return reading


def _option(name: str, values: Mapping[str, str]) -> str:
    return f"--{name} {quoted(values[name])}"
