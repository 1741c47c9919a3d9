"""Scores an agent on fixed positions in which the choice matters, and every action's value is known."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from freaks_agents.factory import AgentSpec
from freaks_env import OptionError, load_game
from freaks_env.checks import whole_number
from freaks_env.core import AnyGame
from freaks_experiments.chat_models import ModelUsage
from freaks_experiments.evaluation.intervals import Estimate, Tally
from freaks_experiments.evaluation.match import Match
from freaks_experiments.evaluation.matches import MAX_GAMES

VERSION = "puzzles-v0"
_SOLVED = 0.1  # of what a random action loses


@dataclass(frozen=True)
class Puzzle:
    """One decision.

    Attributes:
        position: What its seat knows, as data that a game can start from.
        kind: Its phase.
        values: For each legal action, the seat's expected share of the win after it.
    """

    position: dict[str, Any]
    kind: str
    values: dict[int, float]


@dataclass(frozen=True)
class PuzzleScore:
    """The result of `score_puzzles`.

    Attributes:
        loss: The share of the win that the agent's action lost beside the best, on average. Less is better.
        ci_low: The lower end of its 95% interval, over positions like these.
        ci_high: The upper end.
        decisions: How many puzzles it was asked.
        solved: The part of them in which it lost under a tenth of what a random action does.
        random_loss: What a random action loses in the same puzzles.
        by_kind: Its loss in those of each phase.
        version: Of the set.
        models: A chat model's settings, and the counts of its failures and tokens.
    """

    loss: float
    ci_low: float
    ci_high: float
    decisions: int
    solved: float
    random_loss: float
    by_kind: dict[str, float]
    version: str
    models: tuple[ModelUsage, ...]


def set_path(game: AnyGame) -> Path:
    """Where the package keeps a game's puzzles."""
    return Path(__file__).with_name("puzzle_sets") / VERSION / f"{game.versioned_name()}.json.gz"


def load_puzzles(game: str | AnyGame) -> list[Puzzle]:
    """A game's puzzles, in an order in which the first few are a fair sample.

    Raises:
        OptionError: The game has none, or has other rules or content than they were made for.
    """
    loaded = load_game(game)
    if not set_path(loaded).is_file():
        raise OptionError(f"there are no puzzles for {loaded.versioned_name()}")
    difference = "it has positions" if loaded.positions else loaded.difference_from(type(loaded)())
    if difference:
        raise OptionError(f"the puzzles are for {loaded.name}'s defaults, and this game is another: {difference}")
    stored = json.loads(gzip.decompress(set_path(loaded).read_bytes()))["puzzles"]
    return [Puzzle(each["position"], each["kind"], dict(each["values"])) for each in stored]


def score_puzzles(
    game: str | AnyGame, agent: AgentSpec, puzzles: int | None = None, seed: int = 0, *, time_limit: float | None = None
) -> PuzzleScore:
    """Asks an agent every puzzle at once, each as a game of its own that has no earlier events.

    >>> score_puzzles("diaper_bird", "ppo").loss < score_puzzles("diaper_bird", "easy").loss
    True

    Args:
        game: With its default rules and pack. With `on_illegal="forfeit"` an illegal answer counts as the worst
            action, and with "random" as the mean of all.
        agent: Anything that `freaks_agents.make` takes.
        puzzles: Asks only the first so many.
        seed: For the agent's own random choices.
        time_limit: As for `evaluate`.

    Raises:
        AgentError: The agent cannot be made, raises, plays illegally or goes over the limit.
    """
    loaded = load_game(game)
    asked = load_puzzles(loaded)[: None if puzzles is None else whole_number("puzzles", puzzles, 1, MAX_GAMES)]
    with Match(VERSION, loaded, [agent], [(0, 0)], seed, time_limit=time_limit) as match:
        match.tell_likely_calls([0], puzzles=len(asked))
        actions = match.answers([each.position for each in asked])
    values = [list(each.values.values()) for each in asked]
    best, mean, worst = (np.array([of(each) for each in values]) for of in (np.max, np.mean, np.min))
    if_illegal = mean if loaded.options.on_illegal == "random" else worst
    losses = best - [each.values.get(*answer) for each, *answer in zip(asked, actions, if_illegal, strict=True)]
    kinds, most = np.array([each.kind for each in asked]), float((best - worst).mean())
    return PuzzleScore(
        *Estimate(*(most * each for each in Tally().add(losses / most).estimate())),
        decisions=len(asked),
        solved=float(np.mean(losses <= _SOLVED * (best - mean))),
        random_loss=float((best - mean).mean()),
        by_kind={kind: float(losses[kinds == kind].mean()) for kind in np.unique(kinds).tolist()},
        version=VERSION,
        models=match.usage(),
    )
