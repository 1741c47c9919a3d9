"""The games of a tournament. The plan alone fixes each game's number and seed, and it only ever grows."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import combinations, combinations_with_replacement, permutations
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from freaks_env import OptionError
from freaks_env.core import MAX_PLAYERS, Model, validate
from freaks_experiments.evaluation.blocks import GAMES_PER_BLOCK, shared_block
from freaks_experiments.tournament.config import GameCount, LineUps

MAX_LINE_UPS = 2000
_FIRST_ROUND_GAMES, _GROWTH = 50, 4  # where foregone line-ups are dropped, the others play on in longer rounds

Members = tuple[int, ...]
"""A line-up: an index into the contest's entries for each seat. In a solo line-up the lone agent comes first."""
_Stretch = tuple[int, Members, int]  # a contest, a line-up and a number of seeds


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


def is_solo(members: Members) -> bool:
    """Whether a line-up is one agent against copies of another."""
    return len(set(members[1:])) == 1 and members[0] != members[1]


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
        if not isinstance(self.spec.get("positions", []), list):
            raise ValueError("spec should hold its positions as a list")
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
    def line_ups(self) -> dict[Members, int]:
        """Those that are rated, each with the most seeds that it plays. With baselines, each holds one newcomer."""
        everyone = list(range(len(self.entries)))
        mixes = self._mixes(everyone) if not self.baselines else []
        for newcomer in sorted(set(everyone) - set(self.baselines)) if self.baselines else []:
            mixes += [mix for mix in self._mixes([*self.baselines, newcomer]) if newcomer in mix]
        return {mix: math.ceil(min(self.entries[each].games for each in mix) / self.num_players) for mix in mixes}

    @cached_property
    def self_play(self) -> dict[Members, int]:
        """The same for each agent in every seat."""
        return {(index,) * self.num_players: entry.self_play_games for index, entry in enumerate(self.entries)}

    def _mixes(self, agents: list[int]) -> list[Members]:
        seats = self.num_players
        pairs = permutations(agents, 2) if seats > 2 else combinations(agents, 2)
        mixes = [(one, *[other] * (seats - 1)) for one, other in pairs]
        if self.mixes == "all":
            every = combinations_with_replacement(agents, seats)
            mixes += [mix for mix in every if max(map(mix.count, mix)) < seats - 1]
        return mixes


class Block(NamedTuple):
    """The games of one line-up on a stretch of seeds. Each seed gives one game for each seat.

    Attributes:
        contest: An index into the plan's contests.
        members: The line-up.
        first_seed: Where its seeds begin, in the tournament's list of them.
        seeds: How many it has.
        first_game: The number of its first game, from which they count seed by seed. Self-play takes no numbers.
    """

    contest: int
    members: Members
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
    contests: tuple[Contest, ...] = Field(min_length=1, description="each with ratings of its own")
    drop_foregone: bool = Field(default=False, description="as in the config")
    schedule: tuple[_Stretch, ...] = Field(
        default=(), description="each stretch's contest, line-up and number of seeds; empty for the first round alone"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        limits = {(at, members): most for at, members, most in self._limits()}
        is_sound = all(seeds > 0 for _, _, seeds in self.schedule)
        if not is_sound or any(seeds > limits.get(key, 0) for key, seeds in self._seeds_in(self.schedule).items()):
            raise ValueError("the schedule holds games that these agents do not play")
        return self

    def _limits(self) -> Iterator[_Stretch]:
        for index, contest in enumerate(self.contests):
            yield from ((index, members, most) for members, most in (contest.line_ups | contest.self_play).items())

    @staticmethod
    def _seeds_in(schedule: Collection[_Stretch]) -> Counter[tuple[int, Members]]:
        counts = Counter[tuple[int, Members]]()
        for contest, members, seeds in schedule:
            counts[contest, members] += seeds
        return counts

    def _round_after(
        self, schedule: Collection[_Stretch], dropped: Collection[tuple[int, Members]] = ()
    ) -> Iterator[_Stretch]:
        played = self._seeds_in(schedule)
        for contest, members, most in self._limits():
            if self.drop_foregone and len(set(members)) > 1:
                most = min(most, _GROWTH * played[contest, members] or math.ceil(_FIRST_ROUND_GAMES / len(members)))
            if most > played[contest, members] and (contest, members) not in dropped:
                yield contest, members, most - played[contest, members]

    def _scheduled(self) -> tuple[_Stretch, ...]:
        return self.schedule or tuple(self._round_after(()))

    def continuing(self, earlier: "Plan") -> "Plan":
        """This plan, with the games of one that had fewer agents or games, under their numbers."""
        return validate(Plan, dict(self) | {"schedule": earlier._scheduled()}, "the tournament", OptionError)

    def with_another_round(self, dropped: Collection[tuple[int, Members]]) -> "Plan | None":
        """The plan with more games for every line-up that lacks some and is not dropped; or None if there is none."""
        more = tuple(self._round_after(self._scheduled(), dropped))
        return self.model_copy(update={"schedule": self._scheduled() + more}) if more else None

    @property
    def games(self) -> int:
        """How many rated games are scheduled."""
        return sum(stretch.games for stretch in self.stretches())

    @property
    def most_games(self) -> int:
        """How many there are in the end, if no line-up is dropped."""
        return sum(sum(contest.line_ups.values()) * contest.num_players for contest in self.contests)

    def stretches(self) -> Iterator[Block]:
        """The schedule, in the order of play and of the games' numbers."""
        played, number = Counter[tuple[int, Members]](), 0
        for contest, members, seeds in self._scheduled():
            yield (stretch := Block(contest, members, played[contest, members], seeds, number))
            played[contest, members] += seeds
            number += stretch.games

    def blocks(self) -> Iterator[Block]:
        """The stretches cut into blocks, each of which is played as one batch, and stored whole or not at all."""
        for stretch in self.stretches():
            contest, members, first_seed, seeds, first_game = stretch
            games_a_seed = stretch.games // seeds
            block = shared_block(self.contests[contest].entries[each].games_per_block for each in members)
            stride = block // (games_a_seed or 1)
            for at in range(0, seeds, stride):
                yield Block(contest, members, first_seed + at, min(stride, seeds - at), first_game + at * games_a_seed)
