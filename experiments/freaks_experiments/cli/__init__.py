"""The `freaks` command. Each subcommand is a module here, which imports what is heavy only when it runs."""

import ast
import atexit
import gc
import signal
import sys
from collections.abc import Container, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from freaks_experiments.reports.printable import printable

if TYPE_CHECKING:
    import typer

_COMMANDS = {
    "Look around": ("list", "describe", "content", "play", "serve", "replay"),
    "Train": ("train", "sweep"),
    "Measure": ("evaluate", "compare", "review", "puzzles", "exam", "tournament", "exploit", "bench"),
}
_INTERRUPTED = 128 + signal.SIGINT


def build_app(loaded: Container[str] | None = None) -> "typer.Typer":
    """The command with all its subcommands. If only some are to be `loaded`, the others are listed and cannot run."""
    import typer

    app = typer.Typer(
        help="Train, measure and play agents in four monster tabletop games. Start with: freaks list",
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for panel, names in _COMMANDS.items():
        for name in names:
            if loaded is None or name in loaded:
                from freaks_experiments.cli.guards import guarded

                app.command(name, rich_help_panel=panel)(guarded(import_module(f"{__name__}.{name}").command))
            else:
                app.command(name, rich_help_panel=panel, help=_docstring_of(name))(lambda: None)
    return app


def _docstring_of(name: str) -> str | None:
    """Read from the subcommand's source, since importing it would load the games."""
    module = ast.parse(Path(__file__).with_name(f"{name}.py").read_bytes())
    return next(
        ast.get_docstring(each) for each in module.body if isinstance(each, ast.FunctionDef) and each.name == "command"
    )


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs the `freaks` command with these arguments, or the process's own, and exits with its status.

    That is 0 for success, 1 for bad input, 2 for a mistake in the arguments, and 130 after Ctrl-C.
    """
    from freaks_experiments.cli.interrupts import reliable_ctrl_c

    if arguments is None:  # the process is ours, and its imports make millions of objects that never become garbage
        gc.set_threshold(50_000, 20, 20)
        atexit.register(gc.freeze)
    try:
        with reliable_ctrl_c():
            sys.exit(_run(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        _fail("interrupted", _INTERRUPTED)


def _run(arguments: Sequence[str]) -> int:
    """Imports take a second, so they wait until Ctrl-C is taken care of."""
    if [*arguments] in ([], ["--help"]):
        return build_app(loaded=())(["--help"], prog_name="freaks", standalone_mode=False) or 0
    from freaks_env import FreaksError
    from freaks_experiments.cli.guards import UsageError, printing_notices, write_any_text

    write_any_text()
    try:
        with printing_notices():
            return build_app(loaded=arguments)(arguments, prog_name="freaks", standalone_mode=False) or 0
    except UsageError as error:
        _fail(f"{error.format_message()} (see {error.ctx.command_path if error.ctx else 'freaks'} --help)", 2)
    except FreaksError as error:
        _fail(str(error), 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except MemoryError as error:
        _fail(f"out of memory. {error}".strip(), 1)


def _fail(message: str, status: int) -> NoReturn:
    print("freaks: error:", printable(" ".join(message.splitlines())), file=sys.stderr)
    sys.exit(status)
