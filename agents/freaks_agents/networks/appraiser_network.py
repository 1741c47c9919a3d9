"""An appraiser's network, compiled: from a row of features for each seat to shares of the win.

Every seat goes through the same two layers, and the second also reads the mean of the first over the table. That gives
each a score, and the shares are their softmax. So one network serves any number of players, and what one seat gains the
others lose. A score also has a term that is linear in the features, which starts out as a sound valuation.
"""

import math
from typing import Annotated

import numpy as np

from freaks_agents.networks.strips import STRIP, bits_above, dot, load_strip, multiply_add, store_strip, where_positive
from freaks_env.core import (
    MAX_PLAYERS,
    Bytes,
    Doubles,
    Floats,
    Record,
    inline_rule,
    lowest_bit,
    rule,
    without_lowest_bit,
)

WIDTH = STRIP  # of the features, one of which is always 1, and of both layers
ANCHORS = 2  # the first features, whose sum is the score before any learning

# The weights are one matrix, `WIDTH` wide. These are the first rows of its parts, which have a row for each input.
FIRST, OWN, POOLED, BIAS, LAST, LINEAR, ROWS = 0, WIDTH, 2 * WIDTH, *range(3 * WIDTH, 3 * WIDTH + 4)


class Pass(Record):
    """The weights, and one position's way through them. A game's appraiser adds the fields that it works in."""

    weights: Annotated[Floats, ROWS * WIDTH]
    features: Annotated[Floats, MAX_PLAYERS * WIDTH]
    hidden: Annotated[Floats, MAX_PLAYERS * WIDTH]
    pooled: Annotated[Floats, WIDTH]
    is_out: Annotated[Bytes, MAX_PLAYERS]
    shares: Annotated[Doubles, MAX_PLAYERS]


@inline_rule
def _add_layer(total: Floats, weights: Floats, first_row: int, inputs: Floats, at: int) -> Floats:
    active = bits_above(load_strip(inputs, at), -math.inf)
    while active:
        unit, active = lowest_bit(active), without_lowest_bit(active)
        total = multiply_add(total, inputs[np.uint64(at + unit)], load_strip(weights, (first_row + unit) * WIDTH))
    return total


@rule
def score_seats(work: Pass, players: int) -> None:
    """Writes the shares, from the features of the seats that are not out."""
    weights, live = work.weights, 0
    for seat in range(players):
        live += 0 if work.is_out[seat] else 1
    for unit in range(WIDTH):
        work.pooled[unit] = 0
    zeros = pooled = load_strip(work.pooled, 0)
    for seat in range(players):
        if not work.is_out[seat]:
            hidden = _add_layer(zeros, weights, FIRST, work.features, seat * WIDTH)
            hidden = where_positive(hidden, hidden)
            store_strip(work.hidden, seat * WIDTH, hidden)
            pooled = multiply_add(pooled, np.float32(1 / live), hidden)  # type: ignore[arg-type]
    store_strip(work.pooled, 0, pooled)
    shared, highest = _add_layer(load_strip(weights, BIAS * WIDTH), weights, POOLED, work.pooled, 0), -math.inf
    for seat in range(players):
        work.shares[seat] = -math.inf
        if not work.is_out[seat]:
            second = _add_layer(shared, weights, OWN, work.hidden, seat * WIDTH)
            linear = dot(load_strip(work.features, seat * WIDTH), load_strip(weights, LINEAR * WIDTH))
            work.shares[seat] = linear + dot(where_positive(second, second), load_strip(weights, LAST * WIDTH))
            highest = max(highest, work.shares[seat])
    total = 0.0
    for seat in range(players):
        work.shares[seat] = math.exp(work.shares[seat] - highest)
        total += work.shares[seat]
    for seat in range(players):
        work.shares[seat] /= total
