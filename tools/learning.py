"""What our PPO and stock MaskablePPO each learn from the same number of steps. Too long for the test suite.

python -m tools.learning STEPS GAME...
"""

import sys
from typing import Any

import torch

from freaks_env.core import AnyGame
from freaks_experiments.bench.training import lean_learner, stock_learner
from freaks_experiments.evaluation import evaluate
from freaks_experiments.training import load_config


def score_after(model: Any, game: AnyGame, steps: int) -> float:
    def act(observations: Any, masks: Any) -> Any:
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    model.learn(steps)
    return evaluate(game, act, "heuristic", games=1000).score


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name in sys.argv[2:]:
        game = load_config(game=name).load_game()
        for seed in range(3):
            for suite, build in {"stock": stock_learner, "ours": lean_learner}.items():
                model = build(game, 1024, "heuristic", seed)
                print(name, f"seed {seed}", suite, f"{score_after(model, game, int(sys.argv[1])):.3f}", flush=True)
