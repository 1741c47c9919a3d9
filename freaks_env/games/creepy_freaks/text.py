"""Creepy Freaks in words."""

from freaks_env.core import PLAYING, TRUNCATED, Event, headline, player_name
from freaks_env.games.creepy_freaks.actions import COPY_TYPE, MEMBER_LETTERS, PICK, PLACE
from freaks_env.games.creepy_freaks.content import CreepyFreaksGame
from freaks_env.games.creepy_freaks.rules import destination_of, figure_count, home_square, victims_from
from freaks_env.games.creepy_freaks.state import EMPTY, GONE, SCARE_TYPES, WAITING, Phase, State
from freaks_env.showing import ending, unpacked, winners

_ARROWS = "↑↗→↘↓↙←↖"
_EDGES = ("bottom", "left", "top", "right")


def square_name(square: int) -> str:
    """As in chess, from a1 in seat 0's left corner to h8."""
    return f"{'abcdefgh'[square % 8]}{square // 8 + 1}"


def squares_in(squares: int) -> list[int]:
    """The members of a set of squares."""
    found, rest = [], int(squares) % 2**64
    while rest:
        found.append((rest & -rest).bit_length() - 1)
        rest &= rest - 1
    return found


def label(game: CreepyFreaksGame, figure: int) -> str:
    """The seat's number and the member's letter, as in 0A."""
    seat, member = divmod(int(figure), game.options.team_size)
    return f"{seat}{MEMBER_LETTERS[member]}"


def _named(game: CreepyFreaksGame, figure: int, kind: int) -> str:
    return f"{game.pack.figures[kind].name} ({label(game, figure)})"


def first_line(game: CreepyFreaksGame, state: State) -> str:
    """Who must do what, or who has won and why."""
    if state.status != PLAYING:
        return ending(game, state, _how_won(game, state))
    chosen = label(game, state.chosen)
    task = {
        Phase.PICK_TO_PLACE: "pick a figure to place",
        Phase.PLACE: f"place {chosen}",
        Phase.PICK_TO_MOVE: f"pick a figure, having rolled {state.die}",
        Phase.MOVE: f"move {chosen} up to {state.die}",
        Phase.COPY: f"pick a scare for {chosen} to copy",
    }[Phase(state.phase)]
    return headline(state, game.setup, task)


def _how_won(game: CreepyFreaksGame, state: State) -> str:
    counts = [int(figure_count(state, seat)) for seat in range(game.num_players)]
    most = f"with the most figures ({max(counts)})"
    if state.status == TRUNCATED:
        return most
    if not state.is_out.any():
        return ""
    if sum(map(bool, counts)) == 1:
        return "with the only team left"
    if game.options.knockout_wins:
        return "by putting a team out"
    return f"{most} once a team is out" if counts.count(max(counts)) == len(winners(state)) == 1 else ""


def show(game: CreepyFreaksGame, state: State) -> str:
    """The board, and a line for each figure that has not run away."""
    game, state = unpacked(game, state)
    lines = [first_line(game, state)]
    if game.options.knockout_wins:
        lines.append("Whoever puts a team out wins at once.")
    lines += ["", "    " + "  ".join("abcdefgh")]
    for row in reversed(range(8)):
        figures = state.board[8 * row : 8 * row + 8].tolist()
        lines.append(f"{row + 1}  " + " ".join(" ." if each == EMPTY else label(game, each) for each in figures))
    size = game.options.team_size
    for seat in range(game.num_players):
        lines += [
            "",
            f"{player_name(seat)}, at the {_EDGES[game.setup.edge[seat]]}" + ": out" * bool(state.is_out[seat]),
        ]
        team = range(seat * size, (seat + 1) * size)
        lines += [_figure_line(game, state, figure) for figure in team if state.square[figure] != GONE]
    return "\n".join(lines)


def arrows(bars: int) -> str:
    """An arrow for each bar, as it points on the board."""
    return "".join(arrow for direction, arrow in enumerate(_ARROWS) if int(bars) >> direction & 1)


def weaknesses_ahead(game: CreepyFreaksGame, state: State, figure: int) -> str:
    """The weaknesses still ahead on a figure's dial, each with the clicks that it would cost, as in "eye +2"."""
    weaknesses, clicks = game.pack.figures[state.kind[figure]].weaknesses, int(state.clicks[figure])
    return ", ".join(
        f"{weakness} +{click - clicks}" for click, weakness in sorted(weaknesses.items()) if click > clicks
    )


def _figure_line(game: CreepyFreaksGame, state: State, figure: int) -> str:
    kind, clicks = game.pack.figures[state.kind[figure]], int(state.clicks[figure])
    where = "--" if state.square[figure] == WAITING else square_name(state.square[figure])
    bars = arrows(state.bars[figure])
    ahead = weaknesses_ahead(game, state, figure)
    moving = state.status == PLAYING and state.phase not in (Phase.PICK_TO_PLACE, Phase.PICK_TO_MOVE)
    return (
        f" {'>' if moving and figure == state.chosen else ' '}{label(game, figure)} {where} {kind.name:<18} "
        f"{kind.scare:<9} {bars:<8} {kind.clicks - clicks}/{kind.clicks} left" + (f", weak to {ahead}" if ahead else "")
    )


def describe_action(game: CreepyFreaksGame, state: State, action: int) -> str:
    """What a legal action would do here, with the figures that a move would scare."""
    game, state = unpacked(game, state)
    setup, name = game.setup, game.action_name(action)
    if action >= PICK:
        figure = state.decider * setup.team_size + action - PICK
        where = f" on {square_name(state.square[figure])}" if state.square[figure] >= 0 else ""
        return f"pick {_named(game, figure, state.kind[figure])}{where}"
    if action >= COPY_TYPE:
        return name
    if action >= PLACE:
        return f"place on {square_name(home_square(state, setup, action - PLACE))}"
    end = destination_of(state, setup, action)
    victims = victims_from(state, setup, state.chosen, state.decider, end)
    scared = [label(game, state.board[square]) for square in squares_in(victims)]
    verb = "stay on" if end == state.square[state.chosen] else "move to"
    return f"{verb} {square_name(end)}" + (f", scaring {' and '.join(scared)}" if scared else "")


def describe_event(game: CreepyFreaksGame, event: Event) -> str:
    """The event as one sentence."""
    player = player_name(event.player or 0)
    figure = _named(game, event["figure"], event["kind"]) if "figure" in event.values else ""
    match event.kind:
        case "join":
            return f"{figure} joins the team of {player}."
        case "place":
            return f"{player} places {figure} on {square_name(event['square'])}."
        case "roll":
            return f"{player} rolls {event['die']}."
        case "move" if event["start"] == event["end"]:
            return f"{figure} stays on {square_name(event['end'])}."
        case "move":
            return f"{figure} moves from {square_name(event['start'])} to {square_name(event['end'])}."
        case "copy":
            return f"{player} copies the {SCARE_TYPES[event['scare_type']]} scare."
        case "scare":
            return f"{figure} is scared by {event['clicks']}, with {event['clicks_left']} left."
        case "freak_out":
            return f"{figure} {'is left alone' if event['alone'] else 'freaks out'} and runs away."
        case _:
            return f"{player} is out."
