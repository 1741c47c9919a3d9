"""How many calls a second an evaluation makes to a mock that takes 0.3 s for each, and what failed calls change.

Run it with: python -m tools.chat_rate
"""

import argparse
import json
import multiprocessing
import random
import tempfile
import threading
import time
from contextlib import chdir
from datetime import datetime
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from freaks_experiments.evaluation import Evaluation, evaluate
from tools.chat_server import reasoned, serving


def serve(seconds: float, failing: float, line: Connection) -> None:
    def answer(body: Any) -> Any:
        faults = [(500, "down"), (429, "busy"), (200, "<html>"), None]
        return random.choice(faults) if random.random() < failing else reasoned(body)

    with serving(answer) as server:
        server.delay = lambda: seconds
        line.send(server.address)
        threading.Event().wait()


def measure(game: str, games: int, at_once: int, seconds: float, failing: float = 0) -> tuple[Evaluation, float, float]:
    """An evaluation against the heuristic, and its replies a second from start to finish, and over the first half."""
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(seconds, failing, theirs), daemon=True)
    server.start()
    try:
        agent = f"chat-model:mock,address={ours.recv()},calls_at_once={at_once}"
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            began = time.perf_counter()
            result = evaluate(game, agent, "heuristic", games=games)
            rate = result.models[0].calls / (time.perf_counter() - began)
            lines = map(json.loads, Path(result.models[0].log).read_text(encoding="utf-8").splitlines())
            times = [datetime.fromisoformat(line["time"]).timestamp() for line in lines if line["kind"] == "reply"]
            return result, rate, len(times) // 2 / (times[len(times) // 2] - times[0])
    finally:
        server.kill()


def main(game: str, games: int, seconds: float, failing: float) -> None:
    measure(game, 2, 32, 0)  # imports and compiles
    result, rate, early = measure(game, games, 32, seconds)
    print(f"{result.models[0].calls:,} calls, {rate:.1f} a second: {rate * seconds:.1f} times the best serial rate")
    print(f"over the first half of the calls, {early * seconds:.1f} times")
    if failing:
        flaky, rate, _ = measure(game, games, 32, seconds, failing)
        is_same = (flaky.seat_scores, flaky.models[0].calls) == (result.seat_scores, result.models[0].calls)
        print(f"with {flaky.models[0].failed_calls}: {rate * seconds:.1f} times, and the same result: {is_same}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="diaper_bird")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seconds", type=float, default=0.3, help="for each call")
    parser.add_argument("--failing", type=float, default=0, help="play again with this share of the calls failing")
    main(**vars(parser.parse_args()))
