"""The draws of explicit chance, in words."""

from enum import IntEnum

from freaks_env.core import DrawKind
from freaks_env.games.horrorclix.content import HorrorClixGame, words_of
from freaks_env.games.horrorclix.darts import BED_NAMES
from freaks_env.games.horrorclix.state import CARDS, DIE_LETTERS, Luck
from freaks_env.games.horrorclix.text import card_name


def draw_kinds(game: HorrorClixGame) -> dict[IntEnum, DrawKind]:
    """A player's cards, film knowledge and hangman words are their own secret."""
    darts, films = game.pack.dart_levels, game.pack.film_levels
    cards, words = range(CARDS), words_of(game)
    titles = sorted(set(game.setup.chance_of_writing.nonzero()[1].tolist()))
    return {
        Luck.FIRST_DIE: DrawKind("What does {player} roll with the first die?"),
        Luck.SECOND_DIE: DrawKind("What does {player} roll with the second die?"),
        Luck.DART_SKILL: DrawKind("How good is {player} at darts?", lambda level: darts[level].name),
        Luck.FILM_KNOWLEDGE: DrawKind("How well does {player} know films?", lambda at: films[at].name, is_secret=True),
        Luck.CARD: DrawKind("Which card does {player} draw?", card_name, is_secret=True, listed=cards),
        Luck.TAX: DrawKind("Which card does {player} pay in tax?", card_name, is_secret=True, listed=cards),
        Luck.MAGIC_PILE: DrawKind("Which card of the magic pile does {player} turn over?", card_name),
        Luck.DART: DrawKind("Where does the dart of {player} land?", BED_NAMES.__getitem__),
        Luck.LETTER: DrawKind("What does the letter die show?", DIE_LETTERS.__getitem__),
        Luck.TITLES: DrawKind("How many titles does {player} write?", listed=titles),
        Luck.WORD: DrawKind(
            "Which word is dealt to {player}?",
            lambda word: words[word].upper(),
            is_secret=True,
            listed=range(len(words)),
        ),
        Luck.CONTEST: DrawKind("Does {player} win the contest?", ("no", "yes").__getitem__),
    }
