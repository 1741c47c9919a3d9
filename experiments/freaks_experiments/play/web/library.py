"""The tournaments and replays that were named when the server was started. Requests know them only by id."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from freaks_env import FileFormatError, OptionError
from freaks_env.registry import game_class
from freaks_experiments.play.web.entries import Collection, Recording, Recordings, Unreadable
from freaks_experiments.play.web.refusals import RefusalError
from freaks_experiments.play.web.replay_files import hiding_the_folder_of, list_files, read_replay
from freaks_experiments.play.web.roster import Roster
from freaks_experiments.replays import Replay
from freaks_experiments.reports.printable import printable
from freaks_experiments.tournament.plan import Plan
from freaks_experiments.tournament.store import is_tournament, open_store, stored_plan

_MOST_SEARCHED = 50_000  # games for one page, so that a filter that finds little still answers soon


class Listing(NamedTuple):
    """A game, with what is known of it from where it is kept.

    Attributes:
        replay: The game.
        origin: That place, in words.
        labels: What to call each seat's player. By default that follows from the replay.
        agents: The roster's name for each, where it has one; likewise.
        tournament: The folder, if it is a tournament's game.
    """

    replay: Replay
    origin: str
    labels: list[str] | None = None
    agents: list[str | None] | None = None
    tournament: Path | None = None


class Source(ABC):
    """One collection of games to watch.

    Attributes:
        id: Comes from its path, so it is the same after a restart.
    """

    def __init__(self, path: Path, roster: Roster) -> None:
        self.id, self._path, self._roster = _digest(str(path)), path, roster

    @abstractmethod
    def describe(self) -> Collection:
        """Its entry in the list of collections."""

    @abstractmethod
    def games(self, start: int) -> Iterator[tuple[int, Recording]]:
        """Its games in order, each with its place, from a place on."""

    @abstractmethod
    def listing(self, key: str) -> Listing | None:
        """The game whose id ends with this key, if there is one."""

    @abstractmethod
    def faults(self) -> list[str]:
        """What cannot be read of it, and why."""

    def page(self, start: int, limit: int, loser: str | None) -> Recordings:
        """Up to `limit` games from `start` on: any, or those that the agent `loser` lost."""
        found: list[Recording] = []
        with hiding_the_folder_of(self._path):
            for searched, (place, game) in enumerate(self.games(start)):
                if len(found) == limit or searched == _MOST_SEARCHED:
                    return Recordings(games=found, next=place)
                if loser is None or _has_lost(game, loser):
                    found.append(game)
        return Recordings(games=found, next=None)

    def _collection(self, kind: Literal["tournament", "replays"], games: int, labels: dict[str, str]) -> Collection:
        agents = list(dict.fromkeys(labels.values()))
        return Collection(id=self.id, name=printable(self._path.name), kind=kind, games=games, agents=agents)


class _Tournament(Source):
    def _plan(self) -> tuple[Plan, dict[str, str]]:
        """With a label for each of its agents."""
        if (plan := stored_plan(self._path)) is None:
            raise FileFormatError(f"{self._path}: this tournament has been removed")
        return plan, self._roster.labels((name for contest in plan.contests for name in contest.names), as_given=True)

    def describe(self) -> Collection:
        _, labels = self._plan()
        with open_store(self._path) as store:
            return self._collection("tournament", store.count(), labels)

    def faults(self) -> list[str]:
        try:
            with hiding_the_folder_of(self._path):
                self.describe()
        except FileFormatError as error:
            return [printable(str(error))]
        return []

    def games(self, start: int) -> Iterator[tuple[int, Recording]]:
        plan, labels = self._plan()
        with open_store(self._path) as store:
            for block in plan.blocks():
                if not block.games or block.first_game + block.games <= start or not store.holds(block):
                    continue
                contest, first = plan.contests[block.contest], max(start, block.first_game)
                game, names = game_class(contest.spec["game"]).name, [labels[name] for name in contest.names]
                rows = store.rows(first, block.first_game + block.games - first, block.members)
                columns = zip(rows.seated.tolist(), rows.decisions.tolist(), rows.shares.tolist(), strict=True)
                for number, (seated, steps, shares) in enumerate(columns, start=first):
                    players, id = [names[each] for each in seated], f"{self.id}-{number}"
                    yield (
                        number,
                        Recording(id=id, name=str(number), game=game, players=players, steps=steps, result=shares),
                    )

    def listing(self, key: str) -> Listing | None:
        if not key.isdecimal() or len(key) >= 20:
            return None
        try:
            with hiding_the_folder_of(self._path):
                (plan, labels), replay = self._plan(), Replay.from_tournament(self._path, int(key))
        except OptionError:  # no such game, or not yet
            return None
        entered = {entry.name: entry.agent for contest in plan.contests for entry in contest.entries}
        agents = [self._roster.name_of(entered[name]) or self._roster.name_of(name) for name in replay.players]
        origin = f"Game {int(key)} of the tournament {self._path.name}"
        return Listing(replay, origin, [labels[name] for name in replay.players], agents, self._path)


class _Replays(Source):
    def _labels(self) -> dict[str, str]:
        replays = (replay for file in list_files(self._path) if (replay := file.replay()))
        return self._roster.labels(name for replay in replays for name in replay.players)

    def describe(self) -> Collection:
        return self._collection("replays", sum(bool(file.outcome()) for file in list_files(self._path)), self._labels())

    def faults(self) -> list[str]:
        return [fault for file in list_files(self._path) if (fault := file.fault())]

    def games(self, start: int) -> Iterator[tuple[int, Recording]]:
        labels = self._labels()
        for place, file in enumerate(list_files(self._path)[start:], start=start):
            if (replay := file.replay()) and (outcome := file.outcome()):
                recording = Recording(
                    id=f"{self.id}-{_digest(file.path.name)}",
                    name=printable(file.path.name),
                    game=game_class(replay.game).name,
                    players=[labels.get(name) or self._roster.label(name) for name in replay.players],
                    steps=len(replay.actions),
                    result=outcome.result,
                )
                yield place, recording

    def listing(self, key: str) -> Listing | None:
        paths = (file.path for file in list_files(self._path) if _digest(file.path.name) == key)
        if (path := next(paths, None)) is None:
            return None
        return Listing(read_replay(path), path.name if path == self._path else f"{path.name} in {self._path.name}")


class Library:
    """All that there is to watch.

    Args:
        paths: Each a replay file, a tournament's folder, or a folder that holds some of either.
        roster: Gives the agents their names.

    Raises:
        FileFormatError: A path is missing, or is a file that is no replay.
    """

    def __init__(self, paths: Sequence[Path], roster: Roster) -> None:
        found = (source for path in paths for source in _sources(path.resolve(), roster))
        self.sources = {source.id: source for source in found}

    def describe(self) -> list[Collection]:
        """The collections that can be read. A tournament that has only just begun, or is damaged, is left out."""
        found = []
        for source in self.sources.values():
            with suppress(FileFormatError):
                found.append(source.describe())
        return found

    def unreadable(self) -> list[Unreadable]:
        """What `describe` and the collections' pages leave out."""
        return [Unreadable(collection=id, detail=fault) for id, each in self.sources.items() for fault in each.faults()]

    def source(self, id: str) -> Source:
        """The collection with this id."""
        if id not in self.sources:
            raise RefusalError("not_found", f"there is no collection {id!r:.80}; see what --watch names")
        return self.sources[id]

    def listing(self, id: str) -> Listing | None:
        """The game with this id, if it is in a collection."""
        collection, _, key = id.partition("-")
        return self.sources[collection].listing(key) if collection in self.sources else None


def _sources(path: Path, roster: Roster) -> list[Source]:
    if not path.exists():
        raise FileFormatError(f"{path}: there is no such file or folder to watch")
    if path.is_file():
        read_replay(path)
        return [_Replays(path, roster)]
    if is_tournament(path):
        return [_Tournament(path, roster)]
    within: list[Source] = [_Tournament(each, roster) for each in sorted(path.iterdir()) if is_tournament(each)]
    return within if within and not list_files(path) else [*within, _Replays(path, roster)]


def _has_lost(game: Recording, agent: str) -> bool:
    shares = [share for player, share in zip(game.players, game.result or (), strict=False) if player == agent]
    return bool(shares) and max(shares) < max(game.result or ())


def _digest(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:12]
