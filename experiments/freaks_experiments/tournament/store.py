"""A tournament's folder: its plan in tournament.json, and what was played in games.sqlite."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from freaks_env import FileFormatError, OptionError
from freaks_env.checks import whole_number
from freaks_env.core import Doubles, Flags, Longs, validate
from freaks_env.files import check_version, expand_home
from freaks_experiments.evaluation.matches import Played
from freaks_experiments.files.folders import WorkFolder
from freaks_experiments.reports.summary import SUMMARIES
from freaks_experiments.tournament.plan import Block, Plan
from freaks_experiments.tournament.planning import migrate_plan

DATABASE = "games.sqlite"
_REPORTS = (*SUMMARIES, "report.html", "ratings.csv", "cross_play.csv", "games.csv")


def _holds_games(folder: Path) -> bool:
    with suppress(FileFormatError), open_store(folder) as store:
        return store.count() > 0
    return False


FOLDER = WorkFolder(
    "tournament",
    3,
    (DATABASE, f"{DATABASE}-journal", *_REPORTS),
    migrate_plan,
    notes=("release", "schedule"),
    holds_results=_holds_games,
)

_ACTION = np.dtype("<i2")
# What each version of the database adds to the one before. A contest and an entry are indices into the plan.
_SCHEMAS = (
    """
    CREATE TABLE games (
        number INTEGER PRIMARY KEY,
        seed INTEGER NOT NULL,
        seated TEXT NOT NULL,           -- JSON: the entry in each seat
        shares TEXT NOT NULL,           -- JSON: each seat's share of the win
        truncated INTEGER NOT NULL,
        forfeited_by INTEGER NOT NULL,  -- a seat, or -1
        cause TEXT,
        decisions INTEGER NOT NULL,
        actions BLOB NOT NULL           -- little-endian int16, compressed with zlib
    );
    """,
    """
    CREATE TABLE thinking (contest INTEGER, entry INTEGER, seconds REAL, decisions INTEGER);
    CREATE TABLE self_play (
        contest INTEGER, entry INTEGER, first_seed INTEGER,
        games INTEGER,                  -- those not forfeited
        truncated INTEGER,
        PRIMARY KEY (contest, entry, first_seed)
    );
    CREATE TABLE withdrawals (contest INTEGER, entry INTEGER, cause TEXT, PRIMARY KEY (contest, entry));
    """,
    """
    ALTER TABLE games ADD COLUMN turns INTEGER;
    ALTER TABLE games ADD COLUMN expected_shares TEXT;  -- JSON, where a lottery at the end makes them other than shares
    """,
)

EncodedBlock = dict[str, list[tuple[Any, ...]]]
"""The rows that a played block adds to each table."""


class Rows(NamedTuple):
    """Consecutive games of one line-up. Each field has an item for each game, as in `Played`.

    A game that an earlier release stored has NaN for its turns.
    """

    seeds: Longs
    seated: Longs
    shares: Doubles
    truncated: Flags
    forfeited_by: Longs
    causes: tuple[str | None, ...]
    decisions: Longs
    turns: Doubles
    expected_shares: Doubles


class StoredGame(NamedTuple):
    """One game of a tournament.

    To replay it: `env = freaks_env.make(**spec)`, `env.reset(seed=seed)`, and `env.step` for each action.

    Attributes:
        spec: The game and its options.
        seed: Its seed.
        actions: Every action, in order. A forfeited game's last is -1.
        agents: The name of the agent in each seat.
        forfeit: Who forfeited and why, or None.
    """

    spec: dict[str, Any]
    seed: int
    actions: list[int]
    agents: list[str]
    forfeit: str | None


def encode(block: Block, entries: Sequence[int], seeds: Longs, played: Played) -> EncodedBlock:
    """A played block, ready for `Store.add`. `entries` gives the contest's entry for each of the block's players."""
    if block.is_self_play:
        counts = (int((played.forfeited_by < 0).sum()), int(played.truncated.sum()))
        return {"self_play": [(block.contest, entries[0], block.first_seed, *counts)]}
    actions = np.split(played.actions.astype(_ACTION), played.decisions.cumsum()[:-1])
    shares, expected = played.shares.tolist(), played.expected_shares.tolist()
    games = zip(
        range(block.first_game, block.first_game + block.games),
        np.repeat(seeds, len(block.members)).tolist(),
        map(json.dumps, np.array(entries)[played.seated].tolist()),
        map(json.dumps, shares),
        played.truncated.tolist(),
        played.forfeited_by.tolist(),
        map(played.causes.get, range(block.games)),
        played.decisions.tolist(),
        (zlib.compress(each.tobytes(), 1) for each in actions),
        played.turns.tolist(),
        (json.dumps(each) if each != plain else None for each, plain in zip(expected, shares, strict=True)),
        strict=True,
    )
    thinking = zip(entries, played.thinking_seconds.tolist(), played.player_decisions.tolist(), strict=True)
    return {"games": list(games), "thinking": [(block.contest, *each) for each in thinking]}


class Store:
    """An open games.sqlite. Contests and entries are given by their index in the plan."""

    def __init__(self, connection: sqlite3.Connection, is_newest: bool) -> None:
        self._connection = connection
        self._newest_columns = "turns, coalesce(expected_shares, shares)" if is_newest else "NULL, shares"

    def _select(self, query: str, *values: int) -> list[Any]:
        return self._connection.execute(f"SELECT {query}", values).fetchall()

    def count(self) -> int:
        """How many rated games are stored."""
        return int(self._select("count(*) FROM games")[0][0])

    def holds(self, block: Block) -> bool:
        """Whether a block has been played."""
        if block.is_self_play:
            key = (block.contest, block.members[0], block.first_seed)
            return bool(self._select("1 FROM self_play WHERE contest = ? AND entry = ? AND first_seed = ?", *key))
        return bool(self._select("1 FROM games WHERE number = ?", block.first_game))

    def add(self, encoded: EncodedBlock) -> None:
        """Stores a block in one transaction."""
        with self._connection:
            for table, rows in encoded.items():
                self._connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def withdraw(self, contest: int, entry: int, cause: str) -> None:
        """Records that an agent is not to be asked again in this contest."""
        self.add({"withdrawals": [(contest, entry, cause)]})

    def withdrawn(self, contest: int) -> dict[int, str]:
        """What each withdrawn entry did."""
        return dict(self._select("entry, cause FROM withdrawals WHERE contest = ? ORDER BY entry", contest))

    def seconds_per_decision(self, contest: int) -> dict[int, float]:
        """The mean for each entry that has been timed."""
        query = "entry, total(seconds) / total(decisions) FROM thinking WHERE contest = ? AND decisions > 0 GROUP BY 1"
        return dict(self._select(query, contest))

    def self_play(self, contest: int) -> dict[int, tuple[int, int]]:
        """For each entry, the games that it played with itself in every seat, and how many were cut off."""
        found = self._select("entry, sum(games), sum(truncated) FROM self_play WHERE contest = ? GROUP BY 1", contest)
        if not all(0 <= truncated <= games for _, games, truncated in found):
            raise sqlite3.DatabaseError("its counts of self-play are damaged")
        return {entry: (games, truncated) for entry, games, truncated in found}

    def rows(self, first: int, count: int, members: Sequence[int]) -> Rows:
        """Games of the line-up of these members, checked to be results that it could have had."""
        columns = f"seed, seated, shares, truncated, forfeited_by, cause, decisions, {self._newest_columns}"
        found = self._select(
            f"{columns} FROM games WHERE number >= ? AND number < ? ORDER BY number", first, first + count
        )
        if len(found) != count:
            raise sqlite3.DatabaseError(f"some of games {first} to {first + count - 1} are missing")
        seeds, seated, shares, truncated, forfeited_by, causes, decisions, turns, expected = zip(*found, strict=True)

        def by_seat(texts: Sequence[str], dtype: type) -> Any:
            return np.array(json.loads(f"[{','.join(texts)}]"), dtype).reshape(count, len(members))

        try:
            rows = Rows(
                np.array(seeds, np.int64),
                by_seat(seated, np.int64),
                by_seat(shares, np.float64),
                np.array(truncated, np.bool_),
                np.array(forfeited_by, np.int64),
                causes,
                np.array(decisions, np.int64),
                np.array(turns, np.float64),
                by_seat(expected, np.float64),
            )
        except (ValueError, TypeError, OverflowError, RecursionError):
            raise sqlite3.DatabaseError(f"some of games {first} to {first + count - 1} are damaged") from None
        both = np.stack([rows.shares, rows.expected_shares])
        is_sound = ((both >= 0).all(axis=2) & np.isclose(both.sum(axis=2), 1, atol=1e-4)).all(axis=0)
        is_sound &= (np.sort(rows.seated) == sorted(members)).all(axis=1) & (rows.seeds >= 0)
        is_sound &= (rows.forfeited_by < len(members)) & ((rows.forfeited_by >= 0) == np.array(causes, np.bool_))
        if not is_sound.all():
            raise sqlite3.DatabaseError(f"game {first + is_sound.argmin()} is damaged: no game could end so")
        return rows

    def actions(self, number: int) -> list[int] | None:
        """A game's actions, or None if it has not been played."""
        found = self._select("actions FROM games WHERE number = ?", number)
        try:
            return list(np.frombuffer(zlib.decompress(found[0][0]), _ACTION).tolist()) if found else None
        except (zlib.error, ValueError, TypeError):
            raise sqlite3.DatabaseError(f"the actions of game {number} are damaged") from None


@contextmanager
def open_store(folder: Path, *, write: bool = False) -> Iterator[Store]:
    """Opens a tournament's database. With `write`, it is created if need be, and brought to the newest version."""
    path = folder / DATABASE
    if not write and not path.is_file():
        raise FileFormatError(f"{path}: is missing")
    try:
        with closing(sqlite3.connect(path.absolute(), timeout=60)) as connection:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version or not write:
                check_version(path, version, len(_SCHEMAS))
            if write and version < len(_SCHEMAS):
                changes = "".join(_SCHEMAS[version:])
                connection.executescript(f"BEGIN; {changes} PRAGMA user_version = {len(_SCHEMAS)}; COMMIT;")
            yield Store(connection, write or version == len(_SCHEMAS))
    except sqlite3.Error as error:
        raise FileFormatError(f"{path}: cannot be used: {error}") from None


def is_tournament(path: str | Path) -> bool:
    """Whether this is the folder of a tournament, finished or not."""
    return FOLDER.has_plan(expand_home(path))


def stored_plan(folder: Path) -> Plan | None:
    """The plan of the tournament in a folder, if there is one."""
    if not FOLDER.has_plan(folder):
        return None
    return validate(Plan, FOLDER.read_plan(folder), FOLDER.plan_path(folder), FileFormatError)


def require_plan(folder: Path) -> Plan:
    """As `stored_plan`, but a folder with no tournament raises `FileFormatError`."""
    if (plan := stored_plan(folder)) is None:
        raise FileFormatError(f"{folder}: is not a tournament's folder: it has no {FOLDER.plan_path(folder).name}")
    return plan


def read_game(folder: str | Path, number: int) -> StoredGame:
    """One game of a tournament.

    Args:
        folder: The tournament's.
        number: The game's number in games.csv, from 0.
    """
    plan = require_plan(path := expand_home(folder))
    number = whole_number("the game's number", number, 0, plan.games - 1)
    stretch = next(each for each in plan.stretches() if number < each.first_game + each.games)
    contest = plan.contests[stretch.contest]
    with open_store(path) as store:
        actions = store.actions(number)
        if actions is None:
            raise OptionError(f"{path}: game {number} has not been played yet; run the tournament again to finish it")
        row = store.rows(number, 1, stretch.members)
    agents = [contest.names[index] for index in row.seated[0]]
    forfeit = row.causes[0] and f"{agents[row.forfeited_by[0]]} {row.causes[0]}"
    return StoredGame(contest.spec, int(row.seeds[0]), actions, agents, forfeit)
