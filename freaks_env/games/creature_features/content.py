"""The options of Creature Features, and the format of its content pack."""

from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from freaks_env.core import (
    BaseOptions,
    BasePack,
    Dollars,
    Game,
    Model,
    Name,
    Whole,
    index_of,
    key_of,
    one_of,
    require_distinct,
)
from freaks_env.games.creature_features.state import (
    AGENCY,
    COUNTED,
    DEAD_OR_ALIVE,
    DOLLARS,
    EFFECTS,
    MAX_AWARDS,
    MAX_FILMS,
    MAX_PILE,
    MAX_SPACES,
    PRODUCTION,
    SPACE_KINDS,
    START,
    TOMBSTONE,
    Setup,
    State,
)

MIN_SPACES = 12  # so that no roll is more than a lap
MAX_SUM = 10_000_000


class Options(BaseOptions):
    """The options of Creature Features, given as keywords: `freaks_env.make("creature_features", round_limit=45)`.

    The three speed games combine freely. With none of them, the last player left wins.
    """

    deal_titles: bool = Field(
        False, description="Speed Game 1: players start with free titles, and draw four stars at a time"
    )
    wealth_target: Dollars | None = Field(
        None, gt=0, le=10**12, description="Speed Game 2: the first to reach this wealth, in dollars, wins"
    )
    round_limit: Whole | None = Field(
        None,
        ge=1,
        le=1_000_000,
        description="Speed Game 3: the wealthiest wins after this many rounds (an hour is about 90 / players)",
    )
    offers_per_turn: Whole = Field(
        1, ge=0, le=100, description="offers at the start of a turn, and for each debt; 0 turns trading off"
    )
    free_selling: bool = Field(True, description="if false, a player may sell only to raise cash that is needed")
    nearest: Literal["ahead", "either_way"] = Field(
        "ahead", description='the nearest space of a kind is the next one "ahead", or the closer one "either_way"'
    )


def _payable(dollars: int) -> int:
    if dollars % DOLLARS or not 0 <= dollars <= MAX_SUM:
        raise ValueError(f"a sum is a multiple of ${DOLLARS:,} from $0 to ${MAX_SUM:,}, not ${dollars:,}")
    return dollars


Sum = Annotated[Dollars, AfterValidator(_payable)]


class Film(Model):
    """What is printed on one title card. Sums are dollars, in multiples of 10,000.

    Attributes:
        name: Distinct within the pack; the board names the film by it.
        cost: What the Bank sells the title for, and buys it back at.
        fees: What a rival pays on landing there, with no star on it, one and two.
        stars: The names of the two stars that complete it.
    """

    name: Name
    cost: Sum
    fees: tuple[Sum, Sum, Sum]
    stars: tuple[Name, Name]

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        require_distinct(self.stars, "the star")
        if key_of(self.name) in SPACE_KINDS:
            raise ValueError(f"'{self.name}' is a kind of space, so it cannot name a film")
        if self.cost == 0:
            raise ValueError(f"cost is at least ${DOLLARS:,}")
        return self


class EventCard(Model):
    """One Dead or Alive or Tombstone card. It takes only the fields that its effect needs.

    Attributes:
        name: The card's words, or the name of a Major Award.
        effect: "collect", "pay", "move", "go_to", "miss_turn", "loan", "award_trip" or "major_award".
        amount: The dollars to collect or pay.
        per: The amount is due "once", for each of the drawer's productions ("production"), or each "star" on them.
        each_player: The amount is settled with each other player, not with the Bank.
        steps: How far to move; negative for backwards.
        to: Where to go: a kind of space, or a film.
    """

    name: Name
    effect: Annotated[str, one_of(EFFECTS, "effect")]
    amount: Sum = 0
    per: Annotated[str, one_of(COUNTED, "thing to count")] = "once"
    each_player: bool = False
    steps: Whole = 0
    to: Name | None = None

    @property
    def goes_to_nearest(self) -> bool:
        """Whether `to` is a kind of space, of which it takes the nearest. Start or a film lies ahead."""
        return self.to is not None and key_of(self.to) in SPACE_KINDS[:START]

    @model_validator(mode="after")
    def _has_what_its_effect_takes(self) -> Self:
        sums = ("amount", "per", "each_player")
        takes = {"collect": sums, "pay": sums, "move": ("steps",), "go_to": ("to",)}.get(self.effect, ())
        given = [key for key in (*sums, "steps", "to") if getattr(self, key) != EventCard.model_fields[key].default]
        if takes and takes[0] not in given:
            raise ValueError(f"a {self.effect} card needs `{takes[0]}`")
        for key in given:
            if key not in takes:
                raise ValueError(f"a {self.effect} card takes no `{key}`")
        return self


class Pack(BasePack):
    """A content pack: the board and the cards. `freaks content creature_features` writes one to edit.

    Attributes:
        start_pay: The dollars for a forward move onto or past Start.
        board: The spaces in the order of play: "start", then each film's name once among "agency", "tombstone"
            and "dead or alive".
        films: The title cards. A film's index here numbers its cards in actions and events.
        dead_or_alive: The Dead or Alive pile.
        tombstone: The Tombstone pile, with the Major Awards.
    """

    start_pay: Sum = 0
    board: tuple[Name, ...] = Field(min_length=MIN_SPACES, max_length=MAX_SPACES)
    films: tuple[Film, ...] = Field(min_length=1, max_length=MAX_FILMS)
    dead_or_alive: tuple[EventCard, ...] = Field(min_length=1, max_length=MAX_PILE)
    tombstone: tuple[EventCard, ...] = Field(min_length=1, max_length=MAX_PILE)

    @property
    def piles(self) -> tuple[tuple[EventCard, ...], ...]:
        """The two piles of event cards, as events number them."""
        return self.dead_or_alive, self.tombstone

    @property
    def awards(self) -> list[EventCard]:
        """The Major Awards, in the order in which actions and events number them."""
        return [card for card in self.tombstone if card.effect == "major_award"]

    def code_of(self, space: str) -> int:
        """A kind of space, or `PRODUCTION` plus a film."""
        return index_of(space, (*SPACE_KINDS, *(film.name for film in self.films)), "space")

    def space_codes(self) -> list[int]:
        """The `code_of` each space of the board."""
        return [self.code_of(space) for space in self.board]

    def steps_of(self, card: EventCard, codes: list[int], either_way: bool) -> list[int]:
        """How far a card can move a token from each space; negative for backwards."""
        if card.to is not None:
            return steps_to(self.code_of(card.to), codes, either_way and card.goes_to_nearest)
        return steps_to(TOMBSTONE, codes, either_way) if card.effect == "award_trip" else [card.steps] * len(codes)

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        require_distinct((film.name for film in self.films), "the film")
        try:
            codes = self.space_codes()
        except ValueError as error:
            raise ValueError(f"board: {error}") from None
        if codes[0] != START or codes.count(START) > 1:
            raise ValueError("board has one start, as its first space")
        for kind in (DEAD_OR_ALIVE, TOMBSTONE, AGENCY):
            if kind not in codes:
                raise ValueError(f"board has no {SPACE_KINDS[kind]} space")
        for code, film in enumerate(self.films, start=PRODUCTION):
            if codes.count(code) != 1:
                raise ValueError(f"board should have '{film.name}' once, not {codes.count(code)} times")
        self._check_cards()
        self.refuse_cycles(either_way=False)
        return self

    def _check_cards(self) -> None:
        for pile, misplaced in ((DEAD_OR_ALIVE, ("major_award",)), (TOMBSTONE, ("loan", "award_trip"))):
            for number, card in enumerate(self.piles[pile], start=1):
                try:
                    if card.effect in misplaced:
                        raise ValueError(f"a {card.effect} card belongs in the other pile")
                    if abs(card.steps) >= len(self.board):
                        raise ValueError(f"a move is less than a lap of {len(self.board)} steps")
                    self.code_of(card.to or "start")
                except ValueError as error:
                    raise ValueError(f"{SPACE_KINDS[pile]} #{number} ({card.name}): {error}") from None
        require_distinct((card.name for card in self.awards), "the Major Award")
        if len(self.awards) > MAX_AWARDS or len(self.awards) == len(self.tombstone):
            raise ValueError(f"tombstone holds at most {MAX_AWARDS} Major Awards, and at least one other card")

    def refuse_cycles(self, either_way: bool) -> None:
        """Raises `ValueError` if cards could move a token for ever. An owner may draw on any production."""
        codes = self.space_codes()
        moves = [[self.steps_of(card, codes, either_way) for card in pile] for pile in self.piles]
        leads_to = {
            space: {(space + steps[space]) % len(codes) for steps in moves[min(code, TOMBSTONE)] if steps[space]}
            for space, code in enumerate(codes)
            if code not in (AGENCY, START)
        }
        try:
            TopologicalSorter(leads_to).prepare()
        except CycleError as cycle:
            path = " to ".join(f"{self.board[space]} (#{space + 1})" for space in reversed(cycle.args[1]))
            raise ValueError(f"move cards could send a token round in a cycle: {path}") from None


CreatureFeaturesGame = Game[Options, Pack, Setup, State]


def steps_to(code: int, codes: list[int], either_way: bool = False) -> list[int]:
    """From each space to the nearest with this code, which is never the space itself.

    That is the next one ahead, unless `either_way` is set and one behind is closer: then the steps are negative.
    """
    ahead = [(codes * 2).index(code, space + 1) - space for space in range(len(codes))]
    if not either_way:
        return ahead
    behind = steps_to(code, codes[::-1])[::-1]
    return [forward if forward <= back else -back for forward, back in zip(ahead, behind, strict=True)]
