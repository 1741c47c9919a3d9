"""What holds for every subcommand: sane numbers, no silent exit, clean JSON, and output in any encoding."""

import io
import logging
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from typing import Any

import typer

from freaks_agents.errors import describe_error
from freaks_env import FreaksError, OptionError
from freaks_env.printing import STAND_INS
from freaks_experiments.cli.common import printing_only_json
from freaks_experiments.reports.printable import printable
from freaks_experiments.workers.interface import IS_SCRIPTED

UsageError: Any = typer.BadParameter.__base__  # Typer does not export it


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """The subcommand, as the app runs it. With `as_json`, it must give its result to `print_json`."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        for name, value in arguments.items():
            if isinstance(value, int) and value.bit_length() > 64:
                raise OptionError(f"{name} is out of range: it has {len(str(abs(value))):,} digits")
        scripted = IS_SCRIPTED.set(False)
        try:
            with printing_only_json() if arguments.get("as_json") else nullcontext():
                command(**arguments)
        except SystemExit as ending:  # a user's agent or game; none of ours ends this way
            call = traceback.extract_tb(ending.__traceback__)[-1]
            raise FreaksError(f"{call.filename}, line {call.lineno}, called sys.exit({ending.code!r:.200})") from None
        except (FreaksError, UsageError, typer.Exit, typer.Abort, MemoryError):
            raise
        except Exception as error:
            if place := _place_in_users_code(error):
                raise FreaksError(f"{place}, raised {describe_error(error)}") from error
            raise
        finally:
            IS_SCRIPTED.reset(scripted)

    return run


def _place_in_users_code(error: Exception) -> str | None:
    from freaks_experiments.identity.sources import is_library

    places = [
        f"{frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not is_library(frame.f_globals.get("__name__", "builtins"))
    ]
    return places[-1] if places else None


def write_any_text() -> None:
    """From here on, a character that a standard stream cannot carry is replaced, and raises no error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=STAND_INS)


@contextmanager
def printing_notices() -> Iterator[None]:
    """Prints each notice once: the compiler's, if it has any work to do, and those about stored results."""
    logs = [logging.getLogger(name) for name in ("freaks_env.compiler", "freaks_agents", "freaks_experiments")]
    told = set[str]()

    def tell(record: logging.LogRecord) -> bool:
        if record.msg not in told:
            told.add(record.msg)
            print(f"freaks: {printable(record.msg)}", file=sys.stderr)
        return False

    for log in logs:
        log.setLevel(logging.INFO)
        log.addFilter(tell)
    try:
        yield
    finally:
        for log in logs:
            log.removeFilter(tell)
