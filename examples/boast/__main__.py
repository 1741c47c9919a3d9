"""Registers the game, and plays its heuristic against random play: `python -m boast`, beside this folder."""

import freaks_env
from freaks_experiments.evaluation import evaluate

freaks_env.register_game("boast-v0", f"{__package__}.game:Boast")
print(evaluate("boast", "heuristic", "random", games=200))
