"""The draws of explicit chance, in words."""

from enum import IntEnum

from freaks_env.core import DrawKind, player_name
from freaks_env.games.diaper_bird.content import DiaperBirdGame
from freaks_env.games.diaper_bird.state import Luck
from freaks_env.games.diaper_bird.text import card_name


def draw_kinds(game: DiaperBirdGame) -> dict[IntEnum, DrawKind]:
    """Every draw is public."""
    return {
        Luck.FIRST_PLAYER: DrawKind("Who goes first?", player_name),
        Luck.CARD: DrawKind("Which card does {player} draw?", lambda card: f"the {card_name(game, card)}"),
    }
