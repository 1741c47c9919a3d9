"""The `freaks` command. Each subcommand is a module here, which imports what is heavy only when it runs."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

import typer

from freaks_env import FreaksError
from freaks_experiments.reports.printable import printable

_COMMANDS = {
    "Look around": ("list", "describe", "content", "play", "replay"),
    "Train": ("train", "sweep"),
    "Measure": ("evaluate", "tournament", "exploit", "bench"),
}
_INTERRUPTED = 130
_UsageError: Any = typer.BadParameter.__base__  # Typer does not export it


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Train, measure and play agents in four monster tabletop games. Start with: freaks list",
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for panel, names in _COMMANDS.items():
        for name in names:
            app.command(name, rich_help_panel=panel)(import_module(f"{__name__}.{name}").command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs the `freaks` command with these arguments, or the process's own, and exits with its status."""
    try:
        given = sys.argv[1:] if arguments is None else arguments
        with _telling_of_compiles():
            sys.exit(build_app()(given or ["--help"], prog_name="freaks", standalone_mode=False) or 0)
    except _UsageError as error:
        _fail(f"{error.format_message()} (see {error.ctx.command_path if error.ctx else 'freaks'} --help)", 2)
    except FreaksError as error:
        _fail(str(error), 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except KeyboardInterrupt:
        _fail("interrupted", _INTERRUPTED)


@contextmanager
def _telling_of_compiles() -> Iterator[None]:
    """Prints the compiler's first notice, if it has any work to do."""
    log, told = logging.getLogger("freaks_env.compiler"), set[str]()

    def tell(record: logging.LogRecord) -> bool:
        if record.msg not in told:
            told.add(record.msg)
            print(f"freaks: {record.msg}", file=sys.stderr)
        return False

    log.setLevel(logging.INFO)
    log.addFilter(tell)
    try:
        yield
    finally:
        log.removeFilter(tell)


def _fail(message: str, status: int) -> NoReturn:
    print("freaks: error:", printable(" ".join(message.splitlines())), file=sys.stderr)
    sys.exit(status)
