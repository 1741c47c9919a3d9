"""freaks describe"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from freaks_env import load_game
from freaks_env.positions import position_schema
from freaks_experiments.cli.common import (
    GameArgument,
    GameOptions,
    JsonFlag,
    parse_pairs,
    print_document,
    print_json,
)


def command(
    game: GameArgument,
    option: GameOptions = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print only the JSON Schema of its positions.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a game's rules in brief, its options, the parts of its observation, and its actions.

    Shapes and actions depend on the options, so give those that you will use.

    \b
    Examples:
      freaks describe creepy_freaks
      freaks describe diaper_bird --option num_players=4 --json
      freaks describe horrorclix --schema
    """
    from freaks_experiments.reports.descriptions import game_tables
    from freaks_experiments.reports.tables import print_report

    loaded = load_game(game, **parse_pairs(option))
    if schema:
        (print_json if as_json else print)(json.dumps(position_schema(loaded), indent=1))
        return
    if as_json:
        kinds = ["features", *(["raw", "state"] if loaded.raw_rules else [])]
        description = {
            "game": loaded.versioned_name(),
            "title": loaded.title,
            "how_to_play": loaded.how_to_play,
            "options": loaded.options.model_dump(mode="json"),
            "observation_size": loaded.layout.size,
            "layout": [asdict(part) for part in loaded.layout.values()],
            "layouts": {kind: [asdict(part) for part in loaded.layout_of(kind).values()] for kind in kinds},
            "actions": loaded.action_names,
            "position_schema": position_schema(loaded) if loaded.position_type else None,
        }
        print_document("description", description)
        return
    heading = f"{loaded.title} ({loaded.versioned_name()}), with the pack '{loaded.pack.name}'\n"
    print_report([heading, " ".join(loaded.how_to_play.split()) + "\n", *game_tables(loaded)])
