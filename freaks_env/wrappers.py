"""Wrappers for the PettingZoo environment."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils import BaseWrapper

from freaks_env.core.layout import Layout
from freaks_env.errors import OptionError, suggest


class MaskInInfo(BaseWrapper):  # type: ignore[misc]
    """Moves the action mask to `info["action_mask"]`, so that the observation is a plain array.

    SuperSuit's and PettingZoo's observation wrappers need a `Box`. Put this one first, and theirs around it:

        env = supersuit.frame_stack_v1(MaskInInfo(freaks_env.make("diaper_bird")), 4)
        env.reset(seed=0)
        observation, reward, terminated, truncated, info = env.last()
        env.step(env.action_space(env.agent_selection).sample(info["action_mask"]))

    Args:
        env: An environment from `freaks_env.make`.
        parts: What to observe. By default, the whole flat vector. The name of one part of `env.observation_layout`
            gives a `Box` of that part's shape. Several names give a `Dict` of them, and the layout itself names all.

    Attributes:
        infos: Each agent's info. Its `action_mask` is int8 of shape `(num_actions,)`, and all zero off turn.
    """

    def __init__(self, env: AECEnv, parts: str | Iterable[str] | None = None) -> None:
        super().__init__(env)
        given = env.observation_space(env.possible_agents[0])
        if not isinstance(given, spaces.Dict) or set(given) != {"observation", "action_mask"}:
            raise OptionError("MaskInInfo takes an environment from freaks_env.make; put other wrappers around it")
        self._layout: Layout = env.observation_layout
        self._parts = parts if parts is None or isinstance(parts, str) else tuple(parts)
        self.observation_spaces = {agent: self._space() for agent in env.possible_agents}
        self._update_infos()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """The space of `observe(agent)`, which is the same for every agent."""
        return self.observation_spaces[self.possible_agents[self.seat_of(agent)]]

    def observe(self, agent: str) -> Any:
        """What the agent sees, as `parts` asked: a float32 array, or a dict of them."""
        flat = self.env.observe(agent)["observation"]
        if self._parts is None:
            return flat
        named = self._layout.split(flat)
        return named[self._parts] if isinstance(self._parts, str) else {name: named[name] for name in self._parts}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts a game, as the wrapped environment does."""
        self.env.reset(seed=seed, options=options)
        self._update_infos()

    def step(self, action: Any) -> None:
        """Plays the selected agent's action, as the wrapped environment does."""
        self.env.step(action)
        self._update_infos()

    def _update_infos(self) -> None:
        infos = {agent: {**self.env.infos[agent], "action_mask": self._mask(agent)} for agent in self.env.agents}
        self.infos = self.unwrapped.infos = infos  # `TerminateIllegalWrapper` retires agents there, past this wrapper

    def _mask(self, agent: str) -> Any:
        if agent == self.env.agent_selection:
            return self.env.observe(agent)["action_mask"]
        return np.zeros(self.env.action_space(agent).n, np.int8)

    def _space(self) -> spaces.Space[Any]:
        if self._parts is None:
            return spaces.Box(*self._layout.bounds())
        if isinstance(self._parts, str):
            return self._part_space(self._parts)
        return spaces.Dict({name: self._part_space(name) for name in self._parts})

    def _part_space(self, name: str) -> spaces.Box:
        if name not in self._layout:
            raise OptionError(f"the observation has no part {name!r}; {suggest(name, self._layout)}")
        part = self._layout[name]
        return spaces.Box(part.low, part.high, part.shape, np.float32)
