"""A player for soaks, transcripts and tests."""

from typing import Any

import numpy as np

import freaks_agents
import freaks_env
from freaks_agents.games import heuristic_of


class MixedPlayer:
    """The heuristic with random actions mixed in, which reaches both odd positions and real endings."""

    def __init__(self, env: freaks_env.FreaksEnv | freaks_env.Batch, seed: int = 0, randomness: float = 0.3) -> None:
        self.random = freaks_agents.make("random", env, seed=seed)
        self.script = freaks_agents.make("heuristic", env, seed=seed) if heuristic_of(env.game) else self.random
        self.rng = np.random.default_rng(seed)
        self.randomness = randomness

    def act(self, env: freaks_env.FreaksEnv | freaks_env.Batch) -> Any:
        if isinstance(env, freaks_env.Batch):
            at_random = self.rng.random(env.num_envs) < self.randomness
            return np.where(at_random, self.random.act(env), self.script.act(env))
        return (self.random if self.rng.random() < self.randomness else self.script).act(env)
