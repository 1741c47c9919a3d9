"""The options that every game takes."""

from typing import Literal

from pydantic import Field

from freaks_env.core.state import MAX_PLAYERS
from freaks_env.core.validation import Model, Whole

ObservationKind = Literal["features", "raw", "none"]


class BaseOptions(Model):
    """The options that every game takes. A game's own `Options` subclass this, with a bounded `Field` for each."""

    num_players: Whole = Field(2, ge=2, le=MAX_PLAYERS, description=f"2 to {MAX_PLAYERS}")
    max_turns: Whole = Field(
        1000, ge=1, le=1_000_000, description="the game is cut off and judged after this many players' turns"
    )
    observation: ObservationKind = Field(
        "features", description='"features" adds look-ahead to the position, "raw" has none, and "none" is empty'
    )
    reward_mode: Literal["win", "shaped"] = Field(
        "win", description='"win" pays at the end; "shaped" pays the same total along the way'
    )
    on_illegal: Literal["raise", "forfeit", "random"] = Field(
        "raise", description='"raise" an error, "forfeit" the game, or play a "random" legal action instead'
    )
