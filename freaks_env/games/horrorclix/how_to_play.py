"""The rules of HorrorClix Physical Challenge in words, as the options and the pack in force make them."""

from collections.abc import Iterator

from freaks_env.core import key_of
from freaks_env.games.horrorclix.board import PROPERTY_NAMES, SET_OF, SETS, SPACE_NAMES
from freaks_env.games.horrorclix.combat import KILL_CARDS
from freaks_env.games.horrorclix.content import RANDOM, HorrorClixGame, words_of
from freaks_env.games.horrorclix.darts import SECTORS
from freaks_env.games.horrorclix.rules import FREE_PARKING_CARDS
from freaks_env.games.horrorclix.state import DARTS, DARTS_A_ROUND, DARTS_EACH, FATAL_MISS, HANGMAN, TITLES
from freaks_env.games.horrorclix.text import dial_text

HINTS = (
    r" \((?:about \d+% to win|averages [\d.]+|in \d+% of the possible words)\)"
    r"|: -?\d+ or more hits for .*"
    r"|\n +\d+ words? possible:(?:\s+[A-Z]\s+\d+%,?)*"
)


def paragraphs(game: HorrorClixGame) -> Iterator[str]:
    """All that a player needs to know."""
    ending = (
        "One of them then turns out to be magic, at random, and whoever holds it wins."
        if game.options.magic_card
        else "Each card that you then hold is worth a fortieth of the win."
    )
    yield (
        f"Collect cards. The {game.num_players} players draw them from a centre pile of 40, and the game ends when it "
        f"is empty. {ending} Suits and ranks make no difference. After {game.options.max_turns:,} turns, counting "
        "every player's, the game is cut off and each card held is worth an equal part of the win."
    )
    yield (
        "Pick a monster, then take turns rolling two dice round a Monopoly board. Each property that you take draws a "
        "card, or two if you already hold a monopoly, which is a whole set. An unowned one is yours for landing on it. "
        f"Free Parking draws {FREE_PARKING_CARDS} cards, a tax puts two back, and Go To Jail costs a turn."
    )
    yield (
        "You may challenge an opponent for a property of theirs that you land on, or for any one from Chance or "
        "Community Chest. If you win you take it, though they keep their cards. A tie or a loss changes nothing. The "
        "challenger picks the kind:"
    )
    in_use = [each for each in range(len(game.pack.challenge_names)) if game.setup.challenges >> each & 1]
    yield from (_challenge(game, each) for each in in_use)
    dart_levels = ", ".join(f"{level.name} {level.spread:g} mm" for level in game.pack.dart_levels)
    film_levels = ", ".join(f"{level.name} {round(100 * level.recall)} in 100" for level in game.pack.film_levels)
    yield (
        f"Everyone sees each player's dart skill, which is {_dealt(game.options.dart_skill)}. It is the standard "
        f"deviation of a throw: {dart_levels}. Film knowledge is {_dealt(game.options.film_knowledge)}, and a rival's "
        f"is shown as ?. It is the chance of recalling each film: {film_levels}."
    )
    yield (
        "You may end your turn by attacking a monster on your space or next to it. Two dice plus your attack must "
        "reach its defence, and it then loses your damage in clicks. Double 6 always hits, for one click more. Double "
        f"1 always misses, and costs you a click. A monster with no clicks left dies: its killer draws {KILL_CARDS} "
        "cards, its properties become unowned, and it starts afresh on Go."
    )
    dials = (f"{monster.name} {dial_text(game, at)}" for at, monster in enumerate(game.pack.monsters))
    yield f"Each monster's attack/defence/damage, from its first click to its last: {'; '.join(dials)}."
    sets = {name: f" ({SETS[SET_OF[deed]]})" for deed, name in enumerate(PROPERTY_NAMES)}
    spaces = (f"{space} {name}{sets.get(name, '')}" for space, name in enumerate(SPACE_NAMES))
    yield f"The spaces, with each property's set: {', '.join(spaces)}."


def _challenge(game: HorrorClixGame, challenge: int) -> str:
    if challenge == DARTS:
        return (
            f"Darts: each throws {DARTS_EACH} darts, in rounds of {DARTS_A_ROUND}, and the higher total wins. The bull "
            "scores 50 and its ring 25. A single is a wide bed that scores its sector's number, and a treble a band "
            f"8 mm wide that scores three times that. The sectors run {', '.join(map(str, SECTORS))} round the board."
        )
    if challenge == TITLES:
        return "Titles: a letter is rolled, and whoever recalls more horror films that begin with it wins."
    if challenge == HANGMAN:
        lengths = sorted({len(word) for word in words_of(game)})
        return (
            f"Hangman: the defender is dealt two words of {' or '.join(map(str, lengths))} letters in secret, and "
            f"picks one. The challenger guesses a letter at a time, and must finish it before miss number {FATAL_MISS}."
        )
    name = game.pack.challenge_names[challenge]
    skill = "film knowledge" if game.setup.tests_films[challenge] else "dart skill"
    return f"{name[0].upper()}{name[1:]}: it is settled by luck and the two players' {skill}."


def _dealt(levels: tuple[str, ...]) -> str:
    named = ["dealt at random" if key_of(level) == RANDOM else level for level in levels]
    if len(named) > 1:
        return ", ".join(f"{level} for player {seat}" for seat, level in enumerate(named))
    return named[0] + " for everyone" * (key_of(levels[0]) != RANDOM)
