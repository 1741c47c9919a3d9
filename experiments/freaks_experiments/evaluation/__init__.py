"""How well an agent plays: head to head with an interval, and against a best response (`evaluation.exploit`)."""

from freaks_experiments.evaluation.head_to_head import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
