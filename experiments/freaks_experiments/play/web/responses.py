"""The bodies of the HTTP API's responses about one game; `entries` has the lists'.

Every string is plain text, except a picture.
"""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Status = Literal["person", "agent", "over", "recording"]


class ResponseBody(BaseModel):
    """A response's body."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class Problem(ResponseBody):
    """Why a request was refused."""

    detail: str
    """The cause, as a sentence for a person."""
    code: str
    """The kind of cause, for a program: docs/http-api.md lists them."""


class Player(ResponseBody):
    """Who holds a seat."""

    name: str
    """What the picture and the log call this seat when it is not "you"."""
    agent: str | None
    """The agent's name; "human" for a person; null if a replay does not say."""
    colour: str
    """The seat's colour in the picture, where its tokens also bear its number."""
    is_out: bool
    """Whether it has been knocked out."""


class Choice(ResponseBody):
    """A legal action."""

    action: int
    """The number to send."""
    label: str
    """What it does here."""
    preview: str
    """More on what would follow, or nothing if the label says all."""
    forced: list[str] = []
    """The later steps of this choice that have no alternative. Sending the action plays them too."""


class Outlook(ResponseBody):
    """What the steps of one choice would do."""

    preview: str
    """As for a choice, of the last step."""
    refusal: str | None
    """Why they cannot be played, if they cannot."""


class FormItem(ResponseBody):
    """One step that a form may send."""

    action: int
    """The number to send."""
    label: str
    """What it adds."""
    note: str
    """More about it, or nothing."""


class FormGroup(ResponseBody):
    """Some of a form's steps, under a heading."""

    title: str
    """The heading."""
    items: list[FormItem]
    """The steps."""


class Form(ResponseBody):
    """A choice of several steps, such as a trade. Send `[opening, any items of groups..., one item of ending]`."""

    opening: int
    """The action among the view's choices that begins it."""
    title: str
    """What it is."""
    groups: list[FormGroup]
    """Steps of which any number may be sent."""
    ending: FormGroup
    """Steps of which exactly one is sent, last."""
    default_ending: int
    """The action of `ending` to offer first."""


class LogLine(ResponseBody):
    """Something that the viewer saw happen."""

    step: int
    """The first step at which it had happened."""
    seat: int | None
    """Whom it is about."""
    text: str
    """A sentence, which calls the viewer "you"."""
    is_event: bool
    """False for a line that only sums up: a recap, or the game's ending."""


class Recap(ResponseBody):
    """A result that the last step ran past, such as a challenge's. Show it before the position."""

    text: str
    """A sentence on it."""
    svg: str | None
    """Its picture. Null with `layout=none`."""
    names_a_person: bool
    """Whether a person took part in it."""


class Likely(ResponseBody):
    """An action, with the probability that a network gives it."""

    action: int
    """Its number."""
    label: str
    """What it does here."""
    probability: float
    """From 0 to 1."""


class Draw(ResponseBody):
    """A roll or a card that is due, at a table with explicit chance. The view's `prompt` asks for it."""

    kind: str
    """One of the game's kinds of draw, such as "card"."""
    seat: int | None
    """Whom it is about."""
    is_secret: bool
    """Whether only that seat may see the outcome."""
    sets_up: bool
    """Whether the game is still being set up, so that there is no position to show."""


class View(ResponseBody):
    """One position of a table, as one seat knows it."""

    id: str
    """The table's name in addresses."""
    revision: str
    """Changes whenever the game does. Send it with the next change."""
    origin: str
    """Where the game is kept, in words: its file's name, or its tournament and number."""
    game: str
    """The game's name, as in `GET /games`."""
    title: str
    """The game's title."""
    players: list[Player]
    """By seat."""
    status: Status
    """Of the table, whatever the step: a `person` or an `agent` is due, it is `over`, or it is a `recording`."""
    why_only_watched: str | None
    """For a `recording` of an unfinished game: why it cannot be played on."""
    can_resume: bool
    """Whether it is a posted replay that `resume` can make a game of."""
    seat: int | None
    """Whose view this is. Null is a spectator, who sees every secret."""
    viewers: list[int | None]
    """The seats whose views may be asked for."""
    has_replay: bool
    """Whether the replay may be downloaded. It holds the seed, so not while the game is on."""
    has_secrets: bool
    """Whether people who share a screen should look away from each other's views."""
    step: int
    """How many actions led to this position."""
    steps: int
    """How many have been played in all."""
    decider: int | None
    """The seat that must decide here, or the person who enters the draw. Null once the game has ended."""
    draw: Draw | None
    """The draw that is due here, if any."""
    position: dict[str, Any] | None
    """What the viewer knows of the position, as data. Null at a draw, or if the game cannot write its positions."""
    prompt: str
    """Who must do what, or who has won and why."""
    recap: Recap | None
    """Of the step that led here."""
    notes: list[str]
    """What is pending, such as a bid or a debt."""
    svg: str | None
    """The picture, with click targets whose `data-actions` name choices. Null with `layout=none`."""
    text: str
    """The position as text, for a fixed-width font."""
    choices: list[Choice]
    """The legal actions, if the viewer is a person who must decide here and now; otherwise none.

    At a draw they are its outcomes, with any that a secret rules out, and last -1, which leaves it to the computer.
    """
    forms: list[Form]
    """For those of the choices that begin something to be put together in one go."""
    can_go_back: bool
    """Whether the viewer has begun a choice of several steps, and may take back the last."""
    last_step: int | None
    """If so, the action that `back` would take back."""
    instead: list[Choice]
    """If that began a new kind of step: the beginnings that were on offer, itself too. The picture may show them."""
    can_undo: bool
    """Whether the viewer may return to their previous choice."""
    undo_seat: int | None
    """The person who moved last, if that can be undone. An `undo` for this seat takes back no other person's move."""
    log: list[LogLine]
    """What the viewer saw up to this step: the latest lines, or all from the step `log_from`."""
    log_omitted: int
    """How many earlier lines there are."""
    result: list[float] | None
    """Each seat's share of the win, if the game has ended here."""
    forfeit: str | None
    """Who forfeited, if the game ended so here. Only a posted replay also says why."""
    judge: str | None
    """The network behind `chances` and `likeliest`. Null if none fits this game."""
    judges: list[str]
    """Every network that fits."""
    chances: list[float] | None
    """Each seat's expected share of the win, from what the viewer knows. A spectator gets the decider's estimate."""
    likeliest: list[Likely]
    """For one who watches: the judge's likeliest choices here, and the one played. None for another seat's decision."""
    played: int | None
    """The action that was played here, on the same terms as `likeliest`."""
    played_label: str | None
    """What that action did."""
    reasoning: str | None
    """What a language model wrote for that action. It is the model's own text, with line breaks."""


class Curve(ResponseBody):
    """A network's estimate of each player's chances over a game."""

    judge: str | None
    """The network. If none fits, this is null and the lists are empty."""
    steps: list[int]
    """Every step at which no draw is due, or evenly spaced ones of a long game."""
    chances: list[list[float]]
    """For each of those steps, as in a view."""


class ReviewedChoice(ResponseBody):
    """A decision that cost its player something."""

    step: int
    """Where it was begun."""
    seat: int
    """Who made it."""
    loss: float
    """The share of the win that it gave up."""
    better: str
    """The better choice, in words."""
    text: str
    """All of this in words."""


class ReviewedDraw(ResponseBody):
    """What chance brought after one action."""

    step: int
    """The first step that shows it."""
    luck: list[float]
    """The share of the win that it brought each seat, beyond what was to be expected."""
    text: str
    """What happened."""


class ReviewedSeat(ResponseBody):
    """One player's game."""

    loss: float
    """The sum over their decisions."""
    luck: float
    """The sum over the draws."""
    luck_text: str
    """How the dice treated them, in a sentence."""
    worst: list[ReviewedChoice]
    """Up to three of their decisions, the costliest first."""


class Review(ResponseBody):
    """A game's result, split into each decision's loss and each draw's luck."""

    judge: str
    """Whose estimates it rests on."""
    seats: list[ReviewedSeat]
    """By seat."""
    decisions: list[ReviewedChoice]
    """In order of play, without those that cost nothing."""
    draws: list[ReviewedDraw]
    """In order of play."""


class Move(ResponseBody):
    """What an agent would do."""

    agent: str
    """Which agent."""
    seat: int
    """The seat that must decide."""
    action: int
    """Its choice."""
    label: str
    """What that does."""
    choices: list[Choice]
    """All that it chose from."""
    then: list[Choice]
    """In a hint that only begins a choice of several steps: the rest of them, as the agent would make it."""
    position: dict[str, Any] | None
    """What the seat knew when it chose, with all that a posted position left to a default or to the seed."""
