"""Boast: always boast, and doubt only when a wrong guess would not put you out."""

from freaks_env.core.compiler import rule
from freaks_env.core.legal import Legal
from freaks_env.core.table import Table
from tests.released.b6c0608.boast.game import BELIEVE, BOAST, DOUBT, STAKE, Phase, Setup, State


@rule
def choose(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    if state.phase == Phase.CLAIM:
        return BOAST
    return DOUBT if state.coins[state.decider] > STAKE else BELIEVE
