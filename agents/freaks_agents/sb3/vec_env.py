"""One seat of many games as a Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from freaks_agents.envs.one_seat import OneSeat, Opponents
from freaks_agents.envs.tables import require_one_shape, split_games
from freaks_agents.networks.encoders import SHARED, TABLE, encoder_of
from freaks_env import Batch, IllegalActionError, OptionError, load_game
from freaks_env.checks import integers
from freaks_env.core import AnyGame, Flags, Floats, Longs


class OneSeatVecEnv(VecEnv):
    """One seat of many games, stepped in one batch, with the opponents built in and masks for MaskablePPO.

    >>> MaskablePPO("MlpPolicy", OneSeatVecEnv("diaper_bird", 256, opponent="heuristic")).learn(100_000)

    Args:
        game: A game's name, or a loaded game.
        num_envs: How many games are played at once.
        opponent: An agent, or a mapping of agents to weights: see `OneSeat`. Only `LeanPPO` can use "learner".
        seat: The learner's seat; by default it is drawn for each game.
        seed: For the next `reset`.
        tables: Variations of the game, to train one network on. Each is a mapping of options, with a "weight" (by
            default 1) for its part of the games.
        shared: Whether the observations and actions of `tables` are those of the shared encoder. If not, they are the
            game's own, and every table must have the game's shape.
        games_per_batch: Splits each table into batches of at least so many games. `LeanPPO` plays each batch on a
            thread, which repays from about 512 games.
        **options: The game's options.

    Attributes:
        game: The loaded game.
        tables: A `OneSeat` for each batch: one for each table, or for the game alone, unless they are split.
        games: The first of those.
        encoders: What the learner reads at each table.
        slots: The games of each table, among all `num_envs`.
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
        tables: Sequence[Mapping[str, Any]] = (),
        shared: bool = True,
        games_per_batch: int | None = None,
        **options: Any,
    ) -> None:
        self.game = load_game(game, **options)
        mix = split_games(self.game, tables or [{}], num_envs, games_per_batch)
        for table, _ in () if shared else mix:
            require_one_shape(self.game, table)
        self.tables = [OneSeat(table, count, opponent, seat) for table, count in mix]
        self.encoders = [encoder_of(table, SHARED if tables and shared else TABLE) for table, _ in mix]
        self.slots = [slice(*pair) for pair in pairwise(accumulate((count for _, count in mix), initial=0))]
        self.games, encoder = self.tables[0], self.encoders[0]
        super().__init__(num_envs, spaces.Box(*encoder.layout.bounds()), spaces.Discrete(encoder.num_actions))
        self._began = time.monotonic()
        if seed is not None:
            self.seed(seed)

    @property
    def batch(self) -> Batch:
        """The games, each standing at the learner's decision. `agent.act(env)` reads it; never step it."""
        if len(self.tables) > 1:
            raise AttributeError("these games are in several batches: see `tables`")
        return self.games.batch

    def action_masks(self) -> Flags:
        """True for each legal action, of shape `(num_envs, num_actions)`."""
        masks = np.zeros((self.num_envs, self.encoders[0].num_actions), np.bool_)
        for table, slots in zip(self.tables, self.slots, strict=True):
            masks[slots, : table.batch.num_actions] = table.action_mask
        return masks

    def reset(self) -> Floats:
        """Starts a new episode in every slot, and returns the observations, of shape `(num_envs, size)`."""
        for table, slots in zip(self.tables, self.slots, strict=True):
            table.reset(self._seeds[slots.start])
        self._reset_seeds()
        return self.observations()

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        """Checks them as `FreaksEnv.reset` does: a game's options go to the constructor, and are refused here."""
        for each in options if isinstance(options, list) else [options]:
            self.game.check_reset_options(each)

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        """Refuses, since this environment has no `render_mode`."""
        raise OptionError('OneSeatVecEnv draws no pictures: use gymnasium.make(..., render_mode="rgb_array")')

    def observations(self) -> Floats:
        """What the learner sees in each game, as a new array of shape `(num_envs, size)`."""
        seen = [
            encoder.encode_kept(table.batch.states, table.batch.latest.current_player, table.observation)
            for encoder, table in zip(self.encoders, self.tables, strict=True)
        ]
        return np.concatenate(seen)

    def step_async(self, actions: NDArray[Any]) -> None:
        """Notes an action for each game, for `step_wait` to play."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Returns observations, rewards, dones and infos. An ended episode's info also says if it was `cut_off`."""
        actions = integers("actions", self._actions, self.num_envs, IllegalActionError)
        outcomes = [table.step(actions[slots]) for table, slots in zip(self.tables, self.slots, strict=True)]
        rewards, dones, cut_offs = map(np.concatenate, zip(*outcomes, strict=True))
        return self.observations(), rewards, dones, self.infos(dones, cut_offs)

    def infos(self, dones: Flags, cut_offs: Flags) -> list[dict[str, Any]]:
        """SB3's info for each game, given whose episodes have just ended, and which of those at `max_turns`."""
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(self.num_envs)]
        for table, encoder, slots in zip(self.tables, self.encoders, self.slots, strict=True):
            ended = np.flatnonzero(dones[slots])
            lasts = encoder.encode_kept(
                table.final_states[ended], table.final_seats[ended], table.final_observation[ended]
            )
            for row, last, episode in zip(ended.tolist(), lasts, self.episodes(ended, table), strict=True):
                cut_off = bool(cut_offs[slots][row])
                infos[slots.start + row] |= {"terminal_observation": last, "episode": episode, "cut_off": cut_off}
        return infos

    def episodes(self, rows: Longs, table: OneSeat) -> list[dict[str, float]]:
        """The last episode in each of these rows of a table, as SB3's `Monitor` reports it."""
        seconds, returns, lengths = time.monotonic() - self._began, table.final_return[rows], table.final_length[rows]
        return [{"r": r, "l": n, "t": seconds} for r, n in zip(returns.tolist(), lengths.tolist(), strict=True)]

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
        """Releases the batches."""
        for table in self.tables:
            table.batch.close()
