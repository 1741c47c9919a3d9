"""The draws of explicit chance, in words."""

from enum import IntEnum

from freaks_env.core import DrawKind
from freaks_env.games.creepy_freaks.actions import MEMBER_LETTERS
from freaks_env.games.creepy_freaks.content import CreepyFreaksGame
from freaks_env.games.creepy_freaks.state import Luck


def draw_kinds(game: CreepyFreaksGame) -> dict[IntEnum, DrawKind]:
    """Every draw is public."""
    figures, setup = game.pack.figures, game.setup
    return {
        Luck.LEADER: DrawKind("Which leader does {player} get?", lambda index: figures[setup.leaders[index]].name),
        Luck.MONSTER: DrawKind("Which monster does {player} get?", lambda index: figures[setup.monsters[index]].name),
        Luck.FIGURE: DrawKind("Which figure does {player} place?", lambda member: f"figure {MEMBER_LETTERS[member]}"),
        Luck.FILE: DrawKind("On which file, from the left of {player}?", lambda file: f"file {file + 1}"),
        Luck.DIE: DrawKind("What does {player} roll?"),
    }
