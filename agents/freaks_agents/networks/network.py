"""A trained network as an agent. It needs no torch."""

import sys
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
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
from freaks_env.errors import suggest

_ENCODED_AT_ONCE = 256  # so that they are still in the cache when the network reads them

Temperature = float | Mapping[str, float]


class NetworkAgent(Agent):
    """Plays by a trained network, and tells what it makes of a position. Each algorithm has a subclass.

    Args:
        game: The game with the options that the network was trained with. Its `observation` is the kind that the agent
            reads at any table, and its `reward_mode` says what the critic predicts.
        network: Any kind of `Network`.
        seed: Seeds the agent's own random stream.
        temperature: At 0 the agent plays the action that it likes best, and above that it samples. A policy may
            have one for each phase, as in `{"place": 1}`, and then has 0 for a phase that is left out.

    Attributes:
        algorithm: What trains such an agent, as a recipe names it.
        temperatures: Those that a training run tries, from 0 to that at which such an agent trains.
        network: As given.
        encoder: What its network reads of a game.
    """

    algorithm: ClassVar[str]
    temperatures: ClassVar[tuple[float, ...]] = (0.0, 0.001, 0.002, 0.005)

    def __init__(
        self, game: AnyGame, network: Network, seed: int | None = None, *, temperature: Temperature = 0.0
    ) -> None:
        super().__init__(game, seed)
        is_by_phase = isinstance(temperature, Mapping) and self.algorithm == "ppo"
        _check_temperatures(game, temperature if is_by_phase else dict.fromkeys(_phase_names(game), temperature))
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
        _, logits, values = zip(*self._evaluate_in_pieces(batch, rows), strict=True)
        return np.concatenate(logits), np.concatenate(values)[:, : self.game.num_players]

    def _require_fit(self, theirs: AnyGame) -> None:
        kind, ours = self.game.options.observation, self.game
        if theirs is not ours and (
            (type(theirs), theirs.num_players, theirs.num_actions) != (type(ours), ours.num_players, ours.num_actions)
            or theirs.layout_of(kind).size != ours.layout.size
        ):
            raise AgentError(f"this agent was made for {ours}, and cannot play {theirs}")

    def _evaluate_in_pieces(self, batch: Batch, rows: Longs) -> Iterator[tuple[Longs, Floats, Floats]]:
        self._require_fit(batch.game)
        size = _ENCODED_AT_ONCE if self.encoder.network == SHARED else len(rows) + 1
        for start in range(0, len(rows) or 1, size):
            piece = rows[start : start + size]
            yield piece, *self.network.masked(*self.encoder.read(batch, piece))


class PPOAgent(NetworkAgent, trusted=True):
    """Plays by its network's policy. At a temperature of 1 it samples as it did in training.

    `freaks_agents.make("ppo", env)` and `freaks_agents.make("./run", env)` give one.

    >>> agent = freaks_agents.make("ppo", env)
    >>> agent.act(env), agent.policy(env), agent.value(env)
    """

    algorithm, temperatures = "ppo", (0.0, 0.25, 0.5, 1.0)

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """A legal action for the current player of each of these games."""
        pieces = self._evaluate_in_pieces(batch, batch.checked_rows(rows))
        return np.concatenate([self._sample(logits, self._temperatures(batch, own)) for own, logits, _ in pieces])

    def _temperatures(self, batch: Batch, rows: Longs) -> Doubles:
        if not isinstance(self.temperature, Mapping):
            return np.full(len(rows), float(self.temperature))
        return _by_phase(self.game.phases, *self.temperature.items()).take(batch.states["phase"][rows])

    def _sample(self, scores: Floats, temperatures: Doubles) -> Longs:
        if len(hot := temperatures.nonzero()[0]):
            places, legal = (scores[hot] != -np.inf).nonzero()
            noise, sampled = self.rng.gumbel(size=len(legal)), (hot[places], legal)
            scales = temperatures[sampled[0]].clip(1)  # so that nothing overflows
            scores[sampled] = scores[sampled] / scales + temperatures[sampled[0]] / scales * noise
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


@lru_cache(maxsize=64)
def _by_phase(phases: type[IntEnum], *temperatures: tuple[str, float]) -> Doubles:
    by_phase = np.zeros(max(phases) + 1)
    for name, temperature in temperatures:
        by_phase[phases[name.upper()]] = temperature
    return by_phase


def _phase_names(game: AnyGame) -> list[str]:
    return [phase.name.lower() for phase in game.phases]


def _check_temperatures(game: AnyGame, by_phase: Any) -> None:
    for phase, temperature in by_phase.items():
        if phase not in _phase_names(game):
            raise OptionError(
                f"temperature names the unknown phase {phase!r:.60}; {suggest(phase, _phase_names(game))}"
            )
        is_number = isinstance(temperature, int | float | np.integer | np.floating) and type(temperature) is not bool
        if not is_number or not 0 <= np.asarray(temperature).item() <= sys.float_info.max:
            raise OptionError(f"temperature is a number from 0 up; got {temperature!r:.60}")


def _games_of(env: Any, rows: ArrayLike | None) -> tuple[Batch, Longs]:
    batch = batch_of(env)
    return batch, batch.checked_rows(rows)
