"""The one way to seat an agent: all that plays one asks it, checks its actions and assigns blame here."""

import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import islice
from typing import Any, Protocol

import numpy as np
from gymnasium import Env, Wrapper
from gymnasium.wrappers import TimeLimit
from numpy.typing import ArrayLike

from freaks_agents.errors import AgentError, AgentUnavailableError, describe_error, running_users_code
from freaks_agents.stand_in import StandIn
from freaks_agents.tracker import EndedGames, GameTracker
from freaks_agents.waiting import Answer, abandon, collect
from freaks_env import CHANCE, Batch, Event, FreaksEnv, IllegalActionError
from freaks_env.checks import SeedStream, integers
from freaks_env.core import PLAYING, AnyGame, Doubles, Flags, Longs

FORFEIT = -1  # in place of the action that an agent failed to give

_LONGEST_CAUSE = 300
# One answer in so many. Fewer would spend more on each step, and more would stall the calls.
_SHARE_AWAITED_TOGETHER = 16
_SEATS_KEPT = 16  # by `act`, for each batch; a loop that makes new agents for every game must not pile them up


class Seatable(Protocol):
    """What a seat uses of an `Agent`, whose own `act` is built on this module."""

    game: AnyGame
    has_memory: bool

    @property
    def is_trusted(self) -> bool: ...
    @property
    def runs_users_code(self) -> bool: ...
    @property
    def wants_events(self) -> bool: ...
    @property
    def _seeds_left_out(self) -> SeedStream: ...
    def _start_choosing(self, batch: Batch, rows: Longs) -> list[Answer]: ...
    def _note_seeds(self, game_ids: Longs, seats: Longs, game_seeds: Longs) -> None: ...
    def begin_games(self, game_ids: Longs, seats: Longs) -> None: ...
    def see_events(self, game_ids: Longs, seats: Longs, events: Sequence[list[Event]]) -> None: ...
    def end_games(self, game_ids: Longs, seats: Longs, shares: Doubles) -> None: ...
    def _choose_apart(self, batch: Batch, rows: Longs, errors: dict[int, BaseException] | None) -> Longs: ...


class Seat:
    """One agent at one batch. It calls the agent's hooks as they fall due, and keeps other seats' secrets from it.

    It follows the batch by itself, so games may end, restart or be abandoned at any time. The agent joins a game at
    its first decision there, and a seat that is no longer wanted is simply dropped. A trusted agent reads the real
    batch; any other gets a `StandIn`.

    >>> seat = Seat(agent, batch, "mine")
    >>> batch.step(seat.choose(rows), rows)

    Args:
        agent: Made for the batch's game, with any kind of observation.
        env: A batch or an environment, started or not. If the agent wants events, it records them from now on.
        name: What errors call the agent.
        on_illegal: As the game's option. With anything but "raise", `choose` leaves an illegal action to the game.
        holds_results: Whether `end_games` waits for `tell_results`, rather than coming within `batch.step`.

    Raises:
        AgentError: The agent does not fit the batch's game.
    """

    def __init__(
        self, agent: Seatable, env: Any, name: str, *, on_illegal: str = "raise", holds_results: bool = False
    ) -> None:
        self.agent, self.name, self._batch, self._on_illegal = agent, name, batch_of(env), on_illegal
        require_fit(agent, self._batch.game)
        self._tracker = None if agent.is_trusted else GameTracker.of(self._batch)
        self._runs_users_code = agent.runs_users_code
        self._held: list[EndedGames] | None = [] if holds_results else None
        self._started: dict[int, Answer] = {}  # by row, oldest first
        record_events_for(agent, env)

    def choose(self, rows: Longs) -> Longs:
        """The agent's action for the current player of each of these games, of shape `(n,)`.

        Raises:
            AgentError: The agent raised, or played illegally. The message names it.
        """
        try:
            actions = self._ask(rows)
        except AgentUnavailableError:
            raise
        except Exception as error:
            raise self._blame(_raised(error)) from error
        for _, cause in self._illegal(rows, actions) if self._on_illegal == "raise" else ():
            raise self._blame(f"{cause}; the action mask marks the legal ones")
        return actions

    def choose_one(self) -> int:
        """As `choose`, in a single game."""
        return int(self.choose(np.zeros(1, np.int64))[0])

    def choose_or_forfeit(self, rows: Longs, causes: dict[int, str]) -> Longs:
        """As `choose`, but a game in which the agent fails gets `FORFEIT`, and what it did goes in `causes`, by row."""
        errors: dict[int, BaseException] = {}
        try:
            actions = self._ask(rows, errors).copy()
        except AgentUnavailableError:
            raise
        except Exception as error:
            cause = _raised(error)
        else:
            for place, cause in self._illegal(rows, actions):
                row, actions[place] = int(rows[place]), FORFEIT
                causes[row] = _raised(errors[row]) if row in errors else cause
            return actions
        if self.agent.has_memory or len(rows) == 1:
            abandon(self._started.pop(row).outcome for row in rows.tolist() if row in self._started)
            causes.update(dict.fromkeys(rows.tolist(), cause))
            return np.full(len(rows), FORFEIT)
        # An agent with no memory is asked about each half of the games in turn, to find those that set it off.
        actions = np.concatenate([self.choose_or_forfeit(half, causes) for half in np.array_split(rows, 2)])
        if FORFEIT not in actions:  # a failure that does not come again still costs one game
            actions[0], causes[int(rows[0])] = FORFEIT, cause
        return actions

    def start(self, rows: Longs) -> Flags:
        """Puts an async agent's decisions in these games under way, if they are not yet. Returns which are awaited.

        Step none of these games before `choose` has given its action, and call `abandon` in the end.
        """
        is_on = self._batch.states["status"][rows] == PLAYING
        fresh = np.array([row for row in rows[is_on].tolist() if row not in self._started], np.int64)
        if len(fresh):
            with self._showing(fresh) as shown:
                self._started.update(zip(fresh.tolist(), self.agent._start_choosing(shown, fresh), strict=True))
        return np.array([row in self._started and self._started[row].outcome.is_awaited for row in rows.tolist()], bool)

    def longest_awaited(self) -> list[int]:
        """The few games that were started first. They are never those that end first, since no seed repeats that."""
        return list(islice(self._started, 1 + len(self._started) // _SHARE_AWAITED_TOGETHER))

    def abandon(self) -> None:
        """Cancels any decisions that are still under way."""
        abandon(answer.outcome for answer in self._started.values())
        self._started.clear()

    def tell_results(self, shares: Doubles) -> None:
        """Passes on the results that were held, as these shares of the win, of shape `(num_envs, num_players)`."""
        while self._held:
            ended = self._held.pop(0)
            self._tell(ended._replace(shares=shares[ended.rows]))

    def move_to(self, env: FreaksEnv) -> None:
        """Goes on in a copy of its one game, in which all that the agent has been told has happened too."""
        self._batch = env.batch
        if self._tracker is not None:
            self._tracker.move_to(env)

    @cached_property
    def _stand_in(self) -> StandIn:
        return StandIn(self._batch, self.agent.game.options.observation)

    def _ask(self, rows: Longs, errors: dict[int, BaseException] | None = None) -> Longs:
        if not self._runs_users_code:
            return self.agent._choose_apart(self._batch, rows, errors)
        if not self.agent.has_memory:
            return self._ask_users_code(rows, errors)
        actions, is_on = np.zeros(len(rows), np.int64), self._batch.states["status"][rows] == PLAYING
        if is_on.any():  # a game that was over before anyone was asked takes action 0
            actions[is_on] = self._ask_users_code(rows[is_on], errors)
        return actions

    def _ask_users_code(self, rows: Longs, errors: dict[int, BaseException] | None) -> Longs:
        if self._started:
            readers = [self._started[row].read for row in rows.tolist()]
            with running_users_code():
                actions = collect(readers, rows, errors, self._batch.game.options.on_illegal)
            for row in rows.tolist():  # only now, so that `abandon` finds them after Ctrl-C
                del self._started[row]
            return actions
        with self._showing(rows) as shown:
            actions = self.agent._choose_apart(shown, rows.copy(), errors)
        return integers("the agent's actions", actions, len(rows), IllegalActionError)

    @contextmanager
    def _showing(self, rows: Longs) -> Iterator[Batch]:
        """Yields the batch that a user's code may see, once it has been told all that it has missed."""
        shown, seeds = self._batch, SeedStream(self.agent._seeds_left_out.draw())
        if self._tracker is not None:
            shown = self._stand_in
            shown.show(self._batch, rows, self._tracker.game_ids[rows], seeds.draw())
        with running_users_code(), seeds:
            if self._tracker is not None and self.agent.has_memory:
                self._bring_up_to_date(self._tracker, rows)
            yield shown

    def _illegal(self, rows: Longs, actions: Longs) -> Iterator[tuple[int, str]]:
        """The place of each illegal action, and that fault in words."""
        exists = (actions >= 0) & (actions < self._batch.num_actions)
        for place in ((self._batch.latest.action_mask[rows, actions * exists] & exists) == 0).nonzero()[0].tolist():
            name = self._batch.action_name(actions[place]) if exists[place] else "no such action"
            yield place, f"played the illegal action {actions[place]} ({name})"

    def _blame(self, cause: str) -> AgentError:
        return AgentError(f"the agent '{self.name}' {cause}")

    def _bring_up_to_date(self, tracker: GameTracker, rows: Longs) -> None:
        ids, seats = tracker.game_ids[rows], self._batch.latest.current_player[rows]
        if new := tracker.take_seats(self.agent, rows, seats, self._on_end):
            self.agent._note_seeds(ids[new], seats[new], self._batch.game_seeds[rows[new]])
            self.agent.begin_games(ids[new], seats[new])
        if self.agent.wants_events:
            self.agent.see_events(ids, seats, tracker.take_events(self.agent, rows, seats))

    def _on_end(self, ended: EndedGames) -> None:
        if self._held is None:
            self._tell(ended)
        else:
            self._held.append(ended)

    def _tell(self, ended: EndedGames) -> None:
        try:
            with running_users_code(), self.agent._seeds_left_out:
                self.agent.see_events(ended.game_ids, ended.seats, ended.events)
                self.agent.end_games(ended.game_ids, ended.seats, ended.shares)
        except Exception as error:
            raise self._blame(f"{_raised(error)}, when told the results") from error


def _raised(error: BaseException) -> str:
    cause = f"raised {describe_error(error)}".removesuffix(": ")
    return " ".join(cause[: 2 * _LONGEST_CAUSE].split())[:_LONGEST_CAUSE]


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seeds `random`, `np.random` and any loaded torch for a while, so that a user's code that draws repeats itself."""
    with ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if torch := sys.modules.get("torch"):
            gpus = torch.cuda.default_generators if torch.cuda.is_initialized() else ()
            for generator in (torch.default_generator, *gpus):
                restore.callback(generator.set_state, generator.get_state())
                generator.manual_seed(seed)
        yield


def _unwrapped(env: Any) -> Any:
    return getattr(env, "unwrapped", env)


def _batch_or_none(env: Any) -> Batch | None:
    batch = getattr(inner := _unwrapped(env), "batch", inner)
    return batch if isinstance(batch, Batch) else None


def batch_of(env: Any) -> Batch:
    """The batch behind any of our environments, wrapped or not. Raises `AgentError` for anything else."""
    if (batch := _batch_or_none(env)) is None:
        raise AgentError(f"an agent acts in a freaks-env environment or batch; got {env!r:.60}")
    return batch


def is_single(env: Any) -> bool:
    """Whether an environment plays one game, rather than a batch or a vector of them."""
    return isinstance(_unwrapped(env), FreaksEnv | Env)


def require_fit(agent: Seatable, game: AnyGame) -> None:
    """Raises `AgentError` unless the agent was made for this game, or for options that change nothing for it."""
    own = agent.game
    if own is not game and not (
        type(own) is type(game)
        and own.action_names == game.action_names
        and all(own.layout_of(kind) == game.layout_of(kind) for kind in {"features", own.options.observation})
    ):
        raise AgentError(f"this agent was made for {own}, and cannot play {game}")


def record_events_for(agent: Seatable, env: Any) -> None:
    """If the agent wants events, and `env` is an environment or a batch, has it record them from now on."""
    if agent.wants_events and (batch := _batch_or_none(env)) is not None:
        GameTracker.of(batch).keep_events(inner if isinstance(inner := _unwrapped(env), FreaksEnv) else None)


def act_in(agent: Seatable, env: Any, rows: ArrayLike | None) -> Any:
    """What `Agent.act` does. In a user's own loop, an agent's errors and illegal actions are the user's to meet."""
    inner, batch = _unwrapped(env), batch_of(env)
    require_fit(agent, batch.game)
    step = batch.latest
    record_events_for(agent, inner)
    if batch is inner:
        _require_no_draw(batch, chosen := batch.checked_rows(rows).copy())
        return _choose(agent, batch, chosen)
    # Where a one-seat episode has ended, the batch already holds the next, whose first decision is yet to be shown.
    resetting = getattr(inner, "resetting", False)
    if is_single(env):
        _require_no_draw(batch, np.zeros(1, np.int64))
        is_over = resetting or not step.action_mask.any() or _was_ended_by_a_wrapper(env)
        return None if is_over else int(_choose(agent, batch, np.zeros(1, np.int64))[0])
    chosen = batch.checked_rows(rows)
    actions, is_asked = step.action_mask[chosen].argmax(axis=1), ~np.broadcast_to(resetting, batch.num_envs)[chosen]
    if is_asked.any():
        actions[is_asked] = _choose(agent, batch, chosen[is_asked])
    return actions


def _require_no_draw(batch: Batch, rows: Longs) -> None:
    if batch.chance == "explicit" and (batch.latest.current_player[rows] == CHANCE).any():
        raise AgentError("a draw is due, and an agent does not choose for chance: step with one of chance_outcomes()")


def _was_ended_by_a_wrapper(env: Any) -> bool:
    """As by PettingZoo's `TerminateIllegalWrapper` or Gymnasium's `TimeLimit`, which leave the game itself going."""
    if isinstance(env.unwrapped, FreaksEnv):
        shown = env if hasattr(env, "terminations") else env.unwrapped  # a Parallel conversion has none
        name = shown.agent_selection
        return bool(shown.terminations.get(name, True) or shown.truncations[name])
    while isinstance(env, Wrapper):
        if isinstance(env, TimeLimit) and (env._elapsed_steps or 0) >= env._max_episode_steps:
            return True
        env = env.env
    return False


def _choose(agent: Seatable, batch: Batch, rows: Longs) -> Longs:
    is_fit_stand_in = isinstance(batch, StandIn) and agent.game.options.observation == batch.game.options.observation
    if agent.is_trusted or (is_fit_stand_in and not agent.has_memory):
        return agent._choose_apart(batch, rows, None)
    seats: dict[int, Seat] = GameTracker.of(batch).seats_of_act
    if id(agent) not in seats:
        seats[id(agent)] = Seat(agent, batch, type(agent).__name__)
        if len(seats) > _SEATS_KEPT:
            del seats[next(iter(seats))]
    return seats[id(agent)]._ask(rows)
