"""Arguments and output that several commands share."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from freaks_env import OptionError
from freaks_env.files import MAX_KEY_DEPTH
from freaks_experiments.reports.summary import JSON
from freaks_experiments.reports.tables import ReportItem, print_report

AGENT_HELP = (
    "easy, medium, hard, random, heuristic, search (or search:BUDGET), ppo, td, expert (or expert:BUDGET), "
    "a run folder such as ./run, expert@./run, chat-model:NAME, or module:name for your own function, Bot or Agent"
)

GameArgument = Annotated[str, typer.Argument(metavar="GAME", help="A name from `freaks list`, such as creepy_freaks.")]
AgentArgument = Annotated[str, typer.Argument(metavar="AGENT", help=f"The agent to score: {AGENT_HELP}.")]
GameOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--option",
        metavar="KEY=VALUE",
        help="A game option, such as num_players=4 or content=my_pack.toml. May be repeated; see `freaks describe`.",
    ),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
OnlyOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATTERN", help="Only the contests of this name or game, such as horrorclix or '*-2p'. May be repeated."
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="How many processes work at once; 0 keeps all in this one, as a debugger needs. Results are the same.",
        show_default="every core, if the work repays it",
    ),
]
TimeLimitOption = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="For one decision. Importing and compiling do not count."),
]
RayOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on your Ray cluster, at HOST:PORT or auto. It needs no shared disk."),
]
StepsOption = Annotated[int | None, typer.Option(help="How many decisions each run learns from.")]
SettingsOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any training setting. May be repeated.")
]
NetworkOption = Annotated[
    str | None, typer.Option(metavar="MODULE:CLASS", help="A torch module of your own to train.", show_default="ours")
]
AlgorithmOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="ppo, or td for a value of afterstates.", show_default="ppo")
]
OverwriteFlag = Annotated[bool, typer.Option("--overwrite", help="Delete the results in DIR and start again.")]
ReplaceFlag = Annotated[bool, typer.Option("--overwrite", help="Replace the file that you named, if it exists.")]

_WORDS = {"true": True, "false": False, "none": None, "null": None}
_STDOUT, _STDERR = 1, 2
_RESULT: ContextVar[list[str]] = ContextVar("result")


def user_path(text: str) -> Path:
    """The `parser` of every path argument. It expands `~`, which a shell leaves alone in `--out=~/cup`."""
    if not text.startswith("~") and str(Path(text)).startswith("~"):  # as in ./~, which Path shortens
        return Path(text).absolute()
    try:
        return Path(text).expanduser()
    except RuntimeError:
        first, *rest = Path(text).parts
        if rest and not Path(first).is_dir():
            raise typer.BadParameter(f"{text}: there is no user or folder {first}") from None
        return Path(text).absolute()  # a file that is named so


def parse_pairs(pairs: list[str] | None, flag: str = "--option") -> dict[str, Any]:
    """KEY=VALUE arguments as a mapping. A value is JSON if it reads as JSON, and otherwise text."""
    parsed: list[tuple[str, Any]] = []
    for pair in pairs or []:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not key or not equals:
            raise OptionError(f"{flag} takes KEY=VALUE; got '{pair}'")
        if key == "game" and flag == "--option":
            raise OptionError("the game is not an option: give its name as an argument")
        if max(accumulate((letter in "[{") - (letter in "]}") for letter in value), default=0) > MAX_KEY_DEPTH:
            raise OptionError(f"{flag} {key} is nested more than {MAX_KEY_DEPTH} deep")
        try:
            parsed.append((key, _WORDS[value.lower()] if value.lower() in _WORDS else json.loads(value)))
        except ValueError:
            parsed.append((key, value))
        except RecursionError:  # brackets in quotes hid its depth
            raise OptionError(f"{flag} {key} is nested too deeply") from None
    return given_once(parsed, flag)


def given_once(pairs: list[tuple[str, Any]], flag: str) -> dict[str, Any]:
    """A repeated flag's keys and values as a mapping, unless a key comes twice."""
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise OptionError(f"{flag} {key} is given twice")
    return dict(pairs)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """A bar on standard error. Yields `report(done, total, note="")`."""
    console = Console(stderr=True)
    columns = (TextColumn(title, markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    note_column = TextColumn("{task.description}", markup=False)
    with Progress(*columns, note_column, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, note="": bar.update(task, completed=done, total=total, description=note)


def given(**settings: Any) -> dict[str, Any]:
    """The flags that were typed: those that are neither None nor an empty mapping."""
    return {key: value for key, value in settings.items() if value not in (None, {})}


def settings_asked(pairs: list[str] | None, **flags: Any) -> dict[str, Any]:
    """The settings of `--set`, and over them the flags that were typed. A table of options or values is added to."""
    settings, flags = parse_pairs(pairs, "--set"), given(**flags)
    for key in {"options", "vary"} & flags.keys():
        if isinstance(settings.get(key), dict):
            flags[key] = settings[key] | flags[key]
    return settings | flags


def jobs_asked(jobs: int | None, time_limit: float | None = None) -> int | Literal["auto"]:
    """What the --jobs flag means to the Python functions."""
    if jobs == 0 and time_limit is not None:
        raise typer.BadParameter("--time-limit needs a worker process; leave out --jobs 0")
    return "auto" if jobs is None else jobs


def print_json(text: str) -> None:
    """Prints the result of a command that was given `--json`. Nothing else then reaches standard output."""
    _RESULT.get().append(text.rstrip("\n"))


def print_document(kind: str, fields: Mapping[str, Any], version: int = 1) -> None:
    """As `print_json`, for a result with the format `freaks-<kind>`."""
    print_json(json.dumps({"format": f"freaks-{kind}", "format_version": version, **fields}, indent=1))


@contextmanager
def printing_only_json() -> Iterator[None]:
    """Sends all other output to standard error: an agent's, a C library's and a worker process's too."""
    result: list[str] = []
    _RESULT.set(result)
    sys.stdout.flush()
    stdout = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(stdout, _STDOUT)
        os.close(stdout)
        for text in result:
            print(text)


def show(parts: Iterable[ReportItem], folder: Path, as_json: bool, *, kept: bool = True) -> None:
    """Prints a report's tables and, if `folder` is `kept`, where its files are; or else only its JSON file."""
    if as_json:
        print_json((folder / JSON).read_text(encoding="utf-8"))
    else:
        reports = ", ".join(
            sorted(path.name for path in folder.iterdir() if path.stem == "report" or path.suffix == ".csv")
        )
        print_report([*parts, f"\nIn {folder}: {reports}"] if kept else parts)
