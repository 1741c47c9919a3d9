"""What each choice in a position is worth to its decider, by rollouts in worlds that fit what that seat knows.

A *line* is the first actions of a choice that may take several, such as a figure and its move. The analyst's player
finishes the choice, and plays on for every seat.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from freaks_agents.games import find
from freaks_agents.players.scratch import Scratch
from freaks_env import Batch
from freaks_env.core import PLAYING, Doubles, Longs
from freaks_experiments.evaluation.luck import Analyst, in_pieces

Line = tuple[int, ...]

_LINES = 8
_STEPS_A_TURN = 12  # a rollout also ends after so many, such as while figures are placed and no turns pass
_LEAST_ODDS = 1e-9
_SHARE_PER_NAT = 0.001  # how much worse a line is presumed to be, for each factor of e by which it is less likely
_LONGEST_CHOICE = 32
_NONE = -1


class Appraiser:
    """Lists lines and plays them out, with an analyst's judge, player and seeds."""

    def __init__(self, analyst: Analyst) -> None:
        self._analyst, self._game = analyst, analyst.game
        self._worlds, self._rollouts = Scratch("none"), Scratch("none")

    def continues(self, before: Any, after: Any) -> bool:
        """Whether the action between two states left its choice unfinished."""
        is_same_seat = after.status == PLAYING and before.decider == after.decider
        return bool(is_same_seat and self._game.continues_choice(before, after))

    def _sample(self, batch: Batch, rows: Longs) -> Batch:
        worlds = self._worlds.batch_for(self._game, len(rows))
        seats = batch.latest.current_player[rows]
        worlds.copy_games(batch, rows, np.arange(len(rows)), seen_by=seats, seed=self._analyst.new_seed())
        return worlds

    def _odds(self, batch: Batch, rows: Longs) -> Doubles:
        """The player's policy, or else all on its choice. Every legal action keeps some."""
        player: Any = self._analyst.player
        odds = (
            player.policy(batch, rows)
            if hasattr(player, "policy")
            else np.eye(batch.num_actions)[player.choose(batch, rows)]
        )
        return np.asarray((odds + _LEAST_ODDS) * batch.latest.action_mask[rows])

    def lines(self, batch: Batch, rows: Longs) -> list[dict[Line, float]]:
        """For each game, every line of up to two actions, likeliest first, with a small handicap for the unlikely."""
        odds = self._odds(batch, rows)
        games, firsts = np.nonzero(odds)
        found: list[dict[Line, float]] = [{} for _ in rows]
        for some in in_pieces(len(games), 1):
            worlds, places = self._sample(batch, rows[games[some]]), np.arange(len(games[some]))
            worlds.step(firsts[some], places)
            next_odds = self._odds(worlds, places)
            for place, (game, first) in enumerate(zip(games[some].tolist(), firsts[some].tolist(), strict=True)):
                if self.continues(batch.states[rows[game]], worlds.states[place]):
                    for second in np.flatnonzero(next_odds[place]).tolist():
                        found[game][first, second] = odds[game, first] * next_odds[place, second]
                else:
                    found[game][first,] = odds[game, first]
        return [
            {line: _SHARE_PER_NAT * np.log(each[line]) for line in sorted(each, key=each.__getitem__, reverse=True)}
            for each in found
        ]

    def best_lines(self, batch: Batch, rows: Longs, worlds: int, turns: int) -> list[Line]:
        """For each game, the line that does best among the likeliest."""
        most = find(self._game, "luck", "LINES", _LINES)
        listed = [dict(list(each.items())[:most]) for each in self.lines(batch, rows)]
        shares = self.play_out(batch, rows, [list(each) for each in listed], worlds, turns)
        return [
            list(each)[np.argmax(found.mean(axis=1) + list(each.values()))]
            for each, found in zip(listed, shares, strict=True)
        ]

    def play_out(
        self, batch: Batch, rows: Longs, lines: Sequence[Sequence[Line]], worlds: int, turns: int
    ) -> list[Doubles]:
        """The decider's share after each of a game's lines, in the same worlds and with the same dice.

        Args:
            batch: Holds the games.
            rows: Which of them.
            lines: For each of those, its lines.
            worlds: How many to sample.
            turns: After how many the judge is asked, the one in progress included.

        Returns:
            For each game, an array of shape `(its lines, worlds)`.
        """
        shares: list[Doubles] = []
        for some in in_pieces(len(rows), worlds * max(1, sum(map(len, lines)) // max(1, len(lines)))):
            counts, flat = list(map(len, lines[some])), [line for each in lines[some] for line in each]
            plans = np.full((len(flat), max(map(len, flat)) + _STEPS_A_TURN * turns), _NONE)
            for plan, line in zip(plans, flat, strict=True):
                plan[: len(line)] = line
            sampled = self._sample(batch, rows[some].repeat(worlds))
            starts = (np.arange(len(counts)).repeat(counts)[:, None] * worlds + np.arange(worlds)).ravel()
            found = self._roll_out(sampled, starts, plans, turns).reshape(-1, worlds)
            shares += np.split(found, np.cumsum(counts)[:-1])
        return shares

    def _roll_out(self, sampled: Batch, starts: Longs, plans: Longs, turns: int) -> Doubles:
        rollouts, every = self._rollouts.batch_for(self._game, len(starts)), np.arange(len(starts))
        rollouts.copy_games(sampled, starts, every)  # exact copies, so that the lines meet the same dice
        states, seats, live = rollouts.states, sampled.latest.current_player[starts], every
        last_turn, worlds = states["turns"][every] + turns, len(starts) // len(plans)
        for planned in plans.T:
            actions = planned[live // worlds]
            if (is_open := (actions == _NONE) | (rollouts.latest.action_mask[live, actions] == 0)).any():
                actions[is_open] = self._analyst.player.choose(rollouts, live[is_open])
            rollouts.step(actions, live)
            live = live[(states["turns"][live] < last_turn[live]) & (states["status"][live] == PLAYING)]
            if not len(live):
                break
        return np.asarray(self._analyst.value(rollouts, every)[every, seats])

    def finished(self, batch: Batch, row: int, line: Line) -> dict[Line, str]:
        """The steps of the whole choice that a line begins: the actions so far, and the last one's words."""
        world, only, steps = self._sample(batch, np.array([row])), np.zeros(1, np.int64), dict[Line, str]()
        taken: Line = ()
        while len(taken) < _LONGEST_CHOICE:
            action = line[len(taken)] if len(taken) < len(line) else int(self._analyst.player.choose(world, only)[0])
            before, taken = world.states[only][0], (*taken, action)
            steps[taken] = self._game.describe_action(before, action)
            world.step([action], only)
            if not self.continues(before, world.states[0]):
                break
        return steps
