"""The one way in which an agent is asked for its actions, in matches, in training, at the terminal and by `act`."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import Wrapper
from gymnasium.wrappers import TimeLimit
from numpy.typing import ArrayLike

from freaks_agents.base import Agent, AgentError, batch_of, is_single, running_users_code
from freaks_agents.bots import BotAgent
from freaks_agents.expert import ExpertAgent
from freaks_agents.function import FunctionAgent
from freaks_agents.stand_in import StandIn
from freaks_agents.tracker import EndedGames, GameTracker
from freaks_env import Batch, FreaksEnv, IllegalActionError
from freaks_env.checks import integers
from freaks_env.core import PLAYING, AnyGame, Doubles, Longs

_SHOWN_THE_BATCH = ("choose", "policy", "value", "advantages")  # methods that a user may replace on an instance
_RUNNERS_KEPT = 16  # for each batch; a loop that makes new agents for every game must not pile them up


class AgentRunner:
    """One agent at one batch. It calls the agent's hooks as they fall due, and keeps other seats' secrets from it.

    It follows the batch by itself, so games may end, restart or be abandoned at any time. The agent joins a game at
    its first decision there, and a runner that is no longer wanted is simply dropped. The suite's own agents read the
    real batch; any other gets a `StandIn`.

    >>> runner = AgentRunner(agent, batch)
    >>> batch.step(runner.choose(rows), rows)

    Args:
        agent: Made for the batch's game, with any kind of observation.
        batch: Started or not. If the agent wants events, it records them from now on.
        holds_results: Whether `end_games` waits for `tell_results`, rather than coming within `batch.step`.

    Raises:
        AgentError: The agent does not fit the batch's game.
    """

    def __init__(self, agent: Agent, batch: Batch, *, holds_results: bool = False) -> None:
        _require_fit(agent, batch.game)
        self.agent, self._batch = agent, batch
        self._tracker = None if _reads_only_its_seat(agent) else GameTracker.of(batch)
        self._runs_users_code, self._wants_events = runs_users_code(agent), _wants_events(agent)
        self._held: list[EndedGames] | None = [] if holds_results else None
        record_events_for(agent, batch)

    @property
    def has_memory(self) -> bool:
        """Whether the agent says that it has, or has read the games' ids. If so, ask it nothing twice."""
        return self._tracker is not None and (self.agent.has_memory or self._stand_in.were_ids_read)

    def choose(self, rows: Longs, errors: dict[int, BaseException] | None = None) -> Longs:
        """The agent's action for the current player of each of these games, of shape `(n,)`. It may be illegal.

        Args:
            rows: Which games, of shape `(n,)`.
            errors: If given, a `Bot` that raises fails alone: its error is put here under its row, and its action is
                -1. Any other agent's error, and otherwise a bot's too, is raised.
        """
        if not self._runs_users_code:
            return self.agent.choose(self._batch, rows)
        if not self.agent.has_memory:
            return self._ask(rows, errors)
        actions, is_on = np.zeros(len(rows), np.int64), self._batch.states["status"][rows] == PLAYING
        if is_on.any():  # a game that was over before anyone was asked takes action 0
            actions[is_on] = self._ask(rows[is_on], errors)
        return actions

    def tell_results(self, shares: Doubles) -> None:
        """Passes on the results that were held, as these shares of the win, of shape `(num_envs, num_players)`."""
        while self._held:
            ended = self._held.pop(0)
            self._tell(ended._replace(shares=shares[ended.rows]))

    @cached_property
    def _stand_in(self) -> StandIn:
        return StandIn(self._batch, self.agent.game.options.observation)

    def _ask(self, rows: Longs, errors: dict[int, BaseException] | None) -> Longs:
        agent, shown = self.agent, self._batch
        if self._tracker is not None:
            shown = self._stand_in
            shown.show(self._batch, rows, self._tracker.game_ids[rows])
        with running_users_code():
            if self._tracker is not None and agent.has_memory:
                self._bring_up_to_date(self._tracker, rows)
            if isinstance(agent, BotAgent):
                return agent.choose(shown, rows, errors)
            actions = self._decide(shown, rows.copy())
        return integers("the agent's actions", actions, len(rows), IllegalActionError)

    def _decide(self, shown: Batch, rows: Longs) -> Longs:
        # A subclass may have overridden `act`, which for one with memory leads back here.
        return (self.agent.choose if self.agent.has_memory else self.agent.act)(shown, rows)

    def _bring_up_to_date(self, tracker: GameTracker, rows: Longs) -> None:
        ids, seats = tracker.game_ids[rows], self._batch.latest.current_player[rows]
        if new := tracker.take_seats(self.agent, rows, seats, self._on_end):
            self.agent.begin_games(ids[new], seats[new])
        if self._wants_events:
            self.agent.see_events(ids, seats, tracker.take_events(self.agent, rows, seats))

    def _on_end(self, ended: EndedGames) -> None:
        if self._held is None:
            self._tell(ended)
        else:
            self._held.append(ended)

    def _tell(self, ended: EndedGames) -> None:
        with running_users_code():
            self.agent.see_events(ended.game_ids, ended.seats, ended.events)
            self.agent.end_games(ended.game_ids, ended.seats, ended.shares)


class _RunnerOfAct(AgentRunner):
    """Works for `Agent.act`, so a subclass's own `act` has had its turn already."""

    def _decide(self, shown: Batch, rows: Longs) -> Longs:
        return self.agent.choose(shown, rows)


def runs_users_code(agent: Agent) -> bool:
    """Whether asking this agent runs anything but the suite's own code: a function, a `Bot` or a subclass."""
    return isinstance(agent, FunctionAgent) or not _reads_only_its_seat(agent)


def record_events_for(agent: Agent, env: Any) -> None:
    """If the agent wants events, and `env` is an environment or a batch, has it record them from now on."""
    if _wants_events(agent):
        inner = getattr(env, "unwrapped", env)
        if isinstance(batch := getattr(inner, "batch", inner), Batch):
            GameTracker.of(batch).keep_events(inner if isinstance(inner, FreaksEnv) else None)


def act_in(agent: Agent, env: Any, rows: ArrayLike | None) -> Any:
    """What `Agent.act` does."""
    inner, batch = getattr(env, "unwrapped", env), batch_of(env)
    _require_fit(agent, batch.game)
    step = batch.latest
    record_events_for(agent, inner)
    if batch is inner:
        return _choose(agent, batch, batch.checked_rows(rows).copy())
    # Where a one-seat episode has ended, the batch already holds the next, whose first decision is yet to be shown.
    resetting = getattr(inner, "resetting", False)
    if is_single(env):
        is_over = resetting or not step.action_mask.any() or _was_ended_by_a_wrapper(env)
        return None if is_over else int(_choose(agent, batch, np.zeros(1, np.int64))[0])
    chosen = batch.checked_rows(rows)
    actions, is_asked = step.action_mask[chosen].argmax(axis=1), ~np.broadcast_to(resetting, batch.num_envs)[chosen]
    if is_asked.any():
        actions[is_asked] = _choose(agent, batch, chosen[is_asked])
    return actions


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


def _choose(agent: Agent, batch: Batch, rows: Longs) -> Longs:
    is_fit_stand_in = isinstance(batch, StandIn) and agent.game.options.observation == batch.game.options.observation
    if _reads_only_its_seat(agent) or (is_fit_stand_in and not agent.has_memory):
        return agent.choose(batch, rows)
    runners = GameTracker.of(batch).runners
    if id(agent) not in runners:
        runners[id(agent)] = _RunnerOfAct(agent, batch)
        if len(runners) > _RUNNERS_KEPT:
            del runners[next(iter(runners))]
    actions: Longs = runners[id(agent)].choose(rows)
    return actions


def _reads_only_its_seat(agent: Agent) -> bool:
    """True of exactly our own classes, bots aside, which also ask any batch for the observation that they need."""
    is_ours = type(agent).__module__.startswith("freaks_agents.") and vars(agent).keys().isdisjoint(_SHOWN_THE_BATCH)
    if isinstance(agent, ExpertAgent):  # it shows its network the batch itself; the others ask theirs by `act`
        is_ours = is_ours and _reads_only_its_seat(agent.network)
    return is_ours and not agent.has_memory


def _wants_events(agent: Agent) -> bool:
    return type(agent).see_events is not Agent.see_events


def _require_fit(agent: Agent, game: AnyGame) -> None:
    own = agent.game
    if own is not game and not (
        type(own) is type(game)
        and own.action_names == game.action_names
        and all(own.layout_of(kind) == game.layout_of(kind) for kind in {"features", own.options.observation})
    ):
        raise AgentError(f"this agent was made for {own}, and cannot play {game}")
