"""From a critic's values, which are rewards still to come, to shares of the win."""

import numpy as np

from freaks_env import Batch
from freaks_env.compiled import AnyGameKernel, call_for_float, link
from freaks_env.core import PLAYING, AnyGame, Doubles, Flags, Floats, Longs, Records, reward_for


@AnyGameKernel
def _write_standings(links: Records, states: Records, setups: Records, rows: Longs, shares: Doubles) -> None:
    for index in range(len(rows)):
        state = states[rows[index]]
        for seat in range(shares.shape[1]):
            share = call_for_float(links[0].likely_share, (state, setups[0], seat))
            shares[index, seat] = 0.0 if state.is_out[seat] else share


def standings(batch: Batch, rows: Longs) -> Doubles:
    """Each seat's share of the standings, or of the win where the game is over, of shape `(len(rows), num_players)`.

    It goes by public facts alone. `rows` must have come from `batch.checked_rows`.
    """
    shares = np.empty((len(rows), batch.num_players))
    _write_standings(link(batch.game, "likely_share"), batch.states, batch.game.setups, rows, shares)
    return shares


def rewards_for(game: AnyGame, shares: Doubles) -> Doubles:
    """`reward_for` each of an array of shares."""
    return np.asarray(reward_for(game.setup, shares))  # type: ignore[arg-type]


def by_seat(values: Floats, deciders: Longs) -> Floats:
    """Columns that count from each row's decider on, put in the order of the seats."""
    return np.take_along_axis(values, (np.arange(values.shape[1]) - deciders[:, None]) % values.shape[1], axis=1)


def expected_shares(batch: Batch, rows: Longs, values: Floats, is_shaped: bool) -> Doubles:
    """Each seat's expected share of the win in these games, given the critic's values for them.

    Args:
        batch: The games.
        rows: Which of them, from `batch.checked_rows`.
        values: A column for the decider alone, or for every seat from the decider on.
        is_shaped: Whether the critic learnt from shaped rewards. Those have already paid the standings.
    """
    seats, current, deciders = batch.num_players, standings(batch, rows), batch.latest.current_player[rows]
    is_in = batch.states["is_out"][rows, :seats] == 0
    paid = current if is_shaped else np.full_like(current, 1 / seats)
    gains = values.astype(np.float64) * (seats - 1) / seats
    if values.shape[1] == seats:
        shares = paid + by_seat(gains - gains.mean(axis=1, keepdims=True), deciders)  # the rewards sum to 0
    else:
        is_decider = np.arange(seats) == deciders[:, None]
        own = (paid[is_decider][:, None] + gains).clip(0, 1)
        shares = np.where(is_decider, own, (1 - own) * _in_proportion(current, is_in & ~is_decider))
    is_over = batch.states["status"][rows] != PLAYING
    return np.where(is_over[:, None], current, _in_proportion(shares, is_in))


def _in_proportion(amounts: Doubles, among: Flags) -> Doubles:
    """Shares that sum to 1 among some seats, and are even if none of those has anything."""
    amounts = amounts.clip(0) * among
    amounts = np.where(amounts.any(axis=1, keepdims=True), amounts, among)
    shares: Doubles = amounts / amounts.sum(axis=1, keepdims=True).clip(np.finfo(np.float64).tiny)
    return shares
