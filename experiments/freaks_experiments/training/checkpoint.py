"""All that a run needs to go on, in one file that is written atomically and holds no pickle."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from freaks_agents.networks.architecture import Weights
from freaks_agents.networks.saved import read_tensors, write_tensors

CHECKPOINT_VERSION = 2  # in version 1, every network's critic judged the decider alone


@dataclass
class Checkpoint:
    """A run as it stands at the end of a stage.

    Each stage draws its random streams from the run's seed and its own number, so `stage` restores them.

    Attributes:
        settings: A digest of the run's settings.
        stage: How many stages are finished.
        steps: The decisions learnt from so far.
        best_steps: The value of `steps` when `best` was made.
        curve: The scores at each checkpoint, as `read_curve` gives them.
        last: The newest network.
        best: The network that scored best.
        optimiser: Adam's state.
        pool: The past selves.
        exploiters: The newest best responses to the learner.
    """

    settings: str
    stage: int = 0
    steps: int = 0
    best_steps: int = 0
    curve: list[dict[str, Any]] = field(default_factory=list)
    last: Weights = field(default_factory=dict)
    best: Weights = field(default_factory=dict)
    optimiser: Weights = field(default_factory=dict)
    pool: list[Weights] = field(default_factory=list)
    exploiters: list[Weights] = field(default_factory=list)

    def scores_at(self, steps: int) -> list[dict[str, Any]]:
        """The curve's rows for one checkpoint."""
        return [row for row in self.curve if row["steps"] == steps]

    def save(self, path: Path) -> None:
        """Writes the file, whole or not at all."""
        groups = {"last": self.last, "best": self.best, "optimiser": self.optimiser}
        groups |= {f"pool{index}": weights for index, weights in enumerate(self.pool)}
        groups |= {f"exploiter{index}": weights for index, weights in enumerate(self.exploiters)}
        tensors = {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}
        notes = {name: getattr(self, name) for name in ("settings", "stage", "steps", "best_steps", "curve")}
        write_tensors(path, "checkpoint", CHECKPOINT_VERSION, tensors, notes)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        """Reads a file of this version or an earlier one."""
        tensors, notes = read_tensors(path, "checkpoint", CHECKPOINT_VERSION)
        groups: dict[str, dict[str, Any]] = {}
        for key, array in tensors.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = array
        last, best, optimiser = (groups.pop(group, {}) for group in ("last", "best", "optimiser"))

        def numbered(kind: str) -> list[Weights]:
            return [groups[f"{kind}{index}"] for index in range(sum(name.startswith(kind) for name in groups))]

        pool, exploiters = numbered("pool"), numbered("exploiter")
        return cls(**notes, last=last, best=best, optimiser=optimiser, pool=pool, exploiters=exploiters)
