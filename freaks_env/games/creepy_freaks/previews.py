"""What a choice in Creepy Freaks would do, told before it is made."""

import numpy as np

from freaks_env.core import PLAYING
from freaks_env.games.creepy_freaks.actions import PICK
from freaks_env.games.creepy_freaks.content import CreepyFreaksGame
from freaks_env.games.creepy_freaks.rules import clicks_left, destination_of, destinations, victims_from
from freaks_env.games.creepy_freaks.state import GONE, Phase, State
from freaks_env.games.creepy_freaks.text import first_line, label, squares_in, weaknesses_ahead
from freaks_env.showing import unpacked
from freaks_env.trying import after


def reach_of(game: CreepyFreaksGame, state: State, figure: int) -> list[int]:
    """The squares on which a figure could end this turn's move."""
    with np.errstate(over="ignore"):  # sets of squares wrap around on purpose
        return squares_in(destinations(state, game.setup, figure, state.die))


def victims_at(game: CreepyFreaksGame, state: State, figure: int, square: int) -> list[int]:
    """The figures that one of the decider's would scare from a square."""
    squares = victims_from(state, game.setup, figure, state.decider, square)
    return [int(state.board[each]) for each in squares_in(squares)]


def preview_action(game: CreepyFreaksGame, state: State, action: int) -> str:
    """A figure's dial and reach, or what a scare would do to each victim."""
    record, (game, state) = state, unpacked(game, state)
    if action >= PICK:
        return _about_figure(game, state, state.decider * game.setup.team_size + action - PICK)
    if state.phase == Phase.PLACE:
        return ""
    if state.phase == Phase.MOVE and not victims_at(
        game, state, state.chosen, destination_of(state, game.setup, action)
    ):
        return ""
    return _scares(game, state, unpacked(game, after(game, record, action))[1])


def _about_figure(game: CreepyFreaksGame, state: State, figure: int) -> str:
    scare = game.pack.figures[state.kind[figure]].scare.capitalize()
    if state.phase == Phase.PICK_TO_PLACE:
        return f"{scare} scare; weak to {weaknesses_ahead(game, state, figure) or 'nothing'}."
    ends = reach_of(game, state, figure)
    victims = sorted({label(game, victim) for end in ends for victim in victims_at(game, state, figure, end)})
    return f"{scare} scare; " + (f"can reach {', '.join(victims)}." if victims else "nobody in reach.")


def _scares(game: CreepyFreaksGame, state: State, scared: State) -> str:
    if scared.turns == state.turns:
        return "At least 1 click each, by the scare that it copies."
    outcomes = []
    for figure in np.flatnonzero((scared.clicks != state.clicks) | (scared.square == GONE) & (state.square != GONE)):
        was, left = (clicks_left(each, game.setup, int(figure)) for each in (state, scared))
        outcome = "runs away" if scared.square[figure] == GONE else f"drops from {was} clicks to {left}"
        outcomes.append(f"{label(game, int(figure))} {outcome}.")
    return " ".join(outcomes + ([] if scared.status == PLAYING else [f"{first_line(game, scared)}."]))


def continues_choice(before: State, after: State) -> bool:
    """A figure has been picked, and its placing or its turn is not over."""
    return bool(after.status == PLAYING and (before.turns, before.placed) == (after.turns, after.placed))
