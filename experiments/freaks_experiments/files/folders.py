"""Output folders that hold one piece of work, which the same command takes up again after a kill."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from freaks_env import FreaksError, OptionError
from freaks_env.files import PARTIAL_FILES, Migration, read_document, write_document

_LOCK = ".lock"


def folder_path(given: str | Path) -> Path:
    """A path as a user gave it, with `~` for the home folder."""
    return Path(os.path.expanduser(given))  # noqa: PTH111 (pathlib's raises on an unknown user)


@dataclass(frozen=True)
class WorkFolder:
    """A kind of output folder: a run, a tournament, a sweep or an exploit. Its plan says what work it holds.

    Attributes:
        kind: What messages call it. The plan is in `<kind>.json`.
        version: The `format_version` of the plans that this release writes.
        contents: The files and folders that overwriting deletes. Nothing else is ever touched.
        migrate: Brings a stored plan up to date, before anything reads or compares it.
        notes: Keys of the plan that are only a record, and may differ when the work is resumed.
        error: What a refusal raises.
    """

    kind: str
    version: int
    contents: tuple[str, ...]
    migrate: Migration | None = None
    notes: tuple[str, ...] = ("release",)
    error: type[FreaksError] = OptionError

    def plan_path(self, folder: Path) -> Path:
        """Where `folder` keeps its plan."""
        return folder / f"{self.kind}.json"

    def has_plan(self, folder: Path) -> bool:
        """Whether work of this kind was started in `folder`."""
        return self.plan_path(folder).is_file()

    def read_plan(self, folder: Path) -> dict[str, Any]:
        """The stored plan, migrated."""
        return read_document(self.plan_path(folder), self.kind, self.version, self.migrate)

    def write_plan(self, folder: Path, plan: Mapping[str, Any]) -> None:
        """Stores a plan, at the newest version. Call it only inside `claim`."""
        write_document(self.plan_path(folder), self.kind, self.version, plan)

    @contextmanager
    def claim(self, folder: Path, plan: Mapping[str, Any], overwrite: bool, *, resume: bool = True) -> Iterator[bool]:
        """Locks a folder for this process. The system lets go of the lock if the process dies.

        Args:
            folder: A new or empty folder, or one that holds work of this kind.
            plan: The work to do, as JSON data. It is stored when the work starts afresh.
            overwrite: Delete any work that is there.
            resume: Take up work that is there, if its plan is the same. If false, such a folder is refused.

        Yields:
            True if the work starts afresh, and False if it is resumed.
        """
        self._require_usable(folder, overwrite)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / _LOCK).acquire(timeout=0)
        except Timeout:
            raise self.error(f"{folder}: another process is at work on this {self.kind}") from None
        with lock:
            if is_fresh := overwrite or not self.has_plan(folder):
                for name in self.contents:
                    _remove(folder / name)
                self.write_plan(folder, plan)
            elif resume:
                self._require_same_plan(folder, plan)
            else:
                advice = "pass --resume to go on, or --overwrite to replace it"
                raise self.error(f"{folder}: holds a {self.kind} already; {advice}")
            for partial in folder.rglob(PARTIAL_FILES):
                partial.unlink()
            yield is_fresh

    def _require_usable(self, folder: Path, overwrite: bool) -> None:
        if folder.exists() and not folder.is_dir():
            raise self.error(f"{folder}: is a file; a {self.kind} needs a folder")
        if not self.has_plan(folder):
            if any(not each.name.startswith(".") for each in folder.glob("*")):
                raise self.error(f"{folder}: holds other files, and no {self.kind}; choose a new or empty folder")
        elif overwrite and not self._plan_begins_as_ours(folder):
            # Another tool's file of this name must not let `overwrite` empty the folder.
            read_document(self.plan_path(folder), self.kind, self.version)

    def _plan_begins_as_ours(self, folder: Path) -> bool:
        """True of a plan that was cut short at any point."""
        ours = f'{{"format":"freaks-{self.kind}"'.encode()
        with self.plan_path(folder).open("rb") as file:
            return ours.startswith(b"".join(file.read(200).split())[: len(ours)])

    def _require_same_plan(self, folder: Path, plan: Mapping[str, Any]) -> None:
        stored, asked = (
            {key: value for key, value in each.items() if key not in self.notes}
            for each in (self.read_plan(folder), json.loads(json.dumps(plan)))
        )
        if change := _first_change(stored, asked, self.kind):
            advice = "resume it as it was, choose another folder, or add --overwrite"
            raise self.error(f"{folder}: holds a different {self.kind} ({change}); {advice}")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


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
