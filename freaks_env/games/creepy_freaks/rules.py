"""The rules of Creepy Freaks."""

import numpy as np

from freaks_env.core import (
    FINISHED,
    NO_CHOICE,
    TRUNCATED,
    Legal,
    Table,
    allow_each,
    announce,
    any_of,
    below,
    count_bits,
    finish_with_leaders,
    finish_with_winner,
    inline_rule,
    lowest_bit,
    next_player,
    only,
    players_left,
    roll,
    rule,
    without_lowest_bit,
)
from freaks_env.games.creepy_freaks.actions import COPY_TYPE, FARTHEST, MOVE, PICK, PLACE, STAY
from freaks_env.games.creepy_freaks.board import STRIDES, open_squares, turned
from freaks_env.games.creepy_freaks.state import (
    COPY,
    EMPTY,
    FIXED_TEAMS,
    GONE,
    MIRROR_TEAMS,
    NO_PICTURE,
    STAR,
    WAITING,
    Happening,
    Luck,
    Phase,
    Setup,
    State,
)

# The files that a player may set up on, one bit for each.
_ALL_FILES, _MIDDLE_FOUR, _MIDDLE_TWO = 0b11111111, 0b00111100, 0b00011000


# Getting started


@rule
def begin(state: State, setup: Setup, table: Table) -> None:
    """Forms the teams, with every figure waiting to be placed."""
    for square in range(64):
        state.board[square] = EMPTY
    for seat in range(setup.num_players):
        for member in range(setup.team_size):
            figure = seat * setup.team_size + member
            kind = _recruit(state, setup, table, seat, member)
            state.kind[figure], state.square[figure] = kind, WAITING
            state.bars[figure] = turned(setup.bars[kind], 2 * setup.edge[seat])
            announce(table, Happening.JOIN, seat, figure, kind)
    state.phase = Phase.PICK_TO_PLACE


@inline_rule
def _recruit(state: State, setup: Setup, table: Table, seat: int, member: int) -> int:
    """The kind of a team's next figure. A random team is a leader, and then monsters that may repeat."""
    if setup.team_draw == FIXED_TEAMS:
        return int(setup.teams[seat, member])
    if setup.team_draw == MIRROR_TEAMS and seat > 0:
        return int(state.kind[member])
    if member == 0:
        return int(setup.leaders[below(table, setup.leader_count, Luck.LEADER, seat)])
    return int(setup.monsters[below(table, setup.monster_count, Luck.MONSTER, seat)])


@inline_rule
def _members_where(state: State, setup: Setup, waiting: bool) -> int:
    """The decider's figures that wait to be placed, or else those on the board, one bit for each."""
    members = 0
    for member in range(setup.team_size):
        square = state.square[state.decider * setup.team_size + member]
        members |= int(square == WAITING if waiting else square >= 0) << member
    return members


@inline_rule
def home_square(state: State, setup: Setup, file: int) -> int:
    """The square on this file in the row that the decider must fill: the back row until it is full."""
    back_row_is_full = figure_count(state, state.decider) >= (8 if setup.num_players == 2 else 4)
    return int(setup.home[setup.edge[state.decider], file + (8 if back_row_is_full else 0)])


@rule
def open_files(state: State, setup: Setup) -> int:
    """The files on which the decider may place a figure, one bit for each."""
    files = _ALL_FILES
    if setup.num_players == 4:
        files = _MIDDLE_FOUR if figure_count(state, state.decider) < 4 else _MIDDLE_TWO
    for file in range(8):
        files &= ~((state.occupied >> home_square(state, setup, file) & 1) << file)
    return files


@inline_rule
def _place(state: State, setup: Setup, table: Table, file: int) -> None:
    square = home_square(state, setup, file)
    put_down(state, state.decider, state.chosen, square)
    announce(table, Happening.PLACE, state.decider, state.chosen, state.kind[state.chosen], square)
    state.placed += 1
    state.turn_player = state.decider = next_player(state, setup, state.decider)
    state.phase = Phase.PICK_TO_PLACE
    if state.placed == setup.num_players * setup.team_size:
        _start_turn(state, table)


@inline_rule
def put_down(state: State, owner: int, figure: int, square: int) -> None:
    """Stands a figure on an empty square."""
    state.square[figure], state.board[square] = square, figure
    state.held[owner] |= only(square)
    state.occupied |= only(square)


@inline_rule
def pick_up(state: State, owner: int, figure: int) -> None:
    """Takes a figure off the board."""
    square = state.square[figure]
    state.square[figure], state.board[square] = GONE, EMPTY
    state.held[owner] &= ~only(square)
    state.occupied &= ~only(square)


@inline_rule
def figure_count(state: State, seat: int) -> int:
    """How many figures a team has on the board."""
    return count_bits(state.held[seat])


# Moving


@inline_rule
def _start_turn(state: State, table: Table) -> None:
    state.phase, state.die = Phase.PICK_TO_MOVE, 0  # so that no old roll is shown while this one is awaited
    state.die = roll(table, Luck.DIE, state.turn_player)
    announce(table, Happening.ROLL, state.turn_player, state.die)


@inline_rule
def destinations(state: State, setup: Setup, figure: int, die: int) -> int:
    """Where a figure can end its move: up to the die along one of its bars, or where it is."""
    square = int(np.int64(state.square[figure]))  # one type of argument, so one compile of `open_squares`
    along_bars = open_squares(setup, square, state.bars[figure], state.occupied)
    return int(along_bars & setup.within[square, die] | only(square))


@inline_rule
def _list_moves(state: State, setup: Setup, legal: Legal) -> None:
    squares, moves = destinations(state, setup, state.chosen, state.die), 1 << STAY
    for direction in range(8):
        ray = setup.ray[state.square[state.chosen], (direction + 2 * setup.edge[state.decider]) & 7]
        moves |= ((1 << count_bits(squares & ray)) - 1) << (MOVE + FARTHEST * direction)
    allow_each(legal, 0, moves)


@inline_rule
def destination_of(state: State, setup: Setup, action: int) -> int:
    """The square to which this action takes the chosen figure."""
    direction, extra_steps = divmod(action - MOVE, FARTHEST)
    stride = STRIDES[(direction + 2 * setup.edge[state.decider]) & 7]
    return int(state.square[state.chosen]) + (0 if action == STAY else int(stride * (1 + extra_steps)))


@inline_rule
def _move(state: State, setup: Setup, table: Table, action: int) -> None:
    figure, start, end = state.chosen, state.square[state.chosen], destination_of(state, setup, action)
    pick_up(state, state.decider, figure)
    put_down(state, state.decider, figure, end)
    announce(table, Happening.MOVE, state.decider, figure, state.kind[figure], start, end)


# Scaring


@inline_rule
def victims_from(state: State, setup: Setup, figure: int, owner: int, square: int) -> int:
    """The squares of the opposing figures that this figure's bars point at from a square."""
    return int(setup.pointed_at[state.bars[figure], square] & state.occupied & ~state.held[owner])


def clicks_from_scare(setup: Setup, kind: int, clicks: int, scare_type: int) -> int:
    """On to the next circle with that picture, or for Star with any picture; otherwise one click."""
    for circle in range(clicks + 1, setup.dial_length[kind]):
        picture = setup.pictures[kind, circle]
        if picture == scare_type or (scare_type == STAR and picture != NO_PICTURE):
            return circle - clicks
    return 1


@inline_rule
def clicks_left(state: State, setup: Setup, figure: int) -> int:
    """How many more clicks freak this figure out."""
    return int(setup.dial_length[state.kind[figure]] - state.clicks[figure])


@inline_rule
def copyable_types(state: State, setup: Setup, seat: int) -> int:
    """A bit for each ordinary type that an opponent has in play."""
    types, squares = 0, state.occupied & ~state.held[seat]
    while squares:
        types |= np.int64(1) << setup.scare_type[state.kind[state.board[lowest_bit(squares)]]]
        squares = without_lowest_bit(squares)
    return types & ((1 << STAR) - 1)


@rule
def _scare(state: State, setup: Setup, table: Table, victims: int, scare_type: int) -> None:
    """Every scare is applied, then figures run away, and then every team is checked."""
    squares = victims
    while squares:
        victim = state.board[lowest_bit(squares)]
        clicks = setup.jump[state.kind[victim], state.clicks[victim], scare_type]
        state.clicks[victim] += clicks
        left = clicks_left(state, setup, victim)
        announce(table, Happening.SCARE, victim // setup.team_size, victim, state.kind[victim], clicks, left)
        squares = without_lowest_bit(squares)
    while victims:
        if clicks_left(state, setup, state.board[lowest_bit(victims)]) == 0:
            _run_away(state, setup, table, lowest_bit(victims), False)
        victims = without_lowest_bit(victims)
    for seat in range(setup.num_players):
        if not state.is_out[seat] and figure_count(state, seat) <= 1:
            if state.held[seat]:
                _run_away(state, setup, table, lowest_bit(state.held[seat]), True)
            state.is_out[seat] = 1
            announce(table, Happening.TEAM_OUT, seat)


@rule
def _run_away(state: State, setup: Setup, table: Table, square: int, alone: bool) -> None:
    figure = state.board[square]
    pick_up(state, figure // setup.team_size, figure)
    announce(table, Happening.FREAK_OUT, figure // setup.team_size, figure, state.kind[figure], 1 if alone else 0)


# Winning


@inline_rule
def _one_team_has_most(state: State, setup: Setup) -> bool:
    most = teams = 0
    for seat in range(setup.num_players):
        if figure_count(state, seat) > most:
            most, teams = figure_count(state, seat), 0
        teams += 1 if figure_count(state, seat) == most else 0
    return teams == 1


@inline_rule
def _end_turn(state: State, setup: Setup, table: Table) -> None:
    """Once a team is out, figures are counted after every turn, unless the knockout itself wins."""
    state.turns += 1
    a_team_is_out = players_left(state, setup) < setup.num_players
    is_won = a_team_is_out and _one_team_has_most(state, setup)
    if a_team_is_out and setup.knockout_wins:
        finish_with_winner(state, setup, state.turn_player)
    elif is_won or state.turns >= setup.max_turns:
        for seat in range(setup.num_players):
            state.shares[seat] = figure_count(state, seat)
        finish_with_leaders(state, setup, FINISHED if is_won else TRUNCATED)
    else:
        state.turn_player = state.decider = next_player(state, setup, state.turn_player)
        _start_turn(state, table)


# The contract with the core


@rule
def list_actions(state: State, setup: Setup, legal: Legal) -> None:
    """Allows the actions of the phase, and none while figures are placed at random."""
    if state.phase == Phase.PICK_TO_MOVE:
        allow_each(legal, PICK, _members_where(state, setup, False))
    elif state.phase == Phase.MOVE:
        _list_moves(state, setup, legal)
    elif state.phase == Phase.COPY:
        allow_each(legal, COPY_TYPE, copyable_types(state, setup, state.decider))
    elif setup.random_placement:
        return
    elif state.phase == Phase.PICK_TO_PLACE:
        allow_each(legal, PICK, _members_where(state, setup, True))
    else:
        allow_each(legal, PLACE, open_files(state, setup))


@rule
def apply(state: State, setup: Setup, table: Table, action: int) -> None:
    """Plays one action, or with `NO_CHOICE` places at random or scares with nothing to copy."""
    first_figure = state.decider * setup.team_size
    if state.phase == Phase.PICK_TO_MOVE:
        state.chosen, state.phase = first_figure + action - PICK, Phase.MOVE
    elif state.phase == Phase.PICK_TO_PLACE:
        member = action - PICK
        if action == NO_CHOICE:
            member = any_of(table, _members_where(state, setup, True), Luck.FIGURE, state.decider)
        state.chosen, state.phase = first_figure + member, Phase.PLACE
    elif state.phase == Phase.PLACE:
        file = action - PLACE
        if action == NO_CHOICE:
            file = any_of(table, open_files(state, setup), Luck.FILE, state.decider)
        _place(state, setup, table, file)
    else:
        _move_and_scare(state, setup, table, action)


@inline_rule
def _move_and_scare(state: State, setup: Setup, table: Table, action: int) -> None:
    """A Copy figure with victims pauses between the two, for its player to pick a type."""
    scare_type = int(setup.scare_type[state.kind[state.chosen]])
    if state.phase == Phase.MOVE:
        _move(state, setup, table, action)
    elif action != NO_CHOICE:
        scare_type = action - COPY_TYPE
        announce(table, Happening.COPY, state.decider, scare_type)
    victims = victims_from(state, setup, state.chosen, state.decider, state.square[state.chosen])
    if victims and scare_type == COPY and state.phase == Phase.MOVE:
        state.phase = Phase.COPY
        return
    if victims:
        _scare(state, setup, table, victims, scare_type)
    _end_turn(state, setup, table)


@rule
def redraw_secrets(state: State, setup: Setup, table: Table, seat: int) -> None:
    """Nothing is hidden in this game but the dice to come, and those are the core's."""


@rule
def standing(state: State, setup: Setup, seat: int) -> float:
    """The square of the team's strength, since the stronger side both lasts longer and scares more."""
    strength = 0
    for figure in range(seat * setup.team_size, (seat + 1) * setup.team_size):
        if state.square[figure] != GONE:
            strength += 2 + clicks_left(state, setup, figure)
    return float(strength * strength)
