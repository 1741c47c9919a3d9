"""What lies beside a game's state while its rules run: the dice, and the events not yet collected."""

from typing import Annotated

from freaks_env.core.records import Doubles, Ints, Record

MAX_SCRIPTED_DICE = 256
MAX_EVENTS_PER_ACTION = 512
EVENT_WIDTH = 8  # kind, who sees it, whom it is about, and five values


class Table(Record):
    stream: int  # the random stream of the game being played
    scripted: int  # how many entries of `script` are still to come, last first
    recording: bool
    event_count: int
    script: Annotated[Doubles, MAX_SCRIPTED_DICE]
    events: Annotated[Ints, MAX_EVENTS_PER_ACTION, EVENT_WIDTH]
