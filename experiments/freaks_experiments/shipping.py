"""Makes a run's best agent the one that `freaks_agents.make("ppo", env)` gives, for maintainers.

python -m freaks_experiments.shipping RUN
"""

import sys
from dataclasses import asdict
from pathlib import Path

from freaks_agents.factory import shipped_folder
from freaks_agents.networks.saved import load_agent, locate_agent, read_card, save_agent
from freaks_env import load_game
from freaks_experiments.evaluation import evaluate

_GAMES = 4000


def ship(run: Path) -> Path:
    """Scores the agent on games that neither training nor selection has seen, and stores those scores with it."""
    card = read_card(locate_agent(run))
    game = load_game(card.game, **card.options)
    agent = load_agent(run, game)
    scores = {opponent: asdict(evaluate(game, agent, opponent, games=_GAMES)) for opponent in ("random", "heuristic")}
    save_agent(shipped_folder(game), game, agent.weights, {**card.record, "scores": scores})
    return shipped_folder(game)


if __name__ == "__main__":
    for run in sys.argv[1:]:
        for opponent, scores in read_card(ship(Path(run))).record["scores"].items():
            print(run, "against", opponent, scores)
