"""Boast: always boast, and doubt only when a wrong guess would not put you out."""

from freaks_env.core import Legal, Table, rule

from .game import BELIEVE, BOAST, DOUBT, STAKE, Phase, Setup, State


@rule
def choose(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    if state.phase == Phase.CLAIM:
        return BOAST
    return DOUBT if state.coins[state.decider] > STAKE else BELIEVE
