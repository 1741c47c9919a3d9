"""What a choice in Creepy Freaks would do, told before it is made."""

import numpy as np

from freaks_env.core import PLAYING
from freaks_env.games.creepy_freaks.actions import COPY_TYPE, PICK, PLACE
from freaks_env.games.creepy_freaks.content import CreepyFreaksGame
from freaks_env.games.creepy_freaks.rules import clicks_left, destination_of, destinations, victims_from
from freaks_env.games.creepy_freaks.state import COPY, Phase, State
from freaks_env.games.creepy_freaks.text import label, weaknesses_ahead


def squares_in(squares: int) -> list[int]:
    """The members of a set of squares."""
    return [square for square in range(64) if int(squares) >> square & 1]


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
    if action >= PICK:
        return _about_figure(game, state, state.decider * game.setup.team_size + action - PICK)
    if action >= COPY_TYPE:
        return _scares(game, state, state.square[state.chosen], action - COPY_TYPE)
    if action >= PLACE:
        return ""
    scare_type = game.setup.scare_type[state.kind[state.chosen]]
    return _scares(game, state, destination_of(state, game.setup, action), scare_type)


def _about_figure(game: CreepyFreaksGame, state: State, figure: int) -> str:
    scare = game.pack.figures[state.kind[figure]].scare.capitalize()
    if state.phase == Phase.PICK_TO_PLACE:
        return f"{scare} scare; weak to {weaknesses_ahead(game, state, figure) or 'nothing'}."
    ends = reach_of(game, state, figure)
    victims = sorted({label(game, victim) for end in ends for victim in victims_at(game, state, figure, end)})
    return f"{scare} scare; " + (f"can reach {', '.join(victims)}." if victims else "nobody in reach.")


def _scares(game: CreepyFreaksGame, state: State, square: int, scare_type: int) -> str:
    victims = victims_at(game, state, state.chosen, square)
    if victims and scare_type == COPY:
        return "At least 1 click each, by the scare that it copies."
    outcomes = []
    for victim in victims:
        clicks = game.setup.jump[state.kind[victim], state.clicks[victim], scare_type]
        left = clicks_left(state, game.setup, victim)
        outcome = "runs away" if clicks >= left else f"drops from {left} clicks to {left - clicks}"
        outcomes.append(f"{label(game, victim)} {outcome}.")
    return " ".join(outcomes)


def continues_choice(before: State, after: State) -> bool:
    """A figure has been picked, and its placing or its turn is not over."""
    return bool(after.status == PLAYING and (before.turns, before.placed) == (after.turns, after.placed))
