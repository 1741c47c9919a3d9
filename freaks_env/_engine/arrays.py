"""All the memory of a batch. Released pickles hold the bytes of these records, so new fields go at the end."""

from typing import Annotated, NamedTuple

from freaks_env.core.records import Bytes, Doubles, Flags, Floats, Ints, Longs, Record, Records
from freaks_env.core.state import MAX_PLAYERS

RAISE, FORFEIT, SUBSTITUTE = range(3)
ON_ILLEGAL = {"raise": RAISE, "forfeit": FORFEIT, "random": SUBSTITUTE}

# Random streams that come from one seed, kept apart.
DICE, SUBSTITUTES, SECRETS = range(3)


class Slot(Record):
    """What is kept for each game, beside its state."""

    stream: int
    seed: int
    episode: int
    paid: Annotated[Doubles, MAX_PLAYERS]  # shaped rewards so far


class Settings(Record):
    seed: int
    shaped: bool
    on_illegal: int
    restarts: bool  # a finished game restarts in the same step
    logged: int  # the last call's events, counting any that the log had no room for


class Arrays(NamedTuple):
    """Kernels work on these in place. From `settings` on they lie in one block, in this order."""

    setups: Records
    log: Ints  # each row is a slot and an event
    settings: Records
    tables: Records  # one for each thread
    states: Records
    slots: Records
    legal: Records
    game_ids: Longs
    event_starts: Longs  # where in the log each slot's game began, if it began in the last call
    finals: Records  # the last position of each slot's previous game
    observation: Floats
    action_mask: Bytes
    current_player: Longs
    rewards: Floats
    terminated: Flags
    truncated: Flags
    rows: Longs  # the slots to work on, and beside it the action for each
    actions: Longs
    control: Longs  # how the threads share the work


OUTPUTS = ("observation", "action_mask", "current_player", "rewards", "terminated", "truncated")
