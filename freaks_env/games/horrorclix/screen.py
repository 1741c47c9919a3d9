"""HorrorClix on a terminal's screen: the board, with the players inside it."""

from freaks_env.core import PLAYING
from freaks_env.games.horrorclix import text
from freaks_env.games.horrorclix.actions import AIM_NAMES
from freaks_env.games.horrorclix.board import PROPERTY_AT, SET_OF, count_monopolies
from freaks_env.games.horrorclix.challenges import is_in_a_challenge
from freaks_env.games.horrorclix.combat import clicks_left
from freaks_env.games.horrorclix.content import HorrorClixGame
from freaks_env.games.horrorclix.rules import owner_of
from freaks_env.games.horrorclix.state import BANK, UNPICKED, Phase, State
from freaks_env.screens import SCREEN_WIDTH, badge, bold, faint, fitted, flowing, plain, seat_badge, side_by_side
from freaks_env.wording import Wording

_CELL, _SIDE_CELL = 7, 13
_TOP, _BOTTOM, _LEFT, _RIGHT = range(20, 31), range(10, -1, -1), range(19, 10, -1), range(31, 40)
_LETTERS_SHOWN, _AIMS_SHOWN = 8, 2


def screen(game: HorrorClixGame, state: State, wording: Wording) -> str:
    """A space shows its owner as `=0`, and the monsters on it as `@0`. Before play, the monsters to pick from."""
    if state.status == PLAYING and state.phase == Phase.PICK_MONSTER:
        dials = (f"{each.name:<18.18} {text.dial_text(game, number)}" for number, each in enumerate(game.pack.monsters))
        return "\n".join([faint("Attack/defence/damage at each click that a monster can take"), *dials])

    def row(cells: list[str]) -> str:
        return "".join(fitted(cell, _CELL) for cell in cells).rstrip()

    names = [_name(space) for space in range(len(PROPERTY_AT))]
    marks = [_marks(game, state, space) for space in range(len(PROPERTY_AT))]
    inside = [
        faint(f"{'':<7}cards {'monster':<10} {'att/def/dmg':<11} darts/films"),
        *(_player(game, state, seat, wording) for seat in range(game.num_players)),
        text.pile_text(game, state),
        faint("=0 owner  @0 monster  + whole set  x3 clicks left"),
    ]
    left = [names[space] + marks[space] for space in _LEFT]
    right = [" " * (_CELL - len(plain(marks[space]))) + marks[space] + names[space] for space in _RIGHT]
    inner_width = 9 * _CELL - _SIDE_CELL
    lines = [
        *(row([cells[space] for space in _TOP]) for cells in (marks, names)),
        *side_by_side([left, inside, right], [_SIDE_CELL, inner_width, SCREEN_WIDTH - _SIDE_CELL - inner_width]),
        *(row([cells[space] for space in _BOTTOM]) for cells in (names, marks)),
    ]
    return "\n".join([*filter(None, lines), *_challenge(game, state, wording)])


def _name(space: int) -> str:
    name, deed = text.SHORT_SPACE_NAMES[space].ljust(_CELL - 1), PROPERTY_AT[space]
    return faint(name) if deed < 0 else badge(name, text.SET_COLOURS[SET_OF[deed]])


def _marks(game: HorrorClixGame, state: State, space: int) -> str:
    deed = PROPERTY_AT[space]
    owner = BANK if deed < 0 else owner_of(state, game.setup, deed)
    here = "".join(seat_badge(str(seat), seat) for seat in range(game.num_players) if state.space[seat] == space)
    return ("" if owner == BANK else f"={owner}") + (bold("@") + here if here else "")


def _player(game: HorrorClixGame, state: State, seat: int, wording: Wording) -> str:
    name = seat_badge(fitted(wording.numbered(seat), 8), seat)
    cards = f"{len(text.members(state.hand[seat])):>2}{'+' if count_monopolies(state.owned[seat]) else ' '}"
    if state.monster[seat] == UNPICKED:
        return f"{name} {cards}"
    monster = game.pack.monsters[state.monster[seat]]
    click = monster.dial[state.clicks[seat]]
    values = f"{click.attack}/{click.defence}/{click.damage} x{clicks_left(state, game.setup, seat)}"
    films = game.pack.film_levels[state.film_level[seat]].name if wording.viewer in (None, seat) else "?"
    skills = f"{game.pack.dart_levels[state.dart_level[seat]].name}/{films}"
    return f"{name} {cards} {'(in jail)' if state.jailed[seat] else monster.name:<10.10} {values:<11} {skills}"


def _challenge(game: HorrorClixGame, state: State, wording: Wording) -> list[str]:
    if state.status != PLAYING or not is_in_a_challenge(state):
        return []
    notes = [f"{text.dispute_text(state)}."]
    if state.phase == Phase.AIM:
        notes += [f"{line}." for line in text.darts_lines(state)]
        means = game.setup.aim_mean[state.dart_level[state.decider]]
        best = sorted(range(len(AIM_NAMES)), key=lambda aim: -means[aim])[:_AIMS_SHOWN]
        notes.append(f"Best on average: {', '.join(f'{AIM_NAMES[aim]} ({means[aim]:.1f})' for aim in best)}.")
    lines = flowing([wording(note) for note in notes])
    if state.phase == Phase.GUESS:
        secret = text.secret_words_text(game, state, wording.viewer)
        lines.append(f"{bold(text.pattern_text(state))}   {text.misses_text(state)}   {faint(secret)}")
        lines.append(text.frequency_text(state, _LETTERS_SHOWN))
    return lines
