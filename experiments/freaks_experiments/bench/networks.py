"""How fast a shipped network chooses."""

from collections.abc import Callable
from time import perf_counter

import freaks_agents
import freaks_env
from freaks_env.core import AnyGame
from freaks_experiments.bench.contenders import OURS
from freaks_experiments.bench.timing import Contender

_SETTLING_STEPS = 100  # so that the games are past their openings


def networks(game: AnyGame, num_envs: int, clock: Callable[[], float] = perf_counter) -> list[Contender]:
    """`ppo-v0`, choosing for a whole batch and for one game. Stepping the games is not timed."""
    agent = freaks_agents.make("ppo-v0", game)

    def contender(games: int) -> Contender:
        batch = freaks_env.make_batch(game, games, seed=0, copy=False)
        batch.reset()
        for _ in range(_SETTLING_STEPS):
            batch.step(agent.act(batch))

        def advance() -> tuple[int, float]:
            began = clock()
            actions = agent.act(batch)
            took = clock() - began
            batch.step(actions)
            return games, took

        interface = f"act, {games:,} game{'s' * (games > 1)}"
        return Contender(OURS, game.name, interface, game.layout.size, game.num_actions, advance)

    return [contender(games) for games in sorted({1, num_envs})]
