"""Creepy Freaks: odd ways to set up and to open, and players who weigh attack and safety unlike the heuristic."""

from enum import IntEnum

import numpy as np

from freaks_agents.players.traits import trait
from freaks_env.core import (
    Legal,
    Table,
    count_bits,
    inline_rule,
    is_allowed,
    lowest_bit,
    only,
    random_action,
    rule,
    uniform,
    without_lowest_bit,
)
from freaks_env.games.creepy_freaks.actions import PICK, PLACE
from freaks_env.games.creepy_freaks.observation import danger_zones, harm_to, scare_types_of
from freaks_env.games.creepy_freaks.rules import clicks_left, destinations, victims_from
from freaks_env.games.creepy_freaks.state import Phase, Setup, State


class Style(IntEnum):
    """The habits. Every style also sets up in a way of its own."""

    HUDDLER = 0  # sets up round one file, and then plays as the heuristic does
    WANDERER = 1  # opens with random moves
    RUSHER = 2  # closes in, whatever the danger
    TURTLE = 3  # keeps back and out of reach, until it loses patience
    FINISHER = 4  # goes for figures that are nearly out
    PHALANX = 5  # keeps its figures together
    RAIDER = 6  # moves one favourite figure while it lasts
    SKIRMISHER = 7  # closes in, but only to squares that are safe


# What a square is worth to each style from `RUSHER` on, in clicks dealt. The columns are for: the shares of victims'
# clicks taken and figures freaked out, danger, team-mates nearby, each step from the nearest opponent, the favourite.
_WEIGHTS = np.array(
    [
        [2.0, 0.0, 0.0, -0.3, 0.0],
        [1.0, -3.0, -0.1, 0.15, 0.0],
        [8.0, -0.7, -0.1, -0.05, 0.0],
        [2.0, -0.7, 0.4, -0.05, 0.0],
        [2.0, -0.8, -0.1, -0.1, 1.5],
        [2.0, -2.0, -0.2, -0.15, 0.0],
    ]
)
_PATIENCE = 40  # rounds after which every style plays as the heuristic does, so that no game stalls


@rule
def deviate(state: State, setup: Setup, table: Table, legal: Legal, style: int, personality: int, usual: int) -> int:
    """The action of a probe of this style, where the heuristic would play `usual`."""
    rounds = state.turns // setup.num_players
    if state.phase == Phase.PLACE:
        return _place(table, legal, style, personality, usual)
    if state.phase == Phase.PICK_TO_PLACE or state.phase == Phase.COPY or style == Style.HUDDLER:
        return usual
    if style == Style.WANDERER:
        return random_action(table, legal) if rounds < trait(personality, 1, 0, 5) else usual
    if rounds > trait(personality, 1, 5, _PATIENCE):
        return usual
    if state.phase == Phase.MOVE:
        end, _ = best_move(state, setup, table, style, state.chosen)
        return int(setup.step_to[setup.edge[state.decider], state.square[state.chosen], end])
    best, best_worth, favourite = usual, -1e9, int(trait(personality, 2, 0, setup.team_size))
    for member in range(setup.team_size):
        if is_allowed(legal, PICK + member):
            _, worth = best_move(state, setup, table, style, state.decider * setup.team_size + member)
            worth += _WEIGHTS[style - Style.RUSHER.value, 4] * (member == favourite)
            if worth > best_worth:
                best, best_worth = PICK + member, worth
    return best


@inline_rule
def _place(table: Table, legal: Legal, style: int, personality: int, usual: int) -> int:
    """Round one file, at random, or apart as the heuristic does."""
    way = trait(personality, 3, 0, 3)
    if style != Style.HUDDLER and way >= 1:
        return random_action(table, legal) if way < 2 else usual
    centre, best, least_gap = trait(personality, 4, -1, 8), usual, 1e9
    for file in range(8):
        if is_allowed(legal, PLACE + file) and abs(file - centre) < least_gap:
            best, least_gap = PLACE + file, abs(file - centre)
    return best


@rule
def best_move(state: State, setup: Setup, table: Table, style: int, figure: int) -> tuple[int, float]:
    """The best square for a figure, and how much better that is than leaving the figure alone."""
    seat, start, weights = state.decider, state.square[figure], _WEIGHTS[style - Style.RUSHER.value]
    near, far = danger_zones(state, setup, seat, figure)
    risk = weights[1] * (0.25 + 1.25 / clicks_left(state, setup, figure))
    scare_types, friends = scare_types_of(state, setup, figure, seat), state.held[seat] & ~only(start)
    best, best_worth, worth_at_rest = 0, -1e9, 0.0
    ends = destinations(state, setup, figure, state.die)
    while ends:
        end, steps = lowest_bit(ends), 1
        while steps < 7 and not setup.within[end, steps] & state.occupied & ~state.held[seat]:
            steps += 1
        worth = risk * ((near >> end & 1) + (far >> end & 1)) + weights[3] * steps
        worth += weights[2] * count_bits(friends & setup.within[end, 2])
        worth_at_rest = worth if end == start else worth_at_rest
        dealt, shares, freaked_out = harm_to(state, setup, victims_from(state, setup, figure, seat, end), scare_types)
        worth += dealt + weights[0] * (shares + freaked_out) + 0.05 * uniform(table)
        if worth > best_worth:
            best, best_worth = end, worth
        ends = without_lowest_bit(ends)
    return best, best_worth - worth_at_rest
