"""Version 1 of the HTTP API. Each route runs on a thread of its own, so that a slow agent holds up only its table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Semaphore
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Request, Response

from freaks_env import IllegalActionError, PositionError, UnknownGameError, load_game
from freaks_env.positions import position_schema
from freaks_env.registry import game_class
from freaks_experiments.play.web import catalogue, questions
from freaks_experiments.play.web.entries import AgentInfo, Collection, GameInfo, Recordings, TableSummary, Unreadable
from freaks_experiments.play.web.judging import curve_of, hint_of, review_of
from freaks_experiments.play.web.library import Library
from freaks_experiments.play.web.limits import MAX_LISTED, MAX_QUESTIONS, MAX_STEPS_SENT
from freaks_experiments.play.web.moves import move_of, outlook_of
from freaks_experiments.play.web.refusals import RefusalError
from freaks_experiments.play.web.requests import (
    Advance,
    Change,
    Display,
    GameSetup,
    Label,
    NewTable,
    Play,
    Question,
    read_display,
)
from freaks_experiments.play.web.responses import Curve, Move, Outlook, Problem, Review, View
from freaks_experiments.play.web.roster import Roster
from freaks_experiments.play.web.table import ServedTable
from freaks_experiments.play.web.tables import Tables
from freaks_experiments.play.web.views import check_display, view_of, wording_for
from freaks_experiments.replays import Replay

PREFIX = "/api/v1"

router = APIRouter(prefix=PREFIX, responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}})


@dataclass
class Server:
    """What the routes share.

    Attributes:
        roster: The agents that requests may name.
        library: The collections to watch.
        tables: The games.
        questions: A place for each posted position or replay that an agent may be working on.
    """

    roster: Roster
    library: Library
    tables: Tables
    questions: Semaphore = field(default_factory=lambda: Semaphore(MAX_QUESTIONS))


async def _server(request: Request) -> Server:
    server: Server = request.app.state.server
    return server


async def _raw_body(request: Request) -> bytes:
    return await request.body()


TheServer = Annotated[Server, Depends(_server)]


def _table(id: str, server: TheServer) -> ServedTable:
    return server.tables.get(id)


TheTable = Annotated[ServedTable, Depends(_table)]
TheDisplay = Annotated[Display, Depends(read_display)]
SeatQuery = Annotated[int | None, Query(ge=0, description="One of the view's `viewers`; by default the first.")]
_A_FILE: dict[str, Any] = {"content": {"application/json": {"schema": {"type": "object"}}}}


def _sent(view: View) -> Response:
    """The routes of every move find their table and write their answer themselves, which spares two threads' turns."""
    return Response(view.model_dump_json(), media_type="application/json")


@router.get("/games")
def list_games() -> list[GameInfo]:
    """The games, with their rules and options."""
    return catalogue.describe_games()


@router.get("/games/{name}/picture", response_class=Response, responses={200: {"content": {"image/svg+xml": {}}}})
def get_sample_picture(name: str) -> Response:
    """A picture of a game in progress, for a menu."""
    try:
        return Response(catalogue.sample_picture(game_class(name)), media_type="image/svg+xml")
    except UnknownGameError as error:
        raise RefusalError("not_found", str(error)) from None


@router.get("/games/{name}/position-schema")
def get_position_schema(name: str) -> dict[str, Any]:
    """The JSON Schema of a game's positions."""
    try:
        return position_schema(load_game(name))
    except (UnknownGameError, PositionError) as error:
        raise RefusalError("not_found", str(error)) from None


@router.post("/agents")
def list_agents(setup: GameSetup, server: TheServer) -> list[AgentInfo]:
    """The agents that can play a game with these options."""
    return server.roster.fitting(catalogue.load_setup(setup))


@router.post("/rules")
def list_rules(setup: GameSetup) -> list[str]:
    """The rules of a game with these options, a paragraph at a time."""
    return catalogue.rules_of(catalogue.load_setup(setup))


@router.get("/tables")
def list_tables(server: TheServer) -> list[TableSummary]:
    """The saved games, finished or not, the latest first."""
    return server.tables.summaries()


@router.post("/tables", status_code=201)
def start_game(new: NewTable, server: TheServer, display: TheDisplay) -> View:
    """Starts a game. If an agent is to begin, it waits for `advance`."""
    return _start(catalogue.first_position(new, server.roster), server, display)


def _start(replay: Replay, server: Server, display: Display) -> View:
    table = server.tables.prepare(replay)
    view = view_of(table, None, None, display)
    server.tables.start(table)
    return view


@router.get("/tables/{id}", response_model=View)
def get_view(
    id: str,
    server: TheServer,
    display: TheDisplay,
    seat: SeatQuery = None,
    step: Annotated[int | None, Query(ge=0, description="By default the latest.")] = None,
) -> Response:
    """Any position of a game in progress, a finished game or a recording, as one seat knows it."""
    return _sent(view_of(server.tables.get(id), seat, step, display))


@router.delete("/tables/{id}", status_code=204)
def close_table(id: str, server: TheServer) -> None:
    """Takes a saved game off the list. Its file moves to the folder `closed`."""
    server.tables.close(id)


@router.post("/tables/{id}/actions", response_model=View)
def play(id: str, move: Play, server: TheServer, display: TheDisplay) -> Response:
    """Plays a person's choice or a draw's outcome, and by default lets the agents reply."""

    def change(table: ServedTable, seat: int) -> None:
        try:
            table.play(seat, move.actions)
        except IllegalActionError as error:
            raise RefusalError("illegal_action", str(error)) from None
        if move.advance:
            table.advance()

    return _changed(server.tables.get(id), move, display, change)


@router.post("/tables/{id}/advance", response_model=View)
def advance(id: str, change: Advance, server: TheServer, display: TheDisplay) -> Response:
    """Lets the agents play. If none is due, nothing changes."""
    table = server.tables.get(id)
    seat = table.viewer(change.seat)
    check_display(table, display)
    with table.changing(change.revision):
        table.advance(change.steps, change.stops_at_recap)
        return _sent(view_of(table, seat, None, display))


@router.post("/tables/{id}/back", response_model=View)
def go_back(change: Change, table: TheTable, display: TheDisplay) -> Response:
    """Takes back the last step of a choice that is not complete."""
    return _changed(table, change, display, ServedTable.back)


@router.post("/tables/{id}/undo", response_model=View)
def undo(change: Change, table: TheTable, display: TheDisplay) -> Response:
    """Returns to the start of a person's latest choice or entered draw. With sampled chance, the end is final."""
    return _changed(table, change, display, ServedTable.undo)


def _changed(table: ServedTable, change: Change, display: Display, act: Callable[[ServedTable, int], None]) -> Response:
    seat = table.person(change.seat)
    check_display(table, display)
    with table.changing(change.revision):
        act(table, seat)
        return _sent(view_of(table, seat, None, display))


@router.post("/tables/{id}/resume", status_code=201)
def resume(table: TheTable, server: TheServer, display: TheDisplay) -> View:
    """Makes a new saved game of a posted replay that is unfinished."""
    if not table.can_resume:
        raise RefusalError("not_now", table.why_only_watched or "only a posted replay that is unfinished is resumed")
    return _start(table.listing.replay, server, display)


@router.get("/tables/{id}/rules")
def get_rules(table: TheTable) -> list[str]:
    """The rules with this game's options, a paragraph at a time."""
    return catalogue.rules_of(table.timeline.game)


@router.get("/tables/{id}/preview")
def get_preview(
    table: TheTable,
    display: TheDisplay,
    action: Annotated[list[int], Query(min_length=1, max_length=MAX_STEPS_SENT, description="One for each step.")],
    seat: SeatQuery = None,
) -> Outlook:
    """What the steps of one choice, such as a whole trade, would do; or why they would be refused."""
    with table.lock:
        person = table.deciding_person(seat)
        return outlook_of(table.timeline, action, wording_for(table, person, display))


@router.get("/tables/{id}/review")
def get_review(table: TheTable, display: TheDisplay, seat: SeatQuery = None) -> Review:
    """Each decision's loss and each draw's luck, in words for one seat. It takes a few seconds."""
    return review_of(table, wording_for(table, table.viewer(seat), display))


@router.get("/tables/{id}/hint")
def get_hint(table: TheTable, seat: SeatQuery = None, judge: Label | None = None) -> Move:
    """What the expert, or a `judge` that is named, would do for the person who must decide."""
    with table.lock:
        table.deciding_person(seat)
        return move_of(table.live.env, *hint_of(table, judge))


@router.get("/tables/{id}/chances")
def get_chances(table: TheTable, seat: SeatQuery = None, judge: Label | None = None) -> Curve:
    """A network's estimate of each player's chances at every step, from what one seat knew then."""
    return curve_of(table, seat, judge)


@router.get("/tables/{id}/replay", response_class=Response, responses={200: _A_FILE})
def get_replay(table: TheTable) -> Response:
    """The replay file of a game that is no longer on."""
    with table.lock:
        if not table.has_replay:
            raise RefusalError("secret", "a replay holds the seed, which is secret until the game ends")
        text = table.served_replay().to_json()
    headers = {"content-disposition": f'attachment; filename="{quote(table.id, safe="")}.json"'}
    return Response(text, media_type="application/json", headers=headers)


@router.get("/collections")
def list_collections(server: TheServer) -> list[Collection]:
    """The tournaments and folders of replays that there are to watch."""
    return server.library.describe()


@router.get("/unreadable")
def list_unreadable(server: TheServer) -> list[Unreadable]:
    """The saves, replays and tournaments that the lists leave out, each with the cause."""
    return [*server.tables.unreadable(), *server.library.unreadable()]


@router.get("/collections/{id}")
def list_recordings(
    id: str,
    server: TheServer,
    start: Annotated[int, Query(ge=0, description="The `next` of the page before.")] = 0,
    limit: Annotated[int, Query(ge=1, le=MAX_LISTED)] = 50,
    loser: Annotated[Label | None, Query(description="Only the games that this agent lost.")] = None,
) -> Recordings:
    """A page of a collection's games."""
    return server.library.source(id).page(start, limit, loser)


@router.post("/replays", status_code=201, openapi_extra={"requestBody": {"required": True, **_A_FILE}})
def post_replay(file: Annotated[bytes, Depends(_raw_body)], server: TheServer, display: TheDisplay) -> View:
    """Makes a table at which to watch a replay. The body is its file."""
    return view_of(server.tables.add_posted(Replay.from_json(file)), None, None, display)


@router.post("/move")
def ask_agent(question: Question, server: TheServer) -> Move:
    """An agent's move for whoever must decide in a position, or at the end of a replay. The server keeps nothing."""
    if not server.questions.acquire(blocking=False):
        raise RefusalError("too_many", f"agents are at work on {MAX_QUESTIONS} posted games, the limit; ask again")
    try:
        return questions.answer(question, server.roster)
    finally:
        server.questions.release()
