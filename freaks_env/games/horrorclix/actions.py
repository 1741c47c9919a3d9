"""The actions."""

from string import ascii_uppercase

from freaks_env.games.horrorclix.board import PROPERTIES, PROPERTY_NAMES
from freaks_env.games.horrorclix.state import (
    AIMS,
    LETTERS,
    MAX_CHALLENGES,
    MAX_MONSTERS,
    MAX_OWN_CHALLENGES,
    STANDARD_CHALLENGES,
)

PASS = 0
PICK_MONSTER = PASS + 1  # + monster
CLAIM = PICK_MONSTER + MAX_MONSTERS  # + property
CHALLENGE = CLAIM + PROPERTIES  # + challenge
AIM = CHALLENGE + MAX_CHALLENGES  # + aim
PICK_WORD = AIM + AIMS  # + 0 or 1
GUESS = PICK_WORD + 2  # + letter
ATTACK = GUESS + LETTERS  # + how many seats on the target sits - 1

AIM_NAMES = ("the bull", *(f"{ring} {number}" for ring in ("treble", "single") for number in range(1, 21)))


def action_names(players: int) -> list[str]:
    """Each action's name, by its number."""
    return [
        "pass",
        *(f"pick monster {number}" for number in range(1, MAX_MONSTERS + 1)),
        *(f"claim {name}" for name in PROPERTY_NAMES),
        *(f"challenge to {name}" for name in STANDARD_CHALLENGES),
        *(f"challenge to contest {number}" for number in range(1, MAX_OWN_CHALLENGES + 1)),
        *(f"aim at {name}" for name in AIM_NAMES),
        "pick word 1",
        "pick word 2",
        *(f"guess {letter}" for letter in ascii_uppercase),
        *(f"attack seat +{offset}" for offset in range(1, players)),
    ]
