"""A config settled into every game that will be played. The plan alone fixes each game's number and seed."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations_with_replacement, permutations
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

import freaks_agents
import freaks_env
from freaks_agents import AgentError
from freaks_env import OptionError
from freaks_env.core import MAX_PLAYERS, AnyGame, Model, key_of, validate
from freaks_env.errors import suggest
from freaks_experiments.evaluation.matches import GAMES_PER_BLOCK
from freaks_experiments.tournament.config import ContestConfig, Entry, GameCount, LineUps, TournamentConfig
from freaks_experiments.workers.bundles import fingerprint

MAX_LINE_UPS = 2000
_GAMES_PER_SEARCH_BLOCK = 12  # so that a kill loses little, and a cluster has enough to share out


class Entrant(Model):
    name: str
    agent: str
    games: GameCount
    fingerprint: str | None


class LineUp(NamedTuple):
    members: tuple[int, ...]  # an entrant for each seat; in a solo line-up the lone one comes first
    seeds: int
    first_game: int  # its games are numbered on from here within the contest, seed by seed

    @property
    def is_solo(self) -> bool:
        return len(set(self.members[1:])) == 1


class Contest(Model):
    name: str
    spec: dict[str, Any]
    num_players: int = Field(ge=2, le=MAX_PLAYERS)
    mixes: LineUps
    entrants: tuple[Entrant, ...] = Field(min_length=2)
    anchor: str
    absent: dict[str, str]  # why each agent that cannot play this game sits out

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        agents = len(self.entrants)
        mixed = math.comb(agents + self.num_players - 1, self.num_players) - agents
        count = mixed if self.mixes == "all" or self.num_players == 2 else agents * (agents - 1)
        if count > MAX_LINE_UPS:
            advice = "fewer agents" + (', or "solo" line-ups' if self.mixes == "all" and self.num_players > 2 else "")
            raise ValueError(f"{count:,} line-ups are more than the limit of {MAX_LINE_UPS:,}; use {advice}")
        return self

    @cached_property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @cached_property
    def line_ups(self) -> list[LineUp]:
        everyone, seats = range(len(self.entrants)), self.num_players
        pairs = [(one, other) for one, other in permutations(everyone, 2) if seats > 2 or one < other]
        tables = [(one, *[other] * (seats - 1)) for one, other in pairs]
        if self.mixes == "all":
            mixes = combinations_with_replacement(everyone, seats)
            tables += [mix for mix in mixes if max(map(mix.count, mix)) < seats - 1]
        line_ups, first_game = [], 0
        for members in tables:
            seeds = math.ceil(min(self.entrants[member].games for member in members) / seats)
            line_ups.append(LineUp(members, seeds, first_game))
            first_game += seeds * seats
        return line_ups

    @property
    def games(self) -> int:
        return sum(line_up.seeds for line_up in self.line_ups) * self.num_players


class Block(NamedTuple):
    """The games of one line-up on a stretch of seeds: played as one batch, and stored whole or not at all."""

    contest: int
    members: tuple[int, ...]
    first_seed: int
    seeds: int
    first_game: int

    @property
    def games(self) -> int:
        return self.seeds * len(self.members)


class Plan(Model):
    title: str
    release: str
    seed: int
    contests: tuple[Contest, ...]

    @property
    def games(self) -> int:
        return self.first_game(len(self.contests))

    def first_game(self, contest: int) -> int:
        return sum(each.games for each in self.contests[:contest])

    def blocks(self) -> Iterator[Block]:
        for index, contest in enumerate(self.contests):
            start, seats = self.first_game(index), contest.num_players
            for members, seeds, first_game in contest.line_ups:
                searches = any(key_of(contest.entrants[each].agent).partition(":")[0] == "search" for each in members)
                stride = (_GAMES_PER_SEARCH_BLOCK if searches else GAMES_PER_BLOCK) // seats
                for first in range(0, seeds, stride):
                    yield Block(index, members, first, min(stride, seeds - first), start + first_game + first * seats)


def make_plan(config: TournamentConfig) -> Plan:
    """Loads every game and agent once, so that a mistake shows before any game is played."""
    _require_distinct([entry.name for entry in config.agents], "agents", "write NAME=AGENT")
    loaded = [each.load() for each in config.contests]
    _require_distinct([name for name, _ in loaded], "contests", "give each a name")
    entries = [_entries(config, each) for each in config.contests]
    absent = [_misfits(own, game) for own, (_, game) in zip(entries, loaded, strict=True)]
    playing = {entry.name for own, out in zip(entries, absent, strict=True) for entry in own if entry.name not in out}
    for name, reason in (item for out in absent for item in out.items()):
        if name not in playing:
            raise AgentError(reason)
    if config.anchor is not None and config.anchor not in playing:
        raise OptionError(
            f"the anchor '{config.anchor}' is not an agent here; {suggest(config.anchor, sorted(playing))}"
        )
    contests = [_settle(config, *parts) for parts in zip(config.contests, loaded, entries, absent, strict=True)]
    plan = {"title": config.title, "release": freaks_env.__version__, "seed": config.seed, "contests": contests}
    return validate(Plan, plan, "the tournament", OptionError)


def _require_distinct(names: list[str], what: str, advice: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise OptionError(f"two {what} are named '{name}'; {advice} to tell them apart")


def _entries(config: TournamentConfig, contest: ContestConfig) -> list[Entry]:
    _require_distinct([entry.name for entry in contest.agents], "agents", "write NAME=AGENT")
    return list({entry.name: entry for entry in (*config.agents, *contest.agents)}.values())


def _misfits(entries: list[Entry], game: AnyGame) -> dict[str, str]:
    reasons = {}
    for entry in entries:
        try:
            freaks_agents.make(entry.agent, game, seed=0)
        except AgentError as error:
            reasons[entry.name] = str(error)
    return reasons


def _settle(
    config: TournamentConfig,
    contest: ContestConfig,
    loaded: tuple[str, AnyGame],
    entries: list[Entry],
    absent: dict[str, str],
) -> dict[str, Any]:
    (name, game), games = loaded, contest.games or config.games
    entrants = [
        Entrant(
            name=each.name,
            agent=each.agent,
            games=min(games, each.games or games),
            fingerprint=fingerprint(each.agent, game),
        )
        for each in entries
        if each.name not in absent
    ]
    if len(entrants) < 2:
        raise OptionError("; ".join([f"{name} needs at least two agents, and has {len(entrants)}", *absent.values()]))
    anchor = max(entrants, key=lambda each: (each.name == config.anchor, each.agent == "heuristic"))
    return {
        "name": name,
        "spec": {**game.spec(), "on_illegal": "forfeit"},
        "num_players": game.num_players,
        "mixes": config.line_ups,
        "entrants": entrants,
        "anchor": anchor.name,
        "absent": absent,
    }
