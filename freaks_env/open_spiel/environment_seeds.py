"""Carries the seed of OpenSpiel's `rl_environment` to our games.

It seeds only its sampler of chance nodes, which these games have none of. So wherever it is given a sampler or a seed,
its game is replaced by one that deals from that sampler. Other games are left as they are.
"""

import inspect
from functools import wraps
from typing import Any

from open_spiel.python.rl_environment import Environment

from freaks_env.open_spiel.game import OpenSpielGame

_SEED_BYTES = 7


class _RandomByte:
    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(byte, 1 / 256) for byte in range(256)]


def _deal_from_sampler(env: Any) -> None:
    if isinstance(game := env.game, OpenSpielGame):
        seed = int.from_bytes([int(env._chance_event_sampler(_RandomByte())) for _ in range(_SEED_BYTES)])
        env._game = OpenSpielGame(game.game, seed, game.get_parameters())


def follow_environment_seeds() -> None:
    """Makes `Environment.seed` and the argument `chance_event_sampler` fix our games' deals and dice."""
    construct, seed_sampler = Environment.__init__, Environment.seed

    @wraps(construct)
    def construct_and_deal(env: Any, *arguments: Any, **keywords: Any) -> None:
        construct(env, *arguments, **keywords)
        if inspect.signature(construct).bind(env, *arguments, **keywords).arguments.get("chance_event_sampler"):
            _deal_from_sampler(env)

    @wraps(seed_sampler)
    def seed_and_deal(env: Any, seed: int | None = None) -> None:
        seed_sampler(env, seed)
        _deal_from_sampler(env)

    Environment.__init__, Environment.seed = construct_and_deal, seed_and_deal
