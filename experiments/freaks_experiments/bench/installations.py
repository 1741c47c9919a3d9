"""Installed copies of the package, this one and an earlier release, and the processes that run them."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from freaks_env import FreaksError, OptionError
from freaks_env.files import read_toml
from freaks_experiments.bench import tasks
from freaks_experiments.bench.timing import OURS

RELEASE = "earlier release"
FREAKS = ("-m", "freaks_experiments")

Process = subprocess.Popen[str]


@dataclass(frozen=True)
class Installation:
    """A copy of the package. By default it is this one.

    Attributes:
        suite: What its rows are called.
        python: Its interpreter.
        settings: Environment variables for its processes.
        version: Its version, if that is known and it is not this copy.
    """

    suite: str = OURS
    python: str = sys.executable
    settings: Mapping[str, str] = field(default_factory=dict)
    version: str | None = None

    @contextmanager
    def running(self, *arguments: object) -> Iterator[Process]:
        """Its Python with these arguments, and with pipes in and out. The process does not outlast the block."""
        command = [self.python, "-P", *map(str, arguments)]  # -P, or a checkout that we stand in would be imported
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 1}
        with subprocess.Popen(command, env={**os.environ, **self.settings}, encoding="utf-8", **pipes) as process:
            try:
                yield process
            finally:
                process.kill()


def output_of(process: Process) -> str:
    """All that a process prints, once it has ended well."""
    output, _ = process.communicate()
    if process.returncode:
        raise failure_of(process)
    return output


def line_from(process: Process) -> str:
    """The next line that a process prints. There must be one."""
    assert process.stdout is not None
    if not (line := process.stdout.readline()):
        raise failure_of(process)
    return str(line)


def failure_of(process: Process) -> FreaksError:
    """The error for a process that ended too soon. It has printed its own reason."""
    return FreaksError(f"a process that was being timed ended with status {process.wait()}: {process.args!r:.200}")


def release_at(path: Path) -> Installation:
    """The copy in a virtual environment, given as its folder or its Python; or in a folder of packages or sources."""
    path = path.absolute()
    for python in (path, path / "bin" / "python", path / "Scripts" / "python.exe"):
        if python.is_file():
            settings = {"PYTHONPATH": ""}
            asking = "import freaks_env; print(freaks_env.__version__)"
            with Installation(RELEASE, str(python), settings).running("-c", asking) as process:
                return Installation(RELEASE, str(python), settings, output_of(process).strip())
    if not (path / "freaks_env").is_dir():
        raise OptionError(f"--against: {path} is neither a Python, a virtual environment nor a folder with freaks_env")
    roots = os.pathsep.join(str(path / root) for root in ("", "agents", "experiments"))
    version = next((each.version for each in distributions(name="freaks-env", path=[str(path)])), None)
    if (project := path / "pyproject.toml").is_file():  # a checkout
        version = read_toml(project).get("project", {}).get("version")
    return Installation(RELEASE, settings={"PYTHONPATH": roots}, version=version)


def remote_task(
    workers: Sequence[Process], task: Callable[..., tasks.Advance], *arguments: Any
) -> tasks.Advance | None:
    """A task that all these processes of `tasks` do at once, and whose decisions add up. None if they cannot."""
    request = json.dumps([task.__name__, *arguments])

    def ask() -> list[Any]:
        for worker in workers:
            print(request, file=worker.stdin)
        return [json.loads(line_from(worker)) for worker in workers]

    def advance() -> tuple[int, float]:
        decisions, seconds = zip(*ask(), strict=True)
        return sum(decisions), sum(seconds) / len(workers)

    return advance if all(ask()) else None
