"""Diaper Bird as a picture: the cards in hand, what is left in the piles, and each player's columns."""

from freaks_env.core import PLAYING, player_name, seats_between
from freaks_env.drawing import (
    DARK,
    FAINT,
    GOLD,
    HIGHLIGHT,
    INK,
    LINE,
    NARROW_WIDTH,
    PANEL,
    RAISED,
    Point,
    Scene,
    draw_seat_panel,
    draw_star,
    stamp,
)
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.actions import ATTACH, DRAW, PLACE, ROB, STEAL, SWAP, TAKE_EXTRA
from freaks_env.games.diaper_bird.cards_picture import CARD_HEIGHT, CARD_WIDTH, draw_card, paint_of
from freaks_env.games.diaper_bird.content import DiaperBirdGame
from freaks_env.games.diaper_bird.rules import tally
from freaks_env.games.diaper_bird.state import (
    BIG_WEIRDOS_TO_WIN,
    COLUMNS,
    MIDDLE,
    MIDDLE_CARD,
    PARTS,
    SHMEIRDOS_TO_WIN,
    Phase,
    State,
)
from freaks_env.games.diaper_bird.text import card_name, creature_name, face_name, still_to_come, title
from freaks_env.showing import unpacked, winners
from freaks_env.wording import Wording

_GAP = 8
_PITCH = CARD_WIDTH + 8
_CARD = (CARD_WIDTH, CARD_HEIGHT)
_WIDTH, _SEAT_HEIGHT = COLUMNS * _PITCH + 12, 3 * CARD_HEIGHT + 68
_STRIP_HEIGHT = (_SEAT_HEIGHT - _GAP) // 2  # of the hand, and of the piles
_LARGER, _SMALLER = 1.25, 0.9
_CARD_BACK = "#5b4a8a"


def describe(game: DiaperBirdGame, state: State, wording: Wording, narrow: bool) -> Scene:
    """The whole position. On a phone the viewer's columns come first, under the hand."""
    game, state = unpacked(game, state)
    players, across, down, strip = game.num_players, _WIDTH + _GAP, _SEAT_HEIGHT + _GAP, _STRIP_HEIGHT + _GAP
    if players == 2 and not narrow:
        return _describe_two(game, state, wording)
    if narrow:
        piles = (0, strip + players * down)
        seats = [(0, strip + down * ((seat - (wording.viewer or 0)) % players)) for seat in range(players)]
    elif players % 2:
        piles, seats = (0, strip), [(place % 2 * across, place // 2 * down) for place in range(1, players + 1)]
    else:
        piles, seats = (across, 0), [(seat % 2 * across, strip + seat // 2 * down) for seat in range(players)]
    width, height = _GAP + across * (1 if narrow else 2), _GAP + max(piles[1] + strip, *(y + down for _, y in seats))
    scale = NARROW_WIDTH / width if narrow else 1
    scene = Scene(round(width * scale), round(height * scale), wording)
    with scene.at((_GAP * scale, _GAP * scale), scale):
        _draw_hand(scene, game, state)
        with scene.at(piles):
            _draw_piles(scene, game, state)
        for seat, corner in enumerate(seats):
            with scene.at(corner):
                _draw_seat(scene, game, state, seat)
    return scene


def _describe_two(game: DiaperBirdGame, state: State, wording: Wording) -> Scene:
    """Two players face each other, with room for larger cards."""
    left, down = _GAP + (_WIDTH + _GAP) * _LARGER, (_SEAT_HEIGHT + _GAP) * _LARGER
    scene = Scene(round(left + _WIDTH * _SMALLER + _GAP), round(_GAP + 2 * down), wording)
    for seat in range(2):
        with scene.at((_GAP, _GAP + seat * down), _LARGER):
            _draw_seat(scene, game, state, seat)
    for draw, top in ((_draw_hand, down - 2 - _STRIP_HEIGHT * _SMALLER), (_draw_piles, down + _GAP)):
        with scene.at((left, top), _SMALLER):
            draw(scene, game, state)
    return scene


def _draw_hand(scene: Scene, game: DiaperBirdGame, state: State) -> None:
    scene.box((0, 0), (_WIDTH, _STRIP_HEIGHT), PANEL, radius=10)
    if state.status != PLAYING:
        scene.paragraph((_WIDTH / 2, _STRIP_HEIGHT / 2), title(game, state), _WIDTH - 24, 20, GOLD, "mm", bold=True)
        return
    _draw_deck(scene, int(state.deck_size))
    if state.phase in (Phase.SWAP, Phase.EXTRA):
        action = DRAW if state.phase == Phase.SWAP else TAKE_EXTRA
        scene.target([action], "the deck", (7, 14), (CARD_WIDTH + 16, CARD_HEIGHT + 18))
    first, second = state.hand.tolist()
    if second:
        with scene.at((232, 36), 0.7):
            draw_card(scene, game, second, (0, 0))
        scene.text((259, 95), "Next", 13, FAINT, "mm")
    with scene.at((116, 12), 1.35):
        if first:
            draw_card(scene, game, first, (0, 0))
        else:
            scene.box((0, 0), _CARD, None, LINE, 1, 6)
    scene.text((169, 95), "In hand", 13, FAINT, "mm")
    left, top = 296 if second else 238, 12.0
    for note in still_to_come(state):
        top += 3 + scene.paragraph((left, top), note, _WIDTH - left - 8, 14, most_lines=2)


@stamp
def _draw_deck(scene: Scene, cards: int) -> None:
    for depth in (6, 3, 0):
        scene.box((12 + depth, 20 + depth), _CARD, _CARD_BACK, DARK, 1, 6)
    scene.text((12 + CARD_WIDTH / 2, 20 + CARD_HEIGHT / 2), str(cards), 24, INK, "mm", bold=True)
    scene.text((15 + CARD_WIDTH / 2, 95), "Deck", 13, FAINT, "mm")


def _draw_piles(scene: Scene, game: DiaperBirdGame, state: State) -> None:
    """How many of each card are in the deck, and in brackets among the discards."""
    counts = [f"{left} ({gone})" for left, gone in zip(state.deck.tolist(), state.discards.tolist(), strict=True)]
    scene.box((0, 0), (_WIDTH, _STRIP_HEIGHT), PANEL, radius=10)
    scene.text((12, 18), "In the deck (and discarded)", 13, FAINT)
    scene.text((_WIDTH - 12, 18), f"middles {counts[MIDDLE_CARD]}", 14, INK, "rm")
    tops = [top for top in columns.TOPS if game.setup.copies[top] or game.setup.copies[columns.match_of(top)]]
    pitch = (_WIDTH - 80) / max(len(tops), 1)
    scene.text((12, 72), "tops", 13, FAINT)
    scene.text((12, 93), "bottoms", 13, FAINT)
    for place, top in enumerate(tops):
        _draw_colour(scene, game, top, (counts[top], counts[columns.match_of(top)]), 72 + pitch * (place + 0.5), pitch)


@stamp
def _draw_colour(scene: Scene, game: DiaperBirdGame, top: int, counts: tuple[str, str], x: float, pitch: float) -> None:
    scene.box((x - pitch / 2 + 2, 37), (pitch - 4, 21), paint_of(game, top), radius=5)
    scene.text((x, 47), "bolt" if top in columns.BOLTS else face_name(game, top), 13, DARK, "mm", pitch - 6, bold=True)
    for y, count in zip((72, 93), counts, strict=True):
        scene.text((x, y), count, 14, INK, "mm", pitch)


def _draw_seat(scene: Scene, game: DiaperBirdGame, state: State, seat: int) -> None:
    is_playing, size = state.status == PLAYING, (_WIDTH, _SEAT_HEIGHT)
    draw_seat_panel(scene, seat, size, deciding=is_playing and seat == state.decider, won=seat in winners(state))
    if is_playing and state.phase == Phase.STEAL and seat == state.victim:
        scene.box((0, 0), size, None, HIGHLIGHT, 2, 10)
    if state.phase in (Phase.ROB, Phase.STEAL) and seat != state.decider:
        is_robbed = state.phase == Phase.STEAL and seat == state.victim  # only the name, to leave the cards free
        action = ROB + seats_between(game.setup, state.decider, seat) - 1
        scene.target([action], player_name(seat), (0, 0), (160, 34) if is_robbed else size)
    _draw_score(scene, *tally(state, game.setup, seat)[:2])
    held = tuple(state.columns[seat].tolist())
    _draw_columns(scene, game, held)
    if is_playing and seat == (state.victim if state.phase == Phase.STEAL else state.decider):
        for index in range(COLUMNS):
            with scene.at((10 + index * _PITCH, 40)):
                _offer_column(scene, game, state, held, index)


@stamp
def _draw_score(scene: Scene, big_weirdos: int, shmeirdos: int) -> None:
    scene.text((170, 18), "Weirdos", 13, FAINT)
    for place in range(BIG_WEIRDOS_TO_WIN):
        scene.circle((230 + 14 * place, 18), 5.5, INK if place < big_weirdos else None, FAINT)
    scene.text((306, 18), "Shmeirdos", 13, FAINT)
    for place in range(SHMEIRDOS_TO_WIN):
        draw_star(scene, (385 + 18 * place, 18), 8, GOLD if place < shmeirdos else None, FAINT)


@stamp
def _draw_columns(scene: Scene, game: DiaperBirdGame, held: tuple[int, ...]) -> None:
    for index, column in enumerate(held):
        with scene.at((10 + index * _PITCH, 40)):
            _draw_column(scene, game, column, index)


@stamp
def _draw_column(scene: Scene, game: DiaperBirdGame, column: int, index: int) -> None:
    scene.box((0, 0), (CARD_WIDTH, 3 * CARD_HEIGHT), RAISED, radius=6)
    for part, card in enumerate(columns.cards(column)):
        if card:
            row = 0.5 + part / 2 if column & columns.CREEP else part  # a Creep's ends touch
            draw_card(scene, game, card, (0, row * CARD_HEIGHT))
    name, colour = creature_name(column), GOLD if columns.is_shmeirdo(column) else INK
    if name:
        scene.box((-3, -3), (CARD_WIDTH + 6, 3 * CARD_HEIGHT + 6), None, colour, 2, 8)
    caption = (CARD_WIDTH / 2, 3 * CARD_HEIGHT + 15)
    scene.text(caption, f"{index + 1} {name}".strip(), 13, colour if name else FAINT, "mm", _PITCH - 2)


def _offer_column(scene: Scene, game: DiaperBirdGame, state: State, held: tuple[int, ...], index: int) -> None:
    """The column's targets, and in the free place what the card in hand would make there."""
    column, name, card = held[index], f"column {index + 1}", int(state.hand[0])
    if held.index(column) < index:  # the rules offer only the first of identical columns
        is_offered = {
            Phase.STEAL: game.setup.loose_parts[column],
            Phase.SWAP: game.setup.loose_parts[column] >> MIDDLE & 1,
            Phase.PLACE: game.setup.fitting[column] >> card & 1,
        }
        if is_offered.get(Phase(state.phase)):
            _draw_twin(scene, held.index(column))
    elif state.phase == Phase.STEAL:
        for part, loose in enumerate(columns.cards(column)):
            if loose:
                action = STEAL + len(PARTS) * index + part
                scene.target([action], f"{card_name(game, loose)} in {name}", _place(part), _CARD)
    elif state.phase == Phase.SWAP:
        scene.target([SWAP + index], f"the middle of {name}", _place(MIDDLE), _CARD)
    elif state.phase == Phase.PLACE:
        scene.target([PLACE + index, ATTACH + index], name, (-2, -2), (CARD_WIDTH + 4, 3 * CARD_HEIGHT + 4))
        creeps = game.setup.creeping[column] >> card & 1
        if game.setup.fitting[column] >> card & 1:
            x, y = _place(columns.part_of(card))
            scene.box((x + 3, y + 3), (CARD_WIDTH - 6, CARD_HEIGHT - 6), None, paint_of(game, card), 2, 6)
            words = creature_name(column + columns.alone(card)) or "here" + ", or a Creep" * int(creeps)
            scene.paragraph((x + CARD_WIDTH / 2, y + CARD_HEIGHT / 2), words, CARD_WIDTH - 10, 13, INK, "mm")


@stamp
def _draw_twin(scene: Scene, first: int) -> None:
    scene.box((2, CARD_HEIGHT - 10), (CARD_WIDTH - 4, 20), PANEL, LINE, radius=5)
    scene.text((CARD_WIDTH / 2, CARD_HEIGHT), f"same as {first + 1}", 13, FAINT, "mm")


def _place(part: int) -> Point:
    return 0, part * CARD_HEIGHT
