"""The error that a user's mistake raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad data, config or arguments. The message names the cause and the cure."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of `known`."""
    known = list(known)
    guess = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, known, n=1))
    choice = f" Choose from: {', '.join(known)}." if known else ""
    return InputError(f"Unknown {kind} {name!r}.{guess}{choice}")
