"""Many games stepped at once: the vectorised environment, and the forward model for search."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from freaks_env._engine import kernels
from freaks_env._engine.explicit import draw_random_outcomes
from freaks_env._engine.memory import bytes_per_game
from freaks_env._engine.stepping import PLAY_ON, RESTART, START, STEP
from freaks_env._engine.successors import Successors
from freaks_env.batch_view import BatchView, Step
from freaks_env.checks import MAX_SEED, checked_seed, indices, integers, whole_number
from freaks_env.core.game import player_name
from freaks_env.core.random_play import draw_random_actions
from freaks_env.core.records import Longs, Records, new_records
from freaks_env.core.state import PLAYING
from freaks_env.core.streams import derive_seed
from freaks_env.core.table import MAX_SCRIPTED_DICE, Table
from freaks_env.errors import IllegalActionError, OptionError, PositionError
from freaks_env.positions import Start, Starts, index_for, read_positions

__all__ = ["Batch", "Step", "bytes_per_game"]

_ACTIONS_LISTED = 8


def _first_few(items: list[str]) -> str:
    return ", ".join(items[:_ACTIONS_LISTED]) + (", ..." if len(items) > _ACTIONS_LISTED else "")


class Batch(BatchView):
    """`num_envs` games of one kind, stepped together. `freaks_env.make_batch` makes one, and explains the arguments.

    A *row* is a game's index in the batch. Only one thread may step a batch at a time.

    Attributes:
        game: The loaded `Game`, with its options and pack.
        num_envs: How many games there are.
        num_players: The seats at each.
        num_actions: The size of the action space.
        threads: How many threads share a step. With explicit chance, one does it all.
        chance: "sampled", or "explicit" if games stop at every draw.
        listeners: Functions of no arguments, called after every call that changes games. A copy has none.
        is_replayable: False once dice were scripted, or positions written or copied in, since the last `reset`.
            Seeds and actions then no longer give the same games.
    """

    def reset(self, seed: int | None = None, *, game_seeds: ArrayLike | None = None, positions: object = None) -> Step:
        """Starts a new episode in every row, and returns the first outputs.

        Args:
            seed: Fixes every episode from here on. Without one, each row takes its next in line.
            game_seeds: A seed for each row's first episode, as `game_seeds` gave them.
            positions: A position for these episodes to start from, or a list of one for each row.
        """
        seeds = None if game_seeds is None else indices("game_seeds", game_seeds, self.num_envs, MAX_SEED + 1)
        starts = None if positions is None else Starts(read_positions(positions), "the position")
        if starts and len(starts) not in (1, self.num_envs):
            raise OptionError(
                f"positions should be one, or one for each of {self.num_envs:,} games; got {len(starts):,}"
            )
        if starts:  # all are checked before any game changes
            for index in range(len(starts)):
                starts.start(self.game, index, 0 if seeds is None else int(seeds[index]))
        if seed is not None:
            self._seed(seed)
        self.is_replayable = not self._runner.arrays.tables[0]["scripted"]
        self._start(self._runner.all_rows, seeds, starts)
        return self._result()

    def restart(self, rows: ArrayLike, game_seeds: ArrayLike | None = None) -> Step:
        """Abandons the games in `rows` (rising), and starts each row's next, or those of `game_seeds`."""
        self._require_start()
        chosen = self._rising(rows)
        seeds = None if game_seeds is None else indices("game_seeds", game_seeds, len(chosen), MAX_SEED + 1)
        self._start(chosen, seeds)
        return self._result()

    def _start(self, rows: Longs, seeds: Longs | None, by_row: Starts | None = None, goes_on: bool = False) -> None:
        operation, starts = RESTART if seeds is None else START, by_row or self.game.positions
        if not starts:
            self._run(operation, rows, seeds)
            return

        def state_for(row: int, seed: int) -> Records:
            index = row if by_row else index_for(seed, len(starts))
            start: Start = starts.start(self.game, index % len(starts), seed)
            return start.states(seed)

        self._runner.start_from(state_for, operation, rows, seeds, goes_on)
        self._note_change()

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> Step:
        """Plays one action in each game, and then any steps that leave nobody a choice.

        Args:
            actions: An integer for each game, or for each of `rows`. Where a draw is due, it is the outcome.
            rows: Only these games, in rising order. The others wait, with no reward.

        Returns:
            The outputs of all `num_envs` games.

        Raises:
            IllegalActionError: With `on_illegal="raise"`, if any action is illegal. No game has then changed.
        """
        self._require_start()
        chosen = None if rows is None else integers("rows", rows, None)
        count = self.num_envs if chosen is None else len(chosen)
        self._run(STEP, chosen, integers("actions", actions, count, IllegalActionError))
        return self._result()

    def step_one(self, action: int) -> None:
        """`step` for a batch of one, without the array handling. The results are in `latest`."""
        if self.num_envs != 1 or not self._started:
            self._require_start()
            raise OptionError(f"step_one is for a batch of one game; this has {self.num_envs:,}")
        self._run(STEP, None, action)

    def random_actions(self) -> Longs:
        """A uniformly random legal action for each game, or an outcome by its odds, from a stream that no game uses."""
        self._require_start()
        if self._action_dice is None:
            self._action_dice = new_records(Table, 1)
            with np.errstate(over="ignore"):
                self._action_dice["stream"] = derive_seed(self._runner.arrays.settings[0]["seed"], MAX_SEED, 0)
        actions = np.zeros(self.num_envs, np.int64)
        draw_random_actions(self._runner.arrays.legal, self._action_dice, self._runner.all_rows, actions)
        if self.chance == "explicit":
            draw_random_outcomes(self._pendings, self._action_dice, actions)
        return actions

    def copy_games(
        self,
        source: "Batch",
        from_rows: ArrayLike,
        to_rows: ArrayLike,
        *,
        seen_by: ArrayLike | None = None,
        seed: int | None = None,
    ) -> None:
        """The forward model: overwrites some of this batch's games with copies, to snapshot, restore or branch.

        `latest` then shows the copies. An exact copy goes on as its original would, with the same dice and shaped
        rewards, so a fair search starts from samples:

            scratch.copy_games(batch, [7] * 32, range(32), seen_by=batch.latest.current_player[7], seed=1)

        Args:
            source: A batch with the same game, rules options and pack. It may be this one, and may differ in size,
                `observation`, `reward_mode` and `on_illegal`.
            from_rows: The source's games. One may be named many times.
            to_rows: Where each goes, with none twice. If this batch was never reset, its other rows start new games.
            seen_by: A seat, or one for each copy. Each copy is then a determinization: a fresh sample of all that
                this seat cannot know, future dice included.
            seed: Fixes those samples.

        Raises:
            OptionError: If the games or the rows do not match. Nothing has then changed.
        """
        self._require_source(source)
        origins = integers("from_rows", from_rows, None)
        places = integers("to_rows", to_rows, len(origins))
        seats = None if seen_by is None else self._seats(seen_by, len(places))
        if seats is None and seed is not None:
            raise OptionError("a seed is for sampled copies: give seen_by too, or leave the seed out")
        if seats is None and self.num_envs > 1 and source._runner.arrays.tables[0]["scripted"]:
            raise OptionError("a game with scripted dice can be copied exactly only to a batch of one")
        if source.chance == "explicit" and seats is not None:
            source._require_no_draw(source.checked_rows(origins), "a world is sampled")
        elif source.chance == "explicit" and self.chance == "sampled":
            raise OptionError("a game with explicit chance has no dice to copy: give seen_by, to draw them")
        drawn = 0 if seats is None else checked_seed(seed)
        if not self._started and len(places) < self.num_envs:
            self._check_copy(source, origins, places)
            self.reset()
        outcome = self._runner.copy_from(source._runner, origins, places, seats, drawn)
        if outcome == kernels.BAD_ROWS:
            self._check_copy(source, origins, places)
        if outcome == kernels.OVERLAP:  # a game would be overwritten before it is read
            between, rows = Batch(self.game, len(places), 0, copy=False, chance=self.chance), np.arange(len(places))
            between.copy_games(self, origins, rows)
            self._runner.copy_from(between._runner, rows, places, seats, drawn)
        self.is_replayable = False
        self._note_change()

    def copy_successors(
        self, source: "Batch", from_rows: ArrayLike, actions: ArrayLike, *, most: int = 64, seed: int | None = None
    ) -> Successors:
        """For expectimax: overwrites this batch's first games with the positions that can follow some actions.

        Each is at the next decision, or at the end. They are made from what the deciding seat knows, and nothing else.

            found = scratch.copy_successors(batch, rows, actions)
            values = judge(scratch.latest.observation[: len(found.origins)])
            expected = np.bincount(found.origins, found.probabilities * values)

        Args:
            source: Another batch, as for `copy_games`.
            from_rows: The source's games. One may be named many times.
            actions: A legal action for each.
            most: How many successors an action may have. Where more can follow, so many are sampled. Where the seat
                has secrets kept from it, as many worlds are sampled as fit. This batch needs so many rows for each.
            seed: Fixes those samples, and the successors' own dice.
        """
        self._require_source(source)
        rows = source.checked_rows(from_rows)
        played = indices("actions", actions, len(rows), self.num_actions)
        if source is self or self.chance == "explicit" or self.record_events:
            raise OptionError("successors go to another batch, with sampled chance and no record of events")
        if whole_number("most", most, 1, MAX_SEED) * len(rows) > self.num_envs:
            raise OptionError(f"{len(rows):,} actions with most={most:,} need a batch of {most * len(rows):,} games")
        source._require_no_draw(rows, "successors are listed")
        is_legal = source.latest.action_mask[rows, played] & (source.states["status"][rows] == PLAYING)
        for index in np.flatnonzero(is_legal == 0)[:1]:
            raise source._illegal(int(rows[index]), int(played[index]))
        if not self._started:
            self.reset()
        found = self._runner.fill_with_successors(source._runner, rows, played, most, checked_seed(seed))
        self.is_replayable = False
        self._note_change()
        return found

    def _require_source(self, source: "Batch") -> None:
        if not isinstance(source, Batch):
            raise OptionError(f"games are copied from a Batch, such as env.unwrapped.batch; got {source!r:.60}")
        if source.game is not self.game and (difference := self.game.difference_from(source.game)):
            raise OptionError(f"games cannot be copied between these batches: {difference}")
        source._require_start()

    def _check_copy(self, source: "Batch", from_rows: Longs, to_rows: Longs) -> None:
        indices("from_rows", from_rows, None, source.num_envs)
        if len(np.unique(indices("to_rows", to_rows, None, self.num_envs))) < len(to_rows):
            raise OptionError("to_rows should name no game twice")

    def determinize(self, seat: ArrayLike, seed: int | None = None) -> Self:
        """A new batch in which all that the seat (one, or one for each game) cannot know is drawn afresh.

        That includes the dice to come. To sample again and again, `copy_games` into one batch is cheaper.
        """
        self._require_start()
        if self.chance == "explicit":
            self._require_no_draw(self._runner.all_rows, "a world is sampled")
        seats, seed, twin = self._seats(seat, self.num_envs), checked_seed(seed), self.__copy__()
        runner = twin._runner
        twin._seed(seed)
        runner.copy_from(runner, runner.all_rows, runner.all_rows, seats, seed, refresh=True)
        runner.arrays.slots["episode"] = 0
        twin.is_replayable = False
        twin._note_change()
        return twin

    def play_on(self) -> Step:
        """Takes up positions that were written into `states`, playing on to each game's next decision.

        Raises:
            PositionError: If one of them is impossible. Put it right, or reset, before stepping.
        """
        self._require_start()
        self.is_replayable = False
        as_bytes = self.states.view(f"V{self.states.itemsize}")
        for row in np.unique(as_bytes, return_index=True)[1].tolist():
            if fault := self.game.fault_in(self.states[row]):
                raise PositionError(f"the position{f' of game {row}' * (self.num_envs > 1)} is impossible: {fault}")
        self._run(PLAY_ON)
        return self._result()

    def script_dice(self, results: Iterable[float]) -> None:
        """Fixes the next results of the dice, in place of any fixed before. For tests, on a batch of one."""
        script, table = list(results)[::-1], self._runner.arrays.tables[0]
        if self.num_envs != 1 or len(script) > MAX_SCRIPTED_DICE or self.chance == "explicit":
            raise OptionError(f"up to {MAX_SCRIPTED_DICE} dice can be scripted, for a single game with sampled chance")
        table["script"][: len(script)], table["scripted"] = script, len(script)
        self.is_replayable = self.is_replayable and not script

    def _rising(self, rows: ArrayLike | None) -> Longs:
        chosen = self.checked_rows(rows)
        if (chosen[1:] <= chosen[:-1]).any():
            raise OptionError("rows should be in rising order, with none twice")
        return chosen

    def _run(self, operation: int, rows: Longs | None = None, values: Longs | int | None = None) -> None:
        outcome = self._runner.run(operation, rows, values)
        if outcome >= 0:
            raise self._illegal(int(self._runner.arrays.rows[outcome]), int(self._runner.arrays.actions[outcome]))
        if outcome == kernels.BAD_ROWS:
            self._rising(rows)
        if self._restarts_from_positions and operation == STEP and self._outputs.terminated.any():
            self._start(np.flatnonzero(self._outputs.terminated), None, goes_on=True)
        else:
            self._note_change()

    def _note_change(self) -> None:
        self._started = True
        if self._runner.recording:
            self._events = None
        for listener in self.listeners[:] if self.listeners else ():
            listener()

    def _illegal(self, row: int, action: int) -> IllegalActionError:
        where = f"in game {row}, " if self.num_envs > 1 else ""
        if draw := self.draw(row):
            listed = _first_few([f"{outcome} ({words})" for outcome, words in draw.choices.items()])
            return IllegalActionError(f"{where}{action} is no outcome of '{draw.question}'; they are {listed}")
        names, state = self.game.action_names, self.states[row]
        legal = [f"{each} ({names[each]})" for each in np.flatnonzero(self._outputs.action_mask[row])]
        if not legal:
            return IllegalActionError(f"{where}action {action} came after the game ended: reset it first")
        name = names[action] if 0 <= action < len(names) else f"outside 0 to {len(names) - 1}"
        return IllegalActionError(
            f"{where}action {action} ({name}) is not legal for {player_name(state.decider)} in phase "
            f"'{self.game.phase_name(state)}'; the legal actions are {_first_few(legal)}"
        )

    def _result(self) -> Step:
        return Step(*(array.copy() for array in self._outputs)) if self._copy else self._outputs  # type: ignore[arg-type]
