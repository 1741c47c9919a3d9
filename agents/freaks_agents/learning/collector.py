"""Plays some of a `OneSeatVecEnv`'s tables, and files the learner's decisions there in a rollout."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from freaks_agents.envs.ledger import Outcome
from freaks_agents.envs.one_seat import OneSeat
from freaks_agents.learning.rollout import Rollout
from freaks_agents.networks.encoders import Encoder
from freaks_agents.networks.standings import by_seat, rewards_for
from freaks_agents.seats import Seat
from freaks_env.compiled import AnyGameKernel, call_for_float, link
from freaks_env.core import Doubles, Floats, Kernel, Longs, Records, reward_for

if TYPE_CHECKING:
    from freaks_agents.sb3.vec_env import OneSeatVecEnv

Decide = Callable[[Rollout, Floats], None]
"""Completes rows of a rollout that have their observations and masks: it samples by a uniform draw for each."""

_NONE = -1


class Results(NamedTuple):
    """What came of each step in a collector's games.

    Attributes:
        first: The first of those games, among the environment's.
        outcomes: In arrays of shape `(steps, games)`.
        episodes: For each step, those that ended, as SB3's `Monitor` reports them.
    """

    first: int
    outcomes: Outcome
    episodes: list[list[dict[str, float]]]


class _Table(NamedTuple):
    games: OneSeat
    encoder: Encoder
    teacher: Seat | None
    slots: slice  # among the collector's games


class Collector:
    """Fills one stretch of a rollout from games of its own, so that several can work at once.

    Each round plays one decision in every game, whoever's it is. A step is as many of the learner's as there are games.

    Args:
        env: The games, each at a decision of the learner's.
        numbers: Which of its tables.
        rollout: The whole of it. Each game has the same room, and the stretch is that of these tables' games.
        draws: A uniform number for each row of the whole rollout.
        decide: The network.
        teachers: One for each of the environment's tables, whose actions become the targets; or none.

    Attributes:
        games: How many it plays.
        rollout: Its stretch, which it fills but for the returns.
        results: Of the steps that it has played.
    """

    def __init__(
        self,
        env: "OneSeatVecEnv",
        numbers: range,
        rollout: Rollout,
        draws: Floats,
        decide: Decide,
        teachers: Sequence[Seat],
    ) -> None:
        steps, first, end = len(draws) // env.num_envs, env.slots[numbers[0]].start, env.slots[numbers[-1]].stop
        self._env, self._decide, self._draws = env, decide, draws[first * steps : end * steps]
        self._tables = [
            _Table(env.tables[at], env.encoders[at], teachers[at] if teachers else None, _from(first, env.slots[at]))
            for at in numbers
        ]
        self.games, self.rollout = end - first, rollout.part(first * steps, end * steps)
        self.results = Results(first, Outcome.zeros((steps, self.games)), [[] for _ in range(steps)])
        self._latest = np.full(self.games, _NONE)  # each game's last decision, while its episode goes on
        self._filled = self._step = 0
        self.rollout.ended[:] = False

    def play(self, steps: range) -> Iterator[None]:
        """Plays these steps, and yields after each round. Every game then stands at a decision of the learner's."""
        for self._step in steps:
            while self._filled < (self._step + 1) * self.games:
                self._play_round()
                yield
        for table in self._tables:
            self._note_outcome(table, table.games.catch_up())

    def totals(self, last: Rollout, gamma: float) -> Doubles:
        """Ends the rollout, and returns each seat's total reward as judged where each game stands.

        Args:
            last: Room for a decision of each game.
            gamma: The discount.
        """
        for table in self._tables:
            self._note_positions(table, table.games.waiting(), last, table.slots.start)
        self._decide(last, np.zeros(self.games, np.float32))
        totals = last.paid.astype(np.float64)
        for games, _, _, slots in self._tables:
            game, players = games.batch.game, games.batch.num_players
            judged = totals[slots, :players] + gamma * by_seat(last.values[slots, :players], last.seats[slots])
            is_out = games.batch.states["is_out"][:, :players]
            totals[slots, :players] = np.where(is_out, rewards_for(game, np.zeros(1)), judged)
        return totals

    def _play_round(self) -> None:
        """Files the learner's decisions, as far as there is room."""
        start, asked = self._filled, []
        for table in self._tables:
            rows = table.games.waiting()[: len(self._draws) - self._filled]
            asked.append((table, rows, self._note_positions(table, rows, self.rollout, self._filled)))
            self._filled += len(rows)
        if self._filled > start:
            self._decide(self.rollout.part(start, self._filled), self._draws[start : self._filled])
        for table, rows, now in asked:
            now.targets[:] = table.teacher.choose(rows) if table.teacher and len(rows) else now.actions
            self._note_outcome(table, table.games.play_once(now.actions, rows))

    def _note_positions(self, table: _Table, rows: Longs, rollout: Rollout, start: int) -> Rollout:
        now, encoder, batch = rollout.part(start, start + len(rows)), table.encoder, table.games.batch
        encoder.encode(batch, rows, now.observations)
        encoder.write_masks(batch.latest.action_mask, rows, now.masks)
        games = link(batch.game, "likely_share"), batch.states, batch.game.setups, batch.latest.current_player
        is_shaped = batch.game.options.reward_mode == "shaped"
        _file_positions(*games, rows, is_shaped, table.slots.start, now, start, self._latest)
        return now

    def _note_outcome(self, table: _Table, outcome: Outcome) -> None:
        games, step, (_, outcomes, episodes) = table.games, self._step, self.results
        _file_outcome(outcome, games.final_returns, table.slots.start, self._latest, self.rollout, outcomes, step)
        episodes[step] += self._env.episodes(outcome.terminated.nonzero()[0], games)


@AnyGameKernel
def _file_positions(
    links: Records,
    states: Records,
    setups: Records,
    deciders: Longs,
    rows: Longs,
    is_shaped: bool,
    first_slot: int,
    now: Rollout,
    start: int,
    latest: Longs,
) -> None:
    setup = setups[0]
    for index in range(len(rows)):
        state, slot = states[rows[index]], first_slot + rows[index]
        now.slots[index], now.players[index], now.seats[index] = slot, setup.num_players, deciders[rows[index]]
        latest[slot] = start + index
        for seat in range(setup.num_players):
            is_in = is_shaped and not state.is_out[seat]
            share = call_for_float(links[0].likely_share, (state, setup, seat)) if is_in else 0.0
            now.paid[index, seat] = reward_for(setup, share) if is_shaped else 0.0


@Kernel
def _file_outcome(
    outcome: Outcome, returns: Doubles, first_slot: int, latest: Longs, rollout: Rollout, outcomes: Outcome, step: int
) -> None:
    for row in range(len(outcome.rewards)):
        slot = first_slot + row
        outcomes.rewards[step, slot] += outcome.rewards[row]
        if outcome.terminated[row]:
            outcomes.terminated[step, slot], outcomes.truncated[step, slot] = True, outcome.truncated[row]
            if latest[slot] != _NONE:
                rollout.ended[latest[slot]] = True
                for seat in range(returns.shape[1]):
                    rollout.final_returns[latest[slot], seat] = returns[row, seat]
            latest[slot] = _NONE


def _from(first: int, slots: slice) -> slice:
    return slice(slots.start - first, slots.stop - first)
