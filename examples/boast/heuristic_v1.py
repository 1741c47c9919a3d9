"""Boast, version 1: most rolls are lucky, so always boast and always believe."""

from freaks_env.core import Legal, Table, rule

from .game import BELIEVE, BOAST, Phase, Setup, State


@rule
def choose(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    return BOAST if state.phase == Phase.CLAIM else BELIEVE
