"""The rules of Diaper Bird in words, as the options in force make them."""

from collections.abc import Iterator

from freaks_env.games.diaper_bird.content import DiaperBirdGame
from freaks_env.games.diaper_bird.state import BIG_WEIRDOS_TO_WIN, COLUMNS, SHMEIRDOS_TO_WIN

HINTS = r", making a (?!Little Creep).*"


def paragraphs(game: DiaperBirdGame) -> Iterator[str]:
    """All that a player needs to know."""
    yield (
        f"Be the first of the {game.num_players} players to have {BIG_WEIRDOS_TO_WIN} Big Weirdos or "
        f"{SHMEIRDOS_TO_WIN} Shmeirdos. You have {COLUMNS} columns, each with room for a top, a middle and a bottom. "
        "A full column is a Big Weirdo. If its two ends match it is also a Shmeirdo, whose cards are safe for good. "
        "Ends match if they have one colour, or are the bird (a top) and the diaper (a bottom), which have none. A "
        "Shmeirdo of those two is called a Diaper Bird. Middles are all alike."
    )
    counted = "before" if game.options.count_extras == "at_turn_start" else "after"
    yield (
        "Each turn you draw one card. First you may swap middles that are not in a Shmeirdo: each is discarded, and "
        "earns one more draw. A drawn card must go into a free place at once, and is discarded only if there is none. "
        "You never move it afterwards. Then you may draw and play an extra card for each bird and each diaper in your "
        f"Big Weirdos, counted {counted} this turn's swaps. An empty deck is refilled from the discards."
    )
    yield (
        "If a column holds nothing but one end, you may attach the opposite end to it, rather than leave room for a "
        "middle. The two must have one colour, or either must be a bird or a diaper. That makes a Little Creep, which "
        "steals two cards from one opponent, though none from a Shmeirdo. You play them as if drawn, and the Creep's "
        "own two cards are then discarded. Until then its column takes no card."
    )
    yield (
        f"After {game.options.max_turns:,} turns, counting every player's, the game is cut off and whoever has the "
        "most Big Weirdos wins. A tie shares the win. A dot marks a free place. Of columns that are alike, only the "
        "first is offered as a choice."
    )
