"""Writing a file for the user without replacing one of theirs."""

from pathlib import Path

from freaks_env import FreaksError
from freaks_env.files import write_atomically


class NameTakenError(FreaksError):
    """Something already has the name that a new file was to get."""


def require_free(path: Path, overwrite: bool = False) -> None:
    """Raises `NameTakenError` if `path` is a folder, or exists and is not to be overwritten."""
    if path.is_dir():
        raise NameTakenError(f"{path}: is a folder; name a file")
    if not overwrite and (path.exists() or path.is_symlink()):
        raise NameTakenError(f"{path}: exists already; choose another name, or add --overwrite")


def write_new(path: Path, data: bytes, overwrite: bool = False) -> None:
    """Writes a file atomically, making its folder if need be. Only with `overwrite` does it replace one."""
    require_free(path, overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not overwrite:
        path.touch(exist_ok=False)  # takes the name, so that two processes cannot both find it free
    try:
        write_atomically(path, data)
    except BaseException:
        if not overwrite:
            path.unlink()
        raise
