"""The middle of HorrorClix's board: the monsters to pick from, the centre pile, an attack, or a challenge."""

import copy
import math
from collections.abc import Sequence
from string import ascii_uppercase

from freaks_env.core import PLAYING, Event, player_name, seat_after
from freaks_env.drawing import (
    DARK,
    FAINT,
    GOLD,
    HIGHLIGHT,
    INK,
    LINE,
    PANEL,
    RAISED,
    SEAT_COLOURS,
    Point,
    Scene,
    draw_monster,
    draw_token,
    polar,
    stamp,
    wedge_outline,
)
from freaks_env.games.horrorclix import text
from freaks_env.games.horrorclix.actions import AIM, AIM_NAMES, ATTACK, CHALLENGE, GUESS, PICK_MONSTER, PICK_WORD
from freaks_env.games.horrorclix.cards import magic_card, magic_card_is_shown
from freaks_env.games.horrorclix.challenges import is_in_a_challenge, odds_against
from freaks_env.games.horrorclix.combat import targets_in_reach
from freaks_env.games.horrorclix.content import HorrorClixGame, words_of
from freaks_env.games.horrorclix.darts import DARTS_LEFT, MILLIMETRE, NOWHERE, RINGS, SECTORS
from freaks_env.games.horrorclix.previews import attack_odds
from freaks_env.games.horrorclix.state import DARTS_A_ROUND, DIE_LETTERS, Phase, State

STAGE = 306  # its width and height
_MIDDLE = STAGE / 2
_RED, _GREEN, _CREAM, _SLATE, _BLACKBOARD, _CARD_BACK = "#c2453d", "#3f9b5a", "#d9cfb4", "#0e0c13", "#1d3129", "#5b4a8a"
_MONSTER_COLOURS = ("#8fc46a", "#d9b25f", "#6fae94", "#f0d9a0", "#a9a2c4", "#d9798f", "#9fb8c9", "#b79be0")
_DARTBOARD_RADIUS = 120
# Millimetres from the centre. A treble is too thin to tap, so its target takes in the singles beside it.
_BULL_TARGET, _SINGLE_TARGET, _TREBLE_TARGET = 26, 86, 128
# The stickman's strokes after his head, from the end of the rope.
_LIMBS = ((0, 22, 0, 52), (0, 29, -15, 43), (0, 29, 15, 43), (0, 52, -13, 74), (0, 52, 13, 74))
_KEYS_A_ROW, _KEY = 7, (STAGE / 7, 36)
# Each suit as a polygon and some discs.
_SUITS: tuple[tuple[list[Point], list[Point]], ...] = (
    ([(0, -2), (2, 5), (-2, 5)], [(0, -2.6), (-2.4, 0.9), (2.4, 0.9)]),
    ([(0, -5), (4, 0), (0, 5), (-4, 0)], []),
    ([(-3.9, -0.5), (0, -2), (3.9, -0.5), (0, 5)], [(-2.1, -1.8), (2.1, -1.8)]),
    ([(0, -5), (3.8, -0.4), (0.4, 1), (2, 5), (-2, 5), (-0.4, 1), (-3.8, -0.4)], [(-2.1, 1), (2.1, 1)]),
)


def draw_playing_card(scene: Scene, corner: Point, card: int | None) -> None:
    """A card of 18 by 25 pixels, face down if it is None."""
    scene.box(corner, (18, 25), _CARD_BACK if card is None else INK, DARK, 0.7, 3)
    if card is not None:
        colour = _RED if card // 10 in (1, 2) else DARK
        scene.text((corner[0] + 9, corner[1] + 7), text.hand_text(1 << card)[:-1], 11, colour, "mm", bold=True)
        with scene.at((corner[0] + 9, corner[1] + 18)):
            outline, discs = _SUITS[card // 10]
            scene.polygon(outline, colour)
            for centre in discs:
                scene.circle(centre, 2.2, colour)


@stamp
def draw_clicks(scene: Scene, right: Point, length: int, taken: int, colour: str) -> None:
    """A circle for each click of a dial, filled if it is still to be taken, in a row that ends at a point."""
    for place in range(length):
        centre = (right[0] - 10.5 * (length - place - 0.5), right[1])
        scene.circle(centre, 4.5, colour if place < length - taken else None, colour)


def draw_stage(scene: Scene, game: HorrorClixGame, state: State) -> None:
    """Fills a square of side `STAGE` from the origin with the decision in hand."""
    if state.status != PLAYING:
        _draw_ending(scene, game, state)
    elif state.phase == Phase.PICK_MONSTER:
        _draw_monsters(scene, game)
    elif not is_in_a_challenge(state):
        _draw_move(scene, game, state)
    else:
        _write(scene, 9, text.dispute_text(state), 12)
        if state.phase == Phase.CHALLENGE:
            _draw_challenges(scene, game, state)
        elif state.phase == Phase.AIM:
            _draw_darts(scene, state)
        elif state.phase == Phase.PICK_WORD:
            _draw_words(scene, game, state)
        else:
            _draw_hangman(scene, game, state)


def _write(scene: Scene, y: float, words: str, size: float, colour: str = INK) -> None:
    scene.text((_MIDDLE, y), words, size, colour, "mm", STAGE)


@stamp
def _draw_pile(scene: Scene, cards: int, y: float, spread: float) -> None:
    """Spread face down, as for Go Fish."""
    for card in range(cards):
        out, turn = spread * math.sqrt(card), 2.4 * card
        corner = (_MIDDLE - 14 + 1.3 * out * math.cos(turn), y - 19 + out * math.sin(turn))
        scene.box(corner, (28, 38), _CARD_BACK, FAINT, 0.7, 4)


def _draw_ending(scene: Scene, game: HorrorClixGame, state: State) -> None:
    top = 24 + scene.paragraph((_MIDDLE, 8), text.title(game, state), STAGE, 17, GOLD, "mt", most_lines=5, bold=True)
    if magic_card_is_shown(state, game.setup):
        with scene.at((_MIDDLE - 54, top + 10), 6):
            draw_playing_card(scene, (0, 0), magic_card(state))
        return
    _write(scene, top, "Each card held is an equal share of the win.", 13)
    _write(scene, top + 18, text.pile_text(game, state), 13, FAINT)
    _draw_pile(scene, len(text.members(state.pile)), 230, 8)


def draw_result(scene: Scene, game: HorrorClixGame, before: State, events: Sequence[Event]) -> None:
    """In place of `draw_stage`: a challenge as these events left it, with its last dart or its word."""
    latest, state = {event.kind: event for event in events}, copy.copy(before)
    sentence = text.recap(game, before, events)
    if dart := latest.get("dart"):
        state.points, state.landed, state.thrown = before.points.copy(), before.landed.copy(), before.thrown + 1
        state.points[1], state.landed[-1] = dart["total"], (dart["x"], dart["y"])
        _draw_darts(scene, state)
        _write(scene, 9, sentence, 12, GOLD)
    elif guess := latest.get("guess"):
        state.missed = before.missed | (not guess["places"]) << guess["letter"]
        _draw_gallows(scene, state, " ".join(words_of(game)[before.word].upper()))
        scene.paragraph((_MIDDLE, 220), sentence, STAGE, 19, GOLD, "mm", most_lines=4, bold=True)
    else:
        if letter := latest.get("letter"):
            _write(scene, 70, f"Films that begin with {DIE_LETTERS[letter['face']]}", 17)
        scene.paragraph((_MIDDLE, _MIDDLE), sentence, STAGE, 19, GOLD, "mm", most_lines=4, bold=True)


@stamp
def _draw_monsters(scene: Scene, game: HorrorClixGame) -> None:
    monsters = game.pack.monsters
    pitch = min((STAGE - 20) / math.ceil(len(monsters) / 2), 72)
    _write(scene, 8, "attack / defence / damage, and clicks to live", 11, FAINT)
    for number, monster in enumerate(monsters):
        size, first, colour = (
            (_MIDDLE - 4, pitch - 4),
            monster.dial[0],
            _MONSTER_COLOURS[number % len(_MONSTER_COLOURS)],
        )
        values = f"{first.attack} / {first.defence} / {first.damage}"
        with scene.at((2 + number % 2 * _MIDDLE, 22 + number // 2 * pitch)):
            scene.box((0, 0), size, RAISED, radius=6)
            scene.target([PICK_MONSTER + number], monster.name, (0, 0), size)
            if pitch < 60:
                scene.text((6, size[1] * 0.28), monster.name, 11, colour, fit=size[0] - 12, bold=True)
                scene.text((6, size[1] * 0.74), f"{values}, {text.counted(len(monster.dial), 'click')}", 11)
                continue
            scene.text((size[0] / 2, 12), monster.name, 12, INK, "mm", size[0] - 10, bold=True)
            draw_monster(scene, (27, 45), 16, colour, number)
            scene.text((size[0] - 8, 35), values, 13, INK, "rm")
            draw_clicks(scene, (size[0] - 7, 54), len(monster.dial), 0, colour)


def _draw_move(scene: Scene, game: HorrorClixGame, state: State) -> None:
    """The roll and the centre pile, and under them each monster that may be attacked."""
    seat = int(state.turn_player)
    if state.dice[0]:
        scene.die((_MIDDLE - 30, 6), int(state.dice[0]), 27)
        scene.die((_MIDDLE + 3, 6), int(state.dice[1]), 27)
    _write(scene, 48, f"{player_name(seat)} is on {text.space_name(state.space[seat])}", 13)
    _write(scene, 66, text.pile_text(game, state), 12, FAINT)
    offsets = text.members(targets_in_reach(state, game.setup)) if state.phase == Phase.ATTACK else []
    top = STAGE - 44 * len(offsets)
    if len(offsets) <= 3:
        _draw_pile(scene, len(text.members(state.pile)), (top + 80) / 2, (top - 124) / 13)
    for row, offset in enumerate(offsets):
        target = seat_after(game.setup, seat, offset + 1)
        hit, kill = attack_odds(game, state, target)
        with scene.at((0, top + 44 * row)):
            scene.box((0, 0), (STAGE, 41), RAISED, radius=6)
            draw_monster(scene, (24, 23), 14, SEAT_COLOURS[target], int(state.monster[target]))
            scene.text((50, 13), f"Attack {player_name(target)}", 13, fit=150, bold=True)
            scene.text((50, 29), f"{hit:.0%} to hit, {kill:.0%} to kill", 12)
            dial = game.pack.monsters[state.monster[target]].dial
            draw_clicks(scene, (STAGE - 8, 13), len(dial), int(state.clicks[target]), SEAT_COLOURS[target])
            scene.target([ATTACK + offset], player_name(target), (0, 0), (STAGE, 41))


def _draw_challenges(scene: Scene, game: HorrorClixGame, state: State) -> None:
    challenges = text.members(game.setup.challenges)
    pitch = min((STAGE - 28) / len(challenges), 70)
    for row, challenge in enumerate(challenges):
        name, size = game.pack.challenge_names[challenge], (STAGE, pitch - 5)
        with scene.at((0, 14 + (STAGE - pitch * len(challenges)) / 2 + row * pitch)):
            scene.box((0, 0), size, RAISED, radius=6)
            scene.text((14, size[1] / 2), name[0].upper() + name[1:], 16, fit=120, bold=True)
            scene.target([CHALLENGE + challenge], name, (0, 0), size)
            if scene.viewer in (None, state.decider):  # the odds would give away the attacker's film knowledge
                odds = odds_against(state, game.setup, challenge, state.defender)
                scene.box((140, size[1] / 2 - 5), (80, 10), PANEL, radius=3)
                scene.box((140, size[1] / 2 - 5), (80 * odds, 10), SEAT_COLOURS[state.decider], radius=3)
                scene.text((STAGE - 10, size[1] / 2), f"{odds:.0%} to win", 12, INK, "rm")


@stamp
def _draw_dartboard(scene: Scene, middle: Point, scale: float) -> None:
    scene.circle(middle, _DARTBOARD_RADIUS + 19, _SLATE, LINE)
    bull, single, treble = (reach * MILLIMETRE * scale for reach in (_BULL_TARGET, _SINGLE_TARGET, _TREBLE_TARGET))
    scene.fine_target([AIM], AIM_NAMES[0], [polar(middle, bull, angle) for angle in range(0, 360, 18)])
    for sector, number in enumerate(SECTORS):
        turn = 18 * sector - 90
        for ring in range(len(RINGS) - 1, 1, -1):
            colour = ((PANEL, _CREAM), (_RED, _GREEN))[ring % 2][sector % 2]
            scene.wedge(middle, RINGS[ring] * scale, turn - 9, turn + 9, colour, RINGS[ring - 1] * scale)
        scene.text(polar(middle, _DARTBOARD_RADIUS + 9, turn), str(number), 11, anchor="mm")
        for name, inner, outer in ((f"treble {number}", single, treble), (f"single {number}", bull, single)):
            scene.fine_target(
                [AIM + AIM_NAMES.index(name)], name, wedge_outline(middle, inner, outer, turn - 9, turn + 9)
            )
    scene.circle(middle, RINGS[1] * scale, _GREEN)
    scene.circle(middle, RINGS[0] * scale, _RED)


def _draw_darts(scene: Scene, state: State) -> None:
    middle, scale = (_MIDDLE, _MIDDLE + 6), _DARTBOARD_RADIUS / int(RINGS[-1])
    _draw_dartboard(scene, middle, scale)
    sides = (int(state.turn_player), int(state.defender))
    if state.thrown:  # the round being thrown, or just thrown
        last_round, last_dart = divmod(int(state.thrown) - 1, DARTS_A_ROUND)
        for x, y in state.landed[: last_dart + 1].tolist():
            if x == NOWHERE:
                continue
            shrink = min(scale, (_DARTBOARD_RADIUS + 14) / max(math.hypot(x, y), 1))
            draw_token(
                scene, sides[last_round % 2], (middle[0] + x * shrink, middle[1] - y * shrink), 6, stands_out=True
            )
    for side, (x, anchor) in enumerate(((0, "lm"), (STAGE, "rm"))):
        draw_token(scene, sides[side], (abs(x - 11), 33), stands_out=sides[side] == state.decider)
        scene.text((x, 56), str(state.points[side]), 17, SEAT_COLOURS[sides[side]], anchor, bold=True)
        scene.text((x, 71), "points", 10, FAINT, anchor)
        left = DARTS_LEFT[state.thrown, side] if state.thrown < len(DARTS_LEFT) else 0
        scene.text((x, STAGE - 8), text.counted(left, "dart") + " left", 12, FAINT, anchor)


def _draw_words(scene: Scene, game: HorrorClixGame, state: State) -> None:
    _write(scene, 62, f"{player_name(state.defender)} picks the word to be guessed", 13, FAINT)
    for place, word in enumerate(state.dealt):
        corner, size = (28, 86 + 84 * place), (STAGE - 56, 72)
        shown = words_of(game)[word].upper() if scene.viewer in (None, state.defender) else "?"
        scene.box(corner, size, _BLACKBOARD, LINE, 2, 8)
        _write(scene, corner[1] + 36, shown, 28)
        scene.target([PICK_WORD + place], shown, corner, size)


def _draw_gallows(scene: Scene, state: State, letters: str) -> None:
    scene.box((0, 22), (STAGE, 132), _BLACKBOARD, LINE, 2, 6)
    misses = len(text.members(state.missed))
    with scene.at((68, 52)):
        scene.line([(-56, 88), (-26, 88), (-44, 88), (-44, -16), (0, -16), (0, 0)], FAINT, 2)
        if misses:
            scene.circle((0, 11), 11, None, INK, 2)
        for start_x, start_y, end_x, end_y in _LIMBS[: max(misses - 1, 0)]:
            scene.line([(start_x, start_y), (end_x, end_y)], INK, 2)
    scene.text((198, 62), letters, min(28, 168 / state.word_length), HIGHLIGHT, "mm", 200)
    scene.text((198, 100), text.misses_text(state), 12, INK, "mm", 200)


def _draw_hangman(scene: Scene, game: HorrorClixGame, state: State) -> None:
    _draw_gallows(scene, state, text.pattern_text(state))
    scene.text((198, 118), f"{text.counted(state.words_left, 'word')} possible", 11, FAINT, "mm")
    if scene.viewer in (None, state.defender):
        scene.text((198, 138), text.secret_words_text(game, state, scene.viewer), 11, GOLD, "mm", 200)
    for letter in range(len(ascii_uppercase)):
        row, column = divmod(letter, _KEYS_A_ROW)
        with scene.at((column * _KEY[0] + 1.5, 161 + row * _KEY[1])):
            share = None if state.guessed >> letter & 1 else float(state.letter_counts[letter] / state.words_left)
            _draw_key(scene, letter, share, bool(state.missed >> letter & 1))


@stamp
def _draw_key(scene: Scene, letter: int, share: float | None, is_missed: bool) -> None:
    """A letter over the share of the possible words that hold it, or struck out once it is guessed."""
    size, name = (_KEY[0] - 3, _KEY[1] - 3), ascii_uppercase[letter]
    if share is None:
        scene.text((size[0] / 2, size[1] / 2), name, 15, FAINT, "mm")
        scene.line([(10, size[1] - 7), (size[0] - 10, 7)], _RED if is_missed else _GREEN, 2)
        return
    scene.box((0, 0), size, RAISED if share else PANEL, radius=5)
    scene.text((size[0] / 2, 11), name, 15, INK if share else FAINT, "mm", bold=True)
    scene.text((size[0] / 2, 25), f"{share:.0%}", 10, FAINT, "mm")
    scene.target([GUESS + letter], name, (0, 0), size)
