"""All the server's tables. The folder of saves is the truth, and memory only spares reading it again."""

import secrets
from collections import OrderedDict
from pathlib import Path
from threading import Lock

from freaks_agents import AgentError
from freaks_env import UnknownGameError
from freaks_env.files import clear_partial_files
from freaks_env.registry import game_class
from freaks_experiments.play.saving import SaveFile
from freaks_experiments.play.seating import HUMAN
from freaks_experiments.play.web.entries import TableSummary, Unreadable
from freaks_experiments.play.web.finished import FinishedGames
from freaks_experiments.play.web.library import Library, Listing
from freaks_experiments.play.web.limits import MAX_OPEN_TABLES, MAX_UPLOADS
from freaks_experiments.play.web.refusals import RefusalError
from freaks_experiments.play.web.replay_files import ReplayFile, list_files, read_replay
from freaks_experiments.play.web.responses import Status
from freaks_experiments.play.web.roster import Roster
from freaks_experiments.play.web.table import ServedTable
from freaks_experiments.replays import Replay

CLOSED = "closed"  # the folder within the saves to which closed tables move

_RECORDINGS_KEPT = 16
_POSTED = "posted-"


def _saved(id: str, replay: Replay) -> Listing:
    return Listing(replay, f"{id}.json in the folder of saved games")


class _Recent:
    """The tables that were used last."""

    def __init__(self, capacity: int) -> None:
        self._tables, self._capacity, self._lock = OrderedDict[str, ServedTable](), capacity, Lock()

    def get(self, id: str) -> ServedTable | None:
        with self._lock:
            if id in self._tables:
                self._tables.move_to_end(id)
            return self._tables.get(id)

    def put(self, table: ServedTable, in_place_of: ServedTable | None = None) -> ServedTable:
        """If two threads have loaded one table, both get the first."""
        with self._lock:
            if self._tables.get(table.id) in (None, in_place_of):
                self._tables[table.id] = table
            kept = self._tables[table.id]
            if len(self._tables) > self._capacity:
                self._tables.popitem(last=False)
            return kept


class Tables:
    """Finds a table by its id: a saved game, a game of a collection, or a posted replay.

    Args:
        folder: Where games are saved, each as `ID.json`. Another program may add to it, or play on in it.
        roster: The agents that may be seated.
        library: The collections.
    """

    def __init__(self, folder: Path, roster: Roster, library: Library) -> None:
        self._folder, self._roster, self._library = folder.resolve(), roster, library
        self._saved, self._posted = _Recent(2 * MAX_OPEN_TABLES), _Recent(MAX_UPLOADS)
        self._recordings = _Recent(_RECORDINGS_KEPT)
        self._starting, self._finished = Lock(), FinishedGames(folder)
        clear_partial_files(folder)
        clear_partial_files(folder / CLOSED)

    def prepare(self, replay: Replay) -> ServedTable:
        """Seats a new game's players. Nothing is kept until `start`."""
        id = f"{game_class(replay.game).name}-{secrets.token_hex(4)}"
        table = ServedTable(id, _saved(id, replay), self._roster, SaveFile(self._folder / f"{id}.json"))
        table.require_seated()
        return table

    def start(self, table: ServedTable) -> None:
        """Saves a prepared table, if there is room for one more."""
        with self._starting:
            if not self._has_room():
                raise RefusalError("too_many", f"{MAX_OPEN_TABLES} games are open, the limit; finish or close one")
            table.save()
            self._saved.put(table)

    def _has_room(self) -> bool:
        """Plays through one finished game at most. The server leaves no more than the limit unknown, so one is room."""
        files = list_files(self._folder)
        unknown = [file for file in files if file not in self._finished]
        if len(unknown) < MAX_OPEN_TABLES:
            return True
        open_games = 0
        for file in sorted(unknown, key=lambda file: -file.changed_ns):
            if (status := self._status(file)) == "over":
                self._finished.replace(each for each in files if each == file or each in self._finished)
                return True
            open_games += status in ("person", "agent")
            if open_games == MAX_OPEN_TABLES:
                return False
        return True

    def add_posted(self, replay: Replay) -> ServedTable:
        """Keeps a replay in memory, to be watched."""
        listing = Listing(replay, "Opened from a file")
        return self._posted.put(ServedTable(_POSTED + secrets.token_hex(8), listing, self._roster, is_posted=True))

    def get(self, id: str) -> ServedTable:
        """The table with this id. A saved game that another program has changed is read again."""
        if table := self._posted.get(id) or self._get_saved(id) or self._get_recording(id):
            return table
        if id.startswith(_POSTED):
            raise RefusalError("not_found", "the server keeps an opened replay only for a while; open its file again")
        raise RefusalError("not_found", f"there is no table {id!r:.80}; it may have been given up, or its file moved")

    def _get_saved(self, id: str) -> ServedTable | None:
        known = self._saved.get(id)
        if known is not None and known.matches_its_file():
            return known
        for path in self._folder.glob("*.json"):  # the id is only compared, and never joined to a path
            if path.stem == id:
                file = SaveFile.taking_up(path) if path.is_file() else None
                return self._saved.put(ServedTable(id, _saved(id, read_replay(path)), self._roster, file), known)
        return None

    def _get_recording(self, id: str) -> ServedTable | None:
        if (listing := self._library.listing(id)) is None:
            return None
        known = self._recordings.get(id)
        if known is not None and known.listing == listing:
            return known
        return self._recordings.put(ServedTable(id, listing, self._roster), known)

    def close(self, id: str) -> None:
        """Moves a saved game to the folder `CLOSED`, where the server no longer sees it."""
        table = self.get(id)
        if table.file is None:
            raise RefusalError("not_now", "only a game in the folder of saves can be closed")
        table.move_to(self._folder / CLOSED)

    def summaries(self) -> list[TableSummary]:
        """The saved games, the latest first. Files that cannot be played are left out."""
        statuses = {file: self._status(file) for file in list_files(self._folder)}
        self._finished.replace(file for file, status in statuses.items() if status == "over")
        found = (self._summary(file, status) for file, status in statuses.items())
        return sorted(filter(None, found), key=lambda each: -each.saved_at)

    def unreadable(self) -> list[Unreadable]:
        """The files among the saves that cannot be played."""
        faults = (file.fault() for file in list_files(self._folder) if file not in self._finished)
        return [Unreadable(collection=None, detail=fault) for fault in faults if fault]

    def _summary(self, file: ReplayFile, status: Status | None) -> TableSummary | None:
        if status is None or (replay := file.replay()) is None:
            return None
        try:
            kind = game_class(replay.game)
        except UnknownGameError:  # noted as finished by a server that had it
            return None
        return TableSummary(
            id=file.path.stem,
            game=kind.name,
            title=kind.title,
            players=[*map(self._roster.labels(replay.players).__getitem__, replay.players)],
            status=status,
            steps=len(replay.actions),
            saved_at=file.changed_ns / 1e9,
        )

    def _status(self, file: ReplayFile) -> Status | None:
        if file in self._finished:
            return "over"
        if not file.path.stem.isprintable() or (replay := file.replay()) is None or (outcome := file.outcome()) is None:
            return None
        if outcome.result is not None:
            return "over"
        try:
            self._roster.check_seatable(replay.players)
        except AgentError:
            return "recording"
        if not replay.players:
            return "recording"
        due = replay.players if outcome.decider is None else [replay.players[outcome.decider]]
        return "person" if HUMAN in due else "agent"
