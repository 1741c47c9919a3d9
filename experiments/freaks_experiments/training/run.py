"""Starting and resuming a run."""

from collections.abc import Callable
from pathlib import Path

import freaks_agents
from freaks_experiments.training.config import SELF, TrainConfig
from freaks_experiments.training.folder import RunError, claimed, read_run_config

Progress = Callable[..., None]  # called with the steps done, the steps in all, and a note


def train(
    config: TrainConfig,
    out: str | Path,
    *,
    resume: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Path:
    """Trains PPO into the run folder `out`, and returns that. With `resume`, goes on with the run there, if any."""
    import freaks_agents.sb3  # noqa: F401 (says what to install, before anything is written)
    from freaks_experiments.training.trainer import Trainer

    if resume and overwrite:
        raise RunError("give --resume or --overwrite, not both")
    folder, config = Path(out).expanduser(), resolved(config)
    trainer = Trainer(config, folder)
    with claimed(folder, config, resume=resume, overwrite=overwrite):
        trainer.run(progress or (lambda *_: None))
    return folder


def resume(out: str | Path, *, progress: Progress | None = None) -> Path:
    """Goes on from a run's last checkpoint, with its own settings, to the result it would have reached unbroken."""
    return train(read_run_config(Path(out).expanduser()), out, resume=True, progress=progress)


def resolved(config: TrainConfig) -> TrainConfig:
    """The same settings, with the game's version, every option and any pack written out, and paths made absolute."""

    def anchored(agent: str) -> str:
        return str(Path(agent).expanduser().resolve()) if agent != SELF and freaks_agents.agent_folder(agent) else agent

    options = config.load_game().spec()
    return config.model_copy(
        update={
            "game": options.pop("game"),
            "options": options,
            "opponents": {anchored(agent): weight for agent, weight in config.opponents.items()},
            "eval_opponents": tuple(map(anchored, config.eval_opponents)),
            "teacher": anchored(config.teacher),
        }
    )
