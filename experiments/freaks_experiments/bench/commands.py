"""What people wait for in another process: a first step, a tournament, a training run, and a move in the browser."""

import itertools
import json
import random
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import psutil

from freaks_env import FreaksError
from freaks_env.core import AnyGame
from freaks_experiments.bench.installations import FREAKS, Installation, failure_of, line_from, output_of
from freaks_experiments.bench.timing import OURS, Contender, counted
from freaks_experiments.evaluation import evaluate
from freaks_experiments.files.scratch import scratch_folder
from freaks_experiments.training.folder import CURVE, read_curve

COLD, WARM, HELP, MOVE = "first start", "later start", "freaks --help", "a person's move"
SCORES_TO_REACH = {"creepy_freaks": 0.85}  # against the heuristic; the other games' defaults level off too near 0.5
_MOST_SHORT_RUNS = 3
_POLL_SECONDS = 0.1
_FEWEST_MOVES = 20  # processor time is counted in hundredths of a second, so only a sum is exact enough
_AS_THE_PAGE_ASKS = "layout=wide&you=alone&brief=true"
_SEARCHER, _TRIAL_GAMES = "search", 4

_FIRST_STEP = """
import json, os, sys, freaks_env
env = freaks_env.make(**json.loads(sys.argv[1]))
env.reset(seed=0)
env.step(int(env.last()[0]["action_mask"].argmax()))
os._exit(0)
"""
_PGX = """
import os, sys, jax, pgx
jax.config.update("jax_platforms", "cpu")
env, keys = pgx.make(sys.argv[1]), jax.random.split(jax.random.PRNGKey(0), 1)
state = jax.jit(jax.vmap(env.init))(keys)
jax.block_until_ready(jax.jit(jax.vmap(env.step))(state, state.legal_action_mask.argmax(1), keys))
os._exit(0)
"""


def _time(copy: Installation, *arguments: object) -> tuple[int, float]:
    began = perf_counter()
    with copy.running(*arguments) as process:
        output_of(process)
    return 1, perf_counter() - began


def with_cache(folder: Path) -> Installation:
    """This copy, with its compile cache in that folder."""
    return Installation(settings={"NUMBA_CACHE_DIR": str(folder), "NUMBA_CACHE_LOCATOR_CLASSES": ""})


def first_step(copy: Installation, game: AnyGame, interface: str) -> Contender:
    """The wait from starting Python to the end of a first step."""
    return Contender.of(copy.suite, game, interface, partial(_time, copy, "-c", _FIRST_STEP, json.dumps(game.spec())))


def peer_starts() -> Iterator[Contender]:
    """pgx compiles at every start. Backgammon is its nearest game to ours in size."""
    if find_spec("pgx"):
        yield Contender("pgx", "backgammon", COLD, 34, 156, partial(_time, Installation(), "-c", _PGX, "backgammon"))


def help_page(copy: Installation) -> Contender:
    """The whole process of `freaks --help`."""
    return Contender(copy.suite, "", HELP, 0, 0, partial(_time, copy, *FREAKS, "--help"))


def _options(game: AnyGame) -> dict[str, Any]:
    own_pack = {"content": pack} if (pack := game.spec()["content"]) else {}
    return {**game.options.model_dump(mode="json", exclude_defaults=True), **own_pack}


def _flags(game: AnyGame) -> list[str]:
    return [f"--option={key}={json.dumps(value)}" for key, value in _options(game).items()]


def separately(count: int) -> str:
    """The `interface` of so many processes at once, each on one core."""
    return f"{count} separate runs"


def tournaments(game: AnyGame, jobs: int, seconds: float) -> list[Contender]:
    """A search against the heuristic that takes one job about so long: with `jobs`, and so many times side by side."""
    trial = partial(evaluate, game, _SEARCHER, "heuristic", games=_TRIAL_GAMES)
    trial()  # compiles
    began = perf_counter()
    trial()
    games = _TRIAL_GAMES * max(1, round(seconds / (perf_counter() - began)))
    command = [*FREAKS, "tournament", game.versioned_name(), _SEARCHER, "heuristic", *_flags(game), f"--games={games}"]

    def advance(copies: int, jobs_each: int) -> tuple[int, float]:
        with scratch_folder() as scratch, ExitStack() as stack:
            began, launch = perf_counter(), partial(Installation().running, *command, f"--jobs={jobs_each}", "--out")
            for process in [stack.enter_context(launch(scratch / str(each))) for each in range(copies)]:
                output_of(process)
            return copies * games, perf_counter() - began

    return [
        Contender.of(OURS, game, counted(jobs, "job"), partial(advance, 1, jobs)),
        Contender.of(OURS, game, separately(jobs), partial(advance, jobs, 1)),
    ]


def training_run(copy: Installation, game: AnyGame) -> Contender:
    """`freaks train` with its defaults, until a checkpoint reaches the game's score. Each turn takes the next seed."""
    score, seeds = SCORES_TO_REACH[game.name], itertools.count()
    command = [*FREAKS, "train", game.versioned_name(), *_flags(game), "--out"]
    with scratch_folder() as run:
        _time(copy, *command, run, "--steps=1", "--set=checkpoints=1")  # compiles

    def has_reached(run: Path) -> bool:
        rows = read_curve(run) if (run / CURVE).exists() else []
        return any(row["opponent"].startswith("heuristic") and row["score"] >= score for row in rows)

    def advance() -> tuple[int, float]:
        began = perf_counter()
        for seed in itertools.islice(seeds, _MOST_SHORT_RUNS):  # the time of a run that falls short counts too
            with scratch_folder() as run, copy.running(*command, run, f"--seed={seed}") as process:
                while process.poll() is None and not has_reached(run):
                    time.sleep(_POLL_SECONDS)
                if has_reached(run):
                    return 1, perf_counter() - began
                if process.returncode:
                    raise failure_of(process)
        raise FreaksError(f"{copy.suite}: {_MOST_SHORT_RUNS} runs of {game.name} all ended below {score}")

    return Contender.of(copy.suite, game, f"training to {score}", advance)


class Server(NamedTuple):
    """A running `freaks serve`."""

    suite: str
    port: int
    process: psutil.Process


@contextmanager
def serving(copy: Installation) -> Iterator[Server]:
    """Runs `freaks serve` on a free port of loopback."""
    command = [*FREAKS, "serve", "--no-browser", "--port=0", "--saves"]
    with scratch_folder() as saves, copy.running(*command, saves) as process:
        port = int(re.findall(r"127\.0\.0\.1:(\d+)", line_from(process))[0])
        yield Server(copy.suite, port, psutil.Process(process.pid))


def persons_move(server: Server, game: AnyGame) -> Contender:
    """The server's processor time for a random choice, picture included. The heuristic's replies do not count."""
    chooser, players = random.Random(0), ["human", *["heuristic"] * (game.num_players - 1)]
    table = {"game": game.versioned_name(), "players": players, "options": _options(game)}
    view: dict[str, Any] = {"status": "over"}

    def post(path: str, **body: Any) -> float:
        nonlocal view
        before = sum(server.process.cpu_times()[:2])
        with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
            connection.request("POST", f"/api/v1/tables{path}?{_AS_THE_PAGE_ASKS}", json.dumps(body))
            view = json.load(response := connection.getresponse())
        if response.status >= 400:
            raise FreaksError(f"{server.suite}: the server refused a request: {view['detail']}")
        return sum(server.process.cpu_times()[:2]) - before

    def move() -> float:
        while view["status"] != "person":
            if view["status"] == "over":
                post("", **table, seed=chooser.getrandbits(32))
            else:
                post(f"/{view['id']}/advance", revision=view["revision"])
        action = chooser.choice(view["choices"])["action"]
        return post(f"/{view['id']}/actions", revision=view["revision"], actions=[action], advance=False)

    def advance() -> tuple[int, float]:
        costs: list[float] = []
        while len(costs) < _FEWEST_MOVES or not any(costs):
            costs.append(move())
        return len(costs), sum(costs)

    return Contender.of(server.suite, game, MOVE, advance)
