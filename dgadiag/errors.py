"""The error that a user's mistake raises."""

import site
import sys
import sysconfig
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from traceback import format_exception, walk_tb

NO_TENSORFLOW = (
    "Training the LSTM needs TensorFlow, which cannot be imported here. It comes with dgadiag on "
    "Python 3.11 to 3.14, for Linux, Windows on x86 and Macs with Apple silicon. Install dgadiag "
    "there, or name other models, as in --set train.models=ensemble,rf."
)


class InputError(ValueError):
    """Bad data, config or arguments. The message names the cause and what to do."""


def described(error: BaseException) -> str:
    """One line for an error in code that may be the user's."""
    if isinstance(error, SystemExit):
        callers = [
            f"{frame.f_code.co_filename}, line {line},"
            for frame, line in walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__") not in sys.stdlib_module_names
        ]
        return f"{callers[-1]} called sys.exit({error.code!r})"
    if isinstance(error, MemoryError):
        detail = f" ({error})" if str(error) else ""
        return f"Out of memory{detail}. Allow more, or use fewer --jobs or smaller files."
    own = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in walk_tb(error.__traceback__)
        if Path(frame.f_code.co_filename).is_file() and _is_own(Path(frame.f_code.co_filename))
    ]
    return f"{type(error).__name__}: {error}{''.join(own[-1:])}"


def traceback_of(error: BaseException) -> str:
    """From the first call that leaves dgadiag."""
    calls = error.__traceback__
    while calls and calls.tb_frame.f_globals.get("__name__", "").partition(".")[0] == "dgadiag":
        calls = calls.tb_next
    return "".join(format_exception(type(error), error, calls or error.__traceback__))


def is_installed(path: Path) -> bool:
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return any(map(path.is_relative_to, installed))


def _is_own(path: Path) -> bool:
    """Whether the user wrote this file."""
    return not is_installed(path) and not path.is_relative_to(Path(__file__).parent)


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of `known`."""
    known = list(known)
    guess = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, known, n=1))
    choice = f" Choose from: {', '.join(known)}." if known else ""
    return InputError(f"Unknown {kind} {name!r}.{guess}{choice}")


def require_known(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown(kind, name, known)
