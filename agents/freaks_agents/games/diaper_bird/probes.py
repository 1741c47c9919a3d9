"""Diaper Bird: players who are set on one way to win, or on one victim."""

from enum import IntEnum

from freaks_agents.players.traits import trait
from freaks_env.core import Legal, Table, inline_rule, is_allowed, random_action, rule, uniform
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.actions import ATTACH, DRAW, PLACE, ROB, STEAL, SWAP
from freaks_env.games.diaper_bird.rules import column_at
from freaks_env.games.diaper_bird.state import COLUMNS, Phase, Setup, State


class Style(IntEnum):
    """The habits."""

    ROBBER = 0  # makes every Creep that it can
    BUILDER = 1  # makes none
    RACER = 2  # fills columns, matching or not, to win by five Big Weirdos
    HOARDER = 3  # never swaps a middle
    CHURNER = 4  # swaps every middle, even those of its Big Weirdos
    BULLY = 5  # robs one opponent whenever it can, and breaks up their Big Weirdos
    DAYDREAMER = 6  # now and then plays at random


_CARD_COUNT = columns.tabulate(lambda column: sum(card != 0 for card in columns.cards(column)))


@rule
def deviate(state: State, setup: Setup, table: Table, legal: Legal, style: int, personality: int, usual: int) -> int:
    """The action of a probe of this style, where the heuristic would play `usual`."""
    if style == Style.DAYDREAMER:
        return random_action(table, legal) if uniform(table) < trait(personality, 0, 0.03, 0.3) else usual
    if uniform(table) > trait(personality, 0, 0.5, 1.2):
        return usual
    if style == Style.ROBBER:
        return _first_allowed(legal, ATTACH, usual)
    if style == Style.BUILDER:
        return usual - ATTACH + PLACE if ATTACH <= usual < SWAP and is_allowed(legal, usual - ATTACH + PLACE) else usual
    if style == Style.CHURNER:
        return _first_allowed(legal, SWAP, usual)
    if style == Style.BULLY:
        return _bully(state, setup, legal, ROB + int(trait(personality, 1, 0, setup.num_players - 1)), usual)
    if state.phase == Phase.SWAP:
        return DRAW
    return fullest_column(state, legal, usual) if style == Style.RACER else usual


@rule
def _first_allowed(legal: Legal, first_column: int, usual: int) -> int:
    for index in range(COLUMNS):
        if is_allowed(legal, first_column + index):
            return first_column + index
    return usual


@inline_rule
def fullest_column(state: State, legal: Legal, usual: int) -> int:
    """Placing the card where most cards lie already. A tie, or no column with room, goes to `usual`."""
    best, most = usual, -1.0
    for index in range(COLUMNS):
        cards = _CARD_COUNT[column_at(state, state.decider, index)] + 0.5 * (usual == PLACE + index)
        if is_allowed(legal, PLACE + index) and cards > most:
            best, most = PLACE + index, cards
    return best


@inline_rule
def _bully(state: State, setup: Setup, legal: Legal, robbing_the_victim: int, usual: int) -> int:
    if state.phase == Phase.STEAL:
        for place in range(3 * COLUMNS):
            if is_allowed(legal, STEAL + place) and setup.is_big_weirdo[column_at(state, state.victim, place // 3)]:
                return STEAL + place
    return robbing_the_victim if is_allowed(legal, robbing_the_victim) else usual
