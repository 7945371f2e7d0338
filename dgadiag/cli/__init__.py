"""The `dgadiag` command. Commands import what they need when called, so `--help` is quick."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, NoReturn

import typer

from dgadiag.cli import data, experiment, folders
from dgadiag.cli.calibrate import calibrate
from dgadiag.cli.console import prints_on_stderr, private_stdout, say, show
from dgadiag.cli.diagnose import diagnose
from dgadiag.cli.export import export
from dgadiag.errors import InputError, described
from dgadiag.startup import collect_garbage_rarely


class Terminated(SystemExit):
    """SIGTERM as an exception, so that workers are stopped and scratch files removed."""


@contextmanager
def _running_users_code() -> Iterator[None]:
    """A plug-in decides neither the command's stdout nor its exit code."""
    try:
        with prints_on_stderr():
            yield
    except Terminated:
        raise
    except SystemExit as error:
        raise InputError(
            f"{described(error)}. A plug-in must not end the command: put a script's own work "
            "under `if __name__ == '__main__':`."
        ) from None


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        show(f"dgadiag {version('dgadiag')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version)
    ] = False,
) -> None:
    """The options that come before a command."""


app = typer.Typer(
    callback=_options,
    help="Diagnose transformer faults from dissolved gases, and compare the ways to do so.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, (stage, text) in experiment.COMMANDS.items():
    app.command(name, help=text)(_running_users_code()(experiment.experiment_command(stage)))
app.command()(folders.status)
app.command()(_running_users_code()(folders.report))
app.command()(experiment.init)
app.command()(diagnose)
app.command()(calibrate)
app.command()(export)
app.add_typer(data.app, name="data")


def _terminate(number: int, _: object) -> NoReturn:
    raise Terminated(128 + number)


def _end_cleanly_on_signals() -> None:
    """A closed terminal or a scheduler's limit ends the command as SIGTERM does."""
    signal.signal(signal.SIGTERM, _terminate)
    for name in ("SIGHUP", "SIGQUIT", "SIGXCPU", "SIGALRM", "SIGUSR1", "SIGUSR2"):
        number = getattr(signal, name, None)  # Windows has none of them.
        if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup stays in force.
            signal.signal(number, _terminate)


def main() -> None:
    collect_garbage_rarely()
    _end_cleanly_on_signals()
    try:
        with private_stdout():
            app(prog_name="dgadiag")
    except BrokenPipeError:  # The reader has what it wanted, as with `| head`.
        sys.exit(1)
    except InputError as error:
        say(f"Error: {error}", "red")
        sys.exit(2)
    except MemoryError as error:
        say(f"Error: {described(error)}", "red")
        sys.exit(1)
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        say(f"Error: {error.strerror or error}{place}", "red")
        sys.exit(1)
    finally:
        gc.freeze()  # Spares the exit a last search through every library's objects.
