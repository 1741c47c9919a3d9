"""The actions. Directions and files are from the acting player's side of the board."""

from freaks_env.games.creepy_freaks.state import DIRECTIONS, ORDINARY_TYPES

FARTHEST = 6

STAY = 0
MOVE = STAY + 1  # + FARTHEST * direction + steps - 1
MOVES = 1 + 8 * FARTHEST
PLACE = STAY + MOVES  # + file; the row is whichever must be filled
COPY_TYPE = PLACE + 8  # + scare type
PICK = COPY_TYPE + len(ORDINARY_TYPES)  # + member of the team

MEMBER_LETTERS = "ABCDEFGHIJKLMNOP"


def action_names(team_size: int) -> list[str]:
    """The name of each action, in order."""
    return [
        "stay",
        *(f"move {direction} {steps}" for direction in DIRECTIONS for steps in range(1, FARTHEST + 1)),
        *(f"place on file {file}" for file in range(1, 9)),
        *(f"copy {scare_type}" for scare_type in ORDINARY_TYPES),
        *(f"pick figure {letter}" for letter in MEMBER_LETTERS[:team_size]),
    ]
