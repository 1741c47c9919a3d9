"""Positions as JSON, in a game's own words: writing them, checking them, and starting games from them."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from freaks_env._engine import kernels
from freaks_env.compiled import link
from freaks_env.core.game import UNLIKE_RULES, AnyGame, player_name
from freaks_env.core.position import POSITION_VERSION, BasePosition, reading, require
from freaks_env.core.records import Records, new_records
from freaks_env.core.state import FINISHED, PLAYING, TRUNCATED
from freaks_env.core.validation import key_of, validate
from freaks_env.errors import FileFormatError, OptionError, PositionError
from freaks_env.files import MAX_JSON_BYTES, check_extent, check_typed_version, expand_home, read_text

__all__ = ["export_position", "position_schema", "read_positions"]

MAX_POSITIONS = 100_000

PositionData = Mapping[str, Any]


def position_schema(game: AnyGame) -> dict[str, Any]:
    """The JSON Schema of a game's positions."""
    return _type_of(game).model_json_schema()


def _type_of(game: AnyGame) -> type[BasePosition]:
    if game.position_type is None:
        raise PositionError(f"{game.name} has no position_type, so its positions cannot be written or read")
    return game.position_type


def export_position(game: AnyGame, state: Any, viewer: int | None = None, *, is_drawn: bool = True) -> dict[str, Any]:
    """One state as plain JSON data.

    Args:
        game: The loaded game.
        state: Such as `batch.states[row]`, at a decision or at the end.
        viewer: A seat, for what that seat knows: the rest is null. None gives everything.
        is_drawn: False if chance is explicit, so that a card which nobody has seen is not yet any card.
    """
    _type_of(game)
    options = game.options.model_dump(mode="json", exclude_defaults=True, exclude={"num_players", *UNLIKE_RULES})
    data = {"format": "freaks-position", "format_version": POSITION_VERSION, "game": game.versioned_name()}
    data |= {"options": options} if options else {}
    data |= {"turns": int(state.turns), "turn_player": player_name(int(state.turn_player))}
    if state.status != PLAYING:
        data["result"] = {
            "shares": state.shares[: game.num_players].tolist(),
            "cut_off": bool(state.status == TRUNCATED),
        }
    return data | game.write_position(state, viewer, is_drawn and viewer is None)


def read_positions(given: object) -> list[PositionData]:
    """The positions in a JSON file, which holds one or a list. Data of either shape is taken as it is."""
    source = "positions"
    if isinstance(given, str | os.PathLike):
        source = os.fsdecode(given)
        try:
            given = json.loads(read_text(expand_home(source), MAX_JSON_BYTES))
        except FileFormatError as error:
            raise PositionError(str(error)) from None
        except (ValueError, RecursionError) as error:
            raise PositionError(f"{source}: is not valid JSON: {error}") from None
    listed = [given] if isinstance(given, Mapping) else given
    if not isinstance(listed, list | tuple) or not all(isinstance(each, Mapping) for each in listed):
        raise PositionError(f"{source}: should be a position, which is a JSON object, or a list of them")
    if not 1 <= len(listed) <= MAX_POSITIONS:
        raise PositionError(f"{source}: holds {len(listed):,} positions; there may be 1 to {MAX_POSITIONS:,}")
    return list(listed)


def index_for(seed: int, count: int) -> int:
    """Which of so many positions the episode with this seed starts from."""
    return int(np.random.SeedSequence(seed).generate_state(1)[0]) % count


def game_in(data: PositionData) -> object:
    """The game that a position says it is of, or None."""
    return next((value for key, value in data.items() if key_of(str(key)) == "game"), None)


def options_in(data: PositionData) -> dict[str, Any]:
    """The options that a position says its game has, the number of players included."""
    fields = {key_of(str(key)): value for key, value in data.items()}
    options, players = fields.get("options"), fields.get("players")
    given = {key_of(str(key)): value for key, value in options.items()} if isinstance(options, Mapping) else {}
    for name in given.keys() & {"content", "positions"}:
        raise PositionError(f"a position's options cannot hold {name}: give that when the game is loaded")
    own = {name: value for name, value in given.items() if name not in UNLIKE_RULES}
    return own | ({"num_players": len(players)} if isinstance(players, Sequence) and players else {})


class Start:
    """A position that has been checked against a game, and that games can start from.

    Args:
        game: The loaded game.
        data: The position.
        source: What errors call it.
        seed: The one that `states` will first be asked for, if that is known.

    Raises:
        PositionError: With the field and the cause.
    """

    def __init__(self, game: AnyGame, data: object, source: str = "the position", seed: int = 0) -> None:
        if not isinstance(data, Mapping):
            raise PositionError(f"{source}: should be a JSON object, as from export_position; got {data!r:.60}")
        check_extent(data, source, PositionError)
        try:
            version = next((value for key, value in data.items() if key_of(str(key)) == "format_version"), 1)
            check_typed_version(source, version, POSITION_VERSION)
        except FileFormatError as error:
            raise PositionError(str(error)) from None
        self._game, self._source = game, source
        _require_game(game, data, source)
        self._position = validate(_type_of(game), data, source, PositionError)
        rng = np.random.default_rng(seed)
        unused, self._seed, self._states = rng.bit_generator.state, seed, self._build(rng)
        self._has_nulls = rng.bit_generator.state != unused

    def states(self, seed: int) -> Records:
        """A vector of one state, with all that is null drawn from the seed."""
        return self._build(np.random.default_rng(seed)) if self._has_nulls and seed != self._seed else self._states

    def _build(self, rng: np.random.Generator) -> Records:
        game, states = self._game, new_records(self._game.state_type, 1)
        try:
            _read_turn(game, self._position, states[0])
            game.read_position(self._position, states[0], rng)
            kernels.check_rows(link(game, "check_invariants"), states, game.setups, np.zeros(1, np.int64))
        except (ValueError, AssertionError) as error:
            raise PositionError(f"{self._source}: {error}") from None
        return states


def _require_game(game: AnyGame, data: PositionData, source: str) -> None:
    named = game_in(data)
    if named is not None and key_of(str(named)) not in (game.name, key_of(game.versioned_name())):
        raise PositionError(f"{source}: game: is {named!r:.60}, and this is {game.versioned_name()}")
    own, given = game.options.model_dump(mode="json"), options_in(data)
    if (count := given.get("num_players", game.num_players)) != game.num_players:
        raise PositionError(f"{source}: players: lists {count}, and this game has {game.num_players}")
    if any(own.get(name, given) != value for name, value in given.items()):
        try:
            asked = validate(game.options_type, own | given, "options", OptionError).model_dump(mode="json")
        except OptionError as error:
            raise PositionError(f"{source}: {error}") from None
        for name in (name for name in given if asked[name] != own[name]):
            raise PositionError(f"{source}: options: {name} is {asked[name]!r}, and this game has {own[name]!r}")


def _read_turn(game: AnyGame, position: BasePosition, state: Any) -> None:
    with reading("turn_player"):
        state.turn_player = state.decider = position.seat_of(position.turn_player)
    most = game.options.max_turns - (position.result is None)
    require(position.turns <= most, "turns", f"is {position.turns:,}, and max_turns allows {most:,}")
    state.turns = position.turns
    if result := position.result:
        is_whole = len(result.shares) == game.num_players and abs(sum(result.shares) - 1) < 1e-6
        require(is_whole, "result, shares", "needs one for each player, and they must add up to 1")
        state.status, state.shares[: game.num_players] = TRUNCATED if result.cut_off else FINISHED, result.shares


class Starts(list[PositionData]):
    """The positions that a game's episodes start from. As a list, it is their data."""

    def __init__(self, positions: Sequence[PositionData], source: str = "positions") -> None:
        super().__init__(positions)
        self._source = source
        self._checked: dict[int, Start] = {}

    def start(self, game: AnyGame, index: int, seed: int = 0) -> Start:
        """One of them, which is checked when it is first asked for."""
        if index not in self._checked:
            self._checked[index] = Start(game, self[index], self._source + f" #{index + 1}" * (len(self) > 1), seed)
        return self._checked[index]

    def __reduce__(self) -> tuple[Any, ...]:
        return Starts, (list(self), self._source)
