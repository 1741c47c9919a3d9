"""Training an agent. Torch is imported only when `train` runs."""

from freaks_experiments.training.config import TrainConfig
from freaks_experiments.training.folder import read_curve
from freaks_experiments.training.recipes import load_config
from freaks_experiments.training.run import resume, train

__all__ = ["TrainConfig", "load_config", "read_curve", "resume", "train"]
