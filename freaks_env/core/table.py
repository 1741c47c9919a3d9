"""What lies beside a game's state while its rules run: the dice, and the events not yet collected."""

from typing import Annotated

from freaks_env.core.records import Doubles, Ints, Record

MAX_SCRIPTED_DICE = 256
MAX_EVENTS_PER_ACTION = 512
EVENT_WIDTH = 8  # kind, who sees it, whom it is about, and five values


class Table(Record):
    """The dice and the event log. Rules only pass it on, to `roll`, `below`, `shuffle`, `announce` and the like.

    Attributes:
        stream: The random stream of the game being played.
        scripted: How many entries of `script` are still to come.
        recording: Whether events are kept.
        event_count: How many rows of `events` are waiting.
        script: Results fixed by a test, last first.
        events: Those of the action being played.
    """

    stream: int
    scripted: int
    recording: bool
    event_count: int
    script: Annotated[Doubles, MAX_SCRIPTED_DICE]
    events: Annotated[Ints, MAX_EVENTS_PER_ACTION, EVENT_WIDTH]
