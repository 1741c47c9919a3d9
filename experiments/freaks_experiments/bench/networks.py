"""A shipped network's `act` beside the same network in plain NumPy, which is how release 0.1.0 ran it."""

from collections.abc import Callable
from time import perf_counter

import numpy as np

import freaks_agents
import freaks_env
from freaks_agents import Agent, PPOAgent
from freaks_agents.networks.architecture import Weights, action_features, input_plan
from freaks_agents.networks.compiled import fill_inputs
from freaks_env import Batch
from freaks_env.core import AnyGame, Floats, Kernel, Longs
from freaks_experiments.bench.contenders import OURS
from freaks_experiments.bench.timing import Contender

PLAIN = "NumPy"
_SETTLING_STEPS = 100  # so that the games are past their openings


def _pool(plan: Longs, observations: Floats, inputs: Floats) -> None:
    for sample in range(len(observations)):
        fill_inputs(plan, observations[sample], inputs[sample])


_pool_rows = Kernel(_pool)


class PlainAgent(Agent):
    """Plays a network's likeliest action, with a dense matrix product for each layer and a logit for every action."""

    def __init__(self, game: AnyGame, weights: Weights) -> None:
        super().__init__(game)
        self._plan, self._action_features = input_plan(game), action_features(game)
        self._layers = [
            (np.ascontiguousarray(weights[f"layers.{layer}.weight"].T), weights[f"layers.{layer}.bias"])
            for layer in range(len(weights) // 2)
        ]

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """The legal action with the highest logit, in each of these games."""
        observations, legal = batch.latest.observation[rows], batch.latest.action_mask[rows] != 0
        values = np.empty((len(rows), len(self._layers[0][0])), np.float32)
        _pool_rows(self._plan, observations, values)
        for weight, bias in self._layers[:-1]:
            values = np.maximum(values @ weight + bias, 0)
        values = values @ self._layers[-1][0] + self._layers[-1][1]
        for part in self._action_features:
            features = observations[:, part.features].reshape(-1, *part.shape)
            values[:, part.actions] += np.einsum("gaf,gf->ga", features, values[:, part.weights])
        scores = np.full(legal.shape, -np.inf, np.float32)
        scores[legal] = values[:, : self.game.num_actions][legal]
        actions: Longs = scores.argmax(axis=1)
        return actions


def networks(game: AnyGame, num_envs: int, clock: Callable[[], float] = perf_counter) -> list[Contender]:
    """`ppo-v0` and its plain twin, choosing for a whole batch and for one game. Stepping the games is not timed."""
    ours = freaks_agents.make("ppo-v0", game)
    assert isinstance(ours, PPOAgent)

    def contender(suite: str, agent: Agent, games: int) -> Contender:
        batch = freaks_env.make_batch(game, games, seed=0, copy=False)
        batch.reset()
        for _ in range(_SETTLING_STEPS):
            batch.step(ours.act(batch))

        def advance() -> tuple[int, float]:
            began = clock()
            actions = agent.act(batch)
            took = clock() - began
            batch.step(actions)
            return games, took

        interface = f"act, {games:,} game{'s' * (games > 1)}"
        return Contender(suite, game.name, interface, game.layout.size, game.num_actions, advance)

    agents = {PLAIN: PlainAgent(game, ours.weights), OURS: ours}
    return [contender(suite, agents[suite], games) for games in sorted({1, num_envs}) for suite in agents]
