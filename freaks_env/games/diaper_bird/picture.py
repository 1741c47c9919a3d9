"""Diaper Bird as a picture: each player's columns, and beside them the cards in hand and the two piles."""

from PIL import ImageColor
from PIL.Image import Image

from freaks_env.core import PLAYING, player_name
from freaks_env.drawing import DARK, FAINT, HEADER_HEIGHT, HIGHLIGHT, INK, LINE, PANEL, SEAT_COLOURS, Canvas, Point
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.content import DiaperBirdGame
from freaks_env.games.diaper_bird.rules import column_at
from freaks_env.games.diaper_bird.state import BOTTOM, COLUMNS, MIDDLE, TOP, Phase, State
from freaks_env.games.diaper_bird.text import card_name, creature_name, face_name, score_line, still_to_come, title

_MARGIN = 16
_CARD_WIDTH, _CARD_HEIGHT = 76, 52
_PITCH = _CARD_WIDTH + 10
_SEAT_WIDTH, _SEAT_HEIGHT = COLUMNS * _PITCH + 14, 3 * _CARD_HEIGHT + 72
_SIDE_WIDTH = 250
_PILES_TOP = 150
_ROW = 16
_BOLT_PAINT, _MIDDLE_PAINT, _GOLD = "#ffe14d", "#cfc6b8", "#ffd24a"
_SPARE_PAINTS = ("#ef8a7a", "#7fcf8e", "#7fb2f0", "#c39af0", "#f2b05e", "#6fd6d0", "#f29ac8", "#b9c46a")
_BOLT = ((3, -11), (-6, 2), (-1, 2), (-3, 11), (6, -3), (1, -3))


def draw(game: DiaperBirdGame, state: State) -> Image:
    """The whole position. Every viewer sees the same."""
    across = 1 if game.num_players <= 3 else 2
    down = -(-game.num_players // across)
    side = _MARGIN + across * (_SEAT_WIDTH + _MARGIN)
    canvas = Canvas(side + _SIDE_WIDTH + _MARGIN, HEADER_HEIGHT + down * (_SEAT_HEIGHT + _MARGIN), title(game, state))
    for seat in range(game.num_players):
        row, place = divmod(seat, across)
        corner = (_MARGIN + place * (_SEAT_WIDTH + _MARGIN), HEADER_HEIGHT + row * (_SEAT_HEIGHT + _MARGIN))
        _draw_seat(canvas, game, state, seat, corner)
    _draw_turn(canvas, game, state, side)
    _draw_piles(canvas, game, state, side)
    return canvas.finish()


def _paint(game: DiaperBirdGame, card: int) -> str:
    """A pale form of the colour that the pack names, so that dark lines show on it."""
    colour = columns.colour_of(card)
    if colour is None:
        return _BOLT_PAINT if card in columns.BOLTS else _MIDDLE_PAINT
    name = game.pack.colours[colour].name.casefold().replace(" ", "")
    if name not in ImageColor.colormap:
        return _SPARE_PAINTS[colour]
    return "#" + "".join(f"{(channel + 255) // 2:02x}" for channel in ImageColor.getrgb(name)[:3])


def _draw_seat(canvas: Canvas, game: DiaperBirdGame, state: State, seat: int, corner: Point) -> None:
    left, top = corner
    is_playing = state.status == PLAYING
    is_robbed = is_playing and state.phase == Phase.STEAL and seat == state.victim
    stands_out = seat == state.decider if is_playing else state.shares[seat] > 0
    rim = SEAT_COLOURS[seat] if stands_out else HIGHLIGHT if is_robbed else None
    canvas.box(corner, (_SEAT_WIDTH, _SEAT_HEIGHT), PANEL, rim, 2, radius=10)
    canvas.text((left + 12, top + 20), player_name(seat), 17, SEAT_COLOURS[seat])
    canvas.text((left + _SEAT_WIDTH - 12, top + 20), score_line(game, state, seat), 13, FAINT, "rm")
    for index in range(COLUMNS):
        _draw_column(canvas, game, column_at(state, seat, index), index, (left + 12 + index * _PITCH, top + 40))


def _draw_column(canvas: Canvas, game: DiaperBirdGame, column: int, index: int, corner: Point) -> None:
    left, top = corner
    is_creep = bool(column & columns.CREEP)
    for part, card in enumerate(columns.cards(column)):
        row = 0.5 + part / 2 if is_creep else part  # a Creep's ends touch
        if card:
            _draw_card(canvas, game, card, (left, top + row * _CARD_HEIGHT))
        elif not is_creep:
            canvas.box((left + 1, top + row * _CARD_HEIGHT + 1), (_CARD_WIDTH - 2, _CARD_HEIGHT - 2), None, LINE, 1, 5)
    name, colour = creature_name(column), _GOLD if columns.is_shmeirdo(column) else INK
    if name:
        canvas.box((left - 3, top - 3), (_CARD_WIDTH + 6, 3 * _CARD_HEIGHT + 6), None, colour, 2, 7)
    caption = (left + _CARD_WIDTH / 2, top + 3 * _CARD_HEIGHT + 17)
    canvas.text(caption, f"{index + 1} {name}".strip(), 12, colour if name else FAINT, "mm")


def _draw_card(canvas: Canvas, game: DiaperBirdGame, card: int, corner: Point) -> None:
    """A head, a belly or a pair of legs, drawn so that any three join up."""
    left, top = corner
    x, foot, part = left + _CARD_WIDTH / 2, top + _CARD_HEIGHT, columns.part_of(card)
    has_bolt = card in columns.BOLTS
    canvas.box(corner, (_CARD_WIDTH, _CARD_HEIGHT), _paint(game, card), DARK, 1, 5)
    if part == TOP:
        canvas.box((x - 9, foot - 10), (18, 10), DARK)
        canvas.circle((x, top + 31), 15, DARK)
        for side in (-1, 1):
            canvas.circle((x + 6 * side, top + 28), 5, INK)
            canvas.circle((x + 5 * side, top + 29), 2, DARK)
        if has_bolt:
            canvas.polygon([(x - 6, top + 35), (x + 6, top + 35), (x, top + 45)], _GOLD)
        else:
            canvas.line([(x - 6, top + 38), (x, top + 40), (x + 6, top + 38)], INK, 2)
    elif part == MIDDLE:
        canvas.box((x - 9, top), (18, _CARD_HEIGHT), DARK)
        canvas.circle((x, top + 27), 18, DARK)
        canvas.circle((x, top + 32), 2, INK)
        for side in (-1, 1):
            canvas.line([(x + 12 * side, top + 18), (x + 26 * side, top + 25), (x + 31 * side, top + 13)], DARK, 4)
    else:
        for side in (-1, 1):
            canvas.line([(x + 5 * side, top + 4), (x + 11 * side, top + 33), (x + 20 * side, top + 33)], DARK, 5)
        hips = [(x - 9, top), (x + 9, top), (x + 15, top + 11), (x, top + 21), (x - 15, top + 11)]
        canvas.polygon(hips, HIGHLIGHT if has_bolt else DARK, DARK)
    if has_bolt:
        canvas.polygon([(left + 10 + dx, top + 24 + dy) for dx, dy in _BOLT], DARK)
    if part != MIDDLE:
        label = (x, foot - 8 if part == BOTTOM else top + 8)
        canvas.text(label, face_name(game, card), 11, DARK, "mm", fit=_CARD_WIDTH - 6)


def _draw_turn(canvas: Canvas, game: DiaperBirdGame, state: State, left: float) -> None:
    canvas.text((left, HEADER_HEIGHT + 10), "In hand" if state.hand[0] else "Nothing in hand", 14, FAINT)
    for place, card in enumerate(state.hand.tolist()):
        if card:
            _draw_card(canvas, game, card, (left + place * _PITCH, HEADER_HEIGHT + 24))
    for line, note in enumerate(still_to_come(state)):
        canvas.text((left, HEADER_HEIGHT + 92 + line * _ROW), note, 13, fit=_SIDE_WIDTH)


def _draw_piles(canvas: Canvas, game: DiaperBirdGame, state: State, left: float) -> None:
    cards = [card for card in columns.CARDS if game.setup.copies[card]]
    rows = [("", "Deck", "Discards"), ("all cards", state.deck.sum(), state.discards.sum())]
    rows += [(card_name(game, card), state.deck[card], state.discards[card]) for card in cards]
    for row, (name, in_deck, discarded) in enumerate(rows):
        y, colour = HEADER_HEIGHT + _PILES_TOP + row * _ROW, INK if row else FAINT
        if row >= 2:
            canvas.box((left, y - 5), (10, 10), _paint(game, cards[row - 2]), radius=2)
        canvas.text((left + 16, y), name, 13, colour, fit=125)
        canvas.text((left + 180, y), str(in_deck), 13, colour, "rm")
        canvas.text((left + _SIDE_WIDTH, y), str(discarded), 13, colour, "rm")
