"""What lies beside a game's state while its rules run: the dice, and the events not yet collected."""

from typing import Annotated

from freaks_env.core.draws import DrawRecord
from freaks_env.core.records import Doubles, Ints, Longs, Record

MAX_SCRIPTED_DICE = 256
EXPLICIT = -1
MAX_EVENTS_PER_ACTION = 512
EVENT_WIDTH = 8  # kind, who sees it, whom it is about, and five values


class Table(Record):
    """The dice and the event log. Rules only pass it on, to `roll`, `below`, `shuffle`, `announce` and the like.

    Attributes:
        stream: The random stream of the game being played.
        scripted: How many entries of `script` are still to come; or `EXPLICIT`, while chance is.
        recording: Whether events are kept.
        event_count: How many rows of `events` are waiting.
        script: Results fixed by a test, last first; or the outcomes supplied for this step, in order.
        events: Those of the action being played.
        outcomes_supplied: With explicit chance, how many `script` holds.
        outcomes_used: How many of those the step has drawn.
        has_stopped: 1 once the step has stopped for want of another.
        draw: The draw that it stopped at.
    """

    stream: int
    scripted: int
    recording: bool
    event_count: int
    script: Annotated[Doubles, MAX_SCRIPTED_DICE]
    events: Annotated[Ints, MAX_EVENTS_PER_ACTION, EVENT_WIDTH]
    outcomes_supplied: int
    outcomes_used: int
    has_stopped: Annotated[Longs, 1]
    draw: DrawRecord
