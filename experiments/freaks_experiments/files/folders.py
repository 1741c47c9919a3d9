"""Output folders that hold one piece of work, which the same command takes up again after a kill."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from freaks_env import FreaksError, OptionError
from freaks_env.files import read_document, write_document

_LOCK = ".lock"


@contextmanager
def locked(folder: Path, kind: str, error: type[FreaksError] = OptionError) -> Iterator[None]:
    """Keeps a second process out. The system lets go of the lock if this one dies."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise error(f"{folder}: another process is at work on this {kind}") from None
    with lock:
        yield


def remove(folder: Path, names: Iterable[str]) -> None:
    for path in (folder / name for name in names):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


@dataclass(frozen=True)
class WorkFolder:
    """A kind of folder. Its plan is in `<kind>.json`."""

    kind: str
    version: int
    contents: tuple[str, ...]  # all that overwriting deletes

    def plan_path(self, folder: Path) -> Path:
        return folder / f"{self.kind}.json"

    def read_plan(self, folder: Path) -> dict[str, Any]:
        return read_document(self.plan_path(folder), self.kind, self.version)

    @contextmanager
    def claim(self, folder: Path, plan: Mapping[str, Any], overwrite: bool) -> Iterator[None]:
        """Locks a folder that is new, holds this same plan, or may be overwritten."""
        if folder.exists() and not folder.is_dir():
            raise OptionError(f"{folder}: is a file; a {self.kind} needs a folder")
        if self.plan_path(folder).exists():
            self.read_plan(folder)  # another tool's file of this name must not let `overwrite` empty the folder
        elif any(not each.name.startswith(".") for each in folder.glob("*")):
            raise OptionError(f"{folder}: holds other files, and no {self.kind}; choose a new or empty folder")
        with locked(folder, self.kind):
            if overwrite:
                remove(folder, self.contents)
            elif self.plan_path(folder).exists():
                self._require_same_plan(folder, plan)
            write_document(self.plan_path(folder), self.kind, self.version, plan)
            yield

    def _require_same_plan(self, folder: Path, plan: Mapping[str, Any]) -> None:
        if change := _first_change(self.read_plan(folder), json.loads(json.dumps(plan)), self.kind):
            raise OptionError(
                f"{folder}: holds a different {self.kind} ({change}); choose another folder, or add --overwrite"
            )


def _first_change(old: Any, new: Any, where: str) -> str | None:
    if old == new:
        return None
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(old.get(key), new.get(key), f"{where}, {key}") for key in {**old, **new}]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        parts = [(*pair, f"{where}, {_label(pair[0], at)}") for at, pair in enumerate(zip(old, new, strict=True))]
    else:
        return f"{where.partition(', ')[2]}: was {_brief(old)}, is now {_brief(new)}"
    return next(filter(None, (_first_change(*part) for part in parts)), None)


def _label(item: Any, at: int) -> str:
    return str(item.get("name", f"#{at + 1}")) if isinstance(item, dict) else f"#{at + 1}"


def _brief(value: Any) -> str:
    if isinstance(value, list):
        value = [_label(item, at) if isinstance(item, dict) else item for at, item in enumerate(value)]
    return f"{value!r:.100}"
