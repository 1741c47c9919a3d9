"""How fast the built-in agents choose."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from time import perf_counter

import numpy as np

import freaks_agents
import freaks_env
from freaks_agents import AgentError
from freaks_agents.built_ins import versions_of
from freaks_agents.games import tuning_of
from freaks_agents.networks.reference_compiled import Judge, fastest_values
from freaks_agents.players.td import TDAgent
from freaks_agents.players.td_look_ahead import LookAhead
from freaks_env import Batch
from freaks_env.core import AnyGame, Floats
from freaks_experiments.bench import tasks
from freaks_experiments.bench.contenders import settled_batch
from freaks_experiments.bench.installations import RELEASE, Process, remote_task
from freaks_experiments.bench.timing import OURS, Contender, counted

ONNX = "onnxruntime"
_MEASURED = (*versions_of("ppo"), *versions_of("td"), versions_of("expert")[-1])


def choosers(game: AnyGame, num_envs: int, release: Process | None) -> Iterator[Contender]:
    """Each version that fits the game, for one game and for a batch; and the same in the release, if it has it."""
    for built_in in (each for each in _MEASURED if each.exists_for(game)):
        name = f"{built_in.family}-v{built_in.version}"
        for games in sorted({1, 1 if built_in.is_slow else num_envs}):
            interface, arguments = f"{name}, {counted(games, 'game')}", (game.spec(), name, games)
            with suppress(AgentError):  # it is for another number of players
                yield Contender.of(OURS, game, interface, tasks.acting(*arguments))
                if release and (advance := remote_task([release], tasks.acting, *arguments)):
                    yield Contender.of(RELEASE, game, interface, advance)


def value_networks(game: AnyGame, num_envs: int) -> list[Contender]:
    """The network of the shipped `td`, if there is one: as `td` runs it, and in onnxruntime."""
    game = freaks_env.load_game(game, observation="raw") if game.raw_rules else game
    try:
        agent = freaks_agents.make("td", game)
    except AgentError:
        return []
    assert isinstance(agent, TDAgent)
    batch = settled_batch(game, num_envs, 1)

    def advance(judge: Judge, observations: Floats) -> tuple[int, float]:
        began = perf_counter()
        judge(observations)
        return len(observations), perf_counter() - began

    judges: dict[str, Judge] = {OURS: fastest_values(agent.network, game.layout), ONNX: lambda x: agent.network(x)[1]}
    inputs = {"leaves": _leaves(batch, judges[OURS]), "unrelated positions": batch.latest.observation}
    return [
        Contender.of(suite, game, f"td's network, {name}", partial(advance, judge, observations))
        for name, observations in inputs.items()
        for suite, judge in judges.items()
    ]


def _leaves(batch: Batch, judge: Judge) -> Floats:
    """The first positions that `td` has judged as it decides these games, up to one for each game."""
    asked: list[Floats] = []

    def noting(observations: Floats) -> Floats:
        asked.append(observations[: batch.num_envs - sum(map(len, asked))].copy())
        return judge(observations)

    LookAhead(batch.game, tuning_of(batch.game).td_reach).search(batch, batch.checked_rows(None), noting)
    return np.concatenate(asked)
