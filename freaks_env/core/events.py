"""Events: what the rules announce as they run. Transcripts, replays and referees read them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from numba import types

from freaks_env._engine.instructions import instruction
from freaks_env.core.compiler import inline_rule
from freaks_env.core.table import EVENT_WIDTH, MAX_EVENTS_PER_ACTION, Table

EVERYONE = -1
NOBODY = -1

EventFields = Mapping[IntEnum, tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened, such as `Event("roll", player=0, values={"die": 3})`.

    Attributes:
        kind: One of the game's kinds of event, in lower case.
        player: The seat that it is about, if any.
        values: Its numbers by name. `event["die"]` reads one.
        seen_by: The one seat that sees it, or None if it is public.
    """

    kind: str
    player: int | None
    values: dict[str, int]
    seen_by: int | None = None

    def __getitem__(self, field: str) -> int:
        return self.values[field]

    def is_visible_to(self, seat: int | None) -> bool:
        """Whether that seat sees it. None is a spectator, who sees everything."""
        return seat is None or self.seen_by in (None, seat)


def _record(table: Table, kind: int, seen_by: int, player: int, a: int, b: int, c: int, d: int, e: int) -> None:
    assert table.event_count < MAX_EVENTS_PER_ACTION, "one action set off too many events"
    row = table.events[table.event_count]
    row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7] = kind, seen_by, player, a, b, c, d, e
    table.event_count += 1


@instruction(
    _record, lambda table, kind, seen_by, player, a, b, c, d, e: types.none(table, *[types.int64] * EVENT_WIDTH)
)
def _record_as_int64(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """As a rule, it would be compiled again for every mix of integer types that a game announces."""
    return context.compile_internal(builder, _record, signature, values)


@inline_rule
def announce(
    table: Table, kind: IntEnum, player: int, a: int = 0, b: int = 0, c: int = 0, d: int = 0, e: int = 0
) -> None:
    """Emits a public event about `player` (or `NOBODY`), with the values that the game names for its kind."""
    if table.recording:
        _record(table, kind.value, EVERYONE, player, a, b, c, d, e)


@inline_rule
def whisper(
    table: Table, kind: IntEnum, player: int, a: int = 0, b: int = 0, c: int = 0, d: int = 0, e: int = 0
) -> None:
    """Emits an event that `player` alone sees."""
    if table.recording:
        _record(table, kind.value, player, player, a, b, c, d, e)


def decode_event(row: list[int], kinds: Mapping[int, tuple[str, tuple[str, ...]]]) -> Event:
    """An `Event` from a row of a log, given each kind's name and the names of its values."""
    kind, seen_by, player, *values = row
    name, fields = kinds[kind]
    return Event(
        name,
        None if player == NOBODY else player,
        dict(zip(fields, values, strict=False)),
        None if seen_by == EVERYONE else seen_by,
    )
