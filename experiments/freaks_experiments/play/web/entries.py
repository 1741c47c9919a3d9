"""The entries of the HTTP API's lists: of games, agents, saves and what there is to watch."""

from typing import Any, Literal

from freaks_experiments.play.web.responses import ResponseBody, Status


class GameInfo(ResponseBody):
    """One game."""

    name: str
    """As requests name it."""
    title: str
    """As people name it."""
    rules: list[str]
    """The rules with the default options, a paragraph at a time."""
    player_counts: list[int]
    """How many may play."""
    options: dict[str, Any]
    """A JSON Schema of its options. It leaves out `num_players`, and those that matter only in training."""
    option_names: dict[str, list[str]]
    """For each option that takes names from the game's pack, those that it may take."""


class AgentInfo(ResponseBody):
    """An agent that can play a game."""

    name: str
    """As requests name it."""
    kind: Literal["level", "built-in", "named"]
    """A level for people, another agent of the suite, or one named when the server was started."""
    is_network: bool
    """Whether it can be the `judge` of a view."""
    is_default: bool
    """Whether it is the one to offer first."""


class TableSummary(ResponseBody):
    """A game in the folder of saves."""

    id: str
    """The table's name in addresses."""
    game: str
    """The game's name."""
    title: str
    """The game's title."""
    players: list[str]
    """For each seat, "human" or an agent's name."""
    status: Status
    """As in a view."""
    steps: int
    """How many actions have been played."""
    saved_at: float
    """When it last changed, in seconds since 1970."""


class Unreadable(ResponseBody):
    """A file or a tournament that the lists leave out."""

    collection: str | None
    """The id of the collection that it is, or is in. Null for the folder of saves."""
    detail: str
    """Its name, and what is wrong with it."""


class Collection(ResponseBody):
    """A tournament, or a folder of replays, that was named when the server was started."""

    id: str
    """Its name in addresses."""
    name: str
    """Its folder's or file's name."""
    kind: Literal["tournament", "replays"]
    """What it is."""
    games: int
    """How many games it holds."""
    agents: list[str]
    """Who plays in them."""


class Recording(ResponseBody):
    """One game of a collection."""

    id: str
    """Watch it at `GET /tables/{id}`."""
    name: str
    """Its file's name, or its number in the tournament."""
    game: str
    """The game's name."""
    players: list[str]
    """By seat, if they are known."""
    steps: int
    """How many actions it has."""
    result: list[float] | None
    """Each seat's share of the win, for a tournament's game."""


class Recordings(ResponseBody):
    """One page of a collection's games."""

    games: list[Recording]
    """In order."""
    next: int | None
    """The `start` of the next page, or null after the last."""
