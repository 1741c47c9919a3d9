"""Listing the replay files of a folder, without reading or playing any of them twice."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from freaks_env import FreaksError, OptionError
from freaks_env.files import read_text
from freaks_experiments.play.web.limits import MAX_BODY_BYTES, MAX_STEPS
from freaks_experiments.replays import Replay, is_over
from freaks_experiments.reports.printable import printable

_FILES_REMEMBERED = 8192


class Outcome(NamedTuple):
    """Where a replay ends.

    Attributes:
        decider: The seat that is due, or None at a draw.
        result: Each seat's share of the win, or None if the game is unfinished.
    """

    decider: int | None
    result: list[float] | None


class ReplayFile(NamedTuple):
    """A file as it stood when its folder was listed.

    Attributes:
        path: Where it is.
        changed_ns: When it was last written.
        size: In bytes.
    """

    path: Path
    changed_ns: int
    size: int

    def replay(self) -> Replay | None:
        """What it holds, or None if that is no replay."""
        return _replay(self)

    def outcome(self) -> Outcome | None:
        """Where it ends, or None if it cannot be played."""
        return outcome if isinstance(outcome := _outcome(self), Outcome) else None

    def fault(self) -> str | None:
        """Its name and why it cannot be played, if it cannot."""
        return fault if isinstance(fault := _outcome(self), str) else None


def list_files(source: Path) -> list[ReplayFile]:
    """The JSON files of a folder in the order of their names, or the one file that `source` is."""
    found = []
    for path in [source] if source.is_file() else sorted(source.glob("*.json")):
        try:
            status = path.stat()
        except OSError:  # gone since it was listed
            continue
        found.append(ReplayFile(path, status.st_mtime_ns, status.st_size))
    return found


def read_replay(path: Path) -> Replay:
    """A replay file of a size that the server takes."""
    with hiding_the_folder_of(path):
        return Replay.from_json(read_text(path, 4 * MAX_BODY_BYTES), path)


@contextmanager
def hiding_the_folder_of(path: Path) -> Iterator[None]:
    """Errors within give this file's or folder's name, and not where it lies."""
    try:
        yield
    except FreaksError as error:
        raise type(error)(str(error).replace(str(path), path.name)) from None


@lru_cache(_FILES_REMEMBERED)
def _replay(file: ReplayFile) -> Replay | None:
    try:
        return read_replay(file.path)
    except FreaksError:
        return None


@lru_cache(_FILES_REMEMBERED)
def _outcome(file: ReplayFile) -> Outcome | str:
    try:
        replay = file.replay() or read_replay(file.path)
        if len(replay.actions) > MAX_STEPS:
            raise OptionError(f"has more than {MAX_STEPS:,} actions, the server's limit")
        env = replay.play_out()
    except FreaksError as error:
        return printable(f"{file.path.name}: {str(error).removeprefix(f'{file.path.name}: ')}")
    result = env.position.shares[: env.game.num_players].tolist() if is_over(env) else None
    return Outcome(None if env.draw else env.seat_of(env.agent_selection), result)
