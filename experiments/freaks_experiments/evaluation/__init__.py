"""How well an agent plays: a score, a comparison, and the modules `review`, `puzzles` and `exploit`."""

from freaks_experiments.evaluation.head_to_head import Evaluation, evaluate
from freaks_experiments.evaluation.sequential import Comparison, compare

__all__ = ["Comparison", "Evaluation", "compare", "evaluate"]
