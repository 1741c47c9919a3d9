"""Plays a `OneSeatVecEnv`'s games, and files the learner's decisions in a rollout."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from freaks_agents.envs.one_seat import Outcome
from freaks_agents.learning.rollout import Rollout
from freaks_agents.networks.standings import by_seat, rewards_for, standings
from freaks_agents.seats import Seat
from freaks_env.core import Doubles, Longs

if TYPE_CHECKING:
    from freaks_agents.sb3.vec_env import OneSeatVecEnv

_NONE = -1


class Collector:
    """Fills one rollout. Each round plays one decision in every game, whoever's it is.

    Args:
        env: The games, each at a decision of the learner's.
        rollout: To be filled, but for its returns.
        decide: Samples the actions of a part of a rollout, and writes its values.
        teachers: One for each table, whose actions become the targets; or none.

    Attributes:
        filled: The number of decisions filed so far.
        rewards: For each game, summed since they were last cleared.
        dones: Likewise, whether an episode ended.
        cut_offs: Where one did, whether that was at `max_turns`.
        episodes: Likewise, each ended episode as SB3's `Monitor` reports it.
    """

    def __init__(
        self, env: "OneSeatVecEnv", rollout: Rollout, decide: Callable[[Rollout], None], teachers: Sequence[Seat]
    ) -> None:
        self._env, self._rollout, self._decide, self._teachers = env, rollout, decide, teachers
        self._latest = np.full(env.num_envs, _NONE)  # each game's last decision, while its episode goes on
        self.filled, self.episodes = 0, list[dict[str, float]]()
        self.rewards, self.dones = np.zeros(env.num_envs, np.float32), np.zeros(env.num_envs, np.bool_)
        self.cut_offs = self.dones.copy()
        rollout.ended[:] = False

    def play_round(self) -> None:
        """Files the learner's decisions, as far as there is room."""
        start, asked = self.filled, []
        for number, table in enumerate(self._env.tables):
            rows = table.waiting()[: len(self._rollout.slots) - self.filled]
            asked.append((rows, self._note_positions(number, rows, self._rollout, self.filled)))
            self._latest[self._env.slots[number].start + rows] = np.arange(self.filled, self.filled + len(rows))
            self.filled += len(rows)
        if self.filled > start:
            self._decide(self._rollout.part(start, self.filled))
        for number, (table, (rows, now)) in enumerate(zip(self._env.tables, asked, strict=True)):
            now.targets[:] = self._teachers[number].choose(rows) if self._teachers and len(rows) else now.actions
            self._note_outcome(number, table.play_once(now.actions, rows))

    def catch_up(self) -> None:
        """Lets the opponents play until every game stands at a decision of the learner's."""
        for number, table in enumerate(self._env.tables):
            self._note_outcome(number, table.catch_up())

    def finish(self, last: Rollout, gamma: float) -> Doubles:
        """Brings every game to a decision of the learner's, and returns each seat's total reward as judged there.

        Args:
            last: Room for a decision of each game.
            gamma: The discount.
        """
        self.catch_up()
        for number, (table, slots) in enumerate(zip(self._env.tables, self._env.slots, strict=True)):
            self._note_positions(number, table.waiting(), last, slots.start)
        self._decide(last)
        totals = last.paid.astype(np.float64)
        for table, slots in zip(self._env.tables, self._env.slots, strict=True):
            game, players = table.batch.game, table.batch.num_players
            judged = totals[slots, :players] + gamma * by_seat(last.values[slots, :players], last.seats[slots])
            is_out = table.batch.states["is_out"][:, :players]
            totals[slots, :players] = np.where(is_out, rewards_for(game, np.zeros(1)), judged)
        return totals

    def _note_positions(self, number: int, rows: Longs, rollout: Rollout, start: int) -> Rollout:
        now, encoder, batch = (
            rollout.part(start, start + len(rows)),
            self._env.encoders[number],
            self._env.tables[number].batch,
        )
        encoder.write(batch.latest.observation, rows, now.observations)
        encoder.write_masks(batch.latest.action_mask, rows, now.masks)
        now.slots[:], now.players[:] = self._env.slots[number].start + rows, batch.num_players
        now.seats[:] = batch.latest.current_player[rows]
        is_shaped = batch.game.options.reward_mode == "shaped"
        now.paid[:, : batch.num_players] = rewards_for(batch.game, standings(batch, rows)) if is_shaped else 0
        return now

    def _note_outcome(self, number: int, outcome: Outcome) -> None:
        table, slots = self._env.tables[number], self._env.slots[number]
        self.rewards[slots] += outcome.rewards
        ended = np.flatnonzero(outcome.terminated)
        if len(ended):
            decisions = self._latest[slots][ended]
            self._rollout.ended[decisions[decisions != _NONE]] = True
            final_returns = table.final_returns[ended[decisions != _NONE]]
            self._rollout.final_returns[decisions[decisions != _NONE], : table.batch.num_players] = final_returns
            self._latest[slots][ended], self.dones[slots][ended] = _NONE, True
            self.cut_offs[slots][ended] = outcome.truncated[ended]
            self.episodes += [self._env.episode(row, table) for row in ended.tolist()]
