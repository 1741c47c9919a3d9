"""Diaper Bird on a terminal's screen: the players' columns, two players abreast."""

from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.cards_picture import paint_of
from freaks_env.games.diaper_bird.content import DiaperBirdGame
from freaks_env.games.diaper_bird.rules import column_at, tally
from freaks_env.games.diaper_bird.state import BIG_WEIRDOS_TO_WIN, COLUMNS, MIDDLE, PARTS, SHMEIRDOS_TO_WIN, State
from freaks_env.games.diaper_bird.text import card_name, face_name, still_to_come
from freaks_env.screens import SCREEN_WIDTH, badge, faint, flowing, seat_badge, side_by_side
from freaks_env.wording import Wording

_CELL = 6
_HALVES = [SCREEN_WIDTH // 2] * 2


def screen(game: DiaperBirdGame, state: State, wording: Wording) -> str:
    """Each column runs from its top down, with what it makes written in its middle."""
    seats = [_seat(game, state, seat, wording) for seat in range(game.num_players)]
    numbers = faint(" ".join(str(index + 1).center(_CELL) for index in range(COLUMNS)))
    lines = [line for first in range(0, len(seats), 2) for line in side_by_side(seats[first : first + 2], _HALVES)]
    notes = [f"Deck {state.deck_size}, discards {state.discards.sum()}", *still_to_come(state)]
    if state.hand[1]:
        notes.append(f"Next in hand: {card_name(game, state.hand[1])}")
    return "\n".join([*lines, *side_by_side([[numbers]] * 2, _HALVES), *flowing([f"{note}." for note in notes])])


def _seat(game: DiaperBirdGame, state: State, seat: int, wording: Wording) -> list[str]:
    big_weirdos, shmeirdos, _ = tally(state, game.setup, seat)
    score = f"{big_weirdos}/{BIG_WEIRDOS_TO_WIN} Weirdos, {shmeirdos}/{SHMEIRDOS_TO_WIN} Shmeirdos"
    held = [column_at(state, seat, index) for index in range(COLUMNS)]
    rows = [" ".join(_cell(game, column, part) for column in held) for part in range(len(PARTS))]
    return [f"{seat_badge(wording.name(seat), seat)} {score}", *rows]


def _cell(game: DiaperBirdGame, column: int, part: int) -> str:
    card = columns.cards(column)[part]
    if not card:
        return "CREEP " if column & columns.CREEP else faint(".".center(_CELL))
    name = face_name(game, card)
    if part == MIDDLE and columns.is_big_weirdo(column):
        name = "SHMEIR" if columns.is_shmeirdo(column) else "WEIRDO"
    return badge(name[:_CELL].center(_CELL), paint_of(game, card))
