"""A batch of games as one seat sees it. The Gymnasium and Stable-Baselines3 environments are thin over this."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from freaks_agents.factory import AgentSpec, make
from freaks_env import Batch, OptionError
from freaks_env.checks import checked_seed, whole_number
from freaks_env.core import AnyGame, Bytes, Doubles, Flags, Floats, Longs, reward_for

# One agent for all other seats, or weights by which each seat's agent is drawn for each game.
Opponents = AgentSpec | Mapping[AgentSpec, float]

_MAX_GAMES_UNASKED = 1000


class Outcome(NamedTuple):
    """What lay between the learner's decision and its next, for each game."""

    rewards: Floats
    terminated: Flags
    truncated: Flags


class OneSeat:
    """Every game always stands at a decision of the learner's. An episode ends when the learner is out."""

    def __init__(
        self,
        game: AnyGame,
        num_envs: int,
        opponent: Opponents = "random",
        seat: int | None = None,
    ) -> None:
        self.batch = Batch(game, num_envs, copy=False, auto_reset=False)
        self.observation_space = spaces.Box(*game.layout.bounds())
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(game.num_actions)
        self.seats = np.zeros(num_envs, np.int64)  # the learner's, in each game
        # Of the last episode to end in each slot.
        self.final_observation = np.zeros((num_envs, game.layout.size), np.float32)
        self.final_states = self.batch.states.copy()
        self.final_return = np.zeros(num_envs)
        self.final_length = np.zeros(num_envs, np.int64)
        self._fixed_seat = None if seat is None else whole_number("seat", seat, 0, game.num_players - 1)
        self._lineups = np.zeros((num_envs, game.num_players), np.int64)
        self._earned, self._reported = np.zeros(num_envs), np.zeros(num_envs)
        self._length = np.zeros(num_envs, np.int64)
        self._rng = np.random.default_rng()
        self.set_opponents(opponent)

    def set_opponents(self, opponent: Opponents) -> None:
        """Replaces the opponents, in the games in progress too."""
        mix = opponent if isinstance(opponent, Mapping) else {opponent: 1.0}
        weights = list(mix.values())
        if not all(isinstance(each, int | float) and 0 <= each < math.inf for each in weights) or not sum(weights):
            raise OptionError(f"opponents' weights are numbers from 0 up, and not all 0; got {weights}")
        self._opponents = [make(agent, self.batch, int(self._rng.integers(2**63))) for agent in mix]
        self._thresholds: Doubles = np.cumsum(weights)[:-1] / sum(weights)
        self._draw_opponents(self.batch.checked_rows(None))

    @property
    def observation(self) -> Floats:
        """Not a copy: the next step overwrites it."""
        return self.batch.latest.observation

    @property
    def action_mask(self) -> Bytes:
        return self.batch.latest.action_mask

    def reset(self, seed: int | None = None) -> None:
        if seed is not None:
            self._rng = np.random.default_rng(checked_seed(seed))
            for opponent in self._opponents:
                opponent.reseed(int(self._rng.integers(2**63)))
        rows = self.batch.checked_rows(None)
        self.batch.reset(seed)
        self._take_seats(rows)
        self._let_others_play(rows, self._no_outcome())

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> Outcome:
        """Plays the learner's actions and then the others', starting a new game wherever an episode ends."""
        self.batch.step(actions, rows)
        stepped, outcome = self.batch.checked_rows(rows), self._no_outcome()
        self._length[stepped] += 1
        self._settle(stepped, outcome)
        self._let_others_play(stepped, outcome)
        going_on = stepped[self._length[stepped] > 0]
        outcome.rewards[going_on] = self._earned[going_on] - self._reported[going_on]
        self._reported[going_on] = self._earned[going_on]
        return outcome

    def _no_outcome(self) -> Outcome:
        count = self.batch.num_envs
        return Outcome(np.zeros(count, np.float32), np.zeros(count, np.bool_), np.zeros(count, np.bool_))

    def _draw_opponents(self, rows: Longs) -> None:
        self._lineups[rows] = self._thresholds.searchsorted(
            self._rng.random((len(rows), self.batch.num_players)), "right"
        )

    def _take_seats(self, rows: Longs) -> None:
        drawn = self._rng.integers(self.batch.num_players, size=len(rows))
        self.seats[rows] = drawn if self._fixed_seat is None else self._fixed_seat
        self._earned[rows] = self._reported[rows] = self._length[rows] = 0
        self._draw_opponents(rows)

    def _let_others_play(self, rows: Longs, outcome: Outcome) -> None:
        current, games_unasked = self.batch.latest.current_player, 0
        while len(rows := rows[current[rows] != self.seats[rows]]):
            if len(self._opponents) == 1:
                actions = self._opponents[0].choose(self.batch, rows)
            else:
                actions, agents = np.zeros(len(rows), np.int64), self._lineups[rows, current[rows]]
                for agent in np.flatnonzero(np.bincount(agents)):
                    theirs = agents == agent
                    actions[theirs] = self._opponents[agent].choose(self.batch, rows[theirs])
            self.batch.step(actions, rows)
            games_unasked += self._settle(rows, outcome)
            if games_unasked > _MAX_GAMES_UNASKED * self.batch.num_envs:
                raise OptionError("games keep ending before the learner has a decision; raise max_turns")

    def _settle(self, rows: Longs, outcome: Outcome) -> int:
        """Books the step just played in these games, and returns the number of episodes that it ended."""
        step, seats = self.batch.latest, self.seats[rows]
        self._earned[rows] += step.rewards[rows, seats]
        is_out = self.batch.states["is_out"][rows, seats] != 0
        ended = rows[step.terminated[rows] | step.truncated[rows] | is_out]
        if len(ended):
            self._close_episodes(ended[self._length[ended] > 0], outcome)
            self.batch.restart(ended)
            self._take_seats(ended)
        return len(ended)

    def _close_episodes(self, rows: Longs, outcome: Outcome) -> None:
        seats = self.seats[rows]
        self.final_states[rows] = states = self.batch.states[rows]
        mine = np.arange(len(rows)), seats
        shares: Any = states["shares"][mine]  # none if out early
        self.final_return[rows] = reward_for(self.batch.game.setup, shares)
        self.final_length[rows] = self._length[rows]
        self.final_observation[rows] = self.batch.observe(seats, rows)
        outcome.rewards[rows] = self.final_return[rows] - self._reported[rows]
        outcome.truncated[rows] = self.batch.latest.truncated[rows] & (states["is_out"][mine] == 0)
        outcome.terminated[rows] = ~outcome.truncated[rows]
