"""What the HTTP API's requests carry."""

from typing import Annotated, Any, Literal, NamedTuple

from fastapi import Query
from pydantic import BaseModel, BeforeValidator, ConfigDict, FailFast, Field, StrictBool

from freaks_env.batch_view import Chance
from freaks_env.checks import MAX_SEED
from freaks_env.core import MAX_PLAYERS
from freaks_experiments.play.live_game import LEFT_TO_THE_COMPUTER
from freaks_experiments.play.web.limits import MAX_STEPS, MAX_STEPS_SENT

_LARGEST_EXACT_FLOAT = 2**53 - 1


def as_integer(value: Any) -> Any:
    """JSON does not tell 69.0 from 69, and game engines send the first."""
    if not (isinstance(value, float) and value.is_integer()):
        return value
    if abs(value) > _LARGEST_EXACT_FLOAT:
        raise ValueError("a number this large loses digits when it has a point or an exponent; write it without")
    return int(value)


Layout = Literal["wide", "narrow", "none"]
You = Literal["always", "alone"]
Label = Annotated[str, Field(max_length=100)]
Seed = Annotated[int, Field(strict=True, ge=0, le=MAX_SEED), BeforeValidator(as_integer)]
Seat = Annotated[int, Field(strict=True, ge=0, lt=MAX_PLAYERS), BeforeValidator(as_integer)]
Action = Annotated[int, Field(strict=True, ge=LEFT_TO_THE_COMPUTER, lt=2**31), BeforeValidator(as_integer)]
Position = Annotated[dict[str, Any], Field(max_length=50)]
Steps = Annotated[int, Field(strict=True, ge=1, le=MAX_STEPS), BeforeValidator(as_integer)]


class RequestBody(BaseModel):
    """A request's body. A field that it does not know is refused."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class GameSetup(RequestBody):
    """A game with its options."""

    game: Label | None = Field(default=None, examples=["diaper_bird"])
    """A name from `GET /games`. It may be left out if the position names it."""
    options: dict[str, Any] = Field(default_factory=dict, max_length=50)
    """Those left out are the position's, or have their defaults."""
    content: dict[str, Any] | None = None
    """A whole content pack as data, in place of the game's own. It is never a path."""
    position: Position | None = None
    """Where play starts, if not at the beginning: see `GET /games/{name}/position-schema`."""


class NewTable(GameSetup):
    """A game to start."""

    players: Annotated[list[Label], FailFast()] = Field(
        min_length=2, max_length=MAX_PLAYERS, examples=[["human", "easy"]]
    )
    """For each seat, "human" or an agent's name. Their number sets `num_players`."""
    seed: Seed | None = None
    """Fixes the dice and the agents' play. If left out, the server draws one, and keeps it secret until the end."""
    chance: Chance = "sampled"
    """With "explicit", the people enter each roll and card, as a view's `draw` asks."""


class Change(RequestBody):
    """What every request that changes a game carries."""

    revision: Label
    """From the latest view. If the game has changed since, the answer is 409 and nothing is done."""
    seat: Seat | None = None
    """Who acts, and whose view is sent back. It may be left out unless several people play."""


class Play(Change):
    """A person's move."""

    actions: Annotated[list[Action], FailFast()] = Field(min_length=1, max_length=MAX_STEPS_SENT)
    """One action, or the steps of one choice, such as a whole trade. If any is refused, none is played."""
    advance: StrictBool = True
    """Whether the agents reply before the answer is sent. If not, `POST .../advance` lets them."""


class Advance(Change):
    """Lets agents play."""

    steps: Steps = MAX_STEPS
    """The most decisions to make. Play stops sooner when a person is due, the game ends, or some seconds pass."""
    stops_at_recap: StrictBool = False
    """Whether it also stops at a view with a `recap` that names a person."""


class Question(RequestBody):
    """Asks an agent for its move."""

    agent: Label = Field(examples=["heuristic"])
    """A name from `POST /agents`."""
    position: Position | None = None
    """What the deciding seat knows, with the game's name and options. Give this or `replay`."""
    content: dict[str, Any] | None = None
    """For a position: a whole content pack as data, in place of the game's own."""
    replay: dict[str, Any] | None = Field(None, examples=[{"game": "diaper_bird", "seed": 1, "actions": []}])
    """The game so far, as a replay file holds it. Only `game`, `seed` and `actions` are needed."""
    seed: Seed = 0
    """For the agent's own random choices, and for whatever a position leaves null."""


class Display(NamedTuple):
    """The query parameters of every request that is answered with a view.

    Attributes:
        layout: Of the picture.
        judge: The network whose estimates are shown.
        log_from: The first step whose log lines are wanted.
        you: When the viewer is called so.
        brief: Whether the picture is the only form of the position.
    """

    layout: Layout
    judge: str | None
    log_from: int | None
    you: You
    brief: bool


async def read_display(
    layout: Annotated[Layout, Query(description="The picture's: for a desk, for a phone, or no picture.")] = "wide",
    judge: Annotated[Label | None, Query(description="One of the view's `judges`; by default the seat's own.")] = None,
    log_from: Annotated[int | None, Query(ge=0, description="Gives the whole log from this step on.")] = None,
    you: Annotated[
        You, Query(description='With "alone", the viewer is "you" only if no other person plays.')
    ] = "always",
    brief: Annotated[bool, Query(description="Leaves `text` empty and `position` null, which saves time.")] = False,
) -> Display:
    """A request's `Display`. This is a coroutine so that FastAPI does not hand it to a thread."""
    return Display(layout, judge, log_from, you, brief)
