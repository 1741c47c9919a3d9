"""Diaper Bird: a beginner fills columns whether or not the ends match, and misses Creeps and swaps."""

from freaks_agents.games.diaper_bird.probes import fullest_column
from freaks_env.core import NO_CHOICE, Legal, Table, random_action, rule
from freaks_env.games.diaper_bird.actions import DRAW
from freaks_env.games.diaper_bird.state import Phase, Setup, State

SLIP_RATES = {"easy": 0.6, "medium": 0.15}
ALERT_SLIP_RATES = {"easy": 0.8, "medium": 0.22}  # higher, since the worst slips are taken back
FORESIGHT = 3  # two cards to steal, and the place for one


@rule
def slip(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    """No swap, the fullest column that has room, and any victim and any card to steal."""
    if state.phase == Phase.SWAP:
        return DRAW
    if state.phase == Phase.PLACE:
        return fullest_column(state, legal, NO_CHOICE)
    return NO_CHOICE if state.phase == Phase.EXTRA else random_action(table, legal)
