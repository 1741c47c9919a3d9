"""What a tournament found, worked out from its stored games in constant memory."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from freaks_env.core import Doubles
from freaks_experiments.evaluation.intervals import Tally
from freaks_experiments.reports.curves import Curve
from freaks_experiments.tournament.plan import Contest, LineUp, Plan
from freaks_experiments.tournament.ratings import RatingFit
from freaks_experiments.tournament.store import Rows, Store

_SEEDS_AT_A_TIME = 500


@dataclass(frozen=True)
class Rating:
    agent: str
    rating: float  # Elo points above the anchor
    ci_low: float
    ci_high: float
    games: int
    truncated_games: int
    forfeited_games: int


@dataclass(frozen=True)
class Pairing:
    """One agent against copies of another."""

    agent: str
    opponent: str
    score: float
    ci_low: float
    ci_high: float
    games: int
    truncated_games: int


@dataclass(frozen=True)
class SeatScore:
    seat: int
    score: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Forfeits:
    agent: str
    games: int
    example_game: int
    example_cause: str


@dataclass(frozen=True)
class ContestResults:
    name: str
    game: str
    options: dict[str, Any]
    content: str | None  # the name of a user's pack
    num_players: int
    anchor: str
    games: int
    truncated_games: int
    ratings: list[Rating]  # best first
    cross_play: list[Pairing]
    seats: list[SeatScore]
    forfeits: list[Forfeits]
    absent: dict[str, str]
    curves: list[Curve]


@dataclass(frozen=True)
class Results:
    title: str
    release: str
    seed: int
    contests: list[ContestResults]


@dataclass
class _LineUpTotals:
    truncated: int = 0
    first: Tally = field(default_factory=Tally)  # the first member's score


class _Totals:
    def __init__(self, contest: Contest) -> None:
        self.contest = contest
        agents = len(contest.entrants)
        self.seats = np.array([np.bincount(each.members, minlength=agents) for each in contest.line_ups], np.float64)
        self.fit = RatingFit(self.seats)
        self.line_ups = [_LineUpTotals() for _ in contest.line_ups]
        self.by_seat = [Tally() for _ in range(contest.num_players)]
        self.forfeited = np.zeros(agents, np.int64)
        self.examples: dict[int, tuple[int, str]] = {}

    def add_seeds(self, store: Store, first_game: int, first_seed: int, count: int) -> None:
        seats, agents = self.contest.num_players, len(self.contest.entrants)
        wins: dict[int, Doubles] = {}
        by_seat = np.zeros((count, seats))
        for index, line_up in enumerate(self.contest.line_ups):
            if first_seed < line_up.seeds:
                first = first_game + line_up.first_game + first_seed * seats
                rows = store.rows(first, count * seats)
                cells = rows.seated.reshape(count, -1) + agents * np.arange(count)[:, None]
                won = np.bincount(cells.ravel(), rows.shares.ravel(), count * agents)
                wins[index] = np.asarray(won, np.float64).reshape(count, agents)
                by_seat += rows.shares.reshape(count, seats, seats).mean(axis=1)
                self.line_ups[index].first.add(wins[index][:, line_up.members[0]] / seats)
                self.line_ups[index].truncated += int(rows.truncated.sum())
                self._note_forfeits(rows, first)
        self.fit.add(wins)
        for seat, tally in enumerate(self.by_seat):
            tally.add(by_seat[:, seat] / len(wins))

    def _note_forfeits(self, rows: Rows, first_game: int) -> None:
        for row in np.flatnonzero(rows.forfeited_by >= 0).tolist():
            agent = int(rows.seated[row, rows.forfeited_by[row]])
            self.forfeited[agent] += 1
            self.examples.setdefault(agent, (first_game + row, str(rows.causes[row])))

    def ratings(self) -> list[Rating]:
        contest, present = self.contest, self.seats.T > 0
        games = present @ [each.seeds * contest.num_players for each in contest.line_ups]
        truncated = present @ [each.truncated for each in self.line_ups]
        ratings = [
            Rating(
                contest.names[agent], *estimate, int(games[agent]), int(truncated[agent]), int(self.forfeited[agent])
            )
            for agent, estimate in enumerate(self.fit.ratings(contest.names.index(contest.anchor)))
        ]
        return sorted(ratings, key=lambda each: -each.rating)

    def pairings(self) -> Iterator[Pairing]:
        for line_up, totals in zip(self.contest.line_ups, self.line_ups, strict=True):
            if line_up.is_solo:
                one, other = (self.contest.names[member] for member in line_up.members[:2])
                score, low, high = totals.first.estimate()
                counts = (line_up.seeds * len(line_up.members), totals.truncated)
                yield Pairing(one, other, score, low, high, *counts)
                if len(line_up.members) == 2:
                    yield Pairing(other, one, 1 - score, 1 - high, 1 - low, *counts)


def _stretches(line_ups: list[LineUp]) -> Iterator[tuple[int, int]]:
    """The first seed and length of stretches within which no line-up's games end."""
    for start, end in pairwise(sorted({0, *(each.seeds for each in line_ups)})):
        for first in range(start, end, _SEEDS_AT_A_TIME):
            yield first, min(_SEEDS_AT_A_TIME, end - first)


def summarise(plan: Plan, store: Store, curves: Mapping[str, list[Curve]]) -> Results:
    """`curves` are by contest."""
    contests = []
    for index, contest in enumerate(plan.contests):
        totals, options = _Totals(contest), dict(contest.spec)
        for first_seed, count in _stretches(contest.line_ups):
            totals.add_seeds(store, plan.first_game(index), first_seed, count)
        game, pack = options.pop("game"), options.pop("content")
        contests.append(
            ContestResults(
                name=contest.name,
                game=game,
                options=options,
                content=pack and pack["name"],
                num_players=contest.num_players,
                anchor=contest.anchor,
                games=contest.games,
                truncated_games=sum(each.truncated for each in totals.line_ups),
                ratings=totals.ratings(),
                cross_play=list(totals.pairings()),
                seats=[SeatScore(seat, *tally.estimate()) for seat, tally in enumerate(totals.by_seat)],
                forfeits=[
                    Forfeits(contest.names[agent], int(totals.forfeited[agent]), *example)
                    for agent, example in sorted(totals.examples.items())
                ],
                absent=contest.absent,
                curves=curves[contest.name],
            )
        )
    return Results(plan.title, plan.release, plan.seed, contests)
