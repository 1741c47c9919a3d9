"""One seat of a game as a Gymnasium environment, single or natively batched."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from freaks_agents.envs.ledger import Outcome
from freaks_agents.envs.one_seat import OneSeat, Opponents
from freaks_env import Batch, NotStartedError, OptionError, load_game
from freaks_env.checks import MAX_SEED, checked_action, checked_seed, integers, whole_number
from freaks_env.core import AnyGame, Bytes, Flags, Floats, Longs
from freaks_env.errors import IllegalActionError, suggest
from freaks_env.registry import NAMESPACE, for_each_game
from freaks_env.rendering import METADATA, Renderer

Info = dict[str, Any]


class OneSeatEnv(gymnasium.Env[Floats, Any]):
    """One seat of a game, with the other seats played by agents. `gymnasium.make` gives this.

    A step runs from the learner's decision to its next, with the rewards between summed, and the episode ends when the
    learner is out. At `max_turns` the game is judged and paid in full, so it is both `terminated` and `truncated`.

        env = gymnasium.make("freaks_agents:freaks/diaper_bird-v0", opponent="heuristic")
        observation, info = env.reset(seed=0)
        observation, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))

    Args:
        game: A game's name, or a loaded game.
        opponent: Any agent, or a mapping of agents to the weights by which each other seat is drawn for each game.
        seat: The learner's seat. By default it is drawn for each game.
        render_mode: "ansi", "rgb_array" or "human".
        **options: The game's options, such as `num_players`.

    Attributes:
        game: The loaded game.
        resetting: Whether the episode has ended, so that `reset` comes next.
    """

    metadata = dict(METADATA)  # noqa: RUF012 (Gymnasium's vectorisers write to it)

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
        self._in_episode = self.resetting = False

    @property
    def batch(self) -> Batch:
        """The game as a batch of one, standing at the learner's decision. `agent.act(env)` reads it; never step it."""
        return self._games.batch

    def action_masks(self) -> Flags:
        """Which actions are legal, as bools of shape `(num_actions,)`. MaskablePPO looks for this method."""
        mask: Flags = self._games.action_mask[0] != 0
        return mask

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        """Starts an episode, and lets the others play up to the learner's first decision.

        Args:
            seed: Fixes the deal, the dice, the learner's seat and the opponents' choices from here on.
            options: As for `FreaksEnv.reset`: a game's options go to the constructor, and are refused here.

        Returns:
            The observation, and an info with the `action_mask` (int8) and the learner's `seat`.
        """
        self.game.check_reset_options(options)
        if (games_seed := _seed_of(self, seed)) is not None or not self.resetting:
            self._games.reset(games_seed)
        super().reset(seed=None if seed is None else int(seed))
        self._seat, self._in_episode, self.resetting = int(self._games.seats[0]), True, False
        return self._observation_and_info()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Info]:
        """Plays the learner's action, and then the others' up to its next decision or the end of its episode.

        Returns:
            `(observation, reward, terminated, truncated, info)`. At the end, the mask in `info` is all zero.
        """
        if not self._in_episode:
            raise NotStartedError("no episode is in progress: call reset() first")
        rewards, terminated, truncated = self._games.step([checked_action(action, self.game.options.on_illegal)])
        self.resetting = bool(terminated[0])
        self._in_episode = not self.resetting
        observation, info = self._observation_and_info()
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def _observation_and_info(self) -> tuple[Floats, Info]:
        if self.render_mode == "human":
            self.render()
        observations = self._games.observation if self._in_episode else self._games.final_observation
        mask = self._games.action_mask[0] * np.int8(self._in_episode)
        return observations[0].copy(), {"action_mask": mask, "seat": self._seat}

    def render(self) -> Any:
        """The learner's own view: text for "ansi", and an array of shape `(height, width, 3)` for "rgb_array"."""
        states = self._games.final_states if self.resetting else self.batch.states
        return self._renderer.render(states[0], self._seat)

    def close(self) -> None:
        """Closes the window of `render_mode="human"`."""
        self._renderer.close()


class OneSeatVectorEnv(VectorEnv[Floats, Any, Any]):
    """Many `OneSeatEnv`s, stepped in one compiled call. `gymnasium.make_vec` gives this.

        envs = gymnasium.make_vec("freaks_agents:freaks/diaper_bird-v0", num_envs=256, opponent="heuristic")
        observations, infos = envs.reset(seed=0)
        observations, rewards, terminated, truncated, infos = envs.step(infos["action_mask"].argmax(axis=1))

    Args:
        game: A game's name, or a loaded game.
        num_envs: How many games to play at once.
        opponent: As for `OneSeatEnv`.
        seat: As for `OneSeatEnv`.
        autoreset_mode: When a new episode follows one that ended. "NextStep": in the next step, whose action for that
            game is ignored. "SameStep": at once, with the old one's end in `infos["final_obs"]` and
            `infos["final_info"]`. "Disabled": when you call `reset` with a `reset_mask`.
        render_mode: "ansi" or "rgb_array".
        max_episode_steps: As Gymnasium's `TimeLimit`: an episode is `truncated` after so many steps, with no result.
        **options: The game's options, such as `num_players`.

    Attributes:
        game: The loaded game.
        autoreset_mode: The mode, as an `AutoresetMode`.
        resetting: Bools of shape `(num_envs,)`: the games whose episode has ended, and whose next has not been shown.
    """

    def __init__(
        self,
        game: str | AnyGame,
        num_envs: int = 1,
        opponent: Opponents = "random",
        seat: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        self._max_episode_steps = None
        if max_episode_steps not in (None, -1):  # `gymnasium.make` takes either for no limit
            self._max_episode_steps = whole_number("max_episode_steps", max_episode_steps, 1, MAX_SEED)
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            advice = suggest(autoreset_mode, [mode.value for mode in AutoresetMode])
            raise OptionError(f"unknown autoreset_mode {autoreset_mode!r}; {advice}") from None
        if render_mode == "human":
            raise OptionError('many games do not fit one window: use "rgb_array" under Gymnasium\'s HumanRendering')
        self.metadata = {**METADATA, "render_modes": ["ansi", "rgb_array"], "autoreset_mode": self.autoreset_mode}
        self.game = load_game(game, **options)
        self.render_mode = render_mode
        self._renderer = Renderer(self.game, render_mode)
        self._games = OneSeat(self.game, num_envs, opponent, seat)
        self.num_envs = num_envs
        self.single_observation_space = self._games.observation_space
        self.single_action_space = self._games.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._is_started = False
        self.resetting = np.zeros(num_envs, np.bool_)
        self._final_seats = np.zeros(num_envs, np.int64)

    @property
    def batch(self) -> Batch:
        """The games, each standing at the learner's decision. `agent.act(envs)` reads it; never step it."""
        return self._games.batch

    def action_masks(self) -> Flags:
        """Which actions are legal, as bools of shape `(num_envs, num_actions)`."""
        masks: Flags = self._games.action_mask != 0
        return masks

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Floats, Info]:
        """Starts a new episode in every game, or in some.

        Args:
            seed: One seed for everything, or a list with a seed or None for each game. A game's own seed fixes its deal
                and dice. Seats and opponents draw from streams that all the games share, which the whole list fixes.
            options: With `{"reset_mask": bools}`, of shape `(num_envs,)`, only those games are reset. One seed then
                stands for the list `seed, seed + 1, ...`, and the shared streams go on unless all are reset.

        Returns:
            Observations of shape `(num_envs, size)`, and infos with each game's `action_mask` and `seat`.
        """
        self.game.check_reset_options(options)
        wanted = self._checked_reset_mask((options or {}).get("reset_mask"))
        seeds = self._seeds_by_game(seed, spread=wanted is not None and self._is_started)
        if wanted is None or not self._is_started or (seeds and wanted.all()):
            shared_seed: Any = _combined(seeds) if seeds else None if np.ndim(seed) else seed  # type: ignore[arg-type]
            self._games.reset(_seed_of(self, shared_seed))
            super().reset(seed=None if shared_seed is None else int(shared_seed))
            self.resetting[:], self._is_started = False, True
        else:
            seeds = {row: each for row, each in seeds.items() if wanted[row]}
            self._games.restart(np.flatnonzero(wanted & ~self.resetting))
            self.resetting[wanted] = False
        if seeds:
            self._games.restart(list(seeds), list(seeds.values()))
        return self._observations_and_infos()

    def _checked_reset_mask(self, given: ArrayLike | None) -> Flags | None:
        if given is None:
            return None
        mask = np.asarray(given)
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise OptionError(f"reset_mask should be {self.num_envs} bools; got {mask.dtype} of shape {mask.shape}")
        return mask

    def _seeds_by_game(self, seed: Any, spread: bool) -> dict[int, int]:
        if np.ndim(seed) == 0:
            first = checked_seed(seed) if spread and seed is not None else None
            return {} if first is None else {row: (first + row) % 2**64 for row in range(self.num_envs)}
        if len(seed) != self.num_envs:
            raise OptionError(f"a list of seeds has one for each of the {self.num_envs} games; got {len(seed)}")
        return {row: checked_seed(each) for row, each in enumerate(seed) if each is not None}

    def step(self, actions: ArrayLike) -> tuple[Floats, Any, Any, Any, Info]:
        """Plays the learner's action in each game, and then the others' up to its next decision.

        Args:
            actions: Integers of shape `(num_envs,)`. An illegal one raises, and changes no game.

        Returns:
            `(observations, rewards, terminated, truncated, infos)`, each with a row for each game. Where an episode has
            just terminated, `infos["action_mask"]` is already the next one's, so there is always an action to sample.
        """
        if self.autoreset_mode is AutoresetMode.DISABLED and self.resetting.any():
            row = self.resetting.argmax()
            raise NotStartedError(f'the episode of game {row} has ended: call reset(options={{"reset_mask": ...}})')
        rows, seats = np.flatnonzero(~self.resetting), self._games.seats.copy()
        outcome = self._games.step(integers("actions", actions, self.num_envs, IllegalActionError)[rows], rows)
        stopped, their_masks = self._apply_time_limit(outcome)
        ended, self._final_seats = outcome.terminated | outcome.truncated, seats
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self.resetting = ended.copy()
        observations, infos = self._observations_and_infos()
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            infos["action_mask"][stopped] = their_masks
        elif ended.any():
            infos |= self._final_infos(ended)
            infos["final_info"]["action_mask"][stopped] = their_masks
        return observations, *outcome, infos

    def _apply_time_limit(self, outcome: Outcome) -> tuple[Longs, Bytes]:
        """Truncates the episodes that have had their steps. Returns the games left unfinished, and their last masks."""
        if self._max_episode_steps is None:
            return np.zeros(0, np.int64), self._games.action_mask[:0]
        outcome.truncated[self._games.lengths(outcome) >= self._max_episode_steps] = True
        stopped = np.flatnonzero(outcome.truncated & ~outcome.terminated)
        masks = self._games.action_mask[stopped]
        if len(stopped):
            self._games.abandon(stopped)
        return stopped, masks

    def _seats(self) -> Longs:
        return np.where(self.resetting, self._final_seats, self._games.seats)

    def _observations_and_infos(self) -> tuple[Floats, Info]:
        observations = self._games.observation.copy()
        observations[self.resetting] = self._games.final_observation[self.resetting]
        return observations, _infos(self._games.action_mask.copy(), self._seats(), np.ones(self.num_envs, np.bool_))

    def _final_infos(self, ended: Flags) -> Info:
        observations = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended):
            observations[row] = self._games.final_observation[row].copy()
        infos = _infos(np.zeros_like(self._games.action_mask), self._final_seats * ended, ended)
        return {"final_obs": observations, "_final_obs": ended, "final_info": infos, "_final_info": ended.copy()}

    def render(self) -> tuple[Any, ...]:
        """The learner's view of each game: text for "ansi", and arrays of `(height, width, 3)` for "rgb_array"."""
        return tuple(
            self._renderer.render((self._games.final_states if ended else self.batch.states)[row], seat)
            for row, (ended, seat) in enumerate(zip(self.resetting, self._seats().tolist(), strict=True))
        )

    def close_extras(self, **kwargs: Any) -> None:
        """Releases the batch. `close` calls this."""
        self.batch.close()


def _seed_of(env: OneSeatEnv | OneSeatVectorEnv, seed: int | None) -> int | None:
    """The seed of `reset`, or else one from a generator assigned to `np_random`, which Gymnasium marks by -1."""
    return int(env.np_random.integers(MAX_SEED)) if seed is None and env._np_random_seed == -1 else seed


def _infos(masks: Bytes, seats: Longs, present: Flags) -> Info:
    return {"action_mask": masks, "_action_mask": present.copy(), "seat": seats, "_seat": present.copy()}


def _combined(seeds: dict[int, int]) -> int:
    return int(np.random.SeedSequence(list(seeds.values())).generate_state(1, np.uint64)[0])


def register_environments() -> None:
    """Gives every game its Gymnasium id, `freaks/NAME-v0`, now or when it is registered. Importing does this."""
    for_each_game(_register)


def _register(game: str) -> None:
    entry_points = {"entry_point": f"{__name__}:OneSeatEnv", "vector_entry_point": f"{__name__}:OneSeatVectorEnv"}
    gymnasium.register(f"{NAMESPACE}/{game}", kwargs={"game": game}, **entry_points)  # type: ignore[arg-type]
