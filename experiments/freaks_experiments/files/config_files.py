"""What all configs share: a version, and paths that count from the file's own folder."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from freaks_agents.names import PathName, chat_name_of, is_path, parse_agent
from freaks_env import OptionError
from freaks_env.core import key_of
from freaks_env.files import Migration, check_typed_version, read_toml

_UNVERSIONED = 2  # for good, so that a file without a version never changes its meaning

_FILE_OPTIONS = ("content", "positions")


def read_config(path: Path, version: int, migrate: Migration | None = None) -> dict[str, Any]:
    """A TOML file's settings, with our spelling of their keys.

    Args:
        path: The file.
        version: The newest `format_version` that the caller reads. A file that gives none has version 2.
        migrate: Brings the settings up to date, given the file's version.
    """
    typed = read_toml(path)
    settings = {key_of(key): value for key, value in typed.items()}
    if len(settings) < len(typed):
        raise OptionError(f"{path}: gives a setting twice, in two spellings")
    found = check_typed_version(path, settings.pop("format_version", _UNVERSIONED), version)
    return migrate(settings, found) if migrate else settings


def _beside(file: Path, path: str) -> str:
    return path if file.parent == Path() or path.startswith("~") else str(file.parent / path)


def agent_beside(file: Path, spec: str) -> str:
    """An agent as seen from the working folder. A path keeps a separator, which is what marks it as one."""
    if chat := chat_name_of(spec):
        files = chat.settings.model_dump(include={"prompt", "log"}, exclude_none=True)
        return str(
            replace(chat, settings=chat.settings.changed({key: _beside(file, each) for key, each in files.items()}))
        )
    if not is_path(spec):
        return spec
    if isinstance(name := parse_agent(spec), PathName) and name.used_by:
        return f"{name.used_by}@{agent_beside(file, str(PathName(name.path)))}"
    return moved if is_path(moved := _beside(file, spec)) else moved + os.sep


def pack_files(*options: Mapping[str, Any]) -> Iterator[Path]:
    """The content packs and files of positions that these sets of a game's options name by path."""
    named = (value for each in options for key, value in each.items() if key_of(key) in _FILE_OPTIONS)
    return (Path(value) for value in named if isinstance(value, str | os.PathLike))


def options_beside(file: Path, options: Mapping[str, Any]) -> dict[str, Any]:
    """A game's options, with the path of any pack or positions as seen from the working folder."""
    return {
        key: _beside(file, value) if key_of(key) in _FILE_OPTIONS and isinstance(value, str) else value
        for key, value in options.items()
    }
