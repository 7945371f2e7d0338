"""The `dgadiag` command. Commands import what they need when called, so `--help` is quick."""

import gc
import signal
import sys

import typer

from dgadiag.cli import data, experiment, folders
from dgadiag.cli.calibrate import calibrate
from dgadiag.cli.console import say
from dgadiag.cli.diagnose import diagnose
from dgadiag.errors import InputError
from dgadiag.startup import collect_garbage_rarely

app = typer.Typer(
    help="Diagnose transformer faults from dissolved gases, and compare the ways to do so.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, (stage, text) in experiment.COMMANDS.items():
    app.command(name, help=text)(experiment.experiment_command(stage))
app.command()(folders.status)
app.command()(folders.report)
app.command()(experiment.init)
app.command()(diagnose)
app.command()(calibrate)
app.add_typer(data.app, name="data")


def main() -> None:
    collect_garbage_rarely()
    # Leave by an exception, so that workers are stopped and scratch files removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="dgadiag")
    except InputError as error:
        say(f"Error: {error}", "red")
        sys.exit(2)
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        say(f"Error: {error.strerror or error}{place}", "red")
        sys.exit(1)
    finally:
        gc.freeze()  # Spares the exit a last search through every library's objects.
