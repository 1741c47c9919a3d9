"""`Agent`, the base of everything that plays."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, overload

import numpy as np
from gymnasium import Env
from gymnasium.vector import VectorEnv
from numpy.typing import ArrayLike

from freaks_agents.seats import act_in
from freaks_agents.waiting import Answer
from freaks_env import Batch, Event, FreaksEnv, load_game
from freaks_env.checks import SeedStream, checked_seed
from freaks_env.core import AnyGame, Doubles, Longs

_MEMORY_HOOKS = ("begin_games", "see_events", "end_games")
_SHOWN_THE_BATCH = ("choose", "policy", "value", "advantages")  # methods that a user may replace on an instance


class Agent(ABC):
    """Plays any seat of one game, in many games at once. To write one game at a time, subclass `Bot` instead.

    A subclass writes `choose`. One that remembers things also overrides `begin_games`, `see_events` or `end_games`,
    and keeps its memory under `(game id, seat)`, since it may hold several seats of one game.

    >>> class First(Agent):
    ...     def choose(self, batch, rows):
    ...         return batch.latest.action_mask[rows].argmax(axis=1)

    Args:
        game: The game that it plays, from `freaks_env.load_game`.
        seed: For `rng`; None draws one.

    Attributes:
        game: That game, with its `observation` option set to `observation_kind`.
        rng: The agent's own NumPy generator. An agent that draws only from this repeats itself on a rerun. So
            does one that leaves a seed out, as in `batch.determinize(seat)`: it then follows from the agent's.
        observation_kind: What it reads: "features", "raw" or "none". A subclass may set it; by default it is the
            game's option. Other agents at the table may read other kinds.
        has_memory: True if a hook is overridden, or if the subclass says so. Such an agent is never shown a decision
            twice.
        is_slow: Whether it takes milliseconds for a decision, as a search does. It then plays in small blocks.
        is_async: Whether it is a `Bot` with an `async def choose`, so that many of its decisions are under way at once.
    """

    observation_kind: str = ""
    has_memory: bool = False
    is_slow: bool = False
    is_async: bool = False
    _is_of_a_trusted_class: ClassVar[bool] = False
    _was_seeded = True

    def __init_subclass__(cls, trusted: bool = False, **keywords: Any) -> None:
        """`trusted` vouches that the class reads only what its seat knows, and writes nothing. It is not inherited."""
        super().__init_subclass__(**keywords)
        cls._is_of_a_trusted_class = trusted
        cls.has_memory |= any(getattr(cls, hook) is not getattr(Agent, hook) for hook in _MEMORY_HOOKS)

    def __init__(self, game: AnyGame, seed: int | None = None) -> None:
        if self.observation_kind not in ("", game.options.observation):
            game = load_game(game, observation=self.observation_kind)
        self.game, self.observation_kind = game, game.options.observation
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        """Restarts the agent's own random stream, which no game shares. None draws a seed."""
        self.rng = np.random.default_rng(checked_seed(seed))
        for name in ("_seeds_left_out", "_was_seeded"):
            vars(self).pop(name, None)
        if seed is None:
            self._was_seeded = False
        elif not self._is_of_a_trusted_class:
            self._seed_helpers(SeedStream(("helpers", int(seed))))

    def _seed_helpers(self, seeds: SeedStream) -> None:
        """The agents and batches that it holds, and that were given no seed, take theirs from its own."""
        for held in list(vars(self).values()):
            for each in held.values() if type(held) is dict else held if type(held) in (list, tuple) else [held]:
                if isinstance(each, Batch | Agent) and not each._was_seeded:
                    (each._seed if isinstance(each, Batch) else each.reseed)(seeds.draw())
                    each._was_seeded = False

    @cached_property
    def _seeds_left_out(self) -> SeedStream:
        """For all that its code leaves unseeded in play. It follows from `rng`, without drawing from it."""
        rng = getattr(self, "rng", None)
        return SeedStream(rng.bit_generator.state if isinstance(rng, np.random.Generator) else None)

    def reseed_draws(self, seed: int) -> None:
        """As `reseed`, but within a game: an agent that has settled on a style or a plan overrides this to keep it."""
        self.reseed(seed)

    @property
    def is_trusted(self) -> bool:
        """Whether it is shown the real games, as the suite's own agents are, rather than a stand-in."""
        return self._is_of_a_trusted_class and vars(self).keys().isdisjoint(_SHOWN_THE_BATCH) and not self.has_memory

    @property
    def runs_users_code(self) -> bool:
        """Whether asking it runs anything but the suite's own code: a function, a `Bot` or a subclass."""
        return not self.is_trusted

    @property
    def wants_events(self) -> bool:
        """Whether it overrides `see_events`."""
        return type(self).see_events is not Agent.see_events

    @abstractmethod
    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """Decides for the current player of some of a batch's games. Subclasses write this; callers use `act`.

        Args:
            batch: A stand-in for the games, with the secrets and the dice to come redrawn. Read
                `batch.latest.observation[rows]`, and likewise `action_mask` and `current_player`;
                `batch.game_ids[rows]` names each game for as long as it lasts.
            rows: Which of its games await a decision, of shape `(n,)`.

        Returns:
            An action for each of `rows`, as integers of shape `(n,)`.
        """

    def _choose_apart(self, batch: Batch, rows: Longs, errors: dict[int, BaseException] | None) -> Longs:
        """What a `Seat` calls. An agent that can fail in one game alone notes that in `errors`, if given, by row."""
        return self.choose(batch, rows)

    def _start_choosing(self, batch: Batch, rows: Longs) -> list[Answer]:
        """What a `Seat` calls to put an async agent's decisions under way."""
        raise NotImplementedError

    def _note_seeds(self, game_ids: Longs, seats: Longs, game_seeds: Longs) -> None:  # noqa: B027
        """Comes before `begin_games`, so that a chat model's log can name each game. A seed is every seat's secret."""

    def begin_games(self, game_ids: Longs, seats: Longs) -> None:  # noqa: B027 (optional)
        """A hook: the agent is about to make its first decision for these seats of these games.

        Args:
            game_ids: Of shape `(n,)`, as in `batch.game_ids`. No other game in this process has the same id.
            seats: The seat that it takes in each, of shape `(n,)`.
        """

    def see_events(self, game_ids: Longs, seats: Longs, events: Sequence[list[Event]]) -> None:  # noqa: B027
        """A hook, called before each `choose` and `end_games` for the same games. Overriding it turns events on.

        Args:
            game_ids: Of shape `(n,)`.
            seats: Of shape `(n,)`.
            events: For each of them, what that seat has seen happen since it was last told, oldest first.
        """

    def end_games(self, game_ids: Longs, seats: Longs, shares: Doubles) -> None:  # noqa: B027
        """A hook: these games are over. It comes once for each game and seat that `begin_games` named.

        Args:
            game_ids: Of shape `(n,)`.
            seats: Of shape `(n,)`.
            shares: Every seat's share of the win, of shape `(n, num_players)`. If a game was abandoned before its
                end, the seats that were still in have NaN.
        """

    @overload
    def act(self, env: Batch | VectorEnv[Any, Any, Any], rows: ArrayLike | None = None) -> Longs: ...

    @overload
    def act(self, env: FreaksEnv | Env[Any, Any]) -> int | None: ...

    def act(self, env: Any, rows: ArrayLike | None = None) -> Any:
        """Chooses for whoever must decide now, calling the hooks as they fall due.

        Args:
            env: A batch, or one of our PettingZoo, Gymnasium, SB3 or TorchRL environments, wrapped or not.
            rows: For a batch or a vector environment, which of its games; by default all.

        Returns:
            For a batch or a vector environment, an action for each row, of shape `(n,)`. For a single environment,
            one action, or None once the game is over, which is what PettingZoo's `step` wants then.

        Raises:
            AgentError: The agent was made for another game, or for options that change what it sees or does.
        """
        return act_in(self, env, rows)
