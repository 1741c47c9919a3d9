"""Starting, resuming and extending a run."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import freaks_agents
from freaks_agents import Agent
from freaks_agents.factory import AgentSpec
from freaks_agents.names import is_path, parse_agent
from freaks_agents.networks.architecture import Weights
from freaks_agents.networks.encoders import SHARED
from freaks_agents.networks.network import PPOAgent
from freaks_agents.seats import seeded_globals
from freaks_env.core import AnyGame
from freaks_experiments.evaluation.matches import agent_seed
from freaks_experiments.identity import agent_digest
from freaks_experiments.training.config import TrainConfig
from freaks_experiments.training.folder import CHECKPOINT, FOLDER, RunError, claimed, read_run_config

if TYPE_CHECKING:
    from freaks_experiments.training.trainer import Trainer


def train(
    config: TrainConfig,
    out: str | Path,
    *,
    resume: bool = False,
    overwrite: bool = False,
    progress: Callable[..., None] | None = None,
    agents: Mapping[str, AgentSpec] | None = None,
) -> Path:
    """Trains PPO into a run folder, and returns that folder, which `freaks_agents.make` takes as an agent.

    >>> run = train(load_config(game="diaper_bird", steps=2_000_000), "runs/bird")

    Args:
        config: From `load_config`.
        out: A new or empty folder, or one that holds a run.
        resume: Go on with the run that is there, if any. Its settings must be the same, but `steps` may be higher,
            which extends it.
        overwrite: Replace the run that is there, unless the config names an agent in it.
        progress: Is called after each update with the steps done, the steps in all, and a note of the last scores.
        agents: Agents to use in place of names in the config, such as an instance of your own class.

    Raises:
        RunError: The folder holds something else, or training diverged.
        AgentError: An opponent or the teacher raised an exception.
    """
    if resume and overwrite:
        raise RunError("give --resume or --overwrite, not both")
    folder, given = Path(out).expanduser(), config.with_agents(agents or {})
    stored = FOLDER.read_plan(folder)["agents"] if resume and FOLDER.has_plan(folder) else {}
    config, trainer = _prepared(given, folder, resume)
    game, names = config.load_game(), config.model_copy(update={"init": None}).agent_names()
    digests = {name: agent_digest(config.agent(name), game, stored.get(name)) for name in names}
    with claimed(folder, config, digests, resume=resume, overwrite=overwrite, inputs=given.files()):
        if not trainer.run(progress):
            FOLDER.say_nothing_was_done(folder)
    return folder


def train_part(config: TrainConfig, folder: Path, progress: Callable[..., None] | None) -> bool:
    """Starts or resumes a run of a sweep or an exploit, whose own plan vouches for the agents.

    Returns:
        Whether there was anything left to train.
    """
    config, trainer = _prepared(config, folder, resume=True)
    with claimed(folder, config, {}, resume=True, overwrite=False, inputs=()):
        return trainer.run(progress)


def _prepared(config: TrainConfig, folder: Path, resume: bool) -> tuple[TrainConfig, "Trainer"]:
    import freaks_agents.sb3  # noqa: F401 (says what to install, before anything is written)
    from freaks_experiments.training.trainer import Trainer

    is_resumed = resume and FOLDER.has_plan(folder)
    config = resolved(_continuing(config, folder) if is_resumed else config)
    start = None if is_resumed and (folder / CHECKPOINT).exists() else _starting_weights(config)
    return config, Trainer(config, folder, partial(_made, config), start)


def resume(out: str | Path, *, progress: Callable[..., None] | None = None, steps: int | None = None) -> Path:
    """Goes on from a run's last checkpoint, with its own settings, to the result that it would have reached unbroken.

    Args:
        out: The run's folder, which is also returned.
        progress: See `train`.
        steps: A higher total than the run's, to extend it. The added steps go on from its last network, optimiser and
            pool, and the learning rate and the bonuses fall over them from their first values once more.
    """
    config = read_run_config(Path(out).expanduser())
    if steps is not None:
        config = config.changed({"steps": steps})
    return train(config, out, resume=True, progress=progress)


def resolved(config: TrainConfig) -> TrainConfig:
    """The settings as a run stores them: `pinned`, with paths made absolute and the sizes of any `init` taken."""

    def anchored(name: str) -> str:
        return str(parse_agent(name).absolute()) if is_path(name) and config.agent(name) == name else name

    if config.init is not None and (config.network == "auto" or "hidden_sizes" not in config.model_fields_set):
        init = _trained(config.init, config)
        taken: dict[str, Any] = {"options": {"observation": init.observation_kind, **config.options}}
        taken |= {} if "hidden_sizes" in config.model_fields_set else {"hidden_sizes": init.architecture.hidden_sizes}
        taken |= {"network": init.architecture.network} if config.network == "auto" else {}
        config = config.model_copy(update=taken)
    return config.pinned().model_copy(
        update={
            "opponents": {anchored(name): weight for name, weight in config.opponents.items()},
            "eval_opponents": tuple(map(anchored, config.eval_opponents)),
            "teacher": anchored(config.teacher),
            "init": config.init and anchored(config.init),
        }
    )


def _continuing(config: TrainConfig, folder: Path) -> TrainConfig:
    """The settings, with what the stored run filled in for itself, and with any higher `steps` as an extension."""
    stored = read_run_config(folder)
    config = config.with_defaults_from(stored)
    if config.steps < stored.steps:
        raise RunError(
            f"{folder}: is a run of {stored.steps:,} steps. With --resume, --steps is the new total: "
            f"for {config.steps:,} more, give {stored.steps + config.steps}"
        )
    earlier = (*stored.extended_from, stored.steps) if config.steps > stored.steps else stored.extended_from
    return config.model_copy(update={"agent_versions": stored.agent_versions, "extended_from": earlier})


def _made(config: TrainConfig, name: str, game: AnyGame) -> Agent:
    with seeded_globals(seed := agent_seed(config.seed)):  # a constructor may draw too
        return freaks_agents.make(config.agent(name), game, seed)


def _trained(name: str, config: TrainConfig) -> PPOAgent:
    agent = _made(config, name, config.load_game())
    if not isinstance(agent, PPOAgent):
        raise RunError(f"init: {name} has no weights to start from; give ppo or a run, or imitate it as the teacher")
    return agent


def _starting_weights(config: TrainConfig) -> Weights | None:
    if config.init is None:
        return None
    init = _trained(config.init, config)
    asked = config.hidden_sizes, config.options["observation"], SHARED if config.tables else config.network
    network, hidden_sizes, _ = init.architecture
    if (hidden_sizes, init.observation_kind, network) != asked:
        raise RunError(
            f"init: {config.init} has hidden_sizes={list(hidden_sizes)}, observation={init.observation_kind} and "
            f"network={network}; leave those unset, and mix tables only for a shared network"
        )
    return init.weights
