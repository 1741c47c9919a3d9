"""What a person is told of their play once a game is over."""

from freaks_env.core import player_name
from freaks_experiments.evaluation.review import Choice, Review

WORST_MOVES = 3
_LEAST_TOLD = 0.005  # what rounds to no point
_EVEN_LUCK = 0.05


def worst_moves(found: Review, seat: int) -> list[Choice]:
    """The few decisions that cost a seat most, if they cost enough to speak of."""
    return [each for each in found.worst(seat, WORST_MOVES) if each.loss >= _LEAST_TOLD]


def luck_in_words(found: Review, seat: int) -> str:
    """How the dice and cards treated a seat. A point is a hundredth of the win."""
    luck, name = found.luck[seat], player_name(seat)
    how = "about even for" if abs(luck) < _EVEN_LUCK else "kind to" if luck > 0 else "hard on"
    return f"The dice and cards were {how} {name}: {round(100 * luck):+} points of the 100 for a win."


def mistake_in_words(choice: Choice) -> str:
    """One of `worst_moves`."""
    points = round(100 * choice.loss)
    return f"Turn {choice.turn}: {choice.words}. It cost {points} point{'s' * (points != 1)}. Better: {choice.better}."
