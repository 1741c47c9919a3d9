"""A batch of games as a learner sees it. The Gymnasium and Stable-Baselines3 environments are thin over this."""

import math
from collections.abc import Mapping
from contextlib import nullcontext
from itertools import pairwise
from numbers import Real

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from freaks_agents.agent import Agent
from freaks_agents.envs.ledger import BY_LEARNER, Ledger, Outcome, book_step, sort_by_player
from freaks_agents.factory import AgentSpec, make
from freaks_agents.names import label_of
from freaks_agents.seats import Seat, seeded_globals
from freaks_env import Batch, OptionError
from freaks_env.checks import checked_seed, whole_number
from freaks_env.compiled import link
from freaks_env.core import AnyGame, Bytes, Doubles, Flags, Floats, Longs

# One agent for all other seats, or weights by which each seat's agent is drawn for each game.
Opponents = AgentSpec | Mapping[AgentSpec, float]

LEARNER = "learner"  # among the opponents: the learner itself plays that seat too, and learns from it

_MAX_GAMES_UNASKED = 1000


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
        self._ledger = Ledger(
            seats=self.seats,
            lineups=np.zeros((num_envs, game.num_players), np.int64),
            earned=np.zeros(num_envs),
            reported=np.zeros(num_envs),
            length=np.zeros(num_envs, np.int64),
            final_states=self.final_states,
            final_seats=self.final_seats,
            final_return=self.final_return,
            final_returns=self.final_returns,
            final_length=self.final_length,
        )
        self._all_rows, self._games_unasked = self.batch.checked_rows(None), 0
        self._rng, self._is_fresh = np.random.default_rng(), True
        self._seeds_for_globals: np.random.Generator | None = None  # until a seed is given, the user seeds them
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
        known = {id(agent): name for agent, name in (names or {}).items()}
        on_illegal = self.batch.game.options.on_illegal
        self._opponents = {
            index: Seat(agent, self.batch, known.get(id(agent)) or label_of(mix[index]), on_illegal=on_illegal)
            for index, agent in self._agents.items()
        }
        self._drawn = np.array([index if index in self._opponents else BY_LEARNER for index in range(len(mix))])
        self._thresholds: Doubles = np.cumsum(weights)[:-1] / sum(weights)
        self._draws_learner = LEARNER in mix and weights[mix.index(LEARNER)] > 0
        kept = self._ledger.lineups == BY_LEARNER
        self.shares_table = self._draws_learner or bool(kept.sum() > len(kept))
        self._draw_opponents(self._all_rows)
        self._ledger.lineups[kept] = BY_LEARNER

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
        self._begin(self._all_rows)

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
        return np.where(outcome.terminated, self.final_length, self._ledger.length)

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
        self._ledger.length[stepped] += 1
        self._settle(stepped, outcome)
        return self._let_others_play(stepped, outcome)

    def waiting(self) -> Longs:
        """The games that stand at a decision of the learner's: all of them, except after `play_once`."""
        return self._by_player(self._all_rows)[0]

    def play_once(self, actions: Longs, rows: Longs) -> Outcome:
        """Plays the learner's actions in `rows`, and one decision in each game that is an opponent's to decide.

        No game then waits for the longest run of the opponents' decisions in any other, as all do in `step`.
        """
        (chosen, is_played), outcome = self._ask_opponents(self._all_rows), Outcome.zeros(self.batch.num_envs)
        chosen[rows], is_played[rows] = actions, True
        stepped = is_played.nonzero()[0]
        self.batch.step(chosen[stepped], stepped)
        self._ledger.length[rows] += 1
        self._settle(stepped, outcome)
        return outcome

    def catch_up(self) -> Outcome:
        """Lets the opponents play until every game stands at a decision of the learner's again."""
        return self._let_others_play(self._all_rows, Outcome.zeros(self.batch.num_envs))

    def _begin(self, rows: Longs) -> None:
        self._take_seats(rows)
        self._let_others_play(rows, Outcome.zeros(self.batch.num_envs))

    def _draw_opponents(self, rows: Longs) -> None:
        draws = self._rng.random((len(rows), self.batch.num_players))
        self._ledger.lineups[rows] = self._drawn[self._thresholds.searchsorted(draws, "right")]

    def _take_seats(self, rows: Longs) -> None:
        drawn = self._rng.integers(self.batch.num_players, size=len(rows))
        self.seats[rows] = drawn if self._fixed_seat is None else self._fixed_seat
        self._ledger.earned[rows] = self._ledger.reported[rows] = self._ledger.length[rows] = 0
        self._draw_opponents(rows)
        self._ledger.lineups[rows, self.seats[rows]] = BY_LEARNER

    def _by_player(self, rows: Longs) -> list[Longs]:
        """Those of these games in which the learner must decide, and then those of each opponent."""
        order, ends = np.empty(len(rows), np.int64), np.empty(1 + len(self._drawn), np.int64)
        sort_by_player(self._ledger.lineups, self.batch.latest.current_player, rows, order, ends)
        return [order[start:end] for start, end in pairwise([0, *ends.tolist()])]

    def _ask_opponents(self, rows: Longs) -> tuple[Longs, Flags]:
        """An action for every game, and whether it is an opponent's choice in one of these."""
        actions, is_asked = np.zeros(self.batch.num_envs, np.int64), np.zeros(self.batch.num_envs, np.bool_)
        for player, theirs in enumerate(self._by_player(rows)[1:]):
            if len(theirs):
                seat = self._opponents[player]
                seeds = self._seeds_for_globals if seat.agent.runs_users_code else None
                with seeded_globals(int(seeds.integers(2**32))) if seeds else nullcontext():
                    actions[theirs], is_asked[theirs] = seat.choose(theirs), True
        return actions, is_asked

    def _let_others_play(self, rows: Longs, outcome: Outcome) -> Outcome:
        while True:
            actions, is_asked = self._ask_opponents(rows)
            if not len(rows := is_asked.nonzero()[0]):
                return outcome
            self.batch.step(actions[rows], rows)
            self._settle(rows, outcome)

    def _settle(self, rows: Longs, outcome: Outcome) -> None:
        """Books the step just played in these games, and restarts those whose episodes it ended."""
        batch, ended = self.batch, np.empty(len(rows), np.int64)
        games = link(batch.game, "likely_share"), batch.states, batch.game.setups, batch.latest
        if len(ended := ended[: book_step(*games, self._ledger, rows, outcome, ended)]):
            played = ended[self._ledger.length[ended] > 0]
            self._games_unasked = 0 if len(played) else self._games_unasked + len(ended)
            if self._games_unasked > _MAX_GAMES_UNASKED * batch.num_envs:
                raise OptionError("games keep ending before the learner has a decision; raise max_turns")
            self.final_observation[played] = batch.observe(self.seats[played], played)
            batch.restart(ended)
            self._take_seats(ended)
