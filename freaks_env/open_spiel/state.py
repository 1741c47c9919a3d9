"""A game in progress as a `pyspiel.State`."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NoReturn, Self

import pyspiel

from freaks_env.batch import Batch
from freaks_env.checks import whole_number
from freaks_env.core.draws import CHANCE
from freaks_env.errors import OptionError
from freaks_env.open_spiel.episode import TERMINAL, Episode

NO_HISTORY_TENSOR = "no tensor holds a whole history of these games: use observation_tensor"

_Episode = Episode  # as the pickles of 0.2.0 name it


class OpenSpielState(pyspiel.State):  # type: ignore[misc]
    """A game in progress. Get one from `game.new_initial_state()` or `OpenSpielState.from_batch`.

    Every roll and card is a chance node, so no state holds the luck to come. It does hold the players' secrets: in a
    game that has any, a fair search starts from `resample_from_infostate`.

    Args:
        game: The `OpenSpielGame` that it belongs to.
    """

    @classmethod
    def from_batch(cls, game: pyspiel.Game, batch: Batch, row: int = 0) -> Self:
        """The position of one game of a batch, such as `env.unwrapped.batch`. Its history starts here."""
        state = cls(game)
        state._episode = Episode(game.game, batch, row)
        return state

    @cached_property
    def _episode(self) -> Episode:
        """Started on first use: OpenSpiel clones by making a new state and overwriting it."""
        return Episode(self.get_game().game)

    @property
    def batch(self) -> Batch:
        """This game as a batch of one, to read and not to step. Our agents choose by `agent.act(state.batch)[0]`."""
        return self._episode.batch

    def current_player(self) -> int:
        """The seat that must decide, `pyspiel.PlayerId.CHANCE` or `pyspiel.PlayerId.TERMINAL`."""
        return self._episode.player

    def is_terminal(self) -> bool:
        """Whether the game is over, or was cut off and judged."""
        return self._episode.player == TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Each outcome of a chance node, with its probability. Any other state has none."""
        node = self._episode.node
        return [] if node is None else node.outcomes()

    def rewards(self) -> list[float]:
        """What each seat has been paid since the last decision."""
        return list(map(float.__sub__, self._episode.returns, self._episode.returns_at_decision))

    def returns(self) -> list[float]:
        """What each seat has been paid so far. At the end a sole winner has 1, and the sum is 0."""
        return list(self._episode.returns)

    def observation_tensor(self, player: int | None = None) -> list[float]:
        """The player's observation, of the kind that the `observation` parameter names. By default, the mover's."""
        tensor: list[float] = self._episode.observe(self._seat(player)).tolist()
        return tensor

    def observation_string(self, player: int | None = None) -> str:
        """The position as text, as the player may see it. By default, the mover."""
        return self._episode.text(self._seat(player))

    def information_state_tensor(self, player: int | None = None) -> NoReturn:
        """Refuses, since no tensor of fixed size holds a whole history."""
        raise OptionError(NO_HISTORY_TENSOR)

    def information_state_string(self, player: int | None = None) -> str:
        """A key for all that the player knows, and no more. By default, the mover's.

        It holds a digest of the events that the player saw and the decisions that they made, in order, and one of the
        position as they know it. To read the position, use `observation_string`.
        """
        return self._episode.information_state(self._seat(player))

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Self:
        """A determinization: a state in which all that the player cannot know is drawn afresh. Not at a chance node.

        The player's information state stays the same. The others keep only the public part of their histories, and
        `history()` starts empty, since the rest could give their secrets away.

        Args:
            player: Whose knowledge to keep.
            sampler: Gives a random number from 0 to 1, as `pyspiel.UniformProbabilitySampler(0.0, 1.0)` does.
        """
        state = type(self)(self.get_game())
        state._episode = self._episode.resampled(self._seat(player), int(sampler() * 2**53))
        return state

    def _seat(self, player: int | None) -> int:
        seat = self._episode.player if player is None else player
        return whole_number("player", seat, 0, self.batch.num_players - 1)

    def _legal_actions(self, player: int) -> list[int]:
        actions: list[int] = self.batch.latest.action_mask[0].nonzero()[0].tolist()
        return actions

    def _apply_action(self, action: int) -> None:
        self._episode.play(action)

    def _action_to_string(self, player: int, action: int) -> str:
        words = self._episode.describe_outcome(action) if player == CHANCE else None
        return words or str(self.get_game().action_to_string(player, action))

    def __str__(self) -> str:
        return self._episode.text(None)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.get_game().deserialize_state, (self.serialize(),)
