"""Reading files as people really save them, and writing files so that a crash never leaves half of one."""

import io
import json
import os
import re
import sys
import time
import tomllib
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from freaks_env.errors import FileFormatError, FreaksError

MAX_TOML_BYTES = 1 << 20
MAX_JSON_BYTES = 64 << 20
MAX_KEY_DEPTH = 32
MAX_VALUES = 20_000
PARTIAL_FILES = f".*.{'[0-9a-f]' * 8}.partial"  # matches what a kill in mid-write leaves behind

Migration = Callable[[dict[str, Any], int], dict[str, Any]]
"""Takes a stored document and its `format_version`, and returns it as this release would have written it."""

# tomllib's time and memory grow with the square of a dotted key's length.
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_DEPTH}}}""")
_NESTED = (Mapping, list, tuple)
_WINDOWS_FILE_IN_USE = (5, 32)
_WAITS_FOR_A_READER = (0.01, 0.05, 0.2, 0.5, 1, 3)  # seconds


def expand_home(path: str | os.PathLike[str]) -> Path:
    """A path as a user gave it, with `~` for the home folder. A name such as `~draft`, which is no user's, stays."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises on such a name)


def read_text(path: Path, max_bytes: int) -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file, without its byte-order mark and with plain line ends.

    Raises:
        FileFormatError: The file cannot be read, is longer than `max_bytes`, or is in another encoding.
    """
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise FileFormatError(f"{path}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise FileFormatError(f"{str(path)!r}: cannot be read: {error}") from None
    if len(raw) > max_bytes:
        raise FileFormatError(f"{path}: is larger than the limit of {max_bytes:,} bytes")
    try:
        return io.TextIOWrapper(io.BytesIO(raw), json.detect_encoding(raw)).read().lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise FileFormatError(f"{path}: line {line} is not UTF-8 or UTF-16 text; save it as UTF-8") from None


def read_toml(path: Path) -> dict[str, Any]:
    """The tables of a TOML file of at most `MAX_TOML_BYTES`, whose dotted keys have at most `MAX_KEY_DEPTH` parts."""
    text = read_text(path, MAX_TOML_BYTES).replace("\u00a0", " ")  # no-break spaces come with pasted text
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise FileFormatError(f"{path}: line {line} has a key of more than {MAX_KEY_DEPTH} parts with dots between")
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "; it holds curly quotes, where TOML needs straight ones" if {"“", "”"} & set(text) else ""
        hint = "; delete the lines of ``` that a Markdown page puts round it" if text.startswith("```") else hint
        raise FileFormatError(f"{path}: is not valid TOML: {error}{hint}") from None
    check_extent(tables, path, FileFormatError)
    return tables


def check_extent(data: object, source: object, error: type[FreaksError]) -> None:
    """Refuses settings that are too many or too deep to validate quickly, or hold a number of over 64 bits."""
    level, count = [data], 0
    for _ in range(MAX_KEY_DEPTH + 2):
        parents = [each.values() if isinstance(each, Mapping) else each for each in level if isinstance(each, _NESTED)]
        count += sum(map(len, parents))
        if count > MAX_VALUES:
            raise error(f"{source}: holds more than the limit of {MAX_VALUES:,} values")
        level = [child for parent in parents for child in parent]
        if any(isinstance(each, int) and each.bit_length() > 64 for each in level):
            raise error(f"{source}: holds a number of more than 64 bits")
    if level:
        raise error(f"{source}: is nested more than {MAX_KEY_DEPTH} deep")


def read_document(path: Path, kind: str, version: int, migrate: Migration | None = None) -> dict[str, Any]:
    """The body of a JSON file that `write_document` wrote.

    Args:
        path: The file.
        kind: What it should hold, such as "run".
        version: The newest `format_version` that the caller reads.
        migrate: Brings the body up to date. It is called for every version, the newest included.

    Raises:
        FileFormatError: The file is damaged, of another kind, or from a newer release.
    """
    return parse_document(read_text(path, MAX_JSON_BYTES), path, kind, version, migrate)


def parse_document(
    text: str | bytes, source: object, kind: str, version: int, migrate: Migration | None = None
) -> dict[str, Any]:
    """As `read_document`, for what such a file holds. `source` is what errors call it."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FileFormatError(f"{source}: is damaged or not JSON: {error}") from None
    if not isinstance(document, dict) or document.pop("format", None) != f"freaks-{kind}":
        raise FileFormatError(f"{source}: is not a freaks-env {kind} file")
    check_version(source, found := document.pop("format_version", None), version)
    try:
        return migrate(document, found) if migrate else document
    except (LookupError, TypeError, AttributeError) as error:
        raise FileFormatError(f"{source}: is damaged: {type(error).__name__}: {error}") from None


def check_version(source: object, found: object, newest: int) -> None:
    """Raises `FileFormatError`, naming `source`, unless `found` is a whole number from 1 to `newest`."""
    if isinstance(found, bool) or not isinstance(found, int | float) or found < 1 or found % 1:
        raise FileFormatError(f"{source}: format_version is {found!r}; it should be {newest}")
    if found > newest:
        raise FileFormatError(
            f"{source}: has format_version {found}, and this release reads up to {newest}; upgrade freaks-env"
        )


def check_typed_version(source: object, typed: object, newest: int) -> int:
    """As `check_version`, for a file that people write, where the number may stand in quotes. Returns the number."""
    text = str(typed).strip()
    check_version(source, int(text) if text.isdecimal() and len(text) < 100 else typed, newest)
    return int(text)


def write_document(path: Path, kind: str, version: int, body: Mapping[str, Any]) -> None:
    """Writes `body` as JSON, atomically, under a header that gives its kind and `format_version`."""
    document = {"format": f"freaks-{kind}", "format_version": version, **body}
    write_atomically(path, (json.dumps(document, indent=1, allow_nan=False) + "\n").encode())


def write_atomically(path: Path, data: bytes, *, replace: bool = True) -> None:
    """Afterwards the file holds all of `data`, or, if anything failed, what it held before. See `open_atomically`."""
    with open_atomically(path, replace=replace) as file:
        file.write(data)


@contextmanager
def open_atomically(path: Path, *, replace: bool = True) -> Iterator[BinaryIO]:
    """Yields a file to write to, which takes the place of `path` only if the block ends without an error.

    A process's first write in a folder clears what killed writers left there.

    Args:
        path: The file.
        replace: If false, a file that has this name raises `FileExistsError`.
    """
    try:
        _clear_once(path.parent.absolute())
        with _partial_file(path) as partial, ExitStack() as undo:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if not replace:
                path.touch(exist_ok=False)  # takes the name, so that two processes cannot both find it free
                undo.callback(path.unlink)
            _replace(partial, path)
            undo.pop_all()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def clear_partial_files(folder: Path) -> None:
    """Deletes the files that writers left in a folder when they were killed. Those of living writers stay."""
    for partial in folder.glob(PARTIAL_FILES):
        with suppress(OSError), _locked(partial, os.O_WRONLY) as is_abandoned:
            if is_abandoned:
                partial.unlink()


_clear_once = lru_cache(maxsize=1024)(clear_partial_files)


@contextmanager
def _partial_file(path: Path) -> Iterator[Path]:
    """A new file beside `path`, locked for as long as this process needs it."""
    while True:
        partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
        try:
            with _locked(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL) as is_ours:
                if is_ours and partial.exists():  # else another process cleared it before it was locked
                    yield partial
                    return
        finally:
            with suppress(OSError):
                partial.unlink()


@contextmanager
def _locked(path: Path, flags: int) -> Iterator[bool]:
    """Yields false if another holds the file. Windows needs no lock, since it deletes no file that is open."""
    if sys.platform == "win32":
        os.close(os.open(path, flags))
        yield True
        return
    import fcntl

    descriptor, is_free = os.open(path, flags, 0o666), True
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:  # on a disk without locks, writers go on and nothing is cleared
            is_free = bool(flags & os.O_CREAT) and not isinstance(error, BlockingIOError)
        yield is_free
    finally:
        os.close(descriptor)


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses while any program has the file open, as a viewer or a virus scanner does for a moment."""
    for wait in _WAITS_FOR_A_READER:
        try:
            partial.replace(path)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _WINDOWS_FILE_IN_USE:
                raise
            time.sleep(wait)
    partial.replace(path)
