"""A trained network as an agent. It needs no torch."""

import sys
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from freaks_agents.agent import Agent
from freaks_agents.errors import AgentError
from freaks_agents.networks.architecture import Architecture, Weights
from freaks_agents.networks.encoders import SHARED, Encoder, encoder_of
from freaks_agents.networks.protocol import Network
from freaks_agents.networks.standings import expected_shares
from freaks_agents.seats import batch_of, is_single
from freaks_env import Batch, OptionError
from freaks_env.core import AnyGame, Doubles, Floats, Longs

_ENCODED_AT_ONCE = 256  # so that they are still in the cache when the network reads them


class NetworkAgent(Agent):
    """Plays by a trained network, and tells what it makes of a position. Each algorithm has a subclass.

    Args:
        game: The game with the options that the network was trained with. Its `observation` is the kind that the agent
            reads at any table, and its `reward_mode` says what the critic predicts.
        network: Any kind of `Network`.
        seed: Seeds the agent's own random stream.
        temperature: At 0 the agent plays the action that it likes best, and above that it samples.

    Attributes:
        algorithm: What trains such an agent, as a recipe names it.
        network: As given.
        encoder: What its network reads of an observation.
    """

    algorithm: ClassVar[str]

    def __init__(self, game: AnyGame, network: Network, seed: int | None = None, *, temperature: float = 0.0) -> None:
        super().__init__(game, seed)
        is_number = isinstance(temperature, int | float | np.integer | np.floating) and not isinstance(
            temperature, bool
        )
        if not is_number or not 0 <= np.asarray(temperature).item() <= sys.float_info.max:
            raise OptionError(f"temperature is a number from 0 up; got {temperature!r:.60}")
        self.network, self.temperature = network, temperature
        self.encoder = encoder_of(game, network.architecture.network)
        if not network.fits(self.encoder):
            raise AgentError(f"this is not a network for {game}")

    @property
    def view(self) -> Encoder:
        """Another name for `encoder`."""
        return self.encoder

    @property
    def weights(self) -> Weights:
        """Its network's."""
        return self.network.weights

    @property
    def architecture(self) -> Architecture:
        """Its network's."""
        return self.network.architecture

    def value(self, env: Any, rows: ArrayLike | None = None) -> Doubles:
        """Each seat's expected share of the win, as the critic judges it from what the current player knows.

        The estimate is for play like that of its training. A critic that speaks only of the decider, as those of
        `ppo-v0` do, leaves the rest of the win to the other seats in proportion to their standings.

        Args:
            env: A batch, or any environment that `act` takes.
            rows: Which games of a batch; by default all.

        Returns:
            Shape `(len(rows), num_players)`, or `(num_players,)` for a single environment, by absolute seat. The shares
            lie from 0 to 1 and sum to 1. A seat that is out has 0, and a game that is over gives its result.
        """
        batch, chosen = _games_of(env, rows)
        _, values = self._evaluate(batch, chosen)
        shares = expected_shares(batch, chosen, values, self.game.options.reward_mode == "shaped")
        return shares[0] if is_single(env) else shares

    def _evaluate(self, batch: Batch, rows: Longs) -> tuple[Floats, Floats]:
        logits, values = zip(*self._evaluate_in_pieces(batch, rows), strict=True)
        return np.concatenate(logits), np.concatenate(values)[:, : self.game.num_players]

    def _evaluate_in_pieces(self, batch: Batch, rows: Longs) -> Iterator[tuple[Floats, Floats]]:
        kind, ours, theirs = self.game.options.observation, self.game, batch.game
        if theirs is not ours and (
            (type(theirs), theirs.num_players, theirs.num_actions) != (type(ours), ours.num_players, ours.num_actions)
            or theirs.layout_of(kind).size != ours.layout.size
        ):
            raise AgentError(f"this agent was made for {ours}, and cannot play {theirs}")
        size = _ENCODED_AT_ONCE if self.encoder.network == SHARED else len(rows) + 1
        for start in range(0, len(rows) or 1, size):
            yield self.network.masked(*self.encoder.read(batch, rows[start : start + size]))


class PPOAgent(NetworkAgent, trusted=True):
    """Plays by its network's policy. At a temperature of 1 it samples as it did in training.

    `freaks_agents.make("ppo", env)` and `freaks_agents.make("./run", env)` give one.

    >>> agent = freaks_agents.make("ppo", env)
    >>> agent.act(env), agent.policy(env), agent.value(env)
    """

    algorithm = "ppo"

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """A legal action for the current player of each of these games."""
        pieces = self._evaluate_in_pieces(batch, batch.checked_rows(rows))
        return np.concatenate([self._sample(logits) for logits, _ in pieces])

    def _sample(self, scores: Floats) -> Longs:
        if self.temperature:
            legal, scale = scores != -np.inf, max(float(self.temperature), 1.0)  # scaled so that nothing overflows
            logits = scores[legal].astype(np.float64)
            scores[legal] = logits / scale + self.temperature / scale * self.rng.gumbel(size=len(logits))
        actions: Longs = scores.argmax(axis=1)
        return actions

    def policy(self, env: Any, rows: ArrayLike | None = None) -> Doubles:
        """Each action's probability under the trained policy, whatever the agent's `temperature`.

        Args:
            env: A batch, or any environment that `act` takes.
            rows: Which games of a batch; by default all.

        Returns:
            Shape `(len(rows), num_actions)`, or `(num_actions,)` for a single environment. An illegal action has 0, as
            has every action of a game that is over.
        """
        batch, chosen = _games_of(env, rows)
        logits = self._evaluate(batch, chosen)[0].astype(np.float64)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True, initial=np.finfo(np.float32).min))
        chances: Doubles = odds / odds.sum(axis=1, keepdims=True).clip(1)  # the likeliest has odds of 1
        return chances[0] if is_single(env) else chances


def _games_of(env: Any, rows: ArrayLike | None) -> tuple[Batch, Longs]:
    batch = batch_of(env)
    return batch, batch.checked_rows(rows)
