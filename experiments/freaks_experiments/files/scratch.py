"""Temporary folders that do not outlast their process for long, even after `kill -9`."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX, _LOCK, _MARK = "freaks-", ".lock", ".freaks-scratch"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A new empty folder, deleted when the block ends. Those that killed processes left behind are deleted first."""
    for mark in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_MARK}"):
        with suppress(OSError):  # its process lives, or it is another user's
            FileLock(mark.with_name(_LOCK)).acquire(timeout=0).lock.release()
            shutil.rmtree(mark.parent, ignore_errors=True)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder,
        FileLock(Path(folder, _LOCK)),
    ):
        Path(folder, _MARK).touch()  # only now, so that a folder is never taken for abandoned before it is locked
        (inner := Path(folder, "work")).mkdir()
        yield inner
