"""A position of Diaper Bird as JSON. Nothing in it is secret, and the deck is every card that it does not list."""

from typing import Annotated, Any

from pydantic import Field

from freaks_env.core import (
    FINISHED,
    PLAYING,
    BasePosition,
    Model,
    Player,
    Whole,
    index_of,
    player_name,
    reading,
    require,
)
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.content import DiaperBirdGame
from freaks_env.games.diaper_bird.rules import is_a_win, loose_cards
from freaks_env.games.diaper_bird.state import (
    CARD_LIMIT,
    CARDS_STOLEN,
    COLUMNS,
    FIRST_BOTTOM,
    FIRST_TOP,
    MAX_COPIES,
    MIDDLE,
    MIDDLE_CARD,
    PART_COUNT,
    PARTS,
    SHMEIRDOS_TO_WIN,
    UNCOLOURED,
    Phase,
    State,
)
from freaks_env.games.diaper_bird.text import card_name

_MOST_EXTRAS = 6  # two Diaper Birds and two other Big Weirdos

Card = Annotated[str, Field(max_length=100, examples=["red top", "middle", "red bottom", "bird", "diaper"])]


class Builder(Model):
    """One player."""

    columns: tuple[Annotated[tuple[Card, ...], Field(max_length=PART_COUNT)], ...] = Field(
        (), max_length=COLUMNS, description="the cards in each, from column 1; any left out at the end are empty"
    )


class Drawing(Model):
    """A turn in which drawing has begun. With no card in hand and no Creep, an extra card is on offer."""

    hand: tuple[Card, ...] = Field(
        (), max_length=CARDS_STOLEN, description="the card drawn, or those stolen, in the order to be placed"
    )
    draws_due: Whole = Field(0, ge=0, le=COLUMNS, description="cards that must still be drawn, for middles swapped")
    creeps: tuple[Annotated[Whole, Field(ge=1, le=COLUMNS)], ...] = Field(
        (),
        max_length=COLUMNS,
        description="the columns, from 1, that are Little Creeps, in the order made; the first stole any cards in hand",
    )
    victim: Player | None = Field(None, description="whom the first Creep robs, while it has a card to pick")


class Position(BasePosition):
    """A position of Diaper Bird."""

    players: tuple[Builder, ...] = Field(description="what lies in front of each seat")
    discards: dict[Card, Annotated[Whole, Field(ge=0, le=MAX_COPIES)]] = Field(
        default_factory=dict, description="the copies of each card; all that are listed nowhere are in the deck"
    )
    swaps: Whole = Field(0, ge=0, le=COLUMNS, description="the middles discarded this turn, until drawing begins")
    drawing: Drawing | None = Field(None, description="only once this turn's drawing has begun")
    extra_cards: Whole | None = Field(
        None,
        ge=0,
        le=_MOST_EXTRAS,
        description="those counted and still on offer; by default none once drawing has begun, and all before that",
    )


def _card_names(game: DiaperBirdGame) -> dict[int, str]:
    ends = [first + colour for first in (FIRST_TOP, FIRST_BOTTOM) for colour in range(len(game.pack.colours))]
    return {card: card_name(game, card) for card in (*ends, *UNCOLOURED)}


def write(game: DiaperBirdGame, state: State) -> dict[str, Any]:
    """The fields that are the game's own."""
    names, is_playing = _card_names(game), state.status == PLAYING
    data: dict[str, Any] = {
        "players": [
            {"columns": [[names[card] for card in column if card] for column in own]}
            for own in game.setup.cards[state.columns[: game.num_players]].tolist()
        ],
        "discards": {names[card]: copies for card, copies in enumerate(state.discards.tolist()) if copies},
    }
    drawing: dict[str, Any] = {
        "hand": [names[card] for card in state.hand.tolist() if card],
        "draws_due": is_playing and int(state.draws_due),
        "creeps": (state.creeps[: state.creep_count] + 1).tolist(),
        "victim": is_playing and state.phase == Phase.STEAL and player_name(state.victim),
    }
    if is_playing and state.phase == Phase.SWAP:
        data["swaps"] = int(state.draws_due) - 1
    elif is_playing or any(drawing.values()):
        data["drawing"] = {name: value for name, value in drawing.items() if value}
    if is_playing and state.extras_left:
        data["extra_cards"] = int(state.extras_left)
    return data


class _Deck:
    """The cards that the position has yet to list."""

    def __init__(self, game: DiaperBirdGame) -> None:
        names = _card_names(game)
        self._cards, self._names = list(names), list(names.values())
        self._copies, self.left = game.pack.copies(), game.pack.copies()

    def take(self, name: str, copies: int = 1) -> int:
        card = self._cards[index_of(name, self._names, "card")]
        self.left[card] -= copies
        if self.left[card] < 0:
            raise ValueError(f"more of '{name}' are listed than the pack's {self._copies[card]}")
        return card


def read(game: DiaperBirdGame, position: Position, state: State) -> None:
    """Writes the position into a state that holds only whose turn it is."""
    deck, discards = _Deck(game), [0] * CARD_LIMIT
    built, tallies = state.columns, game.setup.tallies
    for seat, player in enumerate(position.players):
        with reading("players", seat):
            built[seat, : len(player.columns)] = [_column(*each, deck) for each in enumerate(player.columns)]
            _check_win(state, seat, int(tallies[built[seat]].sum()))
    with reading("discards"):
        for name, copies in position.discards.items():
            discards[deck.take(name, copies)] += copies
    state.discards[:] = discards
    if position.drawing is None:
        _read_swaps(position, state)
    else:
        require(not position.swaps, "swaps", "come before drawing; what they still give is its draws_due")
        with reading("drawing"):
            _read_drawing(game, position, position.drawing, state, deck)
    state.deck[:], state.deck_size = deck.left, sum(deck.left)
    _read_extra_cards(game, position, state)


def _column(index: int, names: tuple[str, ...], deck: _Deck) -> int:
    if not names:
        return columns.EMPTY
    with reading("columns", index):
        cards = dict[int, int]()
        for card in map(deck.take, names):
            if (part := columns.part_of(card)) in cards:
                raise ValueError(f"has two {PARTS[part]}s")
            cards[part] = card
    return sum(map(columns.alone, cards.values()))


def _check_win(state: State, seat: int, tallies: int) -> None:
    big_weirdos, shmeirdos, _, _ = tallies.to_bytes(4, "little")
    require(shmeirdos <= SHMEIRDOS_TO_WIN, "columns", f"the game ends with Shmeirdo number {SHMEIRDOS_TO_WIN}")
    if is_a_win(big_weirdos, shmeirdos):
        has_won = state.status == FINISHED and seat == state.turn_player and state.shares[seat] == 1
        require(has_won, "columns", "these win, so this is the turn_player and has the whole of a result")


def _read_swaps(position: Position, state: State) -> None:
    gaps = sum(not columns.cards(column)[MIDDLE] for column in state.columns[state.turn_player].tolist())
    require(position.swaps <= gaps, "swaps", "are more than the columns that lack a middle")
    require(position.swaps <= state.discards[MIDDLE_CARD], "swaps", "are more than the middles in the discards")
    state.phase, state.draws_due = Phase.SWAP, 1 + position.swaps


def _read_drawing(game: DiaperBirdGame, position: Position, drawing: Drawing, state: State, deck: _Deck) -> None:
    hand, creeps = drawing.hand, drawing.creeps
    with reading("hand"):
        state.hand[: len(hand)] = [deck.take(name) for name in hand]
    require(len(hand) <= 1 or creeps, "hand", "only a Creep gives two cards at once")
    require(hand or creeps or not drawing.draws_due, "draws_due", "a card that is due is drawn at once, into the hand")
    for place, number in enumerate(creeps):
        require(number not in creeps[:place], "creeps", f"column {number} is listed twice")
        top, middle, bottom = columns.cards(int(state.columns[state.turn_player, number - 1]))
        is_creep = top and not middle and columns.creeping(columns.alone(top)) >> bottom & 1
        require(is_creep, "creeps", f"column {number} is not just two ends, of one colour or with a bolt")
        state.columns[state.turn_player, number - 1] += columns.CREEP
        state.creeps[place] = number - 1
    state.creep_count, state.creep_has_acted = len(creeps), bool(creeps and (hand or drawing.victim))
    state.phase, state.draws_due = Phase.PLACE if hand else Phase.ROB if creeps else Phase.EXTRA, drawing.draws_due
    if drawing.victim:
        with reading("victim"):
            state.victim, state.phase = position.seat_of(drawing.victim), Phase.STEAL
        require(creeps, "victim", "there is no Creep to rob them")
        require(state.victim != state.turn_player, "victim", "a Creep never robs its owner")
        require(len(hand) < CARDS_STOLEN, "victim", "is left out once both cards are stolen")
        require(loose_cards(state, game.setup, state.victim), "victim", "has no card that can be stolen")


def _read_extra_cards(game: DiaperBirdGame, position: Position, state: State) -> None:
    held, counts_first = state.columns[state.turn_player].tolist(), game.setup.counts_extras_first
    earned = most = sum(map(columns.extra_cards, held))
    if counts_first:  # a column may have been counted before its middle was swapped
        refilled = (column | columns.alone(MIDDLE_CARD) for column in held if not columns.cards(column)[MIDDLE])
        lost = sum(columns.extra_cards(column) == 1 for column in refilled if not column & columns.CREEP)
        most += lost if position.drawing else min(lost, position.swaps)
    elif position.drawing is None:
        require(not position.extra_cards, "extra_cards", "are not counted until drawing begins")
        earned = 0
    least = 0 if position.drawing or state.status != PLAYING else earned
    state.extras_left = extras = least if position.extra_cards is None else position.extra_cards
    require(extras <= most, "extra_cards", f"is {extras}, and the player's bolts give at most {most}")
    require(extras >= least, "extra_cards", f"is {extras}, and the player's bolts give at least {least}")
    is_idle = state.phase == Phase.EXTRA and not extras
    require(not is_idle, "drawing", "with no card in hand, no Creep and no extra card, the turn is over")
