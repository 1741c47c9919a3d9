"""Starting, resuming and extending a run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import freaks_agents
from freaks_agents import Agent
from freaks_agents.factory import AgentSpec
from freaks_agents.names import chat_name_of, is_path, label_of, parse_agent
from freaks_agents.networks.appraiser import APPRAISER, AppraisingAgent
from freaks_agents.networks.architecture import MLP_NAME, Weights
from freaks_agents.networks.encoders import TABLE
from freaks_agents.networks.network import NetworkAgent
from freaks_agents.networks.reference_compiled import REFERENCE
from freaks_agents.seats import seeded_globals
from freaks_env.core import AnyGame
from freaks_env.files import expand_home
from freaks_experiments.chat_models import entered, tell_likely_calls
from freaks_experiments.evaluation.matches import agent_seed
from freaks_experiments.identity import agent_digest
from freaks_experiments.training.config import TrainConfig
from freaks_experiments.training.folder import CHECKPOINT, FOLDER, RunError, claimed, read_run_config

if TYPE_CHECKING:
    from freaks_experiments.training.trainer import Trainer

# The only classes that an agent's folder may name and have imported, since they come with this package.
OUR_MODULES = ("freaks_agents.networks.mlp:MLP", REFERENCE)
_TAKEN_FROM_INIT = {"algorithm", "hidden_sizes", "network_arguments"}


def train(
    config: TrainConfig,
    out: str | Path,
    *,
    resume: bool = False,
    overwrite: bool = False,
    progress: Callable[..., None] | None = None,
    agents: Mapping[str, AgentSpec] | None = None,
) -> Path:
    """Trains an agent into a run folder, and returns that folder, which `freaks_agents.make` takes as an agent.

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
    folder, given = expand_home(out), config.with_agents(agents or {})
    stored = FOLDER.read_plan(folder)["agents"] if resume and FOLDER.has_plan(folder) else {}
    config, trainer = _prepared(given, folder, resume)
    game, names = config.load_game(), config.model_copy(update={"init": None}).agent_names()
    digests = {label_of(name): agent_digest(config.agent(name), game, stored.get(name)) for name in names}
    digests |= network_digest(config)
    with claimed(folder, config, digests, resume=resume, overwrite=overwrite, inputs=given.files()):
        tell_cost([config], folder)
        if not trainer.run(progress):
            FOLDER.say_nothing_was_done(folder)
    return folder


def chat_models_in(config: TrainConfig, folder: Path) -> dict[str, AgentSpec]:
    """A run's chat models by name, entered in the log of this folder unless they are in another's already."""
    return {
        name: chat if chat.place.run else entered(chat, folder, "training", label_of(chat))
        for name in config.agent_names()
        if (chat := chat_name_of(config.agent(name)))
    }


def tell_cost(configs: Iterable[TrainConfig], folder: Path, games: int = 0) -> None:
    """Gives notice of the calls that these runs will make to any chat model, if each is then scored in `games`."""
    steps, matches = Counter[AgentSpec](), defaultdict(list)
    for config in configs:
        for name, chat in chat_models_in(config, folder).items():
            others = (game := config.load_game()).num_players - 1
            steps[chat] += round(others * config.steps * config.opponents.get(name, 0) / sum(config.opponents.values()))
            if name == config.teacher:
                steps[chat] += config.steps if config.teacher_weight else min(config.steps, config.imitation_steps)
            scored = config.checkpoints * config.eval_games + games if name in config.eval_opponents else 0
            matches[chat].append((game, "heuristic", others * scored))
    for chat, own in matches.items():
        tell_likely_calls(chat, own, steps[chat])


def network_digest(config: TrainConfig) -> dict[str, str | None]:
    """A digest of the code of a user's network, by its name. Our MLP needs none."""
    return {config.network: agent_digest(config.network_class(), config.load_game())} if config.has_module else {}


def require_sound_network(config: TrainConfig) -> None:
    """Tries a user's network as a run with these resolved settings will, before the folder of a sweep or an exploit."""
    if config.has_module:
        starting_agent(config)


def starting_agent(config: TrainConfig) -> Agent:
    """The agent that a run with these resolved settings begins as."""
    return _trainer(config, Path(), _starting_weights(config)).agent()


def train_part(config: TrainConfig, folder: Path, progress: Callable[..., None] | None) -> bool:
    """Starts or resumes a run of a sweep or an exploit, whose own plan vouches for the agents.

    Returns:
        Whether there was anything left to train.
    """
    config, trainer = _prepared(config, folder, resume=True)
    with claimed(folder, config, {}, resume=True, overwrite=False, inputs=()):
        return trainer.run(progress)


def _prepared(config: TrainConfig, folder: Path, resume: bool) -> tuple[TrainConfig, "Trainer"]:
    is_resumed = resume and FOLDER.has_plan(folder)
    config = resolved(_continuing(config, folder) if is_resumed else config)
    config = config.with_agents(chat_models_in(config, folder))
    start = None if is_resumed and (folder / CHECKPOINT).exists() else _starting_weights(config)
    return config, _trainer(config, folder, start)


def _trainer(config: TrainConfig, folder: Path, start: Weights | None) -> "Trainer":
    import freaks_agents.sb3  # noqa: F401 (says what to install, before anything is written)
    from freaks_experiments.training.trainer import Trainer

    return Trainer(config, folder, partial(_made, config), start)


def resume(out: str | Path, *, progress: Callable[..., None] | None = None, steps: int | None = None) -> Path:
    """Goes on from a run's last checkpoint, with its own settings, to the result that it would have reached unbroken.

    Args:
        out: The run's folder, which is also returned.
        progress: See `train`.
        steps: A higher total than the run's, to extend it. The added steps go on from its last network, optimiser and
            pool, and the learning rate and the bonuses fall over them from their first values once more.
    """
    config = read_run_config(expand_home(out))
    if steps is not None:
        config = config.changed({"steps": steps})
    return train(config, out, resume=True, progress=progress)


def resolved(config: TrainConfig, *, side_by_side: bool = False) -> TrainConfig:
    """The settings as a run stores them: `pinned`, with paths made absolute and the sizes of any `init` taken.

    Torch rounds by its number of threads, so where it is used, "auto" is settled: at 1 for runs that go `side_by_side`.
    """

    def anchored(name: str) -> str:
        return str(parse_agent(name).absolute()) if is_path(name) and config.agent(name) == name else name

    if config.init is not None and (config.network == "auto" or not config.model_fields_set >= _TAKEN_FROM_INIT):
        config = _like(_trained(config.init, config), config)
    config = config.pinned()
    is_settled = config.threads != "auto" or config.is_compiled
    return config.model_copy(
        update={
            "threads": config.threads if is_settled else 1 if side_by_side else config.thread_count(),
            "opponents": {anchored(name): weight for name, weight in config.opponents.items()},
            "eval_opponents": tuple(map(anchored, config.eval_opponents)),
            "teacher": anchored(config.teacher),
            "init": config.init and anchored(config.init),
        }
    )


def _like(init: NetworkAgent, config: TrainConfig) -> TrainConfig:
    """The settings, with those that were left out as the agent to start from has them."""
    its, network = init.architecture, config.network
    if network == "auto":
        network = its.network if its.name == MLP_NAME else its.name
        if its.name not in (MLP_NAME, *OUR_MODULES):
            raise RunError(
                f"init: {config.init} is the network {its.name!r:.120}, and an agent's folder never has code imported; "
                "if you have that class, name it with --network"
            )
    taken: dict[str, Any] = {"algorithm": init.algorithm}
    taken |= {"hidden_sizes": its.hidden_sizes} if its.name == MLP_NAME else {"network_arguments": dict(its.arguments)}
    taken = {name: value for name, value in taken.items() if name not in config.model_fields_set}
    options = {"observation": init.observation_kind, **config.options}
    return config.changed({**taken, "network": network, "options": options})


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


def _trained(name: str, config: TrainConfig) -> NetworkAgent:
    agent = _made(config, name, config.load_game())
    if not isinstance(agent, NetworkAgent):
        raise RunError(f"init: {name} has no weights to start from; give ppo or a run, or imitate it as the teacher")
    return agent


def _starting_weights(config: TrainConfig) -> Weights | None:
    if config.init is None:
        return None
    init = _trained(config.init, config)
    its, is_mlp = init.architecture, init.architecture.name == MLP_NAME
    if config.has_module:  # whether the weights fit shows as they are loaded
        fits = its.network == TABLE
    else:
        fits = is_mlp and (its.hidden_sizes, its.network) == (config.hidden_sizes, config.network)
    if not fits or init.observation_kind != config.options["observation"]:
        network = f"{its.network}, hidden_sizes={list(its.hidden_sizes)}" if is_mlp else f"{its.name:.120}"
        raise RunError(
            f"init: {config.init} has network={network} and observation={init.observation_kind}; leave those unset"
        )
    if config.appraiser_turns and isinstance(init, AppraisingAgent):
        return {**init.weights, APPRAISER: init.appraiser.weights}
    return init.weights
