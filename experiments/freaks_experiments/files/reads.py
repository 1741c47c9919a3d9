"""Notes the files and modules that a user's agent really opens, so that work is not resumed once one has changed.

No reading of an agent's code can find a name that it computes, but Python tells an audit hook of every `open`.
"""

import hashlib
import os
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.util import find_spec, source_from_cache
from pathlib import Path
from threading import RLock, current_thread, main_thread
from traceback import walk_stack
from types import CodeType
from typing import Any, NamedTuple

from freaks_env import FileFormatError, FreaksError
from freaks_env.files import read_document, write_document

RECORD = "agent-files.json"
OUR_PACKAGES = {"freaks_env", "freaks_agents", "freaks_experiments"}
INSTALL_FOLDERS = {"site-packages", "dist-packages"}

_KIND, _VERSION = "agent-files", 1
_WRITTEN, _MISSING = "written by an agent", "missing"  # in place of a file's digest
_WRITING = os.O_WRONLY | os.O_RDWR
_NOT_A_USERS = (
    *(sysconfig.get_path("stdlib"), "/dev/", "/etc/", "/proc/", "/run/", "/sys/", "/usr/share/", "<frozen"),
    *(folder + os.sep for name in OUR_PACKAGES for folder in find_spec(name).submodule_search_locations),  # type: ignore[union-attr]
)
_READING_FOR_THEMSELVES = ("numba", "freaks_env._engine", "linecache")  # compile caches, and lines for a traceback
_CALLING_AGENTS = ("freaks_agents.seats", "freaks_agents.factory")


class Opening(NamedTuple):
    """A file that an agent opened, by its absolute path, and the user's functions that were under way."""

    path: str
    is_written: bool
    functions: frozenset[tuple[str, str]] = frozenset()


def fingerprints(files: Iterable[Path]) -> dict[str, str]:
    """A digest of each file that no agent has written to, by its path, from the working folder if it lies there."""
    here, paths = Path.cwd(), (Path(path) for path in sorted(map(os.path.abspath, files)) if path not in _written)
    return {str(path.relative_to(here) if path.is_relative_to(here) else path): _fingerprint(path) for path in paths}


def first_changed(stored: Mapping[str, str], folder: str | None = None) -> str | None:
    """The first of these files to have another digest now.

    Args:
        stored: Their digests, by path.
        folder: The working folder at that time. What lay in it is looked for in today's first, as a project may move.
    """
    for name, digest in stored.items():
        path = Path(name)
        if folder and path.is_relative_to(folder) and path.relative_to(folder).exists():
            path = path.relative_to(folder)
        if digest != _WRITTEN and _fingerprint(path) != digest:
            return str(path)
    return None


def read_by(functions: Iterable[CodeType]) -> set[Path]:
    """The files that these functions have read so far, in this process or its workers."""
    return {Path(path) for code in functions for path in _read_by.get(_key(code), ())}


def expect(files: Iterable[Path]) -> None:
    """Adds files to the record that is kept next: an agent may have read them already, or read them in C."""
    _expected.update(map(os.path.abspath, files))


@contextmanager
def keeping_record(folder: Path, error: type[FreaksError]) -> Iterator[None]:
    """Refuses the work in a folder if a file in its record has changed. Then adds all that agents open meanwhile."""
    expected, record = sorted(_expected), _Record(folder)
    _expected.clear()
    if changed := first_changed(record.files, record.working_folder):
        raise error(
            f"{folder}: an agent has changed, since {changed}, which it reads, has another digest; put that file back, "
            f"choose another folder, or add --overwrite. If it has no bearing on play, delete its line in {RECORD}"
        )
    _written.update(path for path, digest in record.files.items() if digest == _WRITTEN)
    for path in expected:
        record.add(Opening(path, path in _written))
    _listeners.append(record)
    try:
        yield
    finally:
        _listeners.remove(record)


@contextmanager
def collecting() -> Iterator[set[Opening]]:
    """For a worker: yields a set that gathers what agents open, to be given to `note` in the parent."""
    _listeners.append(found := set[Opening]())
    try:
        yield found
    finally:
        _listeners.pop()


def note(openings: Iterable[Opening]) -> None:
    """Takes in what agents have opened."""
    with _noting:
        for opening in sorted(openings, key=lambda each: not each.is_written):
            _remember(opening)
            for listener in _listeners:
                listener.add(opening)


class _Record:
    """A folder's `RECORD`. It is written at each new file, and so before any result that rests on that file."""

    def __init__(self, folder: Path) -> None:
        self._path, self._here = folder.absolute() / RECORD, str(Path.cwd())
        stored = read_document(self._path, _KIND, _VERSION) if self._path.exists() else {}
        self.files: dict[str, str] = stored.get("files", {})
        self.working_folder: str = stored.get("working_folder", self._here)
        if not isinstance(self.files, dict) or not isinstance(self.working_folder, str):
            raise FileFormatError(f"{self._path}: is damaged")

    def add(self, opening: Opening) -> None:
        name = path = Path(opening.path)
        if path.is_relative_to(self._here) and (moved := self.working_folder / path.relative_to(self._here)) != path:
            name = moved if str(moved) in self.files else path
        known = self.files.get(str(name))
        if known == _WRITTEN or (known and not opening.is_written) or path.is_relative_to(self._path.parent):
            return
        if opening.functions and opening.path in _written and not known:  # scratch files would fill the record
            return
        self.files[str(name)] = _WRITTEN if opening.path in _written else _fingerprint(path)
        write_document(self._path, _KIND, _VERSION, {"working_folder": self.working_folder, "files": self.files})


_listeners: list[_Record | set[Opening]] = []
_read_by = defaultdict[tuple[str, str], set[str]](set)
_written, _expected, _noting = set[str](), set[str](), RLock()


def _remember(opening: Opening) -> None:
    if opening.is_written:
        _written.add(opening.path)
    for function in () if opening.is_written else opening.functions:
        _read_by[function].add(opening.path)


def _key(code: CodeType) -> tuple[str, str]:
    return code.co_filename, code.co_qualname


def _fingerprint(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():  # a pipe must not be drained
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return _MISSING


@lru_cache(maxsize=4096)
def _is_users(path: str) -> bool:
    return not path.startswith(_NOT_A_USERS) and INSTALL_FOLDERS.isdisjoint(path.split(os.sep))  # noqa: PTH206


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "sqlite3.connect") or not isinstance(arguments[0], str | bytes | os.PathLike):
        return
    try:
        path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
        path = source_from_cache(path) if "__pycache__" in path else path
    except (OSError, ValueError):
        return
    if not _is_users(path):
        return
    functions, is_agents = set[tuple[str, str]](), current_thread() is not main_thread()  # an agent may start threads
    for frame, _ in walk_stack(sys._getframe(1)):
        module = str(frame.f_globals.get("__name__"))
        if module == __name__ or (not functions and module.startswith(_READING_FOR_THEMSELVES)):
            return
        if functions and module in _CALLING_AGENTS:
            is_agents = True
            break
        is_agents &= module.partition(".")[0] not in OUR_PACKAGES
        if _is_users(frame.f_code.co_filename):
            functions.add(_key(frame.f_code))
    opening = Opening(path, event != "open" or bool(arguments[2] & _WRITING), frozenset(functions))
    if is_agents and functions:
        note([opening])
    elif not opening.is_written:  # a script may call its agent's loader itself, and fill a cache
        _remember(opening)


sys.addaudithook(_on_event)
