"""Makes a trained agent the newest `ppo`, the one that `freaks_agents.make("ppo", env)` gives. For maintainers.

python -m tools.shipping RUN/last

A version that has been released never changes: first add the next one to `freaks_agents.built_ins`.
"""

import sys
from dataclasses import asdict
from pathlib import Path

from freaks_agents.built_ins import shipped_folder, versions_of
from freaks_agents.networks.saved import load_agent, locate_agent, read_card, save_agent
from freaks_env import load_game
from freaks_experiments.evaluation import evaluate

_GAMES = 4000


def ship(run: Path) -> Path:
    """Scores the agent on games that neither training nor selection has seen, and stores those scores with it.

    A network that has met one player count serves that count, and any other serves the rest. Returns its folder.
    """
    card = read_card(locate_agent(run))
    tables = card.record["config"].get("tables") or [{}]
    first, *others = dict.fromkeys((card.options | table)["num_players"] for table in tables)
    game = load_game(card.game, **card.options | ({} if others else {"num_players": first}))
    agent = load_agent(run, game)
    scores = {opponent: asdict(evaluate(game, agent, opponent, games=_GAMES)) for opponent in ("random", "heuristic")}
    newest = shipped_folder(game, versions_of("ppo")[-1].version or 0)
    folder = newest.with_name("any_table" if others else f"{first}_players")
    save_agent(folder, agent, {**card.record, "scores": scores})
    return folder


if __name__ == "__main__":
    for run in sys.argv[1:]:
        for opponent, scores in read_card(ship(Path(run))).record["scores"].items():
            print(run, "against", opponent, scores)
