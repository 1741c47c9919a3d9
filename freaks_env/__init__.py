"""Four monster tabletop games as reinforcement-learning environments.

`list_games` names them. `make` gives a PettingZoo environment of one, `make_batch` many games stepped at once, and
`load_game` the rules and options alone. Players are in `freaks_agents`, and the kit for new games in `freaks_env.core`.
"""

from freaks_env._engine.garbage import collector_paused, count_all_as_old

with collector_paused():
    from importlib.metadata import version

    from freaks_env.aec import FreaksEnv
    from freaks_env.batch import Batch, Step
    from freaks_env.core.draws import CHANCE, Draw
    from freaks_env.core.events import Event
    from freaks_env.core.game import Game
    from freaks_env.core.layout import Layout, Part
    from freaks_env.errors import (
        BatchTooLargeError,
        ContentError,
        FileFormatError,
        FreaksError,
        IllegalActionError,
        MissingExtraError,
        NotStartedError,
        OptionError,
        PositionError,
        UnknownGameError,
    )
    from freaks_env.registry import list_games, load_game, make, make_batch, register_game

    count_all_as_old()

__version__ = version("freaks-env")

__all__ = [
    "CHANCE",
    "Batch",
    "BatchTooLargeError",
    "ContentError",
    "Draw",
    "Event",
    "FileFormatError",
    "FreaksEnv",
    "FreaksError",
    "Game",
    "IllegalActionError",
    "Layout",
    "MissingExtraError",
    "NotStartedError",
    "OptionError",
    "Part",
    "PositionError",
    "Step",
    "UnknownGameError",
    "list_games",
    "load_game",
    "make",
    "make_batch",
    "register_game",
]
