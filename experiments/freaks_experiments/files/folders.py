"""Output folders that hold one piece of work, which the same command takes up again after a kill."""

import json
import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import create_model

from freaks_env import FileFormatError, FreaksError, OptionError
from freaks_env.core import validate
from freaks_env.files import PARTIAL_FILES, Migration, clear_partial_files, read_document, write_document
from freaks_experiments.chat_models import CHAT_LOG, holds_answers, without_limits
from freaks_experiments.files.new_files import require_spared
from freaks_experiments.files.reads import RECORD, keeping_record

_LOCK = ".lock"
_SET_ASIDE = ".freaks-replaced"  # holds overwritten work until the new work ends
_LITTER = (_LOCK, PARTIAL_FILES, ".DS_Store", "Thumbs.db")
_LOG = logging.getLogger("freaks_experiments")


@dataclass(frozen=True)
class WorkFolder:
    """A kind of output folder: a run, a tournament, a sweep or an exploit. Its plan says what work it holds.

    Attributes:
        kind: What messages call it. The plan is in `<kind>.json`.
        version: The `format_version` of the plans that this release writes.
        contents: Patterns for the files that the work writes, such as `best/*.json`. Nothing else is ever deleted.
        migrate: Brings a stored plan up to date, before anything reads or compares it.
        notes: Keys of the plan that are only a record, and may differ when the work is resumed.
        error: What a refusal raises.
        holds_results: Whether the work in a folder has stored anything worth keeping.
    """

    kind: str
    version: int
    contents: tuple[str, ...]
    migrate: Migration | None = None
    notes: tuple[str, ...] = ("release",)
    error: type[FreaksError] = OptionError
    holds_results: Callable[[Path], bool] = lambda folder: True

    def within(self, subfolder: str) -> tuple[str, ...]:
        """Patterns for all its files, where it is a part of other work."""
        return tuple(f"{subfolder}/{pattern}" for pattern in (f"{self.kind}.json", RECORD, CHAT_LOG, *self.contents))

    def plan_path(self, folder: Path) -> Path:
        """Where `folder` keeps its plan."""
        return folder / f"{self.kind}.json"

    def has_plan(self, folder: Path) -> bool:
        """Whether work of this kind was started in `folder`."""
        return self.plan_path(folder).is_file()

    def read_plan(self, folder: Path) -> dict[str, Any]:
        """The stored plan, migrated."""
        return read_document(self.plan_path(folder), self.kind, self.version, self.migrate)

    def resumed_plan(self, folder: Path, overwrite: bool, **types: Any) -> dict[str, Any]:
        """The stored plan, checked to have keys of these types, if there is work to take up; or else an empty one."""
        if overwrite or not self.has_plan(folder):
            return {}
        fields: dict[str, Any] = {key: (kind, ...) for key, kind in types.items()}
        validate(
            create_model("plan", **fields), plan := self.read_plan(folder), self.plan_path(folder), FileFormatError
        )
        return plan

    def write_plan(self, folder: Path, plan: Mapping[str, Any]) -> None:
        """Stores a plan, at the newest version. Call it only inside `claim`."""
        write_document(self.plan_path(folder), self.kind, self.version, plan)

    def entries(self, folder: Path) -> list[Path]:
        """The files and subfolders of the work in `folder`, with the plan last. Other things may lie beside them."""
        names = dict.fromkeys(pattern.partition("/")[0] for pattern in (RECORD, CHAT_LOG, *self.contents))
        return [path for path in (*(folder / name for name in names), self.plan_path(folder)) if os.path.lexists(path)]

    def writes(self, folder: Path, path: Path) -> bool:
        """Whether work in `folder` has or will have a file or a folder at this path."""
        real, home = path.parent.resolve() / path.name, folder.resolve()
        if not real.is_relative_to(home):
            return home.is_relative_to(real)
        return real == home or self._is_own(real.relative_to(home), or_folder=True)

    def require_spared(self, folder: Path, inputs: Iterable[Path]) -> None:
        """Refuses to overwrite the work in `folder` if one of these files would go with it."""
        require_spared(inputs, _everything_in(self.entries(folder)))

    def say_nothing_was_done(self, folder: Path, work: str = "no new game was played") -> None:
        """Warns that results are those stored, since no digest can follow all that an agent may rest on."""
        _LOG.warning(
            f"{folder}: this {self.kind} was finished already, so {work} and its stored results stand. "
            "If an agent has changed since, add --overwrite"
        )

    @contextmanager
    def claim(
        self,
        folder: Path,
        plan: Mapping[str, Any],
        overwrite: bool,
        *,
        resume: bool = True,
        inputs: Iterable[Path] = (),
    ) -> Iterator[bool]:
        """Locks a folder for this process. The system lets go of the lock if the process dies.

        Args:
            folder: A new or empty folder, or one that holds work of this kind.
            plan: The work to do, as JSON data. It is stored when the work starts afresh.
            overwrite: Replace any work that is there. It is put back if the new work fails before it has any results.
            resume: Take up work that is there, if its plan is the same. If false, such a folder is refused.
            inputs: The files that the new work reads. Overwriting one is refused.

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
            if not self.has_plan(folder):
                self._move(folder / _SET_ASIDE, folder)  # after a kill between the old plan and the new
            if (was_begun := self.has_plan(folder)) and overwrite:
                self.require_spared(folder, inputs)
                self._require_only_own_files(folder)
            elif was_begun and resume:
                self._require_same_plan(folder, plan)
            elif was_begun:
                advice = "pass --resume to go on, or --overwrite to replace it"
                raise self.error(f"{folder}: holds a {self.kind} already; {advice}")
            _remove(folder / _SET_ASIDE)
            for each in (folder, *_everything_in(self.entries(folder))):
                if each.is_dir():
                    clear_partial_files(each)
            with self._set_aside(folder) if was_begun and overwrite else nullcontext():
                if is_fresh := overwrite or not was_begun:
                    self.write_plan(folder, plan)
                with keeping_record(folder, self.error):
                    yield is_fresh

    @contextmanager
    def _set_aside(self, folder: Path) -> Iterator[None]:
        """Some mistakes show only in play, such as an opponent that raises, and those must not cost the old work."""
        (aside := folder / _SET_ASIDE).mkdir()
        self._move(folder, aside)
        try:
            yield
        except Exception:
            if not self.holds_results(folder) and not holds_answers(folder):
                for path in self.entries(folder):
                    _remove(path)
                self._move(aside, folder)
            _remove(aside)
            raise
        except KeyboardInterrupt:
            _remove(aside)
            raise
        _remove(aside)

    def _move(self, source: Path, target: Path) -> None:
        for path in self.entries(source):
            path.rename(target / path.name)

    def _require_usable(self, folder: Path, overwrite: bool) -> None:
        if folder.exists() and not folder.is_dir():
            raise self.error(f"{folder}: is a file; a {self.kind} needs a folder")
        if not self.has_plan(folder):
            has_others = any(not each.name.startswith(".") for each in folder.glob("*"))
            if has_others and not self.has_plan(folder / _SET_ASIDE):
                raise self.error(f"{folder}: holds other files, and no {self.kind}; choose a new or empty folder")
        elif overwrite and not self._plan_begins_as_ours(folder):
            # Another tool's file of this name must not let `overwrite` empty the folder.
            read_document(self.plan_path(folder), self.kind, self.version)

    def _plan_begins_as_ours(self, folder: Path) -> bool:
        """True even of a plan that is damaged further on."""
        with self.plan_path(folder).open("rb") as file:
            return b"".join(file.read(200).split()).startswith(f'{{"format":"freaks-{self.kind}"'.encode())

    def _require_only_own_files(self, folder: Path) -> None:
        for path in _everything_in(self.entries(folder)):
            is_kept = path.is_file() and not path.is_symlink() and _SET_ASIDE not in path.parts
            if is_kept and not any(map(path.match, _LITTER)) and not self._is_own(path.relative_to(folder)):
                raise self.error(f"{path}: is no part of the {self.kind}, and overwriting would delete it; move it")

    def _is_own(self, path: Path, or_folder: bool = False) -> bool:
        patterns = (pattern.split("/") for pattern in (f"{self.kind}.json", RECORD, CHAT_LOG, *self.contents))
        return any(
            all(map(fnmatchcase, path.parts, parts)) and (or_folder or len(parts) == len(path.parts))
            for parts in patterns
        )

    def _require_same_plan(self, folder: Path, plan: Mapping[str, Any]) -> None:
        stored, asked = (
            {key: without_limits(value) for key, value in each.items() if key not in self.notes}
            for each in (self.read_plan(folder), json.loads(json.dumps(plan)))
        )
        if change := _first_change(stored, asked, self.kind):
            advice = "resume it as it was, choose another folder, or add --overwrite"
            raise self.error(f"{folder}: holds a different {self.kind} ({change}); {advice}")


def _everything_in(paths: Iterable[Path]) -> Iterator[Path]:
    """These, and all that lies within them. Links are not followed."""
    for path in paths:
        yield path
        if path.is_dir() and not path.is_symlink():
            yield from _everything_in(path.iterdir())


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
