"""The calls that a run's processes have in flight, kept in a hidden file beside its log while there are any."""

import json
import multiprocessing
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

import psutil

from freaks_agents.chat.log import ChatLog


class Claim(NamedTuple):
    """A call in flight.

    Attributes:
        process: As `this_process` gives it.
        account: Whose limits it counts against.
        tokens: The most that it is likely to cost.
    """

    process: str
    account: str
    tokens: int


Claims = dict[str, Claim]  # by the call's key


@contextmanager
def in_flight(log: ChatLog) -> Iterator[Claims]:
    """Yields the claims of living processes, and stores any change to them. Hold the log's lock meanwhile."""
    path, stored = log.beside("in-flight"), {}
    with suppress(FileNotFoundError, ValueError):  # a kill may have torn it
        stored = {key: Claim(*claim) for key, claim in json.loads(path.read_bytes()).items()}
    living = set(filter(_is_alive, {claim.process for claim in stored.values()}))
    claims = {key: claim for key, claim in stored.items() if claim.process in living}
    yield claims
    if not claims:
        path.unlink(missing_ok=True)
    elif claims != stored:
        with path.open("r+b" if stored else "wb") as file:  # emptying a file first makes some disks flush it
            file.write(json.dumps(claims).encode())
            file.truncate()


def this_process() -> str:
    """Its id with the time that it began, since ids are used again."""
    return _lasting_name(os.getpid())


def this_program() -> str:
    """The same for a process and its workers."""
    parent = multiprocessing.parent_process()
    return _lasting_name(parent.pid if parent and parent.pid else os.getpid())


@cache
def _lasting_name(process: int) -> str:
    return f"{process}@{psutil.Process(process).create_time():.0f}"


def _is_alive(name: str) -> bool:
    if name == this_process():
        return True
    process, _, began = name.partition("@")
    with suppress(psutil.Error):
        found = psutil.Process(int(process))
        return abs(found.create_time() - int(began)) < 2 and found.status() != psutil.STATUS_ZOMBIE
    return False
