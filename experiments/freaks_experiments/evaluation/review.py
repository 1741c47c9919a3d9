"""What each decision of a game lost, and what each draw brought. All figures are shares of the win."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise, takewhile

import numpy as np

from freaks_agents.factory import AgentSpec
from freaks_agents.names import label_of, versioned_agent
from freaks_env import Event, OptionError, make_batch
from freaks_env.checks import whole_number
from freaks_env.core import PLAYING, Doubles, Longs
from freaks_experiments.evaluation.lines import Appraiser, Line
from freaks_experiments.evaluation.luck import Analyst, copy_with_new_dice
from freaks_experiments.replays import Replay

_TURNS = 2  # of a rollout
_WORLDS_TO_CHOOSE, _WORLDS_TO_MEASURE = 16, 128
_CHOICES_IN_FULL = 80  # a game with more has fewer worlds for each, so that its review takes no longer
_FEWEST_WORLDS = 4
_ERRORS = 2  # a loss counts if it is so many standard errors above 0
_LEAST_LOSS = 0.001
_RETELLINGS = 6
_SENTENCES = 8  # many turns may pass with no decision
_THEN = "; "


@dataclass(frozen=True)
class Choice:
    """One decision, judged by what its seat knew. A choice of several steps, such as a figure and its move, is one.

    Attributes:
        step: How many of the replay's actions came before it.
        turn: From 1.
        seat: Who chose.
        kind: The phase that it began in.
        actions: Its steps.
        words: Those, in words.
        loss: By how much the better choice would have raised the seat's share; or 0, if none clearly would.
        better_actions: The steps of that choice, if there is one.
        better: Those in words, or None.
    """

    step: int
    turn: int
    seat: int
    kind: str
    actions: tuple[int, ...]
    words: str
    loss: float
    better_actions: tuple[int, ...]
    better: str | None


@dataclass(frozen=True)
class Luck:
    """The draws that came between two decisions.

    Attributes:
        step: Which of the replay's actions they followed.
        turn: That action's, from 1.
        words: What happened.
        luck: By seat, what they brought beyond the mean of all that could have come.
    """

    step: int
    turn: int
    words: str
    luck: tuple[float, ...]


@dataclass(frozen=True)
class Review:
    """The result of `review`. For each seat, start + luck - loss + its part of the others' losses + rest = result.

    Attributes:
        judge: Whose values these are.
        start: Each seat's expected share at the first decision.
        result: Its share of the win; or what it can expect, if the game is not over.
        loss: What its decisions lost in all.
        luck: What the draws brought it in all.
        rest: What neither explains: losses too small to be sure of, and the judge's own errors.
        decisions: In order of play.
        draws: Likewise.
    """

    judge: str
    start: tuple[float, ...]
    result: tuple[float, ...]
    loss: tuple[float, ...]
    luck: tuple[float, ...]
    rest: tuple[float, ...]
    decisions: tuple[Choice, ...]
    draws: tuple[Luck, ...]

    def worst(self, seat: int | None = None, count: int = 3) -> list[Choice]:
        """The decisions that lost most, of one seat or of all. Those that lost nothing are left out."""
        losing = [each for each in self.decisions if each.loss and seat in (None, each.seat)]
        return sorted(losing, key=lambda each: -each.loss)[:count]


def review(replay: Replay, judge: AgentSpec | None = None, seat: int | None = None) -> Review:
    """Splits a game's result into each decision's loss and each draw's luck. The same game gets the same review.

    >>> for choice in review(Replay.read("game.json")).worst(seat=0):
    ...     print(choice.turn, choice.words, choice.loss, choice.better)

    Args:
        replay: Finished or not.
        judge: Any agent with a `value`, in place of ours.
        seat: Judges only this seat's decisions, and tells the draws as it saw them.
    """
    history = History(replay, judge)
    seats = history.batch.num_players
    decisions = history.choices(range(seats) if seat is None else [whole_number("seat", seat, 0, seats - 1)])
    draws, start, result = history.draws(seat)
    loss = np.bincount([each.seat for each in decisions], [each.loss for each in decisions], seats).astype(np.float64)
    luck = np.reshape([each.luck for each in draws], (-1, seats)).sum(axis=0)
    rest = result - start - luck + loss - (loss.sum() - loss) / (seats - 1)
    name = history.analyst.judge_name if judge is None else versioned_agent(label_of(judge), history.batch.game)
    totals = (tuple(each.tolist()) for each in (start, result, loss, luck, rest))
    return Review(name, *totals, tuple(decisions), tuple(draws))  # type: ignore[call-arg]


class History:
    """A game's positions as the rows of a batch: one for each decision, and the last."""

    def __init__(self, replay: Replay, judge: AgentSpec | None) -> None:
        self.analyst = Analyst(replay.load_game(), judge)
        self.batch = make_batch(self.analyst.game, len(replay.actions) + 1, seed=0, auto_reset=False, copy=False)
        self.batch.reset()
        self._steps: list[int] = []
        told, only = [], np.zeros(1, np.int64)
        for step, env in enumerate(replay.positions()):
            if env.draw is None:
                copy_with_new_dice(self.batch, env.batch, only, only + len(self._steps), 0)
                self._steps.append(step)
                told.append(len(env.events))
        if not self._steps:
            raise OptionError("this game has nothing to review yet: it is still being set up")
        self._events: list[list[Event]] = [env.events[start:end] for start, end in pairwise(told)]
        self._actions = np.array([replay.actions[step] for step in self._steps[:-1]], np.int64)
        rows = np.flatnonzero((self._actions >= 0) & (self._actions < self.batch.num_actions))
        is_legal = self.batch.latest.action_mask[rows, self._actions[rows]] != 0
        self._rows: Longs = rows[is_legal & (self.batch.states["status"][rows] == PLAYING)]

    def choices(self, seats: Collection[int]) -> list[Choice]:
        """The better line is picked in some worlds and measured in others, so that noise does not pass for a loss."""
        batch, appraiser = self.batch, Appraiser(self.analyst)
        played = self._whole_choices(appraiser, seats)
        rows, part = np.array(list(played), np.int64), min(1, _CHOICES_IN_FULL / max(1, len(played)))
        few, many = (max(_FEWEST_WORLDS, int(part * each)) for each in (_WORLDS_TO_CHOOSE, _WORLDS_TO_MEASURE))
        best = dict(zip(played, appraiser.best_lines(batch, rows, few, _TURNS), strict=True)) if played else {}
        pairs = {row: (best[row], line) for row, line in played.items() if best[row] != line}
        shares = appraiser.play_out(batch, np.array(list(pairs), np.int64), list(pairs.values()), many, _TURNS)
        losses = {row: _clear_gain(each[0] - each[1]) for row, each in zip(pairs, shares, strict=True)}
        choices = []
        for row, line in played.items():
            state, loss = batch.states[row], losses.get(row, 0.0)
            words = (batch.game.describe_action(batch.states[row + at], action) for at, action in enumerate(line))
            better = appraiser.finished(batch, row, best[row]) if loss else {}
            place = self._steps[row], int(state.turns) + 1, int(state.decider), batch.game.phase_name(state)
            better_words = _THEN.join(better.values()) or None
            choices.append(Choice(*place, line, _THEN.join(words), loss, max(better, default=()), better_words))
        return choices

    def _whole_choices(self, appraiser: Appraiser, seats: Collection[int]) -> dict[int, Line]:
        """The actions of each choice that these seats had, by the row at which it began."""
        states, played, first = self.batch.states, dict[int, Line](), 0
        for row in self._rows[np.isin(states["decider"][self._rows], list(seats))].tolist():
            if (
                first + len(played.get(first, ())) != row
                or not row
                or not appraiser.continues(states[row - 1], states[row])
            ):
                first = row
            played[first] = (*played.get(first, ()), int(self._actions[row]))
        is_open = self.batch.latest.action_mask.sum(axis=1) > 1
        return {row: line for row, line in played.items() if is_open[row : row + len(line)].any()}

    def draws(self, seat: int | None) -> tuple[list[Luck], Doubles, Doubles]:
        """Also gives each seat's share at the start and at the end."""
        batch, analyst, last = self.batch, self.analyst, len(self._steps) - 1
        drawn, possible = analyst.could_follow(batch, self._rows, self._actions[self._rows])
        rows = self._rows[drawn]
        start, end, *after = analyst.outlook(batch, np.array([0, last, *rows + 1]))
        found = (
            list(zip(rows.tolist(), self._what_was_drawn(rows), after - possible.mean(axis=1), strict=True))
            if after
            else []
        )
        result = end if batch.states["status"][last] == PLAYING else batch.states["shares"][last, : batch.num_players]
        if last and not np.allclose(result, end):  # a lottery, which the values count by its odds
            found.append((last - 1, self._events[-1][-1:], result - end))
        draws = []
        for row, events, luck in found:
            told = [batch.game.describe_event(each) for each in events if each.is_visible_to(seat)]
            words = " ".join(told[:_SENTENCES] + ["..."] * (len(told) > _SENTENCES))
            draws.append(Luck(self._steps[row], int(batch.states["turns"][row]) + 1, words, tuple(luck.tolist())))
        return draws, start, result

    def _what_was_drawn(self, rows: Longs) -> list[list[Event]]:
        """Each step's events, from the first that other draws would have changed."""
        retold = make_batch(self.batch.game, len(rows), seed=0, auto_reset=False, record_events=True)
        own = [self._events[row] for row in rows]
        alike = [len(each) for each in own]
        for _ in range(_RETELLINGS):
            self.analyst.redraw(retold, self.batch, rows)
            retold.step(self._actions[rows])
            for at, events in enumerate(retold.events):
                same = takewhile(lambda pair: pair[0] == pair[1], zip(own[at], events, strict=False))
                alike[at] = min(alike[at], len(list(same)))
        return [events[first:] or events for events, first in zip(own, alike, strict=True)]


def _clear_gain(gains: Doubles) -> float:
    mean = float(gains.mean())
    return mean if mean > max(_LEAST_LOSS, _ERRORS * gains.std(ddof=1) / len(gains) ** 0.5) else 0.0
