"""`Agent`, the base of everything that plays."""

import random
from abc import ABC, abstractmethod
from asyncio import CancelledError
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from typing import Any, overload

import numpy as np
from gymnasium import Env
from gymnasium.vector import VectorEnv
from numpy.typing import ArrayLike

from freaks_env import Batch, Event, FreaksEnv, FreaksError, load_game
from freaks_env.checks import checked_seed
from freaks_env.core import AnyGame, Doubles, Longs

_MEMORY_HOOKS = ("begin_games", "see_events", "end_games")


class AgentError(FreaksError):
    """An agent cannot be found or loaded, does not fit the game, or failed while playing."""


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
        rng: The agent's own NumPy generator. An agent that draws only from this repeats itself on a rerun.
        observation_kind: What it reads: "features", "raw" or "none". A subclass may set it; by default it is the
            game's option. Other agents at the table may read other kinds.
        has_memory: True if a hook is overridden, or if the subclass says so. Such an agent is never shown a decision
            twice.
    """

    observation_kind: str = ""
    has_memory: bool = False

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        cls.has_memory |= any(getattr(cls, hook) is not getattr(Agent, hook) for hook in _MEMORY_HOOKS)

    def __init__(self, game: AnyGame, seed: int | None = None) -> None:
        if self.observation_kind not in ("", game.options.observation):
            game = load_game(game, observation=self.observation_kind)
        self.game, self.observation_kind = game, game.options.observation
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        """Restarts the agent's own random stream, which no game shares. None draws a seed."""
        self.rng = np.random.default_rng(checked_seed(seed))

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
        from freaks_agents.runner import act_in  # which is built on this module

        return act_in(self, env, rows)


def batch_of(env: Any) -> Batch:
    """The batch behind any of our environments, wrapped or not. Raises `AgentError` for anything else."""
    inner = getattr(env, "unwrapped", env)
    batch = getattr(inner, "batch", inner)
    if not isinstance(batch, Batch):
        raise AgentError(f"an agent acts in a freaks-env environment or batch; got {env!r:.60}")
    return batch


def is_single(env: Any) -> bool:
    """Whether an environment plays one game, rather than a batch or a vector of them."""
    return isinstance(getattr(env, "unwrapped", env), FreaksEnv | Env)


@contextmanager
def running_users_code() -> Iterator[None]:
    """Keeps a user's agent from ending the program in silence, or from moving it to another working folder."""
    try:
        with chdir("."):
            yield
    except SystemExit as error:
        raise AgentError(f"the agent called sys.exit({error.code!r:.200})") from error
    except (CancelledError, GeneratorExit) as error:  # no `except Exception` would catch these
        raise AgentError(f"the agent raised {type(error).__name__}") from error


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seeds `random` and `np.random` for a while, so that a user's function that draws from them repeats itself."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def describe_error(error: BaseException) -> str:
    """The type and the text of what a user's code raised, as in "KeyError: 3" or "SystemExit: 1"."""
    if isinstance(error, AgentError) and isinstance(error.__cause__, SystemExit):
        error = error.__cause__
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:  # its `__str__` is the user's code too
        return type(error).__name__
