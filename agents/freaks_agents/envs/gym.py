"""One seat of a game as a Gymnasium environment, single or natively batched."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from freaks_agents.envs.one_seat import OneSeat, Opponents
from freaks_env import NotStartedError, OptionError, list_games, load_game
from freaks_env.checks import checked_action, integers
from freaks_env.core import AnyGame, Flags, Floats
from freaks_env.errors import IllegalActionError
from freaks_env.registry import NAMESPACE
from freaks_env.rendering import METADATA, Renderer

Info = dict[str, Any]


class OneSeatEnv(gymnasium.Env[Floats, Any]):
    """The mask is in `info["action_mask"]` and `action_masks()`. The seat is random each game unless fixed."""

    metadata = METADATA

    def __init__(
        self,
        game: str | AnyGame,
        opponent: Opponents = "random",
        seat: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.game = load_game(game, **options)
        self.render_mode = render_mode
        self._renderer = Renderer(self.game, render_mode)
        self._games = OneSeat(self.game, 1, opponent, seat)
        self.observation_space, self.action_space = self._games.observation_space, self._games.action_space
        self._seat = 0
        self._in_episode = self._next_game_waits = False

    def action_masks(self) -> Flags:
        mask: Flags = self._games.action_mask[0] != 0
        return mask

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        if seed is not None or not self._next_game_waits:
            self._games.reset(seed)
        self._seat, self._in_episode, self._next_game_waits = int(self._games.seats[0]), True, False
        return self._sight()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Info]:
        if not self._in_episode:
            raise NotStartedError("no episode is in progress: call reset() first")
        rewards, terminated, truncated = self._games.step([checked_action(action, self.game.options.on_illegal)])
        self._next_game_waits = bool(terminated[0] or truncated[0])
        self._in_episode = not self._next_game_waits
        observation, info = self._sight()
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def _sight(self) -> tuple[Floats, Info]:
        if self.render_mode == "human":
            self.render()
        observations = self._games.observation if self._in_episode else self._games.final_observation
        mask = self._games.action_mask[0] * np.int8(self._in_episode)
        return observations[0].copy(), {"action_mask": mask, "seat": self._seat}

    def render(self) -> Any:
        """The learner's own view."""
        states = self._games.final_states if self._next_game_waits else self._games.batch.states
        return self._renderer.render(states[0], self._seat)

    def close(self) -> None:
        self._renderer.close()


class OneSeatVectorEnv(VectorEnv[Floats, Any, Any]):
    """`num_envs` of `OneSeatEnv` in one batch. Resets on the next step, or with `autoreset_mode="SameStep"`."""

    def __init__(
        self,
        game: str | AnyGame,
        num_envs: int = 1,
        opponent: Opponents = "random",
        seat: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: None = None,
        **options: Any,
    ) -> None:
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        if mode not in ("NextStep", "SameStep") or render_mode is not None:
            raise OptionError('the vector environment does not render, and resets on "NextStep" or "SameStep"')
        self.metadata = {"autoreset_mode": AutoresetMode(mode)}
        self.game = load_game(game, **options)
        self._games = OneSeat(self.game, num_envs, opponent, seat)
        self.num_envs = num_envs
        self.single_observation_space = self._games.observation_space
        self.single_action_space = self._games.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._resetting = np.zeros(num_envs, np.bool_)

    def action_masks(self) -> Flags:
        """Never all false: a slot that is about to reset ignores its action, and shows its next game's mask."""
        mask: Flags = self._games.action_mask != 0
        return mask

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        if options and "reset_mask" in options:
            raise OptionError("reset_mask is not supported: games reset by themselves")
        self._games.reset(seed)
        super().reset(seed=seed)
        self._resetting[:] = False
        return self._games.observation.copy(), self._info()

    def step(self, actions: ArrayLike) -> tuple[Floats, Any, Any, Any, Info]:
        rows = np.flatnonzero(~self._resetting)
        outcome = self._games.step(integers("actions", actions, self.num_envs, IllegalActionError)[rows], rows)
        ended, observation, info = outcome.terminated | outcome.truncated, self._games.observation.copy(), self._info()
        if self.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP:
            observation[ended] = self._games.final_observation[ended]
            self._resetting = ended
        elif ended.any():
            final = np.full(self.num_envs, None, object)
            for row in np.flatnonzero(ended):
                final[row] = self._games.final_observation[row].copy()
            info |= {"final_obs": final, "_final_obs": ended, "final_info": {}, "_final_info": ended.copy()}
        return observation, *outcome, info

    def _info(self) -> Info:
        return {"action_mask": self._games.action_mask.copy(), "_action_mask": np.ones(self.num_envs, np.bool_)}


def register_environments() -> None:
    for game in list_games(versioned=True):
        entry_points = {"entry_point": f"{__name__}:OneSeatEnv", "vector_entry_point": f"{__name__}:OneSeatVectorEnv"}
        gymnasium.register(f"{NAMESPACE}/{game}", kwargs={"game": game}, **entry_points)  # type: ignore[arg-type]
