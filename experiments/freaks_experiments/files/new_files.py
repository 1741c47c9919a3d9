"""Writing a file for the user without replacing one of theirs."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from freaks_env import FreaksError, OptionError
from freaks_env.files import expand_home, write_atomically

_TAKEN = "exists already; choose another name, or add --overwrite"


class NameTakenError(FreaksError):
    """Something already has the name that a new file was to get."""


def require_free(path: Path, overwrite: bool = False, inputs: Iterable[Path] = ()) -> None:
    """Refuses the name of a folder, of one of `inputs`, or of a file that is not to be overwritten."""
    if path.is_dir():
        raise NameTakenError(f"{path}: is a folder; name a file")
    if (folder := next((each for each in path.parents if each.exists()), None)) and not folder.is_dir():
        raise OptionError(f"{path}: cannot be made, since {folder} is a file")
    if path.exists() or path.is_symlink():
        require_spared(inputs, [path])
        if not overwrite:
            raise NameTakenError(f"{path}: {_TAKEN}")


def require_spared(inputs: Iterable[Path], doomed: Iterable[Path]) -> None:
    """Raises `OptionError` if replacing `doomed` would take away one of `inputs`, or a link that leads to it."""
    nodes = {(status.st_dev, status.st_ino) for status in map(os.lstat, doomed)}
    for path in inputs:
        if not nodes.isdisjoint(_nodes_leading_to(path)):
            raise OptionError(f"{path}: is read by this work, which would replace it; write somewhere else")


def _nodes_leading_to(path: Path) -> Iterator[tuple[int, int]]:
    path = expand_home(path)
    with suppress(OSError, ValueError):
        yield from ((status.st_dev, status.st_ino) for status in (path.stat(), *map(os.lstat, (path, *path.parents))))


def write_new(path: Path, data: bytes, overwrite: bool = False) -> None:
    """Writes a file atomically, making its folder if need be. Only with `overwrite` does it replace one."""
    require_free(path, overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        write_atomically(path, data, replace=overwrite)
    except FileExistsError:
        raise NameTakenError(f"{path}: {_TAKEN}") from None
