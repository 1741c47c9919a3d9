"""An agent that plays by a learnt value of afterstates, as TD-Gammon does. It needs no torch."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from freaks_agents.games import tuning_of
from freaks_agents.networks.network import NetworkAgent
from freaks_agents.networks.protocol import Network
from freaks_agents.networks.reference_compiled import fastest_values
from freaks_agents.networks.standings import by_seat, expected_shares
from freaks_agents.players.td_look_ahead import Found, Lines, LookAhead
from freaks_agents.seats import batch_of, is_single
from freaks_env import Batch
from freaks_env.core import AnyGame, Doubles, Longs

_HOTTEST = 1e6  # values lie from -1 to 1, so a higher temperature would change nothing


class TDAgent(NetworkAgent, trusted=True):
    """Looks to the end of its own turn, from sampled worlds only, and plays towards the afterstate that it likes best.

    `freaks_agents.make("td", env)` gives one, as does the folder of a run of `freaks train --algorithm td`.

    >>> agent = freaks_agents.make("td", env)
    >>> agent.act(env), agent.value(env)

    The arguments are those of `NetworkAgent`. A temperature is in units of reward: at 0.01, a way to play the turn that
    seems 0.01 worse than another is e times less likely. At 0, the same knowledge always gives the same action.
    """

    algorithm = "td"
    temperature: float

    def __init__(self, game: AnyGame, network: Network, seed: int | None = None, *, temperature: float = 0.0) -> None:
        super().__init__(game, network, seed, temperature=temperature)
        self._judge = fastest_values(network, game.layout)
        self._look_ahead = LookAhead(game, tuning_of(game).td_reach)

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """The first action of the best line in each of these games, or 0 for one that is over."""
        return self.plans(batch, rows)[:, 0].copy()

    def plans(self, batch: Batch, rows: Longs) -> Longs:
        """The decider's actions along that line, and then `NO_ACTION`, with a row for each game."""
        return self._search(batch, batch.checked_rows(rows), self.temperature).plans

    def value(self, env: Any, rows: ArrayLike | None = None) -> Doubles:
        """Each seat's expected share of the win if the current player plays the best line, by what that player knows.

        The arguments and the result are those of `NetworkAgent.value`. Where a draw is due, it gives the standings.
        """
        batch = batch_of(env)
        rows = batch.checked_rows(rows)
        from_decider = by_seat(
            self._search(batch, rows, 0.0).totals.astype(np.float32), -batch.latest.current_player[rows]
        )
        shares = expected_shares(batch, rows, from_decider, is_shaped=False)  # totals count from an even share
        return shares[0] if is_single(env) else shares

    def lines(self, batch: Batch, rows: Longs, most: int) -> Lines:
        """Up to so many of the best ways to play out the turn, in each of these games. A player must be asked there."""
        self._require_fit(batch.game)
        return self._look_ahead.lines(batch, batch.checked_rows(rows), self._judge, most)

    def _search(self, batch: Batch, rows: Longs, temperature: float) -> Found:
        self._require_fit(batch.game)
        rng = self.rng if temperature else None
        return self._look_ahead.search(batch, rows, self._judge, rng, min(temperature, _HOTTEST))
