"""What a player sees: the whole board from their own edge, and what each choice would do at once."""

import numpy as np

from freaks_env.core import (
    PLAYING,
    Floats,
    Part,
    inline_rule,
    lowest_bit,
    only,
    put,
    rule,
    seat_after,
    seats_between,
    turns_left,
    without_lowest_bit,
)
from freaks_env.games.creepy_freaks.actions import COPY_TYPE, FARTHEST, MOVES, PICK, STAY
from freaks_env.games.creepy_freaks.board import open_squares, pointed_at_from, turned
from freaks_env.games.creepy_freaks.figure_rows import FIRST_TRAIT, put_figures
from freaks_env.games.creepy_freaks.rules import (
    clicks_left,
    copyable_types,
    destinations,
    figure_count,
    victims_from,
)
from freaks_env.games.creepy_freaks.state import (
    COPY,
    MAX_DIAL,
    SCARE_TYPES,
    STAR,
    TRAITS,
    Phase,
    Setup,
    State,
)

_FIGURE_WIDTH = FIRST_TRAIT + TRAITS
_PICK_WIDTH = 6
_MOVE_WIDTH = 4
_COPY_WIDTH = 2
_SHORT_MOVE = 3
_CLICKS_SCALE = 0.25


def observation_parts(players: int, team_size: int) -> list[Part]:
    """The parts of the default observation."""
    most_clicks = 8 * MAX_DIAL * _CLICKS_SCALE
    return [
        Part("phase", (len(Phase),), "one-hot: pick to place, place, pick to move, move, copy"),
        Part("decider", (players,), "one-hot: who decides"),
        Part("die", (6,), "one-hot: this turn's roll"),
        Part("turns_left", (1,), "as a share of `max_turns`"),
        Part("team_strength", (players,), "figures on the board, as a share of the team"),
        Part(
            "figures",
            (players, team_size, _FIGURE_WIDTH),
            "on the board; chosen; file and row / 7; clicks left / 12; 8 bars, in the owner's terms; scare type "
            "(14); the share of its clicks left that each ordinary type, and Star, would take (13). "
            "All 0 once it has run away",
        ),
        Part("board", (2, 8, 8), "own and opposing figures, by row and file"),
        Part(
            "picks",
            (team_size, _PICK_WIDTH),
            "when picking a figure to move: the most clicks / 4 that it can deal one victim; the largest share "
            "of a victim's clicks left that it can take; whether it can freak one out; whether it can scare "
            "two at once; whether a bar points at it now; its clicks left / 4",
            high=MAX_DIAL * _CLICKS_SCALE,
            first_action=PICK,
        ),
        Part(
            "moves",
            (MOVES, _MOVE_WIDTH),
            "for each legal move: clicks dealt / 4; the shares of the victims' clicks left taken, summed; figures "
            "freaked out; danger there (1 if an opponent can scare it with a move of 3, 0.5 with a move of 6). "
            "Copy counts as the worst type for each victim",
            high=most_clicks,
            first_action=STAY,
        ),
        Part(
            "copies",
            (STAR, _COPY_WIDTH),
            "for each type that can be copied now: clicks dealt / 4, and the shares taken",
            high=most_clicks,
            first_action=COPY_TYPE,
        ),
    ]


def traits_of(setup: Setup, kind: int, clicks: int) -> list[float]:
    """The columns of a figure's row that depend only on its kind and its dial."""
    left = setup.dial_length[kind] - clicks
    return [
        left / MAX_DIAL,
        *(setup.bars[kind] >> direction & 1 for direction in range(8)),
        *(setup.scare_type[kind] == scare_type for scare_type in range(len(SCARE_TYPES))),
        *setup.jump[kind, clicks, : STAR + 1] / left,
    ]


@rule
def observe(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Writes the default observation. Only the decider gets the look-ahead."""
    put(out, setup.at.turns_left, turns_left(state, setup))
    put_figures(state, setup, seat, setup.traits, setup.at.figures, setup.at.board, 2, out)
    for offset in range(setup.num_players):
        figures = figure_count(state, seat_after(setup, seat, offset))
        put(out, setup.at.team_strength + offset, figures / setup.team_size)
    if state.status != PLAYING:
        return
    put(out, setup.at.phase + state.phase, 1)
    put(out, setup.at.decider + seats_between(setup, seat, state.decider), 1)
    if state.die:
        put(out, setup.at.die + state.die - 1, 1)
    if seat != state.decider:
        return
    if state.phase == Phase.PICK_TO_MOVE:
        _observe_picks(state, setup, seat, out)
    elif state.phase == Phase.MOVE:
        _observe_moves(state, setup, seat, out)
    elif state.phase == Phase.COPY:
        _observe_copies(state, setup, seat, out)


@inline_rule
def scare_types_of(state: State, setup: Setup, figure: int, owner: int) -> int:
    """The types that a figure could scare with, one bit for each."""
    scare_type = setup.scare_type[state.kind[figure]]
    return int(np.int64(1) << scare_type) | (copyable_types(state, setup, owner) if scare_type == COPY else 0)


@inline_rule
def most_clicks_for(state: State, setup: Setup, victim: int, scare_types: int) -> int:
    """The most clicks that any of these scare types would deal the victim."""
    clicks = 0
    while scare_types:
        clicks = max(clicks, setup.jump[state.kind[victim], state.clicks[victim], lowest_bit(scare_types)])
        scare_types = without_lowest_bit(scare_types)
    return clicks


@inline_rule
def _observe_picks(state: State, setup: Setup, seat: int, out: Floats) -> None:
    opposing = state.occupied & ~state.held[seat]
    threatened, squares = 0, opposing
    while squares:
        threatened |= setup.pointed_at[state.bars[state.board[lowest_bit(squares)]], lowest_bit(squares)]
        squares = without_lowest_bit(squares)
    own = state.held[seat]
    while own:
        figure = int(np.int64(state.board[lowest_bit(own)]))
        at = setup.at.picks + (figure - seat * setup.team_size) * _PICK_WIDTH
        ends = destinations(state, setup, figure, state.die)
        victims = pointed_at_from(ends, state.bars[figure]) & opposing
        scare_types = scare_types_of(state, setup, figure, seat) if victims else 0
        most, largest_share, once, twice = 0, 0.0, 0, 0
        while victims:
            victim = state.board[lowest_bit(victims)]
            clicks = most_clicks_for(state, setup, victim, scare_types)
            most, largest_share = (
                max(most, clicks),
                max(largest_share, clicks / clicks_left(state, setup, victim)),
            )
            scared_from = ends & setup.pointed_at[turned(state.bars[figure], 4), lowest_bit(victims)]
            once, twice = once | scared_from, twice | once & scared_from
            victims = without_lowest_bit(victims)
        put(out, at, most * _CLICKS_SCALE)
        put(out, at + 1, largest_share)
        put(out, at + 2, largest_share == 1)
        put(out, at + 3, twice != 0)
        put(out, at + 4, threatened >> lowest_bit(own) & 1)
        put(out, at + 5, clicks_left(state, setup, figure) * _CLICKS_SCALE)
        own = without_lowest_bit(own)


@inline_rule
def danger_zones(state: State, setup: Setup, seat: int, moving: int) -> tuple[int, int]:
    """The squares that opponents could scare with a short move and with the longest, once `moving` has left."""
    occupied = state.occupied & ~only(state.square[moving])
    near = far = 0
    squares = state.occupied & ~state.held[seat]
    while squares:
        square = lowest_bit(squares)
        bars = state.bars[state.board[square]]
        ends = open_squares(setup, square, bars, occupied) | only(square)
        near |= pointed_at_from(ends & setup.within[square, _SHORT_MOVE], bars)
        far |= pointed_at_from(ends & setup.within[square, FARTHEST], bars)
        squares = without_lowest_bit(squares)
    return near, far


@inline_rule
def harm_to(state: State, setup: Setup, victims: int, scare_types: int) -> tuple[int, float, int]:
    """Clicks dealt, the summed shares of the victims' clicks left, and figures freaked out."""
    dealt, shares, freaked_out = 0, 0.0, 0
    while victims:
        victim = state.board[lowest_bit(victims)]
        clicks, left = most_clicks_for(state, setup, victim, scare_types), clicks_left(state, setup, victim)
        dealt, shares, freaked_out = dealt + clicks, shares + clicks / left, freaked_out + (clicks == left)
        victims = without_lowest_bit(victims)
    return dealt, shares, freaked_out


@inline_rule
def _observe_moves(state: State, setup: Setup, seat: int, out: Floats) -> None:
    figure = state.chosen
    step_to = setup.step_to[setup.edge[seat], state.square[figure]]
    ends = destinations(state, setup, figure, state.die)
    near, far = danger_zones(state, setup, seat, figure)
    squares = ends & far
    while squares:
        end = lowest_bit(squares)
        put(out, setup.at.moves + int(step_to[end]) * _MOVE_WIDTH + 3, 0.5 + 0.5 * (near >> end & 1))
        squares = without_lowest_bit(squares)
    squares = ends & pointed_at_from(state.occupied & ~state.held[seat], turned(state.bars[figure], 4))
    while squares:
        end = lowest_bit(squares)
        victims = victims_from(state, setup, figure, seat, end)
        dealt, shares, freaked_out = harm_to(state, setup, victims, scare_types_of(state, setup, figure, seat))
        at = setup.at.moves + int(step_to[end]) * _MOVE_WIDTH
        put(out, at, dealt * _CLICKS_SCALE)
        put(out, at + 1, shares)
        put(out, at + 2, freaked_out)
        squares = without_lowest_bit(squares)


@rule
def _observe_copies(state: State, setup: Setup, seat: int, out: Floats) -> None:
    victims = victims_from(state, setup, state.chosen, seat, state.square[state.chosen])
    scare_types = copyable_types(state, setup, seat)
    for scare_type in range(STAR):
        if scare_types >> scare_type & 1:
            dealt, shares, _ = harm_to(state, setup, victims, 1 << scare_type)
            put(out, setup.at.copies + scare_type * _COPY_WIDTH, dealt * _CLICKS_SCALE)
            put(out, setup.at.copies + scare_type * _COPY_WIDTH + 1, shares)
