"""A game in progress as a `pyspiel.State`."""

import copy
from collections.abc import Callable
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, NoReturn, Self

import numpy as np
import pyspiel

from freaks_env.batch import Batch
from freaks_env.checks import whole_number
from freaks_env.core import player_name, reward_for
from freaks_env.core.events import EVERYONE
from freaks_env.errors import OptionError

if TYPE_CHECKING:
    from freaks_env.open_spiel.game import OpenSpielGame

NO_HISTORY_TENSOR = "no tensor holds a whole history of these games: use observation_tensor"

_TERMINAL = int(pyspiel.PlayerId.TERMINAL)


def _digest(*pieces: bytes) -> bytes:
    return blake2b(b"".join(pieces), digest_size=16).digest()


class _Episode:
    """All that changes as a game is played. Each history is a running digest, so a copy's cost never grows."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.player = self._player_to_move()
        self.public_history = b""
        self.private_histories = (b"",) * batch.num_players
        self.rewards = self.returns = (0.0,) * batch.num_players
        if self.player == _TERMINAL:
            self._collect_rewards()

    def play(self, action: int) -> None:
        self.batch.step_one(action)
        self._remember(self.player, b"%d" % action)  # others know only what the events tell them of it
        self.player = self._player_to_move()
        self.remember_events()
        self._collect_rewards()

    def remember_events(self) -> None:
        for event in self.batch.event_log:
            self._remember(int(event[2]), event.tobytes())

    def _remember(self, seen_by: int, what: bytes) -> None:
        if seen_by == EVERYONE:
            self.public_history = _digest(self.public_history, what)
        else:
            histories = list(self.private_histories)
            histories[seen_by] = _digest(histories[seen_by], self.public_history, what)
            self.private_histories = tuple(histories)

    def _player_to_move(self) -> int:
        step = self.batch.latest
        return int(step.current_player[0]) if np.count_nonzero(step.action_mask) else _TERMINAL

    def _collect_rewards(self) -> None:
        before = self.returns
        if self.player == _TERMINAL:  # from the shares, since float32 rewards do not sum to exactly zero
            shares = self.batch.states[0].shares[: self.batch.num_players].tolist()
            self.returns = tuple(float(reward_for(self.batch.game.setup, share)) for share in shares)
        else:
            self.returns = tuple(map(float.__add__, before, self.batch.latest.rewards[0].tolist()))
        self.rewards = tuple(map(float.__sub__, self.returns, before))

    def with_batch(self, batch: Batch) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), batch=batch)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.with_batch(copy.copy(self.batch))


class OpenSpielState(pyspiel.State):  # type: ignore[misc]
    """A game in progress. Get one from `game.new_initial_state()` or `OpenSpielState.from_batch`.

    It has no chance nodes: `apply_action` rolls whatever dice follow. `clone()` is exact, secrets and the dice to come
    included, so a fair search starts from `resample_from_infostate`.

    Args:
        game: The game that it belongs to.
        seed: It is the game that `env.reset(seed=seed)` starts.
    """

    def __init__(self, game: "OpenSpielGame", seed: int) -> None:
        super().__init__(game)
        self._seed = seed

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "_seed" and name in vars(self):  # OpenSpiel is making a clone of this new game
            self.get_game().take_back(self._seed)
        super().__setattr__(name, value)

    @classmethod
    def from_batch(cls, game: "OpenSpielGame", batch: Batch, row: int = 0) -> Self:
        """An exact copy of one game of a batch, such as `env.unwrapped.batch`. Its history starts here."""
        state, own = cls(game, 0), _new_batch(game)
        own.copy_games(batch, [row], [0])
        state._episode = _Episode(own)
        return state

    @cached_property
    def _episode(self) -> _Episode:
        """Dealt on first use: OpenSpiel clones by making a new state and overwriting it."""
        batch = _new_batch(self.get_game())
        batch.reset(self._seed, game_seeds=[self._seed])
        episode = _Episode(batch)
        episode.remember_events()
        return episode

    @property
    def batch(self) -> Batch:
        """This game as a batch of one, to read and not to step. Our agents choose by `agent.act(state.batch)[0]`."""
        return self._episode.batch

    def current_player(self) -> int:
        """The seat that must decide, or `pyspiel.PlayerId.TERMINAL`."""
        return self._episode.player

    def is_terminal(self) -> bool:
        """Whether the game is over, or was cut off at `max_turns` and judged."""
        return self._episode.player == _TERMINAL

    def rewards(self) -> list[float]:
        """What the last action paid each seat."""
        return list(self._episode.rewards)

    def returns(self) -> list[float]:
        """What each seat has been paid so far. At the end a sole winner has 1, and the sum is 0."""
        return list(self._episode.returns)

    def observation_tensor(self, player: int | None = None) -> list[float]:
        """The player's observation, of the kind that the `observation` parameter names. By default, the mover's."""
        tensor: list[float] = self.batch.observe(self._seat(player))[0].tolist()
        return tensor

    def information_state_tensor(self, player: int | None = None) -> NoReturn:
        """Refuses, since no tensor of fixed size holds a whole history."""
        raise OptionError(NO_HISTORY_TENSOR)

    def information_state_string(self, player: int | None = None) -> str:
        """A key for all that the player knows, and no more. By default, the mover's.

        It holds a digest of the events that the player saw and the actions that they took, in order, and one of the
        position as they know it. To read the position, use `observation_string`.
        """
        episode, seat = self._episode, self._seat(player)
        history = _digest(episode.public_history, episode.private_histories[seat])
        kind = "raw" if self.batch.game.raw_rules else "features"
        mask = self.batch.latest.action_mask.tobytes() if seat == episode.player else b""
        position = _digest(self.batch.observe(seat, kind=kind).tobytes(), mask)
        return f"{player_name(seat)} history={history.hex()} position={position.hex()}"

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Self:
        """A determinization: a state in which all that the player cannot know, future dice included, is drawn afresh.

        The player's information state stays the same. The others keep only the public part of their histories, and
        `history()` starts empty, since the rest could give their secrets away.

        Args:
            player: Whose knowledge to keep.
            sampler: Gives a random number from 0 to 1, as `pyspiel.UniformProbabilitySampler(0.0, 1.0)` does.
        """
        seat, state = self._seat(player), type(self)(self.get_game(), 0)
        state._episode = sample = self._episode.with_batch(self.batch.determinize(seat, int(sampler() * 2**53)))
        histories = enumerate(sample.private_histories)
        sample.private_histories = tuple(history if other == seat else b"" for other, history in histories)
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
        return self.batch.game.action_name(action)

    def __str__(self) -> str:
        return self.batch.game.show(self.batch.states[0], None)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.get_game().deserialize_state, (self.serialize(),)


def _new_batch(game: "OpenSpielGame") -> Batch:
    return Batch(game.game, 1, 0, copy=False, auto_reset=False, record_events=True)
