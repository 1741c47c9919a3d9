"""A position of Creature Features as JSON: its format, and the names that it gives the cards."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field

from freaks_env.core import MAX_PLAYERS, BasePosition, Dollars, Model, Name, Player, Whole, key_of
from freaks_env.errors import suggest
from freaks_env.games.creature_features.content import MAX_SUM, CreatureFeaturesGame
from freaks_env.games.creature_features.state import (
    CARDS,
    DOLLARS,
    FIRST_AWARD,
    FIRST_STAR,
    MAX_AWARDS,
    MAX_DRAW,
    MAX_FILMS,
    MAX_PILE,
    MAX_STARS,
)
from freaks_env.games.creature_features.text import card_name, cards_in, own_name

MOST_MISSED = 2  # a card for each of a turn's two rolls
_MOST_CASH, _MOST_BID, _MOST_OWED = 10**15, 10**12, MAX_STARS * MAX_SUM


def _sum_from(least: int, most: int) -> AfterValidator:
    def check(dollars: int) -> int:
        if dollars % DOLLARS or not least <= dollars <= most:
            raise ValueError(f"should be a multiple of ${DOLLARS:,} from ${least:,} to ${most:,}, not ${dollars:,}")
        return dollars

    return AfterValidator(check)


_Owed = Annotated[Dollars, _sum_from(DOLLARS, _MOST_OWED)]
_EitherWay = Annotated[Dollars, _sum_from(-_MOST_OWED, _MOST_OWED)]
_Card = Annotated[str, Field(max_length=200)]
_Places = Annotated[tuple[Whole, ...], Field(max_length=MAX_STARS)]


class Producer(Model):
    """One player. Sums are whole dollars, in multiples of 10,000."""

    cash: Annotated[Dollars, _sum_from(0, _MOST_CASH)] | None = Field(None, description="by default the starting cash")
    space: Whole | Name = Field(0, description="the token's steps from Start; or the name of the film that it is on")
    cards: tuple[_Card, ...] = Field(
        (),
        max_length=CARDS,
        description='titles, stars and Major Awards, by name; a star with a namesake is "NAME (star of FILM)"',
    )
    turns_to_miss: Whole = Field(0, ge=0, le=MOST_MISSED, description="how many of their next turns they miss")
    bankrupt: bool = Field(False, description="whether they are out of the game")


class AgencyPile(Model):
    """The stars that nobody holds. Places count from 1, at the top."""

    stars: tuple[_Card | None, ...] = Field(
        default=(),
        max_length=MAX_STARS,
        description="top first; stars named nowhere are shuffled into the nulls and beneath",
    )
    seen_by: dict[Player, _Places] = Field(default_factory=dict, description="the places whose stars a player knows")


class EventPile(Model):
    """A pile of event cards, by name. The pack's second card of one name is "NAME #2"."""

    unseen: tuple[_Card | None, ...] = Field(
        default=(),
        max_length=MAX_PILE,
        description="those never drawn, top first; cards named nowhere are shuffled into the nulls and after them",
    )
    seen: tuple[_Card, ...] = Field(default=(), max_length=MAX_PILE, description="those put back under them, top first")


class AgencyDraw(Model):
    """The stars that the turn's player has drawn at the Agency. Places count from 1, in the order drawn."""

    stars: tuple[_Card | None, ...] = Field(
        min_length=1, max_length=MAX_DRAW, description="signed ones included; null for one that is not known"
    )
    seen_by: dict[Player, _Places] = Field(
        default_factory=dict, description="the places whose stars a rival knows from having seen them before"
    )
    loan: bool = Field(False, description="whether a loan card gives any one of them for the flat fee")
    signed: _Places = Field((), description="the places that have been bought")
    declined: tuple[Whole | None, ...] = Field(
        (), max_length=MAX_DRAW, description="the places that were priced and not bought; null for one not known"
    )
    price: _Owed | None = Field(None, description="the price just rolled, if the drawer is to sign or decline")
    picked: Whole | None = Field(None, description="the place that this price is for; null if it is not known")
    titles_sold: tuple[_Card, ...] = Field(
        (), max_length=MAX_FILMS, description="titles that the drawer held at the draw, and has sold since"
    )


class Auction(Model):
    """The auction of a title that the turn's player declined, or of a bankrupt's card."""

    card: _Card = Field(description="the title or star")
    leader: Player | None = Field(None, description="who has bid most, once anyone has")
    bid: Annotated[Dollars, _sum_from(DOLLARS, _MOST_BID)] | None = Field(None, description="the leader's bid")
    bidders: tuple[Player, ...] | None = Field(
        None,
        min_length=1,
        max_length=MAX_PLAYERS,
        description="the others who have not passed, in the order in which they are asked; by default all who may bid",
    )


class Lots(Model):
    """A bankrupt's cards that wait to be auctioned."""

    bankrupt: Player = Field(description="whose they were")
    cards: tuple[_Card, ...] = Field(min_length=1, max_length=CARDS, description="titles and stars, in any order")


class Debt(Model):
    """A sum that is more than the debtor's cash."""

    amount: _Owed = Field(description="the whole sum")
    debtor: Player | None = Field(None, description="by default the turn's player")
    creditor: Player | None = Field(None, description="by default the Bank")
    reason: Literal["fee", "card"] | None = Field(
        None, description='by default a "fee" if it is owed to the owner of the film that the debtor has landed on'
    )


class Settlement(Model):
    """An event card that the turn's player has yet to settle with some rivals, after the debt or auction in hand."""

    players: tuple[Player, ...] = Field(min_length=1, max_length=MAX_PLAYERS, description="those rivals")
    each_pays: _EitherWay = Field(description="to the turn's player; negative if each is paid")


class Offer(Model):
    """An offer from the debtor, or with no debt from the turn's player."""

    to: Player = Field(description="the partner")
    cards: tuple[_Card, ...] = Field((), max_length=CARDS, description="either side's titles and stars that it swaps")
    cash: _EitherWay | None = Field(
        None, description="once it is sent, and awaits an answer: what the proposer pays, 0, or negative if asked for"
    )


class Position(BasePosition):
    """A position of Creature Features. With only `players`, it is the start of a turn."""

    players: tuple[Producer, ...] = Field(description="each seat's cash, token and cards")
    first_player: Player | None = Field(None, description="who began; by default as if nobody had gone bankrupt")
    rounds: Whole | None = Field(None, ge=0, description="how many are complete; by default likewise")
    awards_on: dict[_Card, _Card] = Field(
        default_factory=dict,
        max_length=MAX_AWARDS,
        description="each Major Award's film; by default its holder's first complete one at or behind their token",
    )
    phase: Literal["turn", "buy_title", "doubles", "agency_trip", "loan_trip", "award_trip"] | None = Field(
        None, description='the decision that is due if there is no `draw`, `auction` or `debt`; by default "turn"'
    )
    draw: AgencyDraw | None = Field(None, description="only during a draw at the Agency")
    auction: Auction | None = Field(None, description="only during an auction")
    lots: Lots | None = Field(None, description="only if more auctions are to follow")
    debt: Debt | None = Field(None, description="only while a player is short of what they owe")
    settlement: Settlement | None = Field(None, description="only if a card for all players is part settled")
    offer: Offer | None = Field(None, description="only while an offer is being built or answered")
    selling: bool = Field(False, description="whether whoever must decide has chosen to sell, and is to pick the card")
    offers_left: Whole | None = Field(
        None, ge=0, description="for this turn or debt; by default `offers_per_turn`, less any offer in hand"
    )
    doubles_to_come: bool = Field(False, description="whether the choice that doubles earn is still to come")
    agency_trip_to_come: bool = Field(False, description="whether the trip that an own film earns is still to come")
    agency_pile: AgencyPile | None = Field(None, description="by default shuffled, and seen by nobody")
    dead_or_alive: EventPile | None = Field(None, description="by default shuffled, and never drawn from")
    tombstone: EventPile | None = Field(None, description="by default shuffled, and never drawn from")


class Names(dict[int, str]):
    """A distinct name for each card of one kind, by its number. A name that comes again gets " #2", and so on."""

    def __init__(self, printed: Mapping[int, str]) -> None:
        self._numbers: dict[str, int] = {}
        for number, given in printed.items():
            name, copy = given, 1
            while key_of(name) in self._numbers:
                name = f"{given} #{(copy := copy + 1)}"
            self[number] = name
            self._numbers[name] = self._numbers[key_of(name)] = number

    def number(self, name: str) -> int:
        """The card of this name, however it is spelt. Raises `ValueError` if there is none."""
        number = self._numbers.get(name)
        if number is None and (number := self._numbers.get(key_of(name))) is None:
            raise ValueError(f"unknown card {name!r}; {suggest(name, self.values())}")
        return number


class Naming(NamedTuple):
    """What positions call the cards that players can hold, and those of each event pile."""

    cards: Names
    piles: tuple[Names, ...]


def naming(game: CreatureFeaturesGame) -> Naming:
    """The names of one pack's cards."""
    printed = {
        card: game.pack.awards[card - FIRST_AWARD].name if card >= FIRST_AWARD else own_name(game, card)
        for card in cards_in(game.setup.all_cards)
    }
    counts = Counter(map(key_of, printed.values()))
    printed |= {
        card: card_name(game, card)
        for card, name in printed.items()
        if FIRST_STAR <= card < FIRST_AWARD and counts[key_of(name)] > 1
    }
    piles = (Names({entry: card.name for entry, card in enumerate(pile)}) for pile in game.pack.piles)
    return Naming(Names(printed), tuple(piles))


def round_from(seat: int, seats: int) -> list[int]:
    """The members of a set of seats, going round the table from this seat on."""
    return sorted(cards_in(seats), key=lambda other: (other - seat) % MAX_PLAYERS)
