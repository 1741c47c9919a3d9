"""The file that follows a game in progress."""

from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Self

from freaks_env import FreaksError
from freaks_env.files import write_atomically
from freaks_experiments.files.new_files import NameTakenError
from freaks_experiments.replays import Replay


class SaveFile:
    """Where a game is saved. It replaces only what it wrote or took up itself, and otherwise moves to a free name.

    Args:
        path: The name that is wanted.
        written: What the file holds, if it exists and may be replaced.

    Attributes:
        path: Where the game was last written, or will first be tried.
    """

    def __init__(self, path: Path, written: bytes | None = None) -> None:
        self.path = path
        self._written = written

    @classmethod
    def taking_up(cls, path: Path) -> Self:
        """For an existing file that is to be written over, as long as nobody else changes it."""
        return cls(path, path.read_bytes())

    def holds(self, replay: Replay) -> bool:
        """Whether this is the replay that was last written."""
        return self._written == replay.to_json().encode()

    def is_untouched(self) -> bool:
        """Whether the file is as this object last wrote it or took it up."""
        return self.path.is_file() and self.path.read_bytes() == self._written

    def write(self, replay: Replay) -> None:
        """Saves the game, unless it is saved and `has_moved_on`. Afterwards `path` is where it went.

        Raises:
            OSError: It is not saved, and the file is as it was.
        """
        data = replay.to_json().encode()
        if self.is_untouched():
            write_atomically(self.path, data)
        elif data != self._written or not self.has_moved_on(replay):
            self.path.parent.mkdir(parents=True, exist_ok=True)  # if a file has its name, that is the disk's fault too
            self._write_under_a_free_name(replay)
        self._written = data

    def has_moved_on(self, replay: Replay) -> bool:
        """Whether the file holds this same game as another program has since played it, such as the browser."""
        with suppress(FreaksError):
            found = Replay.read(self.path)
            same_but_for_play = found.model_copy(update={"actions": replay.actions, "players": replay.players})
            return found != replay and same_but_for_play == replay
        return False

    def _write_under_a_free_name(self, replay: Replay) -> None:
        for number in count(1):
            path = self.path.with_stem(f"{self.path.stem}-{number}") if number > 1 else self.path
            with suppress(NameTakenError):
                replay.write(path)
                self.path = path
                return
