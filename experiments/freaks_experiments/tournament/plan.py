"""Every game that a tournament will play. The plan alone fixes each game's number and seed."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, combinations_with_replacement, permutations
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from freaks_env.core import MAX_PLAYERS, Model
from freaks_experiments.evaluation.matches import GAMES_PER_BLOCK
from freaks_experiments.tournament.config import GameCount, LineUps

MAX_LINE_UPS = 2000


class PlannedEntry(Model):
    """An `Entry` as it plays in one contest, with nothing left to a default."""

    name: str = Field(description="what the reports call it")
    agent: str = Field(description="its name with any version, or the type of an object")
    digest: str | None = Field(description="of its weights or code, to tell whether it has changed")
    games: GameCount = Field(description="at most this many for each line-up that it is in")
    games_per_block: int = Field(
        ge=MAX_PLAYERS, le=GAMES_PER_BLOCK, description="at most this many are played as one batch"
    )
    self_play_games: int = Field(ge=0, description="games with itself in every seat, which are not rated")
    rating: float | None = Field(default=None, description="fixed, if it is a baseline")
    rating_margin: float = Field(default=0, description="half the width of a fixed rating's 95% interval")


class LineUp(NamedTuple):
    """The agents at one table.

    Attributes:
        members: An index into the contest's entries for each seat. In a solo line-up the lone agent comes first.
        seeds: How many seeds it plays. Each gives one game for each seat.
        first_game: Its games are numbered on from here within the contest, seed by seed.
    """

    members: tuple[int, ...]
    seeds: int
    first_game: int

    @property
    def is_solo(self) -> bool:
        """Whether it is one agent against copies of another."""
        return len(set(self.members[1:])) == 1


class Contest(Model):
    """One game with its options, and who plays it."""

    name: str = Field(description="such as creepy_freaks-2p")
    spec: dict[str, Any] = Field(description="the arguments of `load_game`")
    num_players: int = Field(ge=2, le=MAX_PLAYERS, description="the seats at each table")
    mixes: LineUps = Field(description="which line-ups play")
    entries: tuple[PlannedEntry, ...] = Field(min_length=2, description="the agents")
    anchor: str = Field(description="the agent rated 0")
    absent: dict[str, str] = Field(description="why each agent that cannot play this game sits out")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not isinstance(self.spec.get("game"), str) or not isinstance(self.spec.get("content", ""), dict | None):
            raise ValueError("spec should give the game's name and its content")
        baselines = len(self.baselines)
        # A newcomer meets the baselines as if it were the only one.
        count = (
            (len(self.entries) - baselines) * (self._count_line_ups(baselines + 1) - self._count_line_ups(baselines))
            if baselines
            else self._count_line_ups(len(self.entries))
        )
        if count > MAX_LINE_UPS:
            advice = "fewer agents" + (', or "solo" line-ups' if self.mixes == "all" and self.num_players > 2 else "")
            raise ValueError(f"{count:,} line-ups are more than the limit of {MAX_LINE_UPS:,}; use {advice}")
        if self.anchor not in self.names:
            raise ValueError(f"the anchor '{self.anchor}' is not among the agents")
        return self

    def _count_line_ups(self, agents: int) -> int:
        mixed = math.comb(agents + self.num_players - 1, self.num_players) - agents
        return mixed if self.mixes == "all" or self.num_players == 2 else agents * (agents - 1)

    @cached_property
    def names(self) -> list[str]:
        """The entries' names, in order."""
        return [entry.name for entry in self.entries]

    @cached_property
    def baselines(self) -> list[int]:
        """Which entries have a fixed rating. The others are then newcomers."""
        return [index for index, entry in enumerate(self.entries) if entry.rating is not None]

    @cached_property
    def line_ups(self) -> list[LineUp]:
        """Those that play, in the order of their games' numbers. With baselines, each holds exactly one newcomer."""
        everyone, seats = list(range(len(self.entries))), self.num_players
        mixes = self._mixes(everyone) if not self.baselines else []
        for newcomer in sorted(set(everyone) - set(self.baselines)) if self.baselines else []:
            mixes += [mix for mix in self._mixes([*self.baselines, newcomer]) if newcomer in mix]
        line_ups, first_game = [], 0
        for members in mixes:
            seeds = math.ceil(min(self.entries[member].games for member in members) / seats)
            line_ups.append(LineUp(members, seeds, first_game))
            first_game += seeds * seats
        return line_ups

    def _mixes(self, agents: list[int]) -> list[tuple[int, ...]]:
        seats = self.num_players
        pairs = permutations(agents, 2) if seats > 2 else combinations(agents, 2)
        mixes = [(one, *[other] * (seats - 1)) for one, other in pairs]
        if self.mixes == "all":
            every = combinations_with_replacement(agents, seats)
            mixes += [mix for mix in every if max(map(mix.count, mix)) < seats - 1]
        return mixes

    @property
    def games(self) -> int:
        """How many rated games it has."""
        return sum(line_up.seeds for line_up in self.line_ups) * self.num_players


class Block(NamedTuple):
    """The games of one line-up on a stretch of seeds: played as one batch, and stored whole or not at all.

    Attributes:
        contest: An index into the plan's contests.
        members: As in `LineUp`.
        first_seed: Where its seeds begin, in the tournament's list of them.
        seeds: How many it has.
        first_game: The number of its first game. Self-play has no numbers, and gives the contest's end.
    """

    contest: int
    members: tuple[int, ...]
    first_seed: int
    seeds: int
    first_game: int

    @property
    def is_self_play(self) -> bool:
        """Whether one agent has every seat. Each seed is then played once."""
        return len(set(self.members)) == 1

    @property
    def games(self) -> int:
        """How many rated games it has."""
        return 0 if self.is_self_play else self.seeds * len(self.members)


class Plan(Model):
    """What tournament.json holds."""

    title: str = Field(description="the reports' heading")
    release: str = Field(description="of freaks-env, when the tournament began")
    seed: int = Field(ge=0, description="from which every game's seed comes")
    contests: tuple[Contest, ...] = Field(min_length=1, description="in the order of their games' numbers")

    @property
    def games(self) -> int:
        """How many rated games there are in all."""
        return self.first_game(len(self.contests))

    def first_game(self, contest: int) -> int:
        """The number of a contest's first game."""
        return sum(each.games for each in self.contests[:contest])

    def blocks(self) -> Iterator[Block]:
        """Every block, in the order of play: each contest's rated games, and then its self-play."""
        for index, contest in enumerate(self.contests):
            start, seats = self.first_game(index), contest.num_players
            for members, seeds, first_game in contest.line_ups:
                stride = min(contest.entries[each].games_per_block for each in members) // seats
                for first in range(0, seeds, stride):
                    yield Block(index, members, first, min(stride, seeds - first), start + first_game + first * seats)
            for member, entry in enumerate(contest.entries):
                for first in range(0, entry.self_play_games, entry.games_per_block):
                    seeds = min(entry.games_per_block, entry.self_play_games - first)
                    yield Block(index, (member,) * seats, first, seeds, start + contest.games)
