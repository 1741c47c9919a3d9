"""From shares of the win to rewards."""

from collections.abc import Callable
from functools import cache
from typing import Any

from freaks_env.core.compiler import inline_rule, rule
from freaks_env.core.game import Rules
from freaks_env.core.state import PLAYING, BaseSetup


@inline_rule
def reward_for(setup: BaseSetup, share: float) -> float:
    """The reward for a share of the win: +1 for all of it, 0 for an even share, and zero-sum over the table."""
    return (setup.num_players * share - 1) / (setup.num_players - 1)


@cache
def share_estimator(rules: Rules) -> Callable[[Any, Any, int], float]:
    """A rule of `(state, setup, seat)`: the seat's share of the win if the game is over, and else of the standings."""
    standing = rules.standing

    @rule
    def likely_share(state: Any, setup: Any, seat: int) -> float:
        if state.status != PLAYING:
            return float(state.shares[seat])
        total = own = 0.0
        for other in range(setup.num_players):
            prospects = 0.0 if state.is_out[other] else standing(state, setup, other)
            total += prospects
            own = prospects if other == seat else own
        return own / total if total > 0 else 1 / float(setup.num_players)

    return likely_share
