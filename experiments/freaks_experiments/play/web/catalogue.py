"""The games that the server offers, and loading one from what a request says."""

import json
import secrets
from contextlib import suppress
from functools import cache
from typing import Any

from pydantic import ValidationError

from freaks_env import OptionError, list_games, make
from freaks_env.core import MAX_PLAYERS, AnyGame, key_of, validate
from freaks_env.files import check_extent
from freaks_env.positions import game_in, options_in
from freaks_env.registry import game_class
from freaks_experiments.play.seating import HUMAN
from freaks_experiments.play.timeline import Timeline
from freaks_experiments.play.web.entries import GameInfo
from freaks_experiments.play.web.requests import GameSetup, NewTable, as_integer
from freaks_experiments.play.web.roster import Roster
from freaks_experiments.replays import Replay

_NOT_IN_THE_FORM = ("num_players", "observation", "reward_mode", "on_illegal")
_SEED_BITS = 53  # too many to find from the dice by trying each, and few enough for JavaScript to keep
_MOST_SAMPLE_STEPS = 400


def describe_games() -> list[GameInfo]:
    """The newest version of every registered game."""
    return [_describe(game_class(name)) for name in list_games()]


@cache
def _describe(kind: type[AnyGame]) -> GameInfo:
    schema: dict[str, Any] = kind.options_type.model_json_schema()
    schema.pop("description", None)  # which speaks of Python
    schema["properties"] = {name: each for name, each in schema["properties"].items() if name not in _NOT_IN_THE_FORM}
    counts = []
    for count in range(2, MAX_PLAYERS + 1):
        with suppress(ValidationError):
            counts.append(kind.options_type(num_players=count).num_players)
    game = kind()
    return GameInfo(
        name=kind.name,
        title=kind.title,
        rules=rules_of(game),
        player_counts=counts,
        options=schema,
        option_names=game.option_names(),
    )


def rules_of(game: AnyGame) -> list[str]:
    """The rules with the game's options, a paragraph at a time."""
    return [" ".join(paragraph.split()) for paragraph in game.how_to_play.split("\n\n")]


@cache
def sample_picture(kind: type[AnyGame]) -> str:
    """An SVG of one position from the middle of a game of random moves."""
    timeline = Timeline(Replay(game=kind.versioned_name(), seed=0, actions=()))
    while not timeline.is_over and timeline.steps < _MOST_SAMPLE_STEPS:
        timeline.play(int(timeline.env.batch.random_actions()[0]))
    return timeline.game.svg(timeline.at(timeline.steps // 3).position, None)


def load_setup(setup: GameSetup) -> AnyGame:
    """The game that a request describes. It goes through `Replay`, whose options can name no file."""
    position = setup.position or {}
    check_extent(position, "position", OptionError)
    if not isinstance(name := setup.game or game_in(position), str):
        raise OptionError(f"{'position, ' * (setup.position is not None)}game: is missing; give a name from GET /games")
    _refuse_files_in(position)
    given = set(map(key_of, setup.options))
    options = {key: value for key, value in options_in(position).items() if key not in given} | setup.options
    return posted_replay(
        {"game": name, "options": options, "content": setup.content, "seed": 0, "actions": ()}
    ).load_game()


def _refuse_files_in(position: dict[str, Any]) -> None:
    """A position's own options would pass over these, and the client would get another game than it meant."""
    for options in (value for key, value in position.items() if key_of(key) == "options" and isinstance(value, dict)):
        for name in {"content", "positions"} & set(map(key_of, options)):
            raise OptionError(f"position, options: cannot hold {name}; a pack goes beside the position, as content")


def first_position(table: NewTable, roster: Roster) -> Replay:
    """The replay of a game that is yet to begin."""
    options = table.options
    if "num_players" not in map(key_of, options):
        options = {**options, "num_players": len(table.players)}
    game = load_setup(table.model_copy(update={"options": options}))
    if game.num_players != len(table.players):
        raise OptionError(f"players has {len(table.players)} names for {game.num_players} seats")
    players = [HUMAN if key_of(name) == HUMAN else roster.resolve(name) for name in table.players]
    if table.chance == "explicit" and HUMAN not in players:
        raise OptionError('chance: "explicit" needs a "human" among the players, to enter the draws')
    env, seed = make(game, chance=table.chance), secrets.randbits(_SEED_BITS) if table.seed is None else table.seed
    env.reset(seed=seed, options={"position": table.position})
    return Replay.from_env(env, players)


def posted_replay(document: dict[str, Any]) -> Replay:
    """The replay within a request's body, where the header of its file may be left out."""
    try:
        document = {key: as_integer(value) for key, value in document.items()}
    except ValueError as error:
        raise OptionError(f"replay: {error}") from None
    if "format" in document or "format_version" in document:
        return Replay.from_json(json.dumps(document), "replay")
    return validate(Replay, document, "replay", OptionError)
