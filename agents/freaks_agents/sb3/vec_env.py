"""One seat of many games as a Stable-Baselines3 `VecEnv`."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from freaks_agents.envs.one_seat import OneSeat, Opponents
from freaks_env import Batch, load_game
from freaks_env.core import AnyGame, Flags, Floats


class OneSeatVecEnv(VecEnv):
    """One seat of many games, stepped in one batch, with the opponents built in and masks for MaskablePPO.

    A game cut off by `max_turns` is paid in full, so it never sets `TimeLimit.truncated` to be bootstrapped.

    >>> MaskablePPO("MlpPolicy", OneSeatVecEnv("diaper_bird", 256, opponent="heuristic")).learn(100_000)

    Args:
        game: A game's name, or a loaded game.
        num_envs: How many games are played at once.
        opponent: An agent, or a mapping of agents to weights: see `OneSeat`. Only `LeanPPO` can use "learner".
        seat: The learner's seat; by default it is drawn for each game.
        seed: For the next `reset`.
        **options: The game's options.

    Attributes:
        game: The loaded game.
        games: The `OneSeat` that plays them.
        render_mode: Always None.
    """

    render_mode = None

    def __init__(
        self,
        game: str | AnyGame,
        num_envs: int = 256,
        opponent: Opponents = "random",
        seat: int | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self.game = load_game(game, **options)
        self.games = OneSeat(self.game, num_envs, opponent, seat)
        super().__init__(num_envs, self.games.observation_space, self.games.action_space)
        self._began = time.monotonic()
        if seed is not None:
            self.seed(seed)

    @property
    def batch(self) -> Batch:
        """The games, each standing at the learner's decision. `agent.act(env)` reads it; never step it."""
        return self.games.batch

    def action_masks(self) -> Flags:
        """True for each legal action, of shape `(num_envs, num_actions)`."""
        mask: Flags = self.games.action_mask != 0
        return mask

    def reset(self) -> Floats:
        """Starts a new episode in every slot, and returns the observations, of shape `(num_envs, size)`."""
        self.games.reset(self._seeds[0])
        self._reset_seeds()
        return self.games.observation.copy()

    def step_async(self, actions: NDArray[Any]) -> None:
        """Notes an action for each game, for `step_wait` to play."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Returns observations, rewards, dones and infos. An ended episode's info also says if it was `cut_off`."""
        outcome = self.games.step(self._actions)
        ended = outcome.terminated | outcome.truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(ended).tolist():
            infos[row] = {
                "terminal_observation": self.games.final_observation[row].copy(),
                "episode": self.episode(row),
                "cut_off": bool(outcome.truncated[row]),
            }
        return self.games.observation.copy(), outcome.rewards, ended, infos

    def episode(self, row: int) -> dict[str, float]:
        """The last episode of one slot, as SB3's `Monitor` reports it."""
        seconds = time.monotonic() - self._began
        return {"r": float(self.games.final_return[row]), "l": int(self.games.final_length[row]), "t": seconds}

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """Calls `action_masks`, the only method that the single games have."""
        if method_name != "action_masks":
            raise AttributeError(f"the games of a batch have no method '{method_name}', only action_masks")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """This environment's own attribute, once for each game."""
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Sets an attribute of this environment, which all its games share."""
        if indices is not None:
            raise AttributeError("the games of a batch share their attributes; leave out the indices")
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """True for `Monitor` alone, whose infos are emitted here, so that evaluations read the true returns."""
        return [wrapper_class is Monitor] * len(list(self._get_indices(indices)))

    def close(self) -> None:
        """Releases the batch."""
        self.games.batch.close()
