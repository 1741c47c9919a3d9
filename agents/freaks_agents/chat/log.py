"""The log of a chat model's calls, as JSON Lines. Every process of a run shares it, and a run resumes from it."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from freaks_env import FileFormatError
from freaks_env.files import parse_document

LOG_VERSION = 1
LOG_FOLDER = Path("chat-logs")

Line = dict[str, Any]

_KIND = "chat-log"
_OPENING = f'{{"format": "freaks-{_KIND}"'.encode()
_MAYBE_TEXT, _MAYBE_WHOLE = str | None, int | None
# What we read back of each kind of line.
_WHOSE = {"run": str, "part": str, "player": str, "agent": str}
_FIELDS: dict[str, dict[str, Any]] = {
    "setup": {"setup": str},
    "error": {**_WHOSE, "error": str},
    "reply": {
        **_WHOSE,
        **dict.fromkeys(("key", "position", "reply", "reasoning"), str),
        **dict.fromkeys(("seed", "seat", "decision", "try", "prompt_tokens", "reply_tokens"), int),
        "failure": _MAYBE_TEXT,
        "problem": _MAYBE_TEXT,
        "action": _MAYBE_WHOLE,
        "seconds": float | int,
    },
    "finished": {},
}


class ChatLog:
    """A log, read as it grows. A last line that a kill has torn is passed over, and removed by the next writer.

    Attributes:
        path: The file. It need not exist.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._bytes_read, self._lines_read = path, 0, 0

    def read_on(self) -> Iterator[Line]:
        """The lines that have not been read yet.

        Raises:
            FileFormatError: The file is no such log, is damaged, or is from a newer release.
        """
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            if file.seek(0, 2) < self._bytes_read:  # it was deleted, and begun again
                self._bytes_read = self._lines_read = 0
            file.seek(self._bytes_read)
            for text in file:
                if _is_torn(text):
                    return
                line = self._parsed(text) if text.strip() else None
                self._bytes_read += len(text)
                self._lines_read += text.endswith(b"\n")
                if line:
                    yield line

    def _parsed(self, text: bytes) -> Line:
        where = f"{self.path}, line {self._lines_read + 1}"
        line = parse_document(text, where, _KIND, LOG_VERSION)
        fields = _FIELDS.get(str(line.get("kind")), {"kind": ()})
        for name, kind in fields.items():
            if not isinstance(line.get(name, ...), kind):
                raise FileFormatError(f"{where}: is damaged: its {name} is missing or wrong")
        return line

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other processes from writing. The system lets go if this one dies."""
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":
            with FileLock(self.beside("lock")).acquire(poll_interval=0.002):
                yield
        else:
            import fcntl  # a `FileLock` takes as long as the client takes over a call

            with self.path.open("ab") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                yield

    def beside(self, suffix: str) -> Path:
        """The path of a hidden file that goes with the log."""
        return self.path.with_name(f".{self.path.name}.{suffix}")

    def append(self, kind: str, **fields: Any) -> None:
        """Adds a line. Call it only while `locked`, and after reading to the end."""
        heading = {"format": f"freaks-{_KIND}", "format_version": LOG_VERSION, "kind": kind}
        line = heading | {"time": datetime.now(UTC).isoformat(timespec="milliseconds")} | fields
        with self.path.open("a+b") as file:
            if file.tell() > self._bytes_read:
                file.truncate(self._bytes_read)
            file.seek(max(0, self._bytes_read - 1))
            is_mid_line = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * is_mid_line + json.dumps(line).encode() + b"\n")


def _is_torn(text: bytes) -> bool:
    """Whether this is the beginning of a line of ours. A whole one is not, whatever follows it."""
    if text.endswith(b"\n") or not _OPENING.startswith(text[: len(_OPENING)]):
        return False
    with suppress(ValueError, RecursionError):
        json.JSONDecoder().raw_decode(text.decode(errors="replace"))
        return False
    return True
