"""The actions. Names count columns from 1."""

from freaks_env.games.diaper_bird.state import COLUMNS, PARTS

PLACE = 0  # + column
ATTACH = PLACE + COLUMNS  # + column
SWAP = ATTACH + COLUMNS  # + column
DRAW = SWAP + COLUMNS
TAKE_EXTRA = DRAW + 1
DECLINE = TAKE_EXTRA + 1
STEAL = DECLINE + 1  # + 3 * column + part
ROB = STEAL + len(PARTS) * COLUMNS  # + seats on from the robber - 1


def action_names(players: int) -> list[str]:
    """Each action's name, by its number."""
    columns = [f"column {index + 1}" for index in range(COLUMNS)]
    return [
        *(f"place in {column}" for column in columns),
        *(f"make a creep in {column}" for column in columns),
        *(f"swap the middle of {column}" for column in columns),
        "start drawing",
        "take an extra card",
        "decline the extra cards",
        *(f"steal the {part} of {column}" for column in columns for part in PARTS),
        *(f"rob opponent {steps}" for steps in range(1, players)),
    ]
