"""Where an agent loses, over many games: by kind of decision, and in its worst positions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from freaks_agents.factory import AgentSpec
from freaks_env import OptionError
from freaks_env.errors import suggest
from freaks_env.files import expand_home
from freaks_experiments.evaluation.matches import ProgressCallback
from freaks_experiments.evaluation.review import Choice, History
from freaks_experiments.replays import Replay
from freaks_experiments.tournament.store import open_store, require_plan


class KindOfChoice(NamedTuple):
    """An agent's decisions of one kind.

    Attributes:
        game: Its versioned name.
        kind: The phase.
        decisions: How many it made.
        mistakes: How many of them had a loss.
        loss: Their total, divided by the times that it sat down to that game.
    """

    game: str
    kind: str
    decisions: int
    mistakes: int
    loss: float


class Mistake(NamedTuple):
    """One of an agent's worst decisions.

    Attributes:
        source: The key of its replay.
        choice: What it did, and should have done.
        position: What its seat knew, as data that a game can start from.
    """

    source: str
    choice: Choice
    position: dict[str, Any] | None


def mistakes_in(replays: Mapping[str, Replay], choices: Iterable[tuple[str, Choice]], count: int) -> list[Mistake]:
    """The worst of some decisions, each given with its replay's key. A game that writes no positions has None."""
    worst = sorted((each for each in choices if each[1].loss), key=lambda each: -each[1].loss)[:count]
    return [
        Mistake(key, each, replays[key].export_position(each.step, each.seat) if has_positions else None)
        for key, each in worst
        for has_positions in [replays[key].load_game().position_type is not None]
    ]


def review_agent(
    replays: Mapping[str, Replay],
    agent: str,
    *,
    judge: AgentSpec | None = None,
    worst: int = 10,
    progress: ProgressCallback | None = None,
) -> tuple[list[KindOfChoice], list[Mistake]]:
    """Where an agent loses: its loss by kind of decision, largest first, and its worst decisions.

    Args:
        replays: Its games, under any keys.
        agent: Its name among their `players`.
        judge: As for `review`.
        worst: How many decisions to give.
        progress: Is called with the games reviewed and the games in all.
    """
    choices: list[tuple[str, Choice]] = []
    losses, sittings = defaultdict[tuple[str, str], list[float]](list), defaultdict[str, int](int)
    for done, (key, replay) in enumerate(replays.items(), start=1):
        if not (seats := [seat for seat, name in enumerate(replay.players) if name == agent]):
            raise OptionError(f"{key}: '{agent}' is not among its players, {', '.join(replay.players)}")
        history = History(replay, judge)
        game = history.batch.game.versioned_name()
        sittings[game] += len(seats)
        for choice in history.choices(seats):
            choices.append((key, choice))
            losses[game, choice.kind].append(choice.loss)
        if progress:
            progress(done, len(replays))
    kinds = [
        KindOfChoice(game, kind, len(each), int(np.count_nonzero(each)), sum(each) / sittings[game])
        for (game, kind), each in losses.items()
    ]
    return sorted(kinds, key=lambda each: (each.game, -each.loss)), mistakes_in(replays, choices, worst)


def games_of(folder: str | Path, agent: str, count: int) -> dict[str, Replay]:
    """A fixed sample of up to so many of an agent's games in a tournament, under their numbers in games.csv."""
    plan = require_plan(path := expand_home(folder))
    with open_store(path) as store:
        numbers = [
            number
            for block in plan.blocks()
            if agent in (plan.contests[block.contest].names[each] for each in block.members) and store.holds(block)
            for number in range(block.first_game, block.first_game + block.games)
        ]
    names = sorted({name for contest in plan.contests for name in contest.names})
    if not numbers:
        advice = "it has played none yet" if agent in names else suggest(agent, names)
        raise OptionError(f"{path}: has no game of the agent {agent!r:.80}; {advice}")
    picked = np.sort(np.random.default_rng(0).permutation(numbers)[:count]).tolist()
    return {str(number): Replay.from_tournament(path, number) for number in picked}
