"""HorrorClix as a picture: the board with the challenge in its middle, and beside or below it each player."""

from collections.abc import Sequence

from freaks_env.core import PLAYING, Event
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
    SEAT_COLOURS,
    Point,
    Scene,
    blend,
    draw_monster,
    draw_seat_panel,
    draw_tag,
    draw_token,
    ring_cell,
    stamp,
)
from freaks_env.games.horrorclix import text
from freaks_env.games.horrorclix.actions import CLAIM
from freaks_env.games.horrorclix.board import (
    PROPERTY_AT,
    PROPERTY_NAMES,
    SET_MEMBERS,
    SET_OF,
    SETS,
    SPACE_NAMES,
    SPACE_OF,
    SPACES,
)
from freaks_env.games.horrorclix.challenge_picture import STAGE, draw_clicks, draw_playing_card, draw_result, draw_stage
from freaks_env.games.horrorclix.challenges import is_in_a_challenge
from freaks_env.games.horrorclix.content import HorrorClixGame
from freaks_env.games.horrorclix.state import BANK, UNPICKED, Phase, State
from freaks_env.showing import unpacked, winners
from freaks_env.wording import Wording

_MARGIN, _GAP = 3, 6
_CELL, _NARROW_CELL = 63, (NARROW_WIDTH - 2 * _MARGIN) / 11
_NAMED_CELL = 50  # a smaller one has room only for a short name
_PANEL_WIDTH, _PANEL_HEIGHT, _SET_ROW = 350, 104, 22


def describe(game: HorrorClixGame, state: State, wording: Wording, narrow: bool, result: Sequence[Event] = ()) -> Scene:
    """The position as `wording.viewer` may see it. A spectator sees hands, film knowledge and words.

    With `result`, the events that went on to settle a challenge, its middle shows how that ended.
    """
    game, state = unpacked(game, state)
    cell, players = _NARROW_CELL if narrow else _CELL, game.num_players
    side = round(11 * cell + 2 * _MARGIN)
    if narrow:
        left, top, width, pitch = _MARGIN, side + _GAP, side - 2 * _MARGIN, float(_PANEL_HEIGHT + _GAP)
        scene = Scene(side, round(top + players * pitch), wording)
    else:
        left, top, width, pitch = side + _GAP, _MARGIN, _PANEL_WIDTH, (11 * cell + _GAP) / players
        scene = Scene(left + width + _GAP, side, wording)
    with scene.at((_MARGIN, _MARGIN)):
        _draw_board(scene, game, state, cell)
    scale = 1 if narrow else 1.76
    with scene.at(((side - STAGE * scale) / 2, (side - STAGE * scale) / 2), scale):
        if result:
            draw_result(scene, game, state, result)
        else:
            draw_stage(scene, game, state)
    for seat in range(players):
        with scene.at((left, top + seat * pitch)):
            _draw_player(scene, game, state, seat, (width, pitch - _GAP))
    return scene


def _corner(space: int, cell: float) -> Point:
    column, row = ring_cell(int(space), SPACES)
    return column * cell, row * cell


def _draw_board(scene: Scene, game: HorrorClixGame, state: State, cell: float) -> None:
    size, seats = (cell - 1.5, cell - 1.5), range(game.num_players)
    owners = {deed: seat for seat in seats for deed in text.members(state.owned[seat])}
    _draw_spaces(scene, tuple(owners.get(deed, BANK) for deed in PROPERTY_AT.tolist()), cell)
    if state.status == PLAYING and is_in_a_challenge(state):
        scene.box(_corner(SPACE_OF[state.disputed], cell), size, None, HIGHLIGHT, 2, 4)
    for deed, owner in sorted(owners.items()) if state.phase in (Phase.CLAIM, Phase.CHALLENGE) else ():
        if owner != state.decider:
            scene.target([CLAIM + deed], PROPERTY_NAMES[deed], _corner(SPACE_OF[deed], cell), size)
    spaces = state.space[: game.num_players].tolist()
    for space in sorted(set(spaces)):
        with scene.at(_corner(space, cell)):
            _draw_tokens(scene, state, [seat for seat in seats if spaces[seat] == space], size[0])


@stamp
def _draw_spaces(scene: Scene, owners: tuple[int, ...], cell: float) -> None:
    for space, owner in enumerate(owners):
        with scene.at(_corner(space, cell)):
            _draw_space(scene, space, owner, cell - 1.5)


@stamp
def _draw_space(scene: Scene, space: int, owner: int, side: float) -> None:
    deed, is_small = int(PROPERTY_AT[space]), side < _NAMED_CELL
    shade = RAISED if deed < 0 else PANEL if owner == BANK else blend(PANEL, SEAT_COLOURS[owner], 0.28)
    scene.box((0, 0), (side, side), shade, radius=4)
    if deed >= 0:
        scene.box((0, 0), (side, side / 7), text.SET_COLOURS[SET_OF[deed]], radius=2)
    ink = GOLD if deed < 0 else INK
    if is_small:
        scene.text((side / 2, 12), text.SHORT_SPACE_NAMES[space], 10.5, ink, "mm", side)
    else:
        name = SPACE_NAMES[space].removesuffix(" Avenue").replace("Mediterranean", "Mediter- ranean")
        scene.paragraph((side / 2, 24), name, side - 2, 11, ink, "mm", most_lines=2)
    mark = 13 if is_small else 16
    if owner != BANK:
        draw_tag(scene, owner, (mark / 2 + 1, side - mark / 2 - 1), mark)


def _draw_tokens(scene: Scene, state: State, here: list[int], side: float) -> None:
    radius = 8.5 if side < _NAMED_CELL else 12
    step = min(2 * radius, (side - 2 * radius) / max(min(len(here), 3) - 1, 1))
    for place, seat in enumerate(here):
        centre = (side - radius - place % 3 * step, side - radius - place // 3 * 1.6 * radius)
        with scene.at(centre, key=f"token-{seat}"):
            draw_token(scene, seat, (0, 0), radius, stands_out=seat == state.turn_player)


def _draw_player(scene: Scene, game: HorrorClixGame, state: State, seat: int, size: Point) -> None:
    (width, height), is_deciding = size, state.status == PLAYING and seat == state.decider
    draw_seat_panel(scene, seat, size, deciding=is_deciding, won=seat in winners(state))
    scene.text((width - 10, 18), text.skills_text(game, state, seat, scene.viewer), 12, FAINT, "rm", width - 175)
    _draw_own_monster(
        scene, game, seat, int(state.monster[seat]), int(state.clicks[seat]), int(state.jailed[seat]), width
    )
    cards = text.members(state.hand[seat])
    _draw_hand(scene, tuple(card if scene.viewer in (None, seat) else None for card in cards), width)
    _draw_sets(scene, int(state.owned[seat]), (width, height))


@stamp
def _draw_own_monster(
    scene: Scene, game: HorrorClixGame, seat: int, number: int, clicks: int, jailed: int, width: float
) -> None:
    if number == UNPICKED:
        scene.text((12, 50), "No monster yet", 13, FAINT)
        return
    monster, colour = game.pack.monsters[number], SEAT_COLOURS[seat]
    draw_monster(scene, (26, 55), 15, colour, number)
    scene.text((52, 43), monster.name + ", in jail" * jailed, 14, fit=width - 190, bold=True)
    scene.text((52, 61), text.click_text(monster.dial[clicks]), 12, fit=190)
    draw_clicks(scene, (width - 10, 43), len(monster.dial), clicks, colour)


@stamp
def _draw_hand(scene: Scene, cards: tuple[int | None, ...], width: float) -> None:
    scene.text((12, 87), text.counted(len(cards), "card"), 15, bold=True)
    for place, card in enumerate(cards):
        draw_playing_card(scene, (84 + place * min(20, (width - 112) / len(cards)), 74), card)


@stamp
def _draw_sets(scene: Scene, owned: int, size: Point) -> None:
    """How much of each set is held, if there is room; and whether any is whole, which doubles the draws."""
    width, height = size
    counts = [((owned & whole).bit_count(), whole.bit_count()) for whole in SET_MEMBERS.tolist()]
    if any(held == whole for held, whole in counts):
        scene.text((width - 10, 61), "has a whole set", 12, GOLD, "rm")
    rows = int((height - _PANEL_HEIGHT - 4) / _SET_ROW)
    across = 1 if rows >= len(SETS) else 2 if rows >= len(SETS) / 2 else 3
    shown = [each for each, (held, _) in enumerate(counts) if held]
    nearest_whole = sorted(shown, key=lambda each: counts[each][1] - counts[each][0])
    for place, each in enumerate(nearest_whole[: max(rows, 0) * across]):
        x, y = 12 + place % across * (width - 16) / across, 118 + place // across * _SET_ROW
        held, whole = counts[each]
        for deed in range(whole):
            paint = text.SET_COLOURS[each] if deed < held else None
            scene.box((x + 11 * deed, y - 7), (9, 14), paint, DARK if paint else LINE, 1, 2)
        scene.text((x + 3 + 11 * (4 if across == 1 else whole), y), SETS[each], 12, GOLD if held == whole else INK)
        if across == 1:
            names = (PROPERTY_NAMES[deed].removesuffix(" Avenue") for deed in text.members(owned & SET_MEMBERS[each]))
            scene.text((x + 112, y), ", ".join(names), 12, FAINT, fit=width - x - 120)
