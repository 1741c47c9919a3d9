"""Decisions that are under way: the event loop that runs every `async def choose`, and the wait for their answers.

The loop has a thread of its own, and lasts as long as the process. So it works where another is running already, as in
a notebook, a client keeps its connections between decisions, and calls go on while the games are stepped.
"""

import asyncio
import inspect
import os
import threading
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future, wait
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from freaks_agents.errors import AgentError, AgentUnavailableError
from freaks_env.checks import SeedStream, checked_seed
from freaks_env.core import Longs

_THREAD = "freaks-async-bots"
_SECONDS_TO_WIND_UP = 5


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    """A forked process has none of its parent's threads."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD, daemon=True).start()
    return loop


class Outcome:
    """What a call into a bot returns or raises. If it returns an awaitable, that is run on the loop.

    Attributes:
        is_awaited: Whether it did. That never depends on how soon the answer comes.
    """

    def __init__(self, call: Callable[[], Any]) -> None:
        self._future: Future[Any] = Future()
        self.is_awaited = False
        try:
            value = call()
        except (Exception, SystemExit) as error:
            self._future.set_exception(error)
            return
        if not inspect.isawaitable(value):
            self._future.set_result(value)
            return
        self.is_awaited, self._loop = True, _loop_of(os.getpid())
        self._loop.call_soon_threadsafe(self._begin, value, SeedStream(checked_seed(None)))

    def get(self) -> Any:
        """Waits for it, and returns or raises it."""
        if self.is_awaited and threading.current_thread().name == _THREAD:
            raise AgentError("an async choose cannot wait for another async bot's act: await that bot's choose")
        return self._future.result()

    def _begin(self, awaitable: Awaitable[Any], seeds: SeedStream) -> None:
        self._task = self._loop.create_task(self._run(awaitable, seeds))

    async def _run(self, awaitable: Awaitable[Any], seeds: SeedStream) -> None:
        try:
            with seeds:  # its own, or what it left unseeded would depend on the order of the replies
                self._future.set_result(await awaitable)
        except BaseException as error:  # a SystemExit would end the loop
            self._future.set_exception(error)

    def _cancel(self) -> None:
        self._loop.call_soon(self._task.cancel)  # after its first step, or it would never reach its `try`


def settled(value: Any) -> Any:
    """The value, once it has been awaited if it must be."""
    if not inspect.isawaitable(value):
        return value
    outcome = Outcome(lambda: value)
    try:
        return outcome.get()
    finally:
        abandon([outcome])


def abandon(outcomes: Iterable[Outcome]) -> None:
    """Cancels those that are still under way, and gives them a moment to keep what they have been paid for."""
    under_way = [each for each in outcomes if not each._future.done()]
    for each in under_way:
        each._loop.call_soon_threadsafe(each._cancel)
    wait([each._future for each in under_way], _SECONDS_TO_WIND_UP)


class Answer(NamedTuple):
    """A decision that a bot has been given.

    Attributes:
        outcome: Of its `choose`.
        read: Waits for that and turns it into an action, given what to do about an illegal one.
    """

    outcome: Outcome
    read: Callable[[str], int]


def collect(
    readers: Iterable[Callable[[str], int]], rows: Longs, errors: dict[int, BaseException] | None, on_illegal: str
) -> Longs:
    """Gets each game's action in turn. A bot's fault is noted in `errors` by row, or raised if that is None."""
    actions = []
    for place, read in enumerate(readers):
        try:
            actions.append(read(on_illegal if errors is None else "raise"))
        except (Exception, SystemExit) as error:
            if errors is None or isinstance(error, AgentUnavailableError):
                raise
            errors[int(rows[place])] = error
            actions.append(-1)
    return np.array(actions, np.int64)
