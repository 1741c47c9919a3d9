"""Reading files as people really save them, and writing files so that a crash never leaves half of one."""

import codecs
import json
import os
import tomllib
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from freaks_env.errors import FileFormatError

MAX_TOML_BYTES = 1 << 20
MAX_JSON_BYTES = 64 << 20

_MARKS = (  # UTF-32's marks begin with UTF-16's, so they come first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _encoding_of(raw: bytes) -> str:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    if raw[1:2] == b"\0":
        return "utf-16-le"
    return "utf-16-be" if raw[:1] == b"\0" else "utf-8"


def read_text(path: Path, max_bytes: int) -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file, without its byte-order mark and with plain line ends."""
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
        text = raw.decode(_encoding_of(raw))
    except UnicodeDecodeError as error:
        line = raw[: error.start].count(b"\n") + 1
        raise FileFormatError(f"{path}: line {line} is not UTF-8 or UTF-16 text; save it as UTF-8") from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_TOML_BYTES).replace("\u00a0", " ")  # no-break spaces come with pasted text
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "; it holds curly quotes, where TOML needs straight ones" if {"“", "”"} & set(text) else ""
        raise FileFormatError(f"{path}: is not valid TOML: {error}{hint}") from None


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    """A JSON file that `write_document` wrote as this kind, at this version or an earlier one."""
    text = read_text(path, MAX_JSON_BYTES)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FileFormatError(f"{path}: is damaged or not JSON: {error}") from None
    if not isinstance(document, dict) or document.pop("format", None) != f"freaks-{kind}":
        raise FileFormatError(f"{path}: is not a freaks-env {kind} file")
    check_version(path, document.pop("format_version", None), version)
    return document


def check_version(source: object, found: object, newest: int) -> None:
    if isinstance(found, bool) or not isinstance(found, int) or found < 1:
        raise FileFormatError(f"{source}: format_version is {found!r}; it should be {newest}")
    if found > newest:
        raise FileFormatError(
            f"{source}: has format_version {found}, and this release reads up to {newest}; upgrade freaks-env"
        )


def check_typed_version(source: object, typed: object, newest: int) -> None:
    """For a file that people write, where the number may stand in quotes."""
    check_version(source, int(str(typed)) if str(typed).strip().isdecimal() else typed, newest)


def write_document(path: Path, kind: str, version: int, body: Mapping[str, Any]) -> None:
    document = {"format": f"freaks-{kind}", "format_version": version, **body}
    write_atomically(path, (json.dumps(document, indent=1, allow_nan=False) + "\n").encode())


def write_atomically(path: Path, data: bytes) -> None:
    """Afterwards the file holds all of `data`, or, if anything failed, what it held before."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            partial.unlink()
