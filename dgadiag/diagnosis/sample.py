"""One sample given as values rather than as a file."""

import re
from collections.abc import Mapping

from dgadiag.dga.names import KEY_GASES
from dgadiag.errors import InputError
from dgadiag.reading import UNREADABLE, Reading, ReadOptions, read_cells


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
    except InputError as error:
        raise InputError(_as_option(str(error).removeprefix("sample: "))) from None
    if len(unread := reading.problems_of(UNREADABLE)):
        raise InputError(f"{_as_option(reading.messages(unread).iloc[0])}.")
    for name, value in values.items():
        if name not in reading.table or reading.table[name].isna().any():
            raise InputError(f"--{name} {value!r} cannot be read. Give a number, 0 or more.")
    return reading


def _as_option(message: str) -> str:
    return re.sub(r"^row 2, column '(\w+)':", r"--\1", message)
