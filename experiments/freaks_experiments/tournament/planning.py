"""Settles a config into a plan, and brings the plans of earlier releases up to date."""

import math
import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import product, zip_longest
from typing import Any

import freaks_agents
import freaks_env
from freaks_agents import AgentError, parse_agent
from freaks_agents.names import BuiltInName, agent_in_old_file, chat_name_of, label_of, versioned_agent
from freaks_agents.seats import require_fit
from freaks_env import FreaksError, OptionError, load_game
from freaks_env.core import AnyGame, validate
from freaks_env.errors import suggest
from freaks_experiments.evaluation.blocks import GAMES_PER_BLOCK, GAMES_PER_SEARCH_BLOCK, games_per_block
from freaks_experiments.evaluation.matches import SEED_BITS
from freaks_experiments.files.reads import first_changed
from freaks_experiments.identity import agent_digest, has_changed
from freaks_experiments.reports.printable import printable
from freaks_experiments.tournament.config import FRESH, SELF_PLAY_GAMES, ContestConfig, Entry, TournamentConfig
from freaks_experiments.tournament.plan import Contest, Plan, PlannedEntry

_SELF_PLAY_BLOCKS = 2  # at most, so that a slow agent plays few games with itself


def make_plan(config: TournamentConfig, stored: Plan | None = None, unstarted: Collection[str] = ()) -> Plan:
    """Loads every game and agent once, so that a mistake shows before any game is played.

    Args:
        config: What was asked for.
        stored: The plan of the tournament that is being resumed. What the config leaves open is kept from it: a
            fresh seed, the version that a bare name stood for, and the agents' order.
        unstarted: The names of agents that hang or crash as they are made. They are planned without being loaded.
    """
    _require_distinct([entry.name for entry in config.agents], "agents", "write NAME=AGENT")
    loaded = [each.load() for each in config.contests]
    _require_distinct([name for name, _ in loaded], "contests", "give each a name")
    earlier = {contest.name: contest for contest in stored.contests} if stored else {}
    drafts = [
        _Draft(config, contest, name, game, earlier.get(name), unstarted)
        for contest, (name, game) in zip(config.contests, loaded, strict=True)
    ]
    playing = {entry.name for draft in drafts for entry in draft.entries}
    for name, reason in (item for draft in drafts for item in draft.absent.items()):
        if name not in playing:
            raise AgentError(reason)
    if config.anchor is not None and config.anchor not in playing:
        advice = suggest(config.anchor, sorted(playing))
        raise OptionError(f"the anchor '{config.anchor}' is not an agent here; {advice}")
    contests = [draft.settled() for draft in drafts]
    plan: dict[str, Any] = {"title": config.title, "release": freaks_env.__version__, "seed": seed_of(config, stored)}
    plan |= {"contests": contests, "drop_foregone": config.drop_foregone}
    return validate(Plan, plan, "the tournament", OptionError)


def without_additions(plan: Plan, stored: Plan | None) -> dict[str, Any]:
    """The plan as JSON, less the agents and games that it adds to a stored one. What is left must match that."""
    cut = plan.model_dump(mode="json")
    for contest, earlier in zip(cut["contests"], stored.contests if stored else (), strict=False):
        before = dict(zip(earlier.names, earlier.entries, strict=True))
        if before.keys() <= {entry["name"] for entry in contest["entries"]}:
            contest |= {
                "anchor": earlier.anchor,
                "absent": earlier.absent,
                "entries": contest["entries"][: len(before)],
            }
            for entry, key in product(contest["entries"], ("games", "self_play_games")):
                entry[key] = min(entry[key], getattr(before[entry["name"]], key))
    return cut


def seed_of(config: TournamentConfig, stored: Plan | None) -> int:
    """The config's seed; or, if it asks for a fresh one, that of the stored plan, or else one drawn now."""
    if config.seed != FRESH:
        return int(config.seed)
    return stored.seed if stored else secrets.randbits(SEED_BITS)


def entries_of(config: TournamentConfig, contest: ContestConfig) -> dict[str, Entry]:
    """Who is entered in a contest, by name."""
    _require_distinct([entry.name for entry in contest.agents], "agents", "write NAME=AGENT")
    return {entry.name: entry for entry in (*config.agents, *contest.agents)}


def _require_distinct(names: list[str], what: str, advice: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise OptionError(f"two {what} are named '{name}'; {advice} to tell them apart")


class _Draft:
    """A contest whose agents have each been tried in its game."""

    def __init__(
        self,
        config: TournamentConfig,
        contest: ContestConfig,
        name: str,
        game: AnyGame,
        earlier: Contest | None,
        unstarted: Collection[str],
    ) -> None:
        self._config, self._name, self._game, self._unstarted = config, name, game, unstarted
        self.entries: list[PlannedEntry] = []
        self.absent: dict[str, str] = {}
        entered = entries_of(config, contest).values()
        self._has_newcomer = any(entry.rating is None for entry in entered)
        stored = {entry.name: entry for entry in earlier.entries} if earlier else {}
        places = {name: place for place, name in enumerate(stored)}
        for entry in sorted(entered, key=lambda each: places.get(each.name, len(places))):
            try:
                self.entries.append(self._planned(entry, contest.games or config.games, stored.get(entry.name)))
            except AgentError as error:  # a later release may word the same reason differently
                self.absent[entry.name] = (earlier and earlier.absent.get(entry.name)) or printable(str(error))

    def _planned(self, entry: Entry, games: int, earlier: PlannedEntry | None) -> PlannedEntry:
        agent = entry.agent
        if isinstance(agent, str):
            is_kept = earlier is not None and _is_version_of(earlier.agent, agent)
            agent = earlier.agent if earlier and is_kept else versioned_agent(agent, self._game)
        games, block, digest = min(games, entry.games or games), GAMES_PER_BLOCK, None
        if entry.name not in self._unstarted:
            require_fit(freaks_agents.make(agent, self._game), self._game)
            block = earlier.games_per_block if earlier else games_per_block(agent)
            digest = agent_digest(agent, self._game, earlier.digest if earlier else None)
            is_vouched_for = entry.rating is None or entry.digest is None or not self._has_newcomer
            if not is_vouched_for and (has_changed(agent, self._game, entry.digest) or first_changed(entry.files)):
                raise OptionError(
                    f"the baseline '{entry.name}' may have changed since it earned its rating in {self._name}; "
                    "fit the baselines again, or delete its digest from the config if it plays the same"
                )
        is_paid = chat_name_of(agent) is not None
        return PlannedEntry(
            name=entry.name,
            agent=agent if isinstance(agent, str) else f"<{label_of(agent)}>",
            digest=digest,
            games=games,
            games_per_block=block,
            self_play_games=0 if is_paid else _self_play_games(self._config.self_play_games, games, block),
            rating=entry.rating,
            rating_margin=entry.rating_margin,
        )

    def settled(self) -> dict[str, Any]:
        if len(self.entries) < 2:
            needs = f"{self._name} needs at least two agents, and has {len(self.entries)}"
            raise OptionError("; ".join([needs, *self.absent.values()]))
        anchor = max(
            self.entries,
            key=lambda each: (each.name == self._config.anchor, each.rating is not None, _is_heuristic(each.agent)),
        )
        return {
            "name": self._name,
            "spec": {**self._game.spec(), "on_illegal": "forfeit"},
            "num_players": self._game.num_players,
            "mixes": self._config.line_ups,
            "entries": [entry.model_copy(update=self._as_baseline(entry, anchor)) for entry in self.entries],
            "anchor": anchor.name,
            "absent": self.absent,
        }

    def _as_baseline(self, entry: PlannedEntry, anchor: PlannedEntry) -> dict[str, Any]:
        """Fixed ratings count from the anchor. With no newcomer, or a newcomer as anchor, all are fitted afresh.

        A newcomer that cannot play this game counts too: the baselines then have nothing to play.
        """
        if entry.rating is None or anchor.rating is None or not self._has_newcomer:
            return {"rating": None, "rating_margin": 0.0}
        margin = 0.0 if entry is anchor else math.hypot(entry.rating_margin, anchor.rating_margin)
        return {"rating": entry.rating - anchor.rating, "rating_margin": margin, "self_play_games": 0}


def _self_play_games(asked: int, games: int, block: int) -> int:
    if block == GAMES_PER_SEARCH_BLOCK:
        games = -(-games // 2)  # it thinks for both sides, so these cost as much as one pairing
    return min(asked, games, _SELF_PLAY_BLOCKS * block)


def _built_in(agent: str) -> BuiltInName | None:
    with suppress(AgentError):
        if isinstance(name := parse_agent(agent), BuiltInName):
            return name
    return None


def _is_heuristic(agent: str) -> bool:
    return (name := _built_in(agent)) is not None and name.family == "heuristic"


def _is_version_of(versioned: str, bare: str) -> bool:
    """Whether a name is the other with versions added, on either side of any `@`."""
    pairs = zip_longest(versioned.split("@", 1), bare.split("@", 1), fillvalue="")
    return all(
        old == new or ((name := _built_in(old)) is not None and _built_in(new) in (name, replace(name, version=None)))
        for old, new in pairs
    )


def migrate_plan(plan: dict[str, Any], version: int) -> dict[str, Any]:
    """A stored plan as this release would have written it. In version 1, a bare name is v0."""
    for contest in plan["contests"]:
        with suppress(FreaksError):  # the games of a game that is not registered can still be read
            contest["spec"] = load_game(**contest["spec"]).spec()
        if version == 1:
            contest["entries"] = [_entry_of_version_1(entry) for entry in contest.pop("entrants")]
    return {"drop_foregone": False} | plan


def _entry_of_version_1(entry: dict[str, Any]) -> dict[str, Any]:
    agent = agent_in_old_file(entry["agent"])
    block = GAMES_PER_SEARCH_BLOCK if (name := _built_in(agent)) and name.is_slow else GAMES_PER_BLOCK
    return {
        "name": entry["name"],
        "agent": agent,
        "digest": entry["fingerprint"],
        "games": entry["games"],
        "games_per_block": block,
        "self_play_games": _self_play_games(SELF_PLAY_GAMES, entry["games"], block),
        "rating": None,
        "rating_margin": 0.0,
    }
