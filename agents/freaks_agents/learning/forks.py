"""Copies of this process that each play some of a rollout. Threads would spend a third of it waiting for the GIL.

A fork has the games, the opponents and the compiled code at once, and nothing needs to be pickled but the messages.
"""

import gc
import logging
import os
import signal
import sys
import warnings
import weakref
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn

from freaks_env import FreaksError

CAN_FORK = sys.platform == "linux"  # macOS's own libraries do not survive it

Work = Callable[[Any], Generator[None, None, Any]]
"""Answers a message, and yields now and then. In a fork it must not call torch, whose threads stay behind."""


def even_shares(sizes: Sequence[int], count: int) -> list[list[int]]:
    """The indices of these sizes, dealt into so many shares of about the same sum. The first share is the least."""
    shares: list[list[int]] = [[] for _ in range(count)]
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        shares[0].append(index)
        shares.sort(key=lambda share: sum(sizes[each] for each in share))
    return shares


class Forks:
    """Forks this process once for each piece of work. They end when this is closed or collected, or the process ends.

    Attributes:
        count: How many there are.
    """

    def __init__(self, works: Sequence[Work]) -> None:
        self.count, self._pipes, children, parent = len(works), list[Connection](), list[int](), os.getpid()
        self.close = weakref.finalize(self, _end, parent, children)
        for work in works:
            ours, theirs = Pipe()
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning), theirs:  # of torch's threads
                if not (child := os.fork()):
                    _serve(work, theirs, [ours, *self._pipes], parent)
            children.append(child)
            self._pipes.append(ours)

    def ask(self, message: object, meanwhile: Work) -> list[Any]:
        """This process's own answer to a message, and then each fork's. Raises what any of them raised."""
        try:
            for pipe in self._pipes:
                pipe.send(message)
            answers = [_answer(meanwhile(message)), *(pipe.recv() for pipe in self._pipes)]
        except BaseException as error:
            self.close()
            if isinstance(error, EOFError | ConnectionError):
                raise FreaksError(
                    "a process that played training games died; is the machine short of memory?"
                ) from None
            raise
        for failure in (each for each in answers if isinstance(each, Exception)):
            raise failure
        return answers


def _answer(working: Generator[None, None, Any], parent: int | None = None) -> Any:
    while parent in (None, os.getppid()):
        try:
            next(working)
        except StopIteration as end:
            return end.value
    os._exit(1)


def _serve(work: Work, pipe: Connection, others: Sequence[Connection], parent: int) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends its forks
        gc.freeze()  # what it inherited is the parent's to clean up
        logging.disable()  # another thread may have held the terminal's lock
        for other in others:
            other.close()
        while True:
            message = pipe.recv()
            try:
                answer = _answer(work(message), parent)
            except Exception as error:
                answer = error
            pipe.send(answer)
    finally:
        os._exit(1)


def _end(parent: int, children: Sequence[int]) -> None:
    for child in children if os.getpid() == parent else ():
        with suppress(OSError):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
