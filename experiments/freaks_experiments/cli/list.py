"""freaks list"""

from typing import Any

from freaks_env import list_games, load_game
from freaks_experiments.cli.common import (
    AGENT_HELP,
    JsonFlag,
    print_document,
)


def command(as_json: JsonFlag = False) -> None:
    """List the games and the agents.

    The sizes of the observation and the action space are for the default options.
    """
    from freaks_experiments.reports.descriptions import in_words
    from freaks_experiments.reports.tables import ReportTable, print_report

    games = [_facts(name) for name in list_games(versioned=True)]
    if as_json:
        print_document("games", {"games": games})
        return
    rows = [
        (
            each["game"],
            each["title"],
            in_words(each["num_players"]),
            in_words(each["shipped_ppo"]) or "none",
            str(each["observation_size"]),
            str(each["num_actions"]),
        )
        for each in games
    ]
    header = ("name", "title", "players", "ppo for", "inputs", "actions")
    table = ReportTable("Games (a name without -v0 means the newest)", header, rows, 4)
    print_report(
        [table, f"Agents: {AGENT_HELP}.", "Next: freaks describe GAME, freaks play GAME, or freaks train GAME"]
    )


def _facts(name: str) -> dict[str, Any]:
    from freaks_experiments.play import default_agent
    from freaks_experiments.reports.descriptions import player_counts

    game = load_game(name)
    counts = player_counts(game)
    return {
        "game": name,
        "title": game.title,
        "num_players": counts,
        "shipped_ppo": [count for count in counts if default_agent(load_game(name, num_players=count)) == "ppo"],
        "observation_size": game.layout.size,
        "num_actions": game.num_actions,
    }
