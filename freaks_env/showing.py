"""What the games' words and pictures share: who has won and why, and records that are quick to read."""

from functools import lru_cache
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numpy as np

from freaks_env.core import TRUNCATED, AnyGame, BaseState, player_name

GameT = TypeVar("GameT", bound=AnyGame)
StateT = TypeVar("StateT", bound=BaseState)


def winners(state: BaseState) -> list[int]:
    """The seats with the largest share of the win; none while the game is on."""
    shares = state.shares.tolist()
    return [seat for seat, share in enumerate(shares) if share and share == max(shares)]


def ending(game: AnyGame, state: BaseState, reason: str) -> str:
    """A finished game's `prompt`, as in "Game over: player_1 wins, with 3 Shmeirdos".

    Args:
        game: The loaded game.
        state: Its last position.
        reason: How the winners won. It is "" if no rule has ended the game, as after a forfeit.
    """
    *others, last = map(player_name, winners(state))
    verdict = f"{', '.join(others)} and {last} share the win" if others else f"{last} wins"
    if state.status == TRUNCATED:
        limit = game.options.max_turns
        reason = f"{reason} at the limit of {limit:,} turn{'s' * (limit > 1)}".lstrip()
    elif not reason and not state.shares[state.decider]:
        reason = f"after an illegal move by {player_name(state.decider)}"
    return f"Game over: {verdict}" + f", {reason}" * bool(reason)


def unpacked(game: GameT, state: StateT) -> tuple[GameT, StateT]:
    """Stand-ins whose state and setup are plain objects: Python takes some microseconds to find a record's field.

    They are shared between callers, so they are only to be read.
    """
    if "_unpacked" not in vars(game):
        twin = object.__new__(type(game))
        vars(twin).update(vars(game), setup=_fields(game.setup), _unpacked=twin)
        vars(game)["_unpacked"] = twin
    record: Any = state
    fields = record if isinstance(record, SimpleNamespace) else _state_from(record.tobytes(), record.dtype)
    return vars(game)["_unpacked"], cast(StateT, fields)


@lru_cache(64)  # a position is unpacked for its picture, and again for each of its choices
def _state_from(data: bytes, dtype: np.dtype[Any]) -> SimpleNamespace:
    fields = _fields(np.frombuffer(bytearray(data), dtype)[0])
    fields.phase = int(fields.phase)  # NumPy is very slow to compare its own integers with an enum's
    return fields


def _fields(record: Any) -> SimpleNamespace:
    return SimpleNamespace(**{name: np.void.__getitem__(record, name) for name in record.dtype.names})
