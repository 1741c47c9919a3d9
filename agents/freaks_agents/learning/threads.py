"""Runs jobs side by side. They spend their time in kernels, which release the GIL."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from freaks_agents.seats import Seatable


def run_together(jobs: Sequence[Iterator[object]], threads: int) -> None:
    """Runs each job to its end, on up to so many threads, of which this is one.

    If a job raises, or Ctrl-C is pressed, the others stop at their next `yield`.
    """
    waiting, has_failed = deque(jobs), Event()

    def work() -> None:
        try:
            for job in _taken_from(waiting):
                for _ in job:
                    if has_failed.is_set():
                        return
        except BaseException:
            has_failed.set()
            raise

    with ThreadPoolExecutor(threads) as pool:
        try:
            helpers = [pool.submit(work) for _ in range(1, min(threads, len(jobs)))]
            work()
            for helper in helpers:
                helper.result()
        finally:
            has_failed.set()


def _taken_from(waiting: deque[Iterator[object]]) -> Iterator[Iterator[object]]:
    while True:
        try:
            job = waiting.popleft()
        except IndexError:
            return
        yield job


def can_play_at_once(tables: Iterable[Iterable[Seatable]]) -> bool:
    """Whether these tables' agents may be asked from a thread for each: none is a user's, and none sits at two."""
    agents = [agent for table in tables for agent in {id(each): each for each in table}.values()]
    return len(set(map(id, agents))) == len(agents) and not any(agent.runs_users_code for agent in agents)
