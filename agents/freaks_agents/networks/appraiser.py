"""An *appraiser*: a small critic of the players' holdings, and an agent that settles matters of money by it.

A policy must learn by trial which offers to take, and a trader who searches finds those that it takes wrongly. An
appraiser is cheap enough to try each choice and compare the positions that follow, so its play agrees with its values.
"""

import base64
import zlib
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from freaks_agents.errors import AgentError
from freaks_agents.games import find
from freaks_agents.networks.appraiser_network import ROWS, WIDTH, Pass
from freaks_agents.networks.network import PPOAgent, Temperature
from freaks_agents.networks.protocol import Network
from freaks_agents.networks.standings import standings
from freaks_agents.seats import batch_of, is_single
from freaks_env import Batch
from freaks_env.core import PLAYING, AnyGame, Doubles, Flags, Floats, Kernel, Longs, Records, new_records

APPRAISER = "appraiser"  # the name of its weights, among a learner's

_LOGIT = 0.01  # the log-odds of winning by which a choice is worse, if it is e times less likely at a temperature of 1
_LEAST_LOGIT = -15.0


class Offers(IntEnum):
    """Which offers an appraiser looks for. That takes most of its time."""

    NONE = 0
    TO_COPIES = 1  # those that a copy of it would accept
    TO_ANYONE = 2


class Positions(NamedTuple):
    """What an appraiser learns from, in the order of play. Arrays have a row for each, and then a column for each seat.

    Attributes:
        games: Which game of the batch it was.
        reached: The shares of the win as appraised where play had led, or the result if the game ended there.
        judged: The same after any forced deal, which is where play went on from.
        features: Of that position, seat after seat.
        is_in: Whether the seat was still in. Where the game ended, none is.
    """

    games: Longs
    reached: Doubles
    judged: Doubles
    features: Floats
    is_in: Flags


class Appraisal(NamedTuple):
    """A game's part in an appraiser.

    Attributes:
        desk_type: The record that the kernels work in. Each takes a vector of one, the states and the setups.
        weigh_choices: Then takes the legal actions, some rows, a number of `Offers`, and `Verdicts`.
        note_positions: Then takes dice, a number to keep for each game (-1 at first), `Positions` and their count. It
            adds those that are due, and returns the new count.
        options: What self-play changes in a table's options.
    """

    desk_type: type[Pass]
    weigh_choices: Kernel
    note_positions: Kernel
    options: dict[str, Any]


class Verdicts(NamedTuple):
    """What an appraiser makes of some decisions, with a row for each.

    Attributes:
        worths: By action, the decider's log-odds of winning, or -inf if it was not weighed. If none was, the decision
            is the policy's.
        shares: By seat, the shares of the win after the best.
    """

    worths: Floats
    shares: Doubles


def appraisal_of(game: AnyGame) -> Appraisal:
    """The game's part in an appraiser. Raises `AgentError` if it has none."""
    appraisal: Appraisal | None = find(game, "practice", "APPRAISAL")
    if appraisal is None:
        raise AgentError(f"{game.versioned_name()} has no deals or prices for an appraiser to judge")
    return appraisal


class Appraiser:
    """A game's appraiser, with fixed weights. It serves every table, and reads only what the decider knows.

    Args:
        game: A game that has an `Appraisal`.
        weights: As `appraiser_network` lays them out.

    Attributes:
        weights: As given.
    """

    def __init__(self, game: AnyGame, weights: Floats) -> None:
        if weights.shape != (ROWS, WIDTH) or not np.isfinite(weights).all():
            raise AgentError(f"an appraiser's weights are {ROWS} by {WIDTH} finite numbers")
        self.weights, self._game, self._appraisal = weights, game, appraisal_of(game)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._game, self.weights)  # kernels cannot be pickled

    def new_desk(self) -> Records:
        """Room for the game's kernels to work in, with the weights."""
        desks = new_records(self._appraisal.desk_type, 1)
        desks["weights"] = self.weights.ravel()
        return desks

    def weigh(self, batch: Batch, rows: Longs, offers: Offers) -> Verdicts:
        """Its verdicts in these games, each of which must await a player's decision. `rows` are `checked_rows`."""
        worths = np.full((len(rows), batch.num_actions), -np.inf, np.float32)
        verdicts = Verdicts(worths, np.zeros((len(rows), batch.num_players)))
        games = batch.states, batch.game.setups, batch.legal
        self._appraisal.weigh_choices(self.new_desk(), *games, rows, offers.value, *verdicts)
        return verdicts


def packed(weights: Floats) -> str:
    """An appraiser's weights as agent.json holds them: little-endian float32, by zlib (for its checksum) and base64."""
    return base64.b64encode(zlib.compress(weights.astype("<f4").tobytes())).decode()


def unpacked(text: str) -> Floats:
    """The inverse of `packed`. Raises `ValueError` if the text is damaged."""
    stream = zlib.decompressobj()
    try:
        data = stream.decompress(base64.b64decode(text), 4 * ROWS * WIDTH + 1)
    except zlib.error as error:
        raise ValueError(error) from None
    weights = np.frombuffer(data, "<f4").astype(np.float32)
    if not stream.eof or weights.size != ROWS * WIDTH or not np.isfinite(weights).all():
        raise ValueError(f"it should hold {ROWS * WIDTH:,} finite numbers")
    return weights.reshape(ROWS, WIDTH)


class AppraisingAgent(PPOAgent, trusted=True):
    """A `PPOAgent` whose appraiser takes the decisions that it can weigh, and gives its `value`.

    In Creature Features those are all purchases, bids, sales and deals. `policy` and a temperature cover them too.

    Args:
        game: As for `NetworkAgent`, as are `network`, `seed` and `temperature`.
        appraiser: The weights of an `Appraiser`.

    Attributes:
        appraiser: That `Appraiser`.
    """

    def __init__(
        self,
        game: AnyGame,
        network: Network,
        seed: int | None = None,
        *,
        temperature: Temperature = 0.0,
        appraiser: Floats,
    ) -> None:
        super().__init__(game, network, seed, temperature=temperature)
        self.appraiser = Appraiser(game, appraiser)

    def value(self, env: Any, rows: ArrayLike | None = None) -> Doubles:
        """As `NetworkAgent.value`, but by the appraiser. Where a draw is due, it gives the standings."""
        batch = batch_of(env)
        rows = batch.checked_rows(rows)
        is_asked = self._is_asked(batch, rows)
        shares = np.empty((len(rows), batch.num_players)) if is_asked.all() else standings(batch, rows)
        shares[is_asked] = self.appraiser.weigh(batch, rows[is_asked], Offers.NONE).shares
        return shares[0] if is_single(env) else shares

    def _evaluate_in_pieces(self, batch: Batch, rows: Longs) -> Iterator[tuple[Longs, Floats, Floats]]:
        """The logits, and no values: `value` has no use for the network's."""
        is_asked, logits = self._is_asked(batch, rows), np.full((len(rows), batch.num_actions), -np.inf, np.float32)
        logits[is_asked] = self.appraiser.weigh(batch, rows[is_asked], Offers.TO_ANYONE).worths
        best = logits.max(axis=1, keepdims=True)
        is_left = best[:, 0] == -np.inf
        best[is_left] = 0
        logits = np.maximum((logits - best) / np.float32(_LOGIT), np.float32(_LEAST_LOGIT))
        logits[batch.latest.action_mask[rows] == 0] = -np.inf
        if is_left.any():
            logits[is_left] = np.concatenate(
                [piece for _, piece, _ in super()._evaluate_in_pieces(batch, rows[is_left])]
            )
        yield rows, logits, logits[:, :0]

    def _is_asked(self, batch: Batch, rows: Longs) -> Flags:
        if (type(batch.game), batch.num_players) != (type(self.game), self.game.num_players):
            raise AgentError(f"this agent was made for {self.game}, and cannot play {batch.game}")
        return np.asarray((batch.states["status"][rows] == PLAYING) & (batch.latest.current_player[rows] >= 0))
