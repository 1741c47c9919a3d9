"""The draws of explicit chance, in words."""

from enum import IntEnum
from functools import partial

from freaks_env.core import DrawKind, player_name
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.state import DEAD_OR_ALIVE, FIRST_AWARD, FIRST_STAR, TOMBSTONE, Luck
from freaks_env.games.creature_features.text import card_name, instructions


def draw_kinds(game: CreatureFeaturesGame) -> dict[IntEnum, DrawKind]:
    """Only the stars are drawn in secret."""
    card, event_card = partial(card_name, game), partial(_event_card, game)
    stars = [star for star in range(FIRST_STAR, FIRST_AWARD) if game.setup.all_cards >> star & 1]
    return {
        Luck.FIRST_PLAYER: DrawKind("Who goes first?", player_name),
        Luck.TITLE: DrawKind("Which title is dealt to {player}?", card),
        Luck.FIRST_DIE: DrawKind("What does {player} roll with the first die?"),
        Luck.SECOND_DIE: DrawKind("What does {player} roll with the second die?"),
        Luck.FIRST_PRICE_DIE: DrawKind("For the star's price, what does {player} roll with the first die?"),
        Luck.SECOND_PRICE_DIE: DrawKind("For the star's price, what does {player} roll with the second die?"),
        Luck.STAR: DrawKind("Which star does {player} draw?", card, is_secret=True, listed=stars),
        Luck.DEAD_OR_ALIVE: DrawKind(
            "Which Dead or Alive card does {player} draw?", partial(event_card, DEAD_OR_ALIVE)
        ),
        Luck.TOMBSTONE: DrawKind("Which Tombstone card does {player} draw?", partial(event_card, TOMBSTONE)),
    }


def _event_card(game: CreatureFeaturesGame, pile: int, entry: int) -> str:
    """Its name, and what it does if that is needed to tell it from another."""
    card = game.pack.piles[pile][entry]
    has_namesake = any(other.name == card.name and other != card for other in game.pack.piles[pile])
    return f"{card.name}: {instructions(game, card)}" if has_namesake else card.name
