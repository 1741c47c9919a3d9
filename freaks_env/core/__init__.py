"""The kit for writing a game or a compiled agent. All of it comes by one import: `from freaks_env.core import ...`.

| to | use |
| --- | --- |
| tie a game together | `Game`, `Rules`, `BaseOptions`, `BasePack`, `Part` |
| declare its state | `Record`, `BaseState`, `BaseSetup`, and the array types `Ints`, `Longs`, `Bytes`, `Floats` |
| write its rules | `rule`, `allow`, `roll`, `below`, `shuffle`, `announce`, `whisper`, `put`, `finish_with_winner` |
| check what people type | `Model`, `Whole`, `Name`, `Dollars`, `one_of` |

docs/adding-a-game.md walks through a whole game.
"""

from freaks_env.core.compiler import Kernel, inline_rule, rule
from freaks_env.core.content import BasePack, load_pack
from freaks_env.core.dice import (
    any_of,
    below,
    by_weight,
    happens,
    is_explicit,
    lay_face_down,
    other_than,
    roll,
    shuffle,
    turn_up,
    uniform,
)
from freaks_env.core.draws import CHANCE_NAME, DrawKind
from freaks_env.core.events import NOBODY, Event, EventFields, announce, whisper
from freaks_env.core.forms import Form, FormGroup, FormItem
from freaks_env.core.game import AnyGame, Game, RawRules, Rules, headline, player_name
from freaks_env.core.intrinsics import (
    CACHE_LINE,
    count_bits,
    highest_bit,
    lowest_bit,
    nth_bit,
    only,
    prepare_to_write,
    without_lowest_bit,
)
from freaks_env.core.layout import Layout, Part, Things, put, put_all
from freaks_env.core.legal import (
    MAX_ACTIONS,
    NO_CHOICE,
    Legal,
    allow,
    allow_each,
    allow_if,
    clear,
    count_allowed,
    is_allowed,
    nth_allowed,
)
from freaks_env.core.options import BaseOptions, ObservationKind
from freaks_env.core.position import BasePosition, Player, reading, require
from freaks_env.core.random_play import draw_random_actions, random_action
from freaks_env.core.records import Bytes, Doubles, Flags, Floats, Ints, Longs, Record, Records, dtype_of, new_records
from freaks_env.core.rewards import reward_for, share_estimator
from freaks_env.core.state import (
    FINISHED,
    MAX_PLAYERS,
    PLAYING,
    TRUNCATED,
    BaseSetup,
    BaseState,
    finish_in_proportion,
    finish_with_leaders,
    finish_with_winner,
    next_player,
    players_left,
    seat_after,
    seats_between,
    turns_left,
)
from freaks_env.core.streams import derive_seed
from freaks_env.core.table import Table
from freaks_env.core.validation import (
    Dollars,
    Model,
    Name,
    Number,
    Whole,
    index_of,
    key_of,
    one_of,
    require_distinct,
    tidy,
    validate,
)

__all__ = [
    "CACHE_LINE",
    "CHANCE_NAME",
    "FINISHED",
    "MAX_ACTIONS",
    "MAX_PLAYERS",
    "NOBODY",
    "NO_CHOICE",
    "PLAYING",
    "TRUNCATED",
    "AnyGame",
    "BaseOptions",
    "BasePack",
    "BasePosition",
    "BaseSetup",
    "BaseState",
    "Bytes",
    "Dollars",
    "Doubles",
    "DrawKind",
    "Event",
    "EventFields",
    "Flags",
    "Floats",
    "Form",
    "FormGroup",
    "FormItem",
    "Game",
    "Ints",
    "Kernel",
    "Layout",
    "Legal",
    "Longs",
    "Model",
    "Name",
    "Number",
    "ObservationKind",
    "Part",
    "Player",
    "RawRules",
    "Record",
    "Records",
    "Rules",
    "Table",
    "Things",
    "Whole",
    "allow",
    "allow_each",
    "allow_if",
    "announce",
    "any_of",
    "below",
    "by_weight",
    "clear",
    "count_allowed",
    "count_bits",
    "derive_seed",
    "draw_random_actions",
    "dtype_of",
    "finish_in_proportion",
    "finish_with_leaders",
    "finish_with_winner",
    "happens",
    "headline",
    "highest_bit",
    "index_of",
    "inline_rule",
    "is_allowed",
    "is_explicit",
    "key_of",
    "lay_face_down",
    "load_pack",
    "lowest_bit",
    "new_records",
    "next_player",
    "nth_allowed",
    "nth_bit",
    "one_of",
    "only",
    "other_than",
    "player_name",
    "players_left",
    "prepare_to_write",
    "put",
    "put_all",
    "random_action",
    "reading",
    "require",
    "require_distinct",
    "reward_for",
    "roll",
    "rule",
    "seat_after",
    "seats_between",
    "share_estimator",
    "shuffle",
    "tidy",
    "turn_up",
    "turns_left",
    "uniform",
    "validate",
    "whisper",
    "without_lowest_bit",
]
