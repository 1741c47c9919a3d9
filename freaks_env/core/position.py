"""What every game's position as JSON begins with, and the pieces that a game builds its own from."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from freaks_env.core.state import MAX_PLAYERS
from freaks_env.core.validation import Model, Number, Whole, key_of

POSITION_VERSION = 1


def _player(name: str) -> str:
    if not re.fullmatch(f"player_[0-{MAX_PLAYERS - 1}]", key_of(name)):
        raise ValueError(f"{name!r:.60} is no player; write player_0, player_1 and so on")
    return key_of(name)


Player = Annotated[str, AfterValidator(_player), Field(examples=["player_0"])]


class Result(Model):
    """How a game ended."""

    shares: tuple[Annotated[Number, Field(ge=0, le=1)], ...] = Field(description="each player's share of the win")
    cut_off: bool = Field(False, description="whether `max_turns` ended it")


class BasePosition(Model):
    """What every position holds. A game's own `Position` subclasses this, and says what is in `players`."""

    format: Literal["freaks-position"] = Field("freaks-position", description="what this is")
    format_version: Whole = Field(POSITION_VERSION, description="1")
    game: str | None = Field(None, description="the game's name, with its version")
    options: dict[str, Any] = Field(default_factory=dict, description="those of its options that the position needs")
    turns: Whole = Field(0, ge=0, description="how many players' turns are complete")
    turn_player: Player = Field("player_0", description="whose turn it is")
    result: Result | None = Field(None, description="only for a game that is over")
    players: tuple[Any, ...] = Field(description="an entry for each seat, in order")

    def seat_of(self, player: str) -> int:
        """The seat of one of this position's players. Raises `ValueError` if there is no such seat."""
        if (seat := int(player.removeprefix("player_"))) >= len(self.players):
            raise ValueError(f"there is no {player} among {len(self.players)} players")
        return seat


@contextmanager
def reading(field: str, index: int | None = None) -> Iterator[None]:
    """Puts a field's name, and the place in it if it is a list, before any `ValueError` that is raised within."""
    try:
        yield
    except ValueError as error:
        entry = field if index is None else f"{field} #{index + 1}"
        raise _FieldError(f"{entry}{',' if isinstance(error, _FieldError) else ':'} {error}") from None


class _FieldError(ValueError):
    pass


def require(condition: object, field: str, cause: str) -> None:
    """Refuses a position, naming the field and the cause, unless the condition holds."""
    if not condition:
        raise _FieldError(f"{field}: {cause}")
