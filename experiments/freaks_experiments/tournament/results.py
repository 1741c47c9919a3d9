"""What a tournament found. Every interval is 95%, with the games on one seed as one sample."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import RootModel

from freaks_env import FileFormatError
from freaks_env.core import validate
from freaks_env.files import expand_home, read_document
from freaks_experiments.chat_models import ModelUsage
from freaks_experiments.reports.curves import Curve
from freaks_experiments.reports.summary import JSON, REPORT_VERSION


@dataclass(frozen=True)
class Rating:
    """One agent's standing in a contest.

    Attributes:
        agent: Its name in the tournament.
        rating: Elo points above the anchor; 400 points are odds of ten to one.
        ci_low: The lower end of the rating's interval.
        ci_high: The upper end.
        games: The rated games that it played in.
        truncated_games: How many of those were cut off at `max_turns`.
        forfeited_games: How many of those it lost by a fault.
        worst_opponent: The agent against whose copies it scored least. None for a baseline.
        worst_score: Its mean share of the win there.
        worst_ci_low: The lower end of that score's interval.
        worst_ci_high: The upper end.
        self_play_games: The unrated games that it played with itself in every seat.
        self_play_truncated_games: How many of those were cut off.
        seconds_per_decision: Its mean thinking time, or None if it was never timed: elapsed time for a user's code, and
            CPU time for the suite's own agents. It differs from run to run, so `==` leaves it out.
        is_baseline: Whether the rating and its interval were fixed by the config, rather than fitted here.
        played_by: The agent behind the name, with its version, such as "search-v0:200".
        digest: Of its weights or code as they were when it played, if it has either.
        random_moves: For a chat model, the decisions that got no usable reply and were played at random.
    """

    agent: str
    rating: float
    ci_low: float
    ci_high: float
    games: int
    truncated_games: int
    forfeited_games: int
    worst_opponent: str | None = None
    worst_score: float | None = None
    worst_ci_low: float | None = None
    worst_ci_high: float | None = None
    self_play_games: int = 0
    self_play_truncated_games: int = 0
    seconds_per_decision: float | None = field(default=None, compare=False)
    is_baseline: bool = False
    played_by: str = ""
    digest: str | None = field(default=None, compare=False)
    random_moves: int = 0


@dataclass(frozen=True)
class Pairing:
    """One agent against copies of another.

    Attributes:
        agent: The agent in one seat.
        opponent: The agent in all the others.
        score: The agent's mean share of the win.
        ci_low: The lower end of the score's interval.
        ci_high: The upper end.
        games: How many they played.
        truncated_games: How many of those were cut off.
        mean_turns: Their mean length, in players' turns.
    """

    agent: str
    opponent: str
    score: float
    ci_low: float
    ci_high: float
    games: int
    truncated_games: int
    mean_turns: float | None = None


@dataclass(frozen=True)
class Difference:
    """How far one newcomer's rating lies above another's. It is surer than their own intervals suggest.

    Attributes:
        agent: The one rated higher.
        other: The one rated lower.
        difference: In Elo points.
        ci_low: The lower end of its interval. Above 0, the agent is clearly the stronger.
        ci_high: The upper end.
    """

    agent: str
    other: str
    difference: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class SeatScore:
    """How much a seat is worth, whoever sits there.

    Attributes:
        seat: Its number, from 0.
        score: Its mean share of the win over all line-ups.
        ci_low: The lower end of the score's interval.
        ci_high: The upper end.
    """

    seat: int
    score: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class OrderScore:
    """How much a place in the order of play is worth between equals.

    Attributes:
        place: 1 for whoever plays first.
        score: Its share of the win, estimated from all line-ups, each by how close it was.
        ci_low: The lower end of the score's interval.
        ci_high: The upper end.
    """

    place: int
    score: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Forfeits:
    """The games that one agent lost by a fault.

    Attributes:
        agent: Its name.
        games: How many.
        example_game: The number of one of them, for `read_game` or `freaks replay`.
        example_cause: What went wrong there.
    """

    agent: str
    games: int
    example_game: int
    example_cause: str


@dataclass(frozen=True)
class ContestResults:
    """The results of one game with its options.

    Attributes:
        name: Such as "creepy_freaks-2p".
        game: The game's versioned name.
        options: All its options.
        content: The name of a user's content pack, or None.
        num_players: The seats at each table.
        anchor: The agent rated 0.
        games: How many rated games were played.
        truncated_games: How many of those were cut off.
        ratings: Best first. Empty if the baselines are fixed and no newcomer can play this game.
        cross_play: Each agent against copies of each other that it met.
        seats: Each seat's mean score. Lopsided line-ups dilute it, and most games draw who begins: see `order`.
        forfeits: One for each agent that had any.
        absent: Why each agent that cannot play this game sat out.
        curves: The learning curves of agents that came from run folders.
        cycles: Lists of agents in which each clearly beats the next, and the last beats the first.
        withdrawn: What each agent did that hung or crashed its process, and so forfeited the rest of its games.
        positions: How many given positions the games started from; 0 if they started from the beginning.
        differences: Between each two newcomers, where there are baselines.
        order: The advantage of playing first, second and so on.
        mean_turns: The mean length of a game, in players' turns.
        models: Each chat model's settings, and the counts of its failures and tokens.
    """

    name: str
    game: str
    options: dict[str, Any]
    content: str | None
    num_players: int
    anchor: str
    games: int
    truncated_games: int
    ratings: list[Rating]
    cross_play: list[Pairing]
    seats: list[SeatScore]
    forfeits: list[Forfeits]
    absent: dict[str, str]
    curves: list[Curve]
    cycles: list[list[str]] = field(default_factory=list)
    withdrawn: dict[str, str] = field(default_factory=dict)
    positions: int = 0
    differences: list[Difference] = field(default_factory=list)
    order: list[OrderScore] = field(default_factory=list)
    mean_turns: float | None = None
    models: list[ModelUsage] = field(default_factory=list)


@dataclass(frozen=True)
class Results:
    """What `run_tournament` returns, and report.json holds.

    Attributes:
        title: The tournament's.
        release: The version of freaks-env that wrote the report.
        seed: The seed that was given or drawn. It repeats the tournament.
        contests: In the config's order.
    """

    title: str
    release: str
    seed: int
    contests: list[ContestResults]


def read_results(path: str | Path) -> Results:
    """The results of a finished tournament, given its folder or a copy of its report.json."""
    file = expand_home(path)
    file = file / JSON if file.is_dir() else file
    return validate(
        RootModel[Results], read_document(file, "tournament-report", REPORT_VERSION), file, FileFormatError
    ).root
