"""A position of Creepy Freaks as JSON. Nothing in it is secret."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from freaks_env.core import PLAYING, BasePosition, Model, Name, Whole, index_of, one_of, reading, require
from freaks_env.games.creepy_freaks.actions import MEMBER_LETTERS
from freaks_env.games.creepy_freaks.board import turned
from freaks_env.games.creepy_freaks.content import CreepyFreaksGame
from freaks_env.games.creepy_freaks.rules import victims_from
from freaks_env.games.creepy_freaks.state import COPY, EMPTY, GONE, MAX_DIAL, MAX_TEAM, WAITING, Phase, State
from freaks_env.games.creepy_freaks.text import square_name

_SQUARES = {"waiting": WAITING, "gone": GONE} | {square_name(square): square for square in range(64)}
_SQUARE_NAMES = {square: name for name, square in _SQUARES.items()}
_PHASES = Literal["pick_to_place", "place", "pick_to_move", "move", "copy"]
_WITH_A_CHOSEN_FIGURE = (Phase.PLACE, Phase.MOVE, Phase.COPY)


class Figure(Model):
    """One member of a team."""

    name: Name = Field(description="as in the pack")
    square: Annotated[str, one_of(_SQUARES, "square")] = Field(
        description='"a1" to "h8", from the left corner of player_0; or "waiting" to be placed, or "gone"'
    )
    clicks_left: Whole | None = Field(
        None, ge=0, le=MAX_DIAL, description="until it freaks out; by default its whole dial, or 0 if it is gone"
    )


class Team(Model):
    """One player."""

    figures: tuple[Figure, ...] = Field(
        max_length=MAX_TEAM, description="from figure A on; any that are left out at the end are gone"
    )


class Position(BasePosition):
    """A position of Creepy Freaks."""

    players: tuple[Team, ...] = Field(description="each seat's team")
    phase: _PHASES | None = Field(None, description="the decision that is due; by default, to pick a figure")
    die: Whole | None = Field(None, ge=1, le=6, description="this turn's roll; null is rolled from the seed")
    chosen: Annotated[str, one_of(MEMBER_LETTERS, "figure")] | None = Field(
        None, description='the letter of the figure that is to be placed, to move or to copy, such as "B"'
    )


def write(game: CreepyFreaksGame, state: State) -> dict[str, Any]:
    """The fields that are the game's own."""
    size, data = game.options.team_size, dict[str, Any]()
    if state.status == PLAYING:
        data["phase"] = game.phase_name(state)
        if state.phase >= Phase.PICK_TO_MOVE:
            data["die"] = int(state.die)
        if state.phase in _WITH_A_CHOSEN_FIGURE:
            data["chosen"] = MEMBER_LETTERS[state.chosen % size]
    figures = [
        {"name": kind.name, "square": _SQUARE_NAMES[square], "clicks_left": kind.clicks - clicks}
        for kind, square, clicks in zip(
            (game.pack.figures[kind] for kind in state.kind[: game.num_players * size].tolist()),
            state.square.tolist(),
            state.clicks.tolist(),
            strict=False,
        )
    ]
    return data | {"players": [{"figures": figures[first : first + size]} for first in range(0, len(figures), size)]}


def read(game: CreepyFreaksGame, position: Position, state: State, rng: np.random.Generator) -> None:
    """Writes the position into a state that holds only whose turn it is."""
    _read_teams(game, position, state)
    squares = state.square[: game.num_players * game.options.team_size].reshape(game.num_players, -1)
    state.placed = int((squares != WAITING).sum())
    is_placing = state.placed < squares.size
    state.phase = Phase[position.phase.upper()] if position.phase else Phase(0 if is_placing else Phase.PICK_TO_MOVE)
    require(
        is_placing == (state.phase <= Phase.PLACE), "phase", "figures are placed for just as long as any is waiting"
    )
    if is_placing:
        require(position.die is None, "die", "is not rolled until every figure is placed")
        _check_placing(game, state, squares)
    else:
        _check_teams(game, state, squares)
        if state.status == PLAYING:
            state.die = position.die or int(rng.integers(1, 7))
    _read_chosen(game, position, state)


def _read_teams(game: CreepyFreaksGame, position: Position, state: State) -> None:
    names, size = [kind.name for kind in game.pack.figures], game.options.team_size
    bars, edges = game.setup.bars.tolist(), game.setup.edge.tolist()
    board, held, rows = [EMPTY] * 64, [0] * game.num_players, list[tuple[int, int, int, int]]()
    for seat, team in enumerate(position.players):
        with reading("players", seat):
            for member, (kind, square, clicks) in enumerate(_members(game, team, names)):
                rows.append((kind, square, clicks, turned(bars[kind], 2 * edges[seat])))
                if square >= 0:
                    cause = f"two figures are on {_SQUARE_NAMES[square]}"
                    require(board[square] == EMPTY, f"figures #{member + 1}, square", cause)
                    board[square], held[seat] = seat * size + member, held[seat] | 1 << square
    count = len(rows)
    state.kind[:count], state.square[:count], state.clicks[:count], state.bars[:count] = zip(*rows, strict=True)
    squares = np.array([*held, sum(held)], np.uint64).view(np.int64)  # h8 is the sign bit
    state.board[:], state.held[: len(held)], state.occupied = board, squares[:-1], squares[-1]


def _members(game: CreepyFreaksGame, team: Team, names: list[str]) -> list[tuple[int, int, int]]:
    """Each one's kind, square and clicks."""
    size, kinds, members = game.options.team_size, game.pack.figures, []
    require(len(team.figures) <= size, "figures", f"lists {len(team.figures)}, and team_size is {size}")
    for member, figure in enumerate(team.figures):
        with reading("figures", member):
            kind = index_of(figure.name, names, "figure")
            members.append((kind, _SQUARES[figure.square], _clicks(figure, kinds[kind].clicks)))
    leaders = sum(kinds[kind].is_leader for kind, _, _ in members)
    while len(members) < size:
        kind = int(game.setup.monsters[0] if leaders else game.setup.leaders[0])
        members.append((kind, GONE, kinds[kind].clicks))
        leaders += kinds[kind].is_leader
    require(leaders == 1, "figures", f"a team has exactly one leader, not {leaders}")
    return members


def _clicks(figure: Figure, dial: int) -> int:
    square = _SQUARES[figure.square]
    left = (0 if square == GONE else dial) if figure.clicks_left is None else figure.clicks_left
    require(left <= dial, "clicks_left", f"is {left}, and the whole dial has {dial}")
    require(left or square == GONE, "clicks_left", "is 0, so the figure would be gone")
    require(left == dial or square != WAITING, "clicks_left", "a waiting figure has its whole dial")
    return dial - left


def _check_placing(game: CreepyFreaksGame, state: State, squares: Any) -> None:
    require(state.turns == 0, "turns", "no turn is played while a figure is waiting")
    require(GONE not in squares and not state.clicks.any(), "players", "nobody is scared while a figure is waiting")
    rounds, next_seat = divmod(int(state.placed), game.num_players)
    require(state.turn_player == next_seat, "turn_player", f"figures are placed in turn, so it is player_{next_seat}")
    for seat, own in enumerate(squares):
        placed, home = set(own[own >= 0].tolist()), game.setup.home[game.setup.edge[seat]].tolist()
        back, second = (home[:8], home[8:]) if game.num_players == 2 else (home[2:6], home[11:13])
        with reading("players", seat):
            require(len(placed) == rounds + (seat < next_seat), "figures", "figures are placed in turn, one at a time")
            is_home = placed <= set(back) or set(back) <= placed <= {*back, *second}
            require(is_home, "figures", "they are placed on their own back row until that is full")


def _check_teams(game: CreepyFreaksGame, state: State, squares: Any) -> None:
    counts = (squares >= 0).sum(axis=1)
    state.is_out[: game.num_players] = counts == 0
    has_clicks = (state.clicks < game.setup.dial_length[state.kind])[: squares.size].reshape(squares.shape)
    unscared = (has_clicks & (squares == GONE)).sum(axis=1).tolist()
    for seat, count in enumerate(counts.tolist()):
        field = f"players #{seat + 1}, figures"
        require(count != 1, field, "a figure that is left alone runs away")
        require(unscared[seat] <= (count == 0), field, "only the last of a team is gone with clicks left")
    if state.status == PLAYING:
        require(counts[state.turn_player], "turn_player", "has no figure on the board")
        is_won = 0 in counts and (game.options.knockout_wins or (counts == counts.max()).sum() == 1)
        require(not is_won, "result", "is missing, though a team is out and another has won")


def _read_chosen(game: CreepyFreaksGame, position: Position, state: State) -> None:
    is_needed = state.phase in _WITH_A_CHOSEN_FIGURE
    require(
        is_needed == bool(position.chosen), "chosen", 'goes with the phases "place", "move" and "copy", and no other'
    )
    if position.chosen:
        member = MEMBER_LETTERS.index(position.chosen)
        require(member < game.options.team_size, "chosen", f"a team has no figure {position.chosen}")
        figure = state.chosen = state.turn_player * game.options.team_size + member
        square = int(state.square[figure])
        require(
            square == WAITING if state.phase == Phase.PLACE else square >= 0, "chosen", f"is {_SQUARE_NAMES[square]}"
        )
        if state.phase == Phase.COPY:
            copies = game.setup.scare_type[state.kind[figure]] == COPY
            is_scaring = copies and victims_from(state, game.setup, figure, state.turn_player, square)
            require(is_scaring, "chosen", "only a Copy figure that points at an opponent picks a scare to copy")
