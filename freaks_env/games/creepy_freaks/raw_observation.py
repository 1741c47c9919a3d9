"""The raw observation: the whole position from a player's own edge, with no look-ahead."""

from freaks_env.core import PLAYING, Floats, Part, put, rule, seats_between, turns_left
from freaks_env.games.creepy_freaks.content import Figure
from freaks_env.games.creepy_freaks.figure_rows import FIRST_TRAIT, put_figures
from freaks_env.games.creepy_freaks.state import (
    DIRECTIONS,
    MAX_DIAL,
    ORDINARY_TYPES,
    RAW_TRAITS,
    SCARE_TYPES,
    Phase,
    Setup,
    State,
)


def raw_parts(players: int, team_size: int) -> list[Part]:
    """The parts of the raw observation."""
    return [
        Part("phase", (len(Phase),), "one-hot: pick to place, place, pick to move, move, copy"),
        Part("decider", (players,), "one-hot: who decides"),
        Part("die", (6,), "one-hot: this turn's roll", is_draw=True),
        Part("turns_left", (1,), "as a share of `max_turns`"),
        Part(
            "figures",
            (players, team_size, FIRST_TRAIT + RAW_TRAITS),
            "on the board; chosen; file and row / 7; clicks left / 12; 8 bars, in the owner's terms; scare "
            "type (14); for each ordinary type, the circles ahead on its dial that show it, with 1/2 for the next "
            "circle, 1/4 for the one after, and so on, summed (12). All 0 once it has run away",
            rows_of="figures",
            by_seat=True,
            coordinates=((2, 7), (3, 7)),
        ),
        Part("board", (players, 8, 8), "each team's figures, by row and file"),
    ]


def traits_of(figure: Figure, clicks: int) -> list[float]:
    """The columns of a figure's row that depend only on its kind and its dial."""
    ahead = dict.fromkeys(ORDINARY_TYPES, 0.0)
    for circle, weakness in figure.weaknesses.items():
        if circle > clicks:
            ahead[weakness] += 0.5 ** (circle - clicks)
    return [
        (figure.clicks - clicks) / MAX_DIAL,
        *(direction in figure.bars for direction in DIRECTIONS),
        *(figure.scare == scare_type for scare_type in SCARE_TYPES),
        *ahead.values(),
    ]


@rule
def observe(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Writes the raw observation."""
    put(out, setup.raw.turns_left, turns_left(state, setup))
    put_figures(state, setup, seat, setup.raw_traits, setup.raw.figures, setup.raw.board, setup.num_players, out)
    if state.status != PLAYING:
        return
    put(out, setup.raw.phase + state.phase, 1)
    put(out, setup.raw.decider + seats_between(setup, seat, state.decider), 1)
    if state.die:
        put(out, setup.raw.die + state.die - 1, 1)


@rule
def observe_secrets(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Nothing is hidden in this game, so `state()` is seat 0's raw observation."""
