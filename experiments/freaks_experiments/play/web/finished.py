"""Which saved games are finished. Only playing a game through tells that, so the answer is kept between starts."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from freaks_env import FileFormatError
from freaks_env.files import read_document, write_document
from freaks_experiments.play.web.replay_files import ReplayFile

_NAME, _KIND, _VERSION = ".finished", "finished-games", 1


class FinishedGames:
    """A note in a folder of saves. It holds nothing that the games do not, so it may be lost, or fail to be written.

    Args:
        folder: The saves.
    """

    def __init__(self, folder: Path) -> None:
        self._path, self._keys = folder / _NAME, set[str]()
        with suppress(FileFormatError, KeyError, TypeError):
            self._keys = set(map(str, read_document(self._path, _KIND, _VERSION)["files"]))

    def __contains__(self, file: ReplayFile) -> bool:
        return _key(file) in self._keys

    def replace(self, files: Iterable[ReplayFile]) -> None:
        """Notes that these are all the files that are known to be finished."""
        if (keys := set(map(_key, files))) != self._keys:
            self._keys = keys
            with suppress(OSError):
                write_document(self._path, _KIND, _VERSION, {"files": sorted(keys)})


def _key(file: ReplayFile) -> str:
    return f"{file.path.name} {file.size} {file.changed_ns}"
