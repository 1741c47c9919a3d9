"""HorrorClix: players with a pet challenge, a grudge, or no taste for a fight."""

from enum import IntEnum

from freaks_agents.players.traits import trait
from freaks_env.core import (
    Legal,
    Table,
    any_of,
    count_bits,
    is_allowed,
    nth_bit,
    random_action,
    rule,
    seat_after,
    uniform,
)
from freaks_env.games.horrorclix.actions import AIM, ATTACK, CHALLENGE, CLAIM, PASS
from freaks_env.games.horrorclix.state import AIMS, Phase, Setup, State


class Style(IntEnum):
    """The habits. Every style also picks any monster, half of the time."""

    SPECIALIST = 0  # always picks the same kind of challenge
    PACIFIST = 1  # never attacks, and lets some challenges go
    BULLY = 2  # attacks one opponent, and claims their properties, whenever it can
    COLLECTOR = 3  # claims any property
    SHOW_OFF = 4  # aims every dart at one spot, and picks either word
    DAYDREAMER = 5  # now and then plays at random


@rule
def deviate(state: State, setup: Setup, table: Table, legal: Legal, style: int, personality: int, usual: int) -> int:
    """The action of a probe of this style, where the heuristic would play `usual`."""
    phase = state.phase
    if phase == Phase.PICK_MONSTER:
        return random_action(table, legal) if uniform(table) < 0.5 else usual
    if style == Style.SPECIALIST and phase == Phase.CHALLENGE:
        return CHALLENGE + nth_bit(setup.challenges, int(trait(personality, 0, 0, count_bits(setup.challenges))))
    if style == Style.PACIFIST and is_allowed(legal, PASS):
        return PASS if phase == Phase.ATTACK or uniform(table) < trait(personality, 0, 0, 0.4) else usual
    if style == Style.BULLY:
        seats = 1 + int(trait(personality, 0, 0, setup.num_players - 1))
        properties = state.owned[seat_after(setup, state.decider, seats)]
        if phase == Phase.CLAIM and properties:
            return CLAIM + any_of(table, properties)
        return ATTACK + seats - 1 if is_allowed(legal, ATTACK + seats - 1) else usual
    if style == Style.SHOW_OFF and phase == Phase.AIM:
        return AIM + int(trait(personality, 0, 0, AIMS))
    is_careless = (
        (style == Style.COLLECTOR and phase == Phase.CLAIM)
        or (style == Style.SHOW_OFF and phase == Phase.PICK_WORD)
        or (style == Style.DAYDREAMER and uniform(table) < trait(personality, 0, 0.05, 0.4))
    )
    return random_action(table, legal) if is_careless else usual
