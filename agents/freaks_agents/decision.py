"""What a `Bot` is told: each decision, and at last the result."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from freaks_agents.errors import AgentError
from freaks_env import Batch, Event, FreaksEnv
from freaks_env.checks import MAX_SEED
from freaks_env.choices import list_choices, numbered, parse_choice, without_hints
from freaks_env.core import Bytes, Floats, Longs, player_name


class Positions:
    """The games of one call to `choose`, copied out of the batch, so that a decision can be read at any later time."""

    def __init__(self, batch: Batch, rows: Longs, observation_kind: str, events: Sequence[list[Event]]) -> None:
        self.batch: Batch | None = batch  # None once the call is over
        self.game, self.rows, self.events = batch.game, rows, events
        self.observations = batch.current_observations(observation_kind, rows)
        self.action_masks = batch.latest.action_mask[rows]
        self.states = batch.states[rows]


class Decision:
    """One decision of one seat. It holds nothing that the seat may not know, and makes only what is read.

    Attributes:
        seat: The seat that must decide.
    """

    def __init__(self, positions: Positions, index: int, seat: int, rng: np.random.Generator) -> None:
        self._positions, self._index, self.seat, self._rng = positions, index, seat, rng

    @property
    def observation(self) -> Floats:
        """The seat's observation, of shape `(size,)`. The bot's `game.layout` names its parts."""
        observation: Floats = self._positions.observations[self._index]
        return observation

    @property
    def action_mask(self) -> Bytes:
        """1 for each legal action and 0 for the rest, of shape `(num_actions,)`."""
        mask: Bytes = self._positions.action_masks[self._index]
        return mask

    @cached_property
    def choices(self) -> dict[int, str]:
        """Each legal action, and what it would do here in words. No two are alike."""
        return list_choices(self._positions.game, self._state, self.action_mask)

    @cached_property
    def events(self) -> list[Event]:
        """What the seat saw happen since its last decision, or since the game began, oldest first."""
        return self._positions.events[self._index]

    @cached_property
    def text(self) -> str:
        """The position, the events and the numbered choices, ready to be a language model's prompt."""
        return self.describe()

    def describe(self, *, hints: bool = True, events: Sequence[Event] | None = None) -> str:
        """As `text`.

        Args:
            hints: If false, odds and look-ahead are left out, such as "about 50% to win".
            events: In place of its own, for a bot that has saved some up.
        """
        game, events = self._positions.game, self.events if events is None else events
        position, choices = self._position, numbered(self.choices)
        if not hints:
            position, choices = without_hints(game, position), without_hints(game, choices)
        news = "\n".join(["What happened since your last decision:", *map(game.describe_event, events)])
        parts = [
            f"You are {player_name(self.seat)}.",
            position,
            *([news] if events else []),
            f"Your choices:\n{choices}",
        ]
        return "\n\n".join(parts)

    @cached_property
    def _position(self) -> str:
        return self._positions.game.show(self._state, self.seat)

    @property
    def _state(self) -> Any:
        return self._positions.states[self._index]

    def parse_action(self, text: str) -> int:
        """The action that some words name: a choice, its number in `text`, or a sentence round one of those.

        Raises:
            IllegalActionError: They name no choice, or several. The message lists the nearest, to ask again with.
        """
        return parse_choice(text, self.choices)

    def sample_world(self, seed: int | None = None) -> FreaksEnv:
        """A determinization to search in: an environment at this position, with the secrets and the dice redrawn.

        Args:
            seed: Fixes the sample. By default it is drawn from the bot's `rng`.

        Raises:
            AgentError: The call to `choose` that got this decision is over.
        """
        batch, row = self._positions.batch, int(self._positions.rows[self._index])
        if batch is None:
            raise AgentError("sample_world works only during the call to choose that was given the decision")
        seed = int(self._rng.integers(MAX_SEED)) if seed is None else seed
        return FreaksEnv.from_batch(batch, row, seen_by=self.seat, seed=seed)


class Result(NamedTuple):
    """How a game ended for a bot.

    Attributes:
        share: Its share of the win, from 0 to 1; NaN if the game was abandoned while it was still in.
        shares: Every seat's, likewise.
        events: What it saw happen since its last decision.
    """

    share: float
    shares: tuple[float, ...]
    events: list[Event]
