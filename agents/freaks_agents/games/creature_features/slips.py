"""Creature Features: a beginner is too timid. Every slip lets a chance go, and none parts with cash or a card."""

from freaks_env.core import NO_CHOICE, Legal, Table, rule
from freaks_env.games.creature_features.actions import DECLINE, PASS, ROLL, STAY
from freaks_env.games.creature_features.state import Phase, Setup, State

SLIP_RATES = {"easy": 0.55, "medium": 0.15}

# Selling and trading, where a network's rare mistakes would look absurd. The heuristic gives nothing away.
HEURISTIC_PHASES = (Phase.TURN, Phase.DEBT, Phase.BUILD_OFFER, Phase.ANSWER_OFFER)

_BARGAIN = 20  # nobody balks at a star for this much
_SMALL_CHANGE = 5  # nor at a title, with so many times its cost in cash


@rule
def slip(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    """Balks at a price, drops out of an auction, and forgets to trade or to go for stars."""
    phase = state.phase
    if phase == Phase.BUY_TITLE:
        return DECLINE if _SMALL_CHANGE * state.price > state.cash[state.decider] else NO_CHOICE
    if phase == Phase.BUY_STAR:
        return DECLINE if state.price > _BARGAIN else NO_CHOICE
    if phase == Phase.AUCTION:
        return PASS
    if phase == Phase.TURN or phase == Phase.DOUBLES:
        return ROLL
    return STAY if phase == Phase.AGENCY_TRIP or phase == Phase.LOAN_TRIP else NO_CHOICE
