"""The rules of Creature Features in words, as the options and the pack in force make them."""

from collections import Counter
from collections.abc import Iterator

from freaks_env.games.creature_features.actions import money
from freaks_env.games.creature_features.content import CreatureFeaturesGame
from freaks_env.games.creature_features.state import (
    AWARD_BANK_PRICE,
    AWARD_FEE,
    AWARD_WEALTH,
    PRICE_PER_PIP,
    STAR_BANK_PRICE,
    STAR_WEALTH,
    STARTING_CASH,
)
from freaks_env.games.creature_features.text import instructions

HINTS = r": \$[\d,]+ at Bank prices"


def paragraphs(game: CreatureFeaturesGame) -> Iterator[str]:
    """All that a player needs to know."""
    yield _aim(game)
    yield from _moving(game)
    yield (
        f"At a Ghoul Agency, if you own a film, you draw {game.setup.draw_size} stars in secret. You may roll a price "
        "once for each that belongs to a film of yours, or for any one if none does. The price is "
        f"{money(PRICE_PER_PIP)} times two dice, and you buy or decline at once. The rest go under the pile, which is "
        "never shuffled. Each film has two stars of its own, and is complete when its owner holds both."
    )
    yield from _business(game)
    yield (
        "In the text of a position, each line of the ring gives the numbers of the players who stand there, the "
        "space's number, its name and a film's cost. An owned film adds its owner, a * for each of its stars that they "
        "hold, a + for each Major Award, and the fee now due. A ? in the Agency pile is a star that you have not seen."
    )
    films = (f"{film.name} ${film.cost:,}, {' / '.join(f'${fee:,}' for fee in film.fees)}" for film in game.pack.films)
    yield f"Each film's cost, and its fee with no star / one / both: {'; '.join(films)}."
    for name, pile in zip(("Dead or Alive", "Tombstone"), game.pack.piles, strict=True):
        cards = Counter(instructions(game, card) for card in pile)
        listed = (words + f" ({count} cards)" * (count > 1) for words, count in cards.items())
        yield f"The {name} cards: {'; '.join(listed)}."


def _aim(game: CreatureFeaturesGame) -> str:
    setup = game.setup
    sentences = [
        f"Be the last of the {game.num_players} players who can pay. Everyone starts with {money(STARTING_CASH)}"
        + (f" and {setup.titles_dealt} films dealt at random." if setup.titles_dealt else "."),
        f"Whoever first reaches a wealth of {money(setup.wealth_target)} wins at once." * bool(setup.wealth_target),
        f"After {setup.round_limit:,} rounds the wealthiest wins." * bool(setup.round_limit),
        f"After {setup.max_turns:,} turns, counting every player's, the game is cut off and the wealthiest wins.",
        f"A tie shares the win. Wealth is cash, plus each film's cost, {money(STAR_WEALTH)} for each star and "
        f"{money(AWARD_WEALTH)} for each Major Award.",
    ]
    return " ".join(filter(None, sentences))


def _moving(game: CreatureFeaturesGame) -> Iterator[str]:
    nearest = "the next one ahead" if game.options.nearest == "ahead" else "the closer one, ahead or behind"
    pay = money(game.setup.start_pay) if game.setup.start_pay else "nothing"
    yield (
        f"Each turn, roll two dice and move round the ring. Reaching or passing Start pays {pay}. After doubles you "
        f"either roll once more or go to the nearest Agency. The nearest space of a kind is {nearest}."
    )
    yield (
        "A film that you own is called a production. "
        "If you land on a film that nobody owns, buy it at its cost, or else the others bid for it, starting from half "
        "of that. A pass is final. On a rival's film you pay its fee, which grows with each of its stars that they "
        f"hold, and by {money(AWARD_FEE)} for each Major Award on it. On a film of your own you draw a Tombstone card "
        "if it is complete, and may then go to the nearest Agency. A Tombstone space gives a card if you have any "
        "complete film, and a Dead or Alive space always gives one. A drawn card goes under its pile, unless it is an "
        "award that you keep."
    )


def _business(game: CreatureFeaturesGame) -> Iterator[str]:
    when = "before you roll, or when" if game.options.free_selling else "only when"
    yield (
        f"You may sell to the Bank {when} you are short of cash for a price, a bid or a debt. It pays a film's "
        f"full cost, {money(STAR_BANK_PRICE)} for a star and {money(AWARD_BANK_PRICE)} for an award. If all that "
        "would not cover a debt, you are bankrupt and out: the creditor gets what your goods and cash come to, and the "
        "Bank auctions your films and stars."
    )
    if offers := game.options.offers_per_turn:
        yield (
            f"You may make {offers} offer{'s' * (offers > 1)} of a trade before you roll, and as many for each debt "
            "that your cash does not cover. Pick a partner, then any films and stars of either side, one at a time, "
            "and send the offer with or without cash either way. The partner accepts or refuses. An offer that you "
            "cancel is spent too."
        )
    else:
        yield "There is no trading between players."
