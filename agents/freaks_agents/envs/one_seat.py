"""A batch of games as a learner sees it. The Gymnasium and Stable-Baselines3 environments are thin over this."""

import math
from collections.abc import Mapping
from contextlib import nullcontext
from numbers import Real
from typing import NamedTuple, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from freaks_agents.agent import Agent
from freaks_agents.factory import AgentSpec, make
from freaks_agents.names import label_of
from freaks_agents.networks.standings import rewards_for, standings
from freaks_agents.seats import Seat, seeded_globals
from freaks_env import Batch, OptionError
from freaks_env.checks import checked_seed, whole_number
from freaks_env.core import AnyGame, Bytes, Doubles, Flags, Floats, Longs

# One agent for all other seats, or weights by which each seat's agent is drawn for each game.
Opponents = AgentSpec | Mapping[AgentSpec, float]

LEARNER = "learner"  # among the opponents: the learner itself plays that seat too, and learns from it

_MAX_GAMES_UNASKED = 1000
_BY_LEARNER = -1  # in a line-up, in place of an opponent's index


class Outcome(NamedTuple):
    """What lay between the learner's decision and its next. Each field has shape `(num_envs,)`.

    Attributes:
        rewards: Summed over all that was played in between, for the seat in `OneSeat.seats`.
        terminated: The game ended, or the learner is out of it. All has then been paid.
        truncated: It ended by reaching `max_turns`, and was judged as it stood. `terminated` is then true too.
    """

    rewards: Floats
    terminated: Flags
    truncated: Flags

    @classmethod
    def zeros(cls, shape: int | tuple[int, ...]) -> Self:
        """No rewards and no endings, in arrays of this shape."""
        return cls(np.zeros(shape, np.float32), np.zeros(shape, np.bool_), np.zeros(shape, np.bool_))


class OneSeat:
    """Games in which opponents play by themselves, so that each always stands at a decision of the learner's.

    The learner has one seat in each game, and any other for which the opponent "learner" is drawn. An episode ends
    with its game, or when all the learner's seats are out; the next starts at once.

    >>> games = OneSeat(freaks_env.load_game("diaper_bird"), 256, {"heuristic": 3, "random": 1})
    >>> games.reset(seed=0)
    >>> rewards, terminated, truncated = games.step(games.action_mask.argmax(axis=1))

    Args:
        game: A loaded game.
        num_envs: How many games are played at once.
        opponent: Anything that `freaks_agents.make` takes, or a mapping of those to weights, by which each other seat's
            agent is drawn for each game.
        seat: The learner's seat; by default it is drawn for each game.

    Attributes:
        batch: The games themselves.
        seats: The learner's own seat in each game.
        observation_space: Of one game.
        action_space: Of one game.
        shares_table: Whether the learner may have several seats of a game.
        final_observation: The last that the learner's own seat saw. Like the other `final_` arrays, it has a row for
            each slot, about the last episode to end there.
        final_states: The last position.
        final_seats: The learner's own seat.
        final_return: The total reward of the learner's own seat.
        final_returns: Every seat's total reward. Where the game was left unfinished, the standings judge the others.
        final_length: The number of the learner's decisions.
    """

    _seeds_for_globals: np.random.Generator | None = None  # until a seed is given, they are the user's to seed

    def __init__(
        self,
        game: AnyGame,
        num_envs: int,
        opponent: Opponents = "random",
        seat: int | None = None,
    ) -> None:
        if not game.layout.size:
            raise OptionError('a learner needs an observation: choose "features" or "raw", not "none"')
        self.batch = Batch(game, num_envs, copy=False, auto_reset=False)
        self.observation_space = spaces.Box(*game.layout.bounds())
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(game.num_actions)
        self.seats = np.zeros(num_envs, np.int64)
        self.final_observation = np.zeros((num_envs, game.layout.size), np.float32)
        self.final_states = self.batch.states.copy()
        self.final_seats = np.zeros(num_envs, np.int64)
        self.final_return = np.zeros(num_envs)
        self.final_returns = np.zeros((num_envs, game.num_players))
        self.final_length = np.zeros(num_envs, np.int64)
        self._fixed_seat = None if seat is None else whole_number("seat", seat, 0, game.num_players - 1)
        self._lineups = np.zeros((num_envs, game.num_players), np.int64)
        self._earned, self._reported = np.zeros(num_envs), np.zeros(num_envs)
        self._length = np.zeros(num_envs, np.int64)
        self._all_rows, self._games_unasked = self.batch.checked_rows(None), 0
        self._rng, self._is_fresh = np.random.default_rng(), True
        self.set_opponents(opponent)

    def set_opponents(self, opponent: Opponents, names: Mapping[Agent, str] | None = None) -> None:
        """Replaces the opponents, in the games in progress too. There the learner keeps the seats that it has.

        Args:
            opponent: As for the constructor.
            names: What errors call any agents that are already made.
        """
        mix, given = (list(opponent), list(opponent.values())) if isinstance(opponent, Mapping) else ([opponent], [1])
        weights = [float(each) if isinstance(each, Real) else math.nan for each in given]
        if not all(0 <= each < math.inf for each in weights) or not sum(weights):
            raise OptionError(f"opponents' weights are numbers from 0 up, and not all 0; got {given!r:.200}")
        self._agents = {
            index: make(agent, self.batch, int(self._rng.integers(2**63)))
            for index, agent in enumerate(mix)
            if agent != LEARNER
        }
        known, on_illegal = (
            {id(agent): name for agent, name in (names or {}).items()},
            self.batch.game.options.on_illegal,
        )
        self._opponents = {
            index: Seat(agent, self.batch, known.get(id(agent)) or label_of(mix[index]), on_illegal=on_illegal)
            for index, agent in self._agents.items()
        }
        self._drawn = np.array([index if index in self._opponents else _BY_LEARNER for index in range(len(mix))])
        self._thresholds: Doubles = np.cumsum(weights)[:-1] / sum(weights)
        self._draws_learner = LEARNER in mix and weights[mix.index(LEARNER)] > 0
        kept = self._lineups == _BY_LEARNER
        self.shares_table = self._draws_learner or bool(kept.sum() > len(kept))
        self._draw_opponents(self.batch.checked_rows(None))
        self._lineups[kept] = _BY_LEARNER

    @property
    def opponents(self) -> list[Agent]:
        """The agents that may sit at the other seats."""
        return list(self._agents.values())

    @property
    def observation(self) -> Floats:
        """What the learner sees, of shape `(num_envs, size)`. Not a copy: the next step overwrites it."""
        return self.batch.latest.observation

    @property
    def action_mask(self) -> Bytes:
        """1 for each action that the learner may take, of shape `(num_envs, num_actions)`. Not a copy."""
        return self.batch.latest.action_mask

    def reset(self, seed: int | None = None) -> None:
        """Starts a new episode in every slot. A seed fixes the games, the seats and the opponents' choices."""
        if seed is not None or self._is_fresh:  # vectorisers copy a fresh one, and expect each copy to differ
            self._is_fresh = False
            self._rng = np.random.default_rng(checked_seed(seed))
            for agent in self._agents.values():
                agent.reseed(int(self._rng.integers(2**63)))
        if seed is not None:
            self._seeds_for_globals = self._rng.spawn(1)[0]
        self.batch.reset(seed)
        self.shares_table = self._draws_learner
        self._begin(self.batch.checked_rows(None))

    def restart(self, rows: ArrayLike, game_seeds: ArrayLike | None = None) -> None:
        """Abandons the episodes in `rows` (rising), and starts each slot's next game, or those of `game_seeds`."""
        self.batch.restart(rows, game_seeds)
        self._begin(self.batch.checked_rows(rows))

    def abandon(self, rows: Longs) -> None:
        """As `restart`, for a time limit: the games are not judged, and where they stood is kept as `final_`."""
        self.final_states[rows], self.final_observation[rows] = self.batch.states[rows], self.observation[rows]
        self.restart(rows)

    def lengths(self, outcome: Outcome) -> Longs:
        """The learner's decisions so far in each episode, or in all of one that has just had this outcome."""
        return np.where(outcome.terminated, self.final_length, self._length)

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> Outcome:
        """Plays the learner's actions and then the opponents', starting a new game wherever an episode ends.

        Args:
            actions: One for each game, or for each of `rows`.
            rows: Only these games, in rising order. The others wait.
        """
        if self.shares_table:
            raise OptionError(
                f"only LeanPPO can learn from several seats of a game; leave out the opponent '{LEARNER}'"
            )
        self.batch.step(actions, rows)
        stepped, outcome = self.batch.checked_rows(rows), Outcome.zeros(self.batch.num_envs)
        self._length[stepped] += 1
        self._settle(stepped, outcome)
        self._let_others_play(stepped, outcome)
        return self._pay(stepped, outcome)

    def waiting(self) -> Longs:
        """The games that stand at a decision of the learner's: all of them, except after `play_once`."""
        return np.flatnonzero(self._players_of(slice(None)) == _BY_LEARNER)

    def play_once(self, actions: Longs, rows: Longs) -> Outcome:
        """Plays the learner's actions in `rows`, and one decision in each game that is an opponent's to decide.

        No game then waits for the longest run of the opponents' decisions in any other, as all do in `step`.
        """
        players, outcome = self._players_of(slice(None)), Outcome.zeros(self.batch.num_envs)
        chosen, is_played = np.zeros(len(players), np.int64), players != _BY_LEARNER
        if len(theirs := np.flatnonzero(is_played)):
            chosen[theirs] = self._ask_opponents(theirs, players[theirs])
        chosen[rows], is_played[rows] = actions, True
        stepped = np.flatnonzero(is_played)
        self.batch.step(chosen[stepped], stepped)
        self._length[rows] += 1
        self._settle(stepped, outcome)
        return self._pay(stepped, outcome)

    def catch_up(self) -> Outcome:
        """Lets the opponents play until every game stands at a decision of the learner's again."""
        rows, outcome = self.batch.checked_rows(None), Outcome.zeros(self.batch.num_envs)
        self._let_others_play(rows, outcome)
        return self._pay(rows, outcome)

    def _pay(self, rows: Longs, outcome: Outcome) -> Outcome:
        going_on = rows[self._length[rows] > 0]
        earned = self._earned[going_on]
        outcome.rewards[going_on] = earned - self._reported[going_on]
        self._reported[going_on] = earned
        return outcome

    def _begin(self, rows: Longs) -> None:
        self._take_seats(rows)
        self._let_others_play(rows, Outcome.zeros(self.batch.num_envs))

    def _draw_opponents(self, rows: Longs) -> None:
        draws = self._rng.random((len(rows), self.batch.num_players))
        self._lineups[rows] = self._drawn[self._thresholds.searchsorted(draws, "right")]

    def _take_seats(self, rows: Longs) -> None:
        drawn = self._rng.integers(self.batch.num_players, size=len(rows))
        self.seats[rows] = drawn if self._fixed_seat is None else self._fixed_seat
        self._earned[rows] = self._reported[rows] = self._length[rows] = 0
        self._draw_opponents(rows)
        self._lineups[rows, self.seats[rows]] = _BY_LEARNER

    def _players_of(self, rows: Longs | slice) -> Longs:
        """The opponent that must decide in each of these games, or `_BY_LEARNER`."""
        players: Longs = self._lineups[self._all_rows[rows], self.batch.latest.current_player[rows]]
        return players

    def _ask_opponents(self, rows: Longs, players: Longs) -> Longs:
        actions = np.zeros(len(rows), np.int64)
        for player in np.flatnonzero(np.bincount(players)).tolist():
            seat, seeds, theirs = self._opponents[player], self._seeds_for_globals, players == player
            with seeded_globals(int(seeds.integers(2**32))) if seeds and seat.agent.runs_users_code else nullcontext():
                actions[theirs] = seat.choose(rows[theirs])
        return actions

    def _let_others_play(self, rows: Longs, outcome: Outcome) -> None:
        while (is_theirs := (players := self._players_of(rows)) != _BY_LEARNER).any():
            rows = rows[is_theirs]
            self.batch.step(self._ask_opponents(rows, players[is_theirs]), rows)
            self._settle(rows, outcome)

    def _settle(self, rows: Longs, outcome: Outcome) -> None:
        """Books the step just played in these games, and restarts those whose episodes it ended."""
        step, seats = self.batch.latest, self.seats[rows]
        self._earned[rows] += step.rewards[rows, seats]
        is_out = self.batch.states["is_out"][rows, seats] != 0
        if self.shares_table and is_out.any():
            is_out[is_out] = self._all_are_out(rows[is_out])
        ended = rows[step.terminated[rows] | is_out]
        if len(ended):
            played = ended[self._length[ended] > 0]
            self._games_unasked = 0 if len(played) else self._games_unasked + len(ended)
            if self._games_unasked > _MAX_GAMES_UNASKED * self.batch.num_envs:
                raise OptionError("games keep ending before the learner has a decision; raise max_turns")
            self._close_episodes(played, outcome)
            self.batch.restart(ended)
            self._take_seats(ended)

    def _all_are_out(self, rows: Longs) -> Flags:
        is_in = self.batch.states["is_out"][rows, : self.batch.num_players] == 0
        return np.asarray(~(is_in & (self._lineups[rows] == _BY_LEARNER)).any(axis=1))

    def _close_episodes(self, rows: Longs, outcome: Outcome) -> None:
        seats = self.seats[rows]
        self.final_states[rows], self.final_seats[rows] = self.batch.states[rows], seats
        self.final_returns[rows] = rewards_for(self.batch.game, standings(self.batch, rows))
        self.final_return[rows] = self.final_returns[rows, seats]
        self.final_length[rows] = self._length[rows]
        self.final_observation[rows] = self.batch.observe(seats, rows)
        outcome.rewards[rows] = self.final_return[rows] - self._reported[rows]
        outcome.truncated[rows] = self.batch.latest.truncated[rows] & ~self._all_are_out(rows)
        outcome.terminated[rows] = True
