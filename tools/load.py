"""How soon a person's move is answered while many tables are open: `python -m tools.load`.

It starts a server. At each table a thread plays random choices after random pauses, and lets the agents reply a step at
a time, as the page does. Every answer holds the picture. Run it on a quiet machine.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from typing import Any

import numpy as np
import psutil

from tools.client import connect, running_server


class Person:
    """Plays one kind of game again and again, and notes how long each move waits."""

    def __init__(self, address: str, game: str, players: int, agent: str, seed: int) -> None:
        self.client, self.rng = connect(address), np.random.default_rng(seed)
        self.client.http.params = {"you": "alone", "brief": True}  # as the page asks
        self.game, self.players = game, ["human", *[agent] * (players - 1)]
        self.view: dict[str, Any] = {"status": "over"}
        self.waits: list[float] = []
        self.requests = 0

    def send_request(self) -> None:
        self.requests += 1
        if self.view["status"] == "over":
            self.view = self.client.start(self.game, *self.players, seed=int(self.rng.integers(2**32)))
        elif self.view["choices"]:
            index, began = int(self.rng.integers(len(self.view["choices"]))), time.perf_counter()
            self.view = self.client.play(self.view, index, advance=False, layout="wide")
            self.waits.append(time.perf_counter() - began)
        else:
            self.view = self.client.change(self.view, "advance", steps=1, layout="wide")

    def warm_up(self) -> None:
        """Has everything compiled, and leaves the opening behind."""
        while len(self.waits) < 10:
            self.send_request()
        self.waits, self.requests = [], 0

    def play_until(self, deadline: float, pause: float) -> None:
        while time.monotonic() < deadline:
            time.sleep(self.rng.uniform(0, 2 * pause))
            self.send_request()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--pause", type=float, default=0.6, help="the mean seconds between a table's requests")
    parser.add_argument("--agent", default="heuristic")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="freaks-") as saves, running_server(saves) as (process, address):
        games = connect(address).get("/games")
        kinds = [(game["name"], count(game["player_counts"])) for count in (max, min) for game in games]
        people = [
            Person(address, game, players, given.agent, seed)
            for seed, (game, players) in enumerate(islice(cycle(kinds), given.tables))
        ]
        for person in people:
            person.warm_up()
        server, deadline = psutil.Process(process.pid), time.monotonic() + given.seconds
        before = sum(server.cpu_times()[:2])
        with ThreadPoolExecutor(len(people)) as threads:
            list(threads.map(lambda person: person.play_until(deadline, given.pause), people))
        cpu, memory = sum(server.cpu_times()[:2]) - before, server.memory_info().rss
    waits, requests = 1000 * np.concatenate([each.waits for each in people]), sum(each.requests for each in people)
    median, most, longest = np.percentile(waits, [50, 99, 100])
    print(f"{given.tables} tables, {requests:,} requests, {memory / 1e6:.0f} MB")
    print(f"The server's CPU time for a request, thinking included: {1000 * cpu / requests:.1f} ms")
    print(f"{len(waits):,} people's moves: median {median:.1f} ms, 99% within {most:.1f} ms, longest {longest:.1f} ms")


if __name__ == "__main__":
    main()
