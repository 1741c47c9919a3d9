"""The settings of a training run."""

import inspect
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from freaks_agents import Agent, AgentError, Bot, parse_agent
from freaks_agents.envs.one_seat import LEARNER
from freaks_agents.envs.tables import load_table
from freaks_agents.factory import AgentSpec, import_code
from freaks_agents.names import AgentName, CodeName, PathName, label_of, versioned_agent
from freaks_agents.networks.encoders import SHARED, TABLE, own_encoder
from freaks_agents.networks.reference_compiled import REFERENCE
from freaks_env import OptionError, load_game
from freaks_env.checks import MAX_SEED
from freaks_env.core import AnyGame, Model, Number, Whole, key_of, validate
from freaks_env.registry import game_class
from freaks_experiments.files.config_files import pack_files
from freaks_experiments.identity import agent_files
from freaks_experiments.training.defaults import BY_ALGORITHM, MLP_KINDS, TRAINING_OPTIONS, game_defaults
from freaks_experiments.workers import usable_cores

CONFIG_VERSION = 3
SELF = "self"  # among the opponents: the pool of the learner's past selves
EXPLOITER = "exploiter"  # and the best responses that were trained against it

_MAX_STEPS = 10**15
_MOST_THREADS = 8  # unasked: more would only wait for each other
_ARGUMENTS = "network_arguments"
_ROLES = ("opponents", "eval_opponents", "teacher", "init", "network")


class TrainConfig(Model):
    """The settings of a training run. Make one with `load_config`; each field's description says what it means."""

    game: str = Field(description="a game's name")
    options: dict[str, Any] = Field(default_factory=dict, description="the game's options")
    seed: Whole = Field(0, ge=0, le=MAX_SEED, description="with the same settings and machine, fixes the whole run")
    steps: Whole = Field(
        8_000_000, ge=1, le=_MAX_STEPS, description="the learner's decisions, rounded up to whole rollouts"
    )
    init: str | None = Field(None, description="a trained agent to start from, whose network and sizes it takes")
    algorithm: Literal["ppo", "td"] = Field("ppo", description="a policy by PPO, or a value of afterstates by TD")
    network: str = Field(
        "auto",
        description='your own torch module as `module:Class`, or a kind of our MLP: "table" reads the observation as '
        'it is, and fits tables of that shape; "shared" plays at every table; "auto" is "shared" on the "features" '
        "observation if there are `tables`, or if the game has an encoder of its own; for td, the reference network",
    )
    network_arguments: dict[str, Any] = Field(
        default_factory=dict, description="what your module is given, beside the game; `network_arguments.KEY` sets one"
    )
    tables: tuple[dict[str, Any], ...] = Field(
        (), max_length=64, description="changes to the options, each with a `weight`, to train on a mix of tables"
    )

    opponents: dict[str, Annotated[Number, Field(ge=0)]] = Field(
        default_factory=lambda: {LEARNER: 0.65, SELF: 0.1, "heuristic": 0.25},
        description='agents and their weights, drawn for each other seat of each game; "learner" is the learner again, '
        'which learns from that seat too, "self" its past selves, and "exploiter" best responses to it',
    )
    pool_size: Whole = Field(4, ge=1, le=64, description="past selves kept: the newest, and a sample of the rest")
    exploiter_steps: Whole = Field(
        1_000_000, ge=1, le=_MAX_STEPS, description='for the best response that "exploiter" gains at each checkpoint'
    )
    imitation_steps: Whole = Field(0, ge=0, description="how many of the first steps copy the teacher instead")
    teacher: str = Field("heuristic", description="the agent to imitate")
    teacher_weight: Number = Field(
        0.0, ge=0, description="after those steps, the weight of imitation beside PPO's objective; it falls to 0"
    )

    checkpoints: Whole = Field(8, ge=1, description="how often to evaluate, save and add to the pool")
    eval_opponents: tuple[str, ...] = Field(
        ("random", "heuristic"), min_length=1, description="the best agent has the highest mean score against these"
    )
    eval_games: Whole = Field(1000, ge=1, description="against each, at each checkpoint")

    hidden_sizes: tuple[Annotated[Whole, Field(ge=1, le=8192)], ...] = Field(
        (64, 64), min_length=1, max_length=16, description="the layers of our MLP's trunk"
    )
    num_envs: Whole = Field(1024, ge=1, description="games played at once")
    rollout_steps: Whole = Field(32, ge=1, description="decisions in each game between updates")
    batch_size: Whole = Field(1024, ge=2, description="samples in each gradient step")
    epochs: Whole = Field(1, ge=1, description="passes over each rollout")
    learning_rate: Number = Field(2e-3, gt=0, description="at the start; it falls in a line to a twentieth")
    entropy: Number = Field(0.01, ge=0, description="the entropy bonus at the start")
    final_entropy: Number = Field(0.001, ge=0, description="and at the end")
    exploration: Number = Field(0.0, ge=0, description="a bonus that keeps rare actions in use; it falls to 0")
    gamma: Number = Field(0.997, gt=0, le=1, description="the discount for each decision")
    decision_cost: Number = Field(0.0, ge=0, description="comes off each reward, so that a won game is not dragged out")
    gae_lambda: Number = Field(0.8, ge=0, le=1, description="of generalised advantage estimation, or of TD(lambda)")
    clip_range: Number = Field(0.2, gt=0, description="of PPO's objective")
    value_weight: Number = Field(4.0, ge=0, description="of the critic's loss")

    appraiser_turns: Whole = Field(
        0,
        ge=0,
        le=200_000,
        description="above 0, a ppo agent of Creature Features gets an appraiser for its prices and deals, which "
        "learns from so many turns of self-play at each update",
    )

    choice_noise: Number = Field(
        0.005, ge=0, le=1e6, description="td's temperature, in units of reward, at the start; it falls to a fifth"
    )
    look_ahead: dict[Literal["lines", "samples", "shortlist", "judged"], Annotated[Whole, Field(ge=1, le=1024)]] = (
        Field(
            default_factory=dict, description="how much of a turn td looks at in training, where not as much as in play"
        )
    )

    device: str = Field("cpu", description='a torch device, such as "cuda"')
    threads: Annotated[Whole, Field(ge=1, le=256)] | Literal["auto"] = Field(
        "auto", description='"auto" is one for each core that the run may use, up to 8'
    )
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto", description='"auto" is bfloat16 for our MLP on a GPU that has it, and otherwise float32'
    )

    agent_versions: dict[str, str] = Field(
        default_factory=dict, description='what bare names mean, as in `{ppo = "ppo-v0"}`; a run fills it in'
    )
    extended_from: tuple[Annotated[Whole, Field(ge=1)], ...] = Field(
        (), max_length=1000, description="the earlier values of `steps`, if the run was extended; a run fills it in"
    )

    _objects: dict[str, AgentSpec] = PrivateAttr(default_factory=dict)  # code that no name can stand for, by label

    @model_validator(mode="wrap")
    @classmethod
    def _name_agents(cls, given: Any, build: Callable[[Any], Self]) -> Self:
        if not isinstance(given, Mapping):
            return build(given)
        objects: dict[str, AgentSpec] = {}
        given = _with_arguments_gathered(given)
        roles = [key for key in given if key_of(str(key)) in _ROLES]
        config = build({**given, **{key: _named(given[key], objects) for key in roles}})
        config._objects = objects
        return config

    @field_validator("opponents", mode="before")
    @classmethod
    def _one_or_many(cls, opponents: Any) -> Any:
        if isinstance(opponents, str):
            return {opponents: 1}
        return dict.fromkeys(map(str, opponents), 1) if isinstance(opponents, list | tuple) else opponents

    @field_validator("eval_opponents", mode="before")
    @classmethod
    def _one_or_several(cls, opponents: Any) -> Any:
        return [opponents] if isinstance(opponents, str) else opponents

    @field_validator("network")
    @classmethod
    def _known_network(cls, network: str) -> str:
        if key_of(network) in MLP_KINDS:
            return key_of(network)
        module, _, name = (part.strip() for part in network.partition(":"))
        if all(word.isidentifier() for word in f"{module}.{name}".split(".")):
            return f"{module}:{name}"
        if not network.startswith("<"):
            raise ValueError(f'should be module:Class, as in my_nets:Net, or "table" or "shared"; got {network!r:.80}')
        return network

    @field_validator(_ARGUMENTS)
    @classmethod
    def _as_stored(cls, arguments: dict[str, Any]) -> Any:
        """So that a resumed run gives the network just what the first did."""
        try:
            return json.loads(json.dumps(arguments, allow_nan=False))
        except (TypeError, ValueError) as error:
            raise ValueError(f"may hold only numbers, text, booleans, lists and tables: {error}") from None

    @field_validator("options")
    @classmethod
    def _respell_options(cls, options: dict[str, Any]) -> dict[str, Any]:
        return {key_of(key): os.fspath(value) if isinstance(value, Path) else value for key, value in options.items()}

    @field_validator("tables")
    @classmethod
    def _respell_tables(cls, tables: tuple[dict[str, Any], ...]) -> tuple[dict[str, Any], ...]:
        return tuple(map(cls._respell_options, tables))

    @model_validator(mode="after")
    def _take_own_defaults(self) -> Self:
        """They count as left out, so a copy with another algorithm or game takes that one's."""
        own = BY_ALGORITHM[self.algorithm] | game_defaults(vars(self))
        vars(self).update({name: own[name] for name in own.keys() - self.model_fields_set})
        return self

    @model_validator(mode="after")
    def _has_an_opponent(self) -> Self:
        if not sum(self.opponents.values()):
            raise ValueError("opponents needs at least one agent with a weight above 0")
        return self

    @property
    def has_teacher(self) -> bool:
        """Whether the run imitates `teacher` at all."""
        return bool(self.imitation_steps or self.teacher_weight)

    @property
    def has_module(self) -> bool:
        """Whether `network` names a torch module, rather than a kind of our MLP."""
        return self.network not in MLP_KINDS

    @property
    def is_compiled(self) -> bool:
        """Whether the network learns without torch, and so learns the same on any number of threads."""
        return not self.has_module and self.device.partition(":")[0] == "cpu" and self.precision != "bfloat16"

    def thread_count(self) -> int:
        """What `threads` comes to in this process."""
        return min(usable_cores(), _MOST_THREADS) if self.threads == "auto" else self.threads

    def network_class(self) -> Any:
        """The module's class, which this imports."""
        source = self._objects.get(self.network, self.network)
        if isinstance(source, str) and source.startswith("<"):
            raise OptionError(f"the network {self.network} has no name to import; in Python, give its class again")
        return import_code(source, "network") if isinstance(source, str) else source

    def players(self) -> list[str]:
        """The agents that are asked in the training games, by the names that they have here."""
        named = [*self.opponents, *[self.teacher] * self.has_teacher]
        return [name for name in named if name not in (SELF, LEARNER, EXPLOITER)]

    def agent_names(self) -> list[str]:
        """Every agent that the run loads, by the name that it has here."""
        named = [*self.opponents, *self.eval_opponents, self.teacher if self.has_teacher else None, self.init]
        return [name for name in dict.fromkeys(named) if name is not None and name not in (SELF, LEARNER, EXPLOITER)]

    def agent(self, name: str) -> AgentSpec:
        """What `freaks_agents.make` takes for one of those names."""
        return self._objects[name] if name in self._objects else self.versioned(name)

    def with_agents(self, agents: Mapping[str, AgentSpec]) -> Self:
        """The same settings, in which these agents play in place of these names."""
        config = self.model_copy()
        config._objects = {**self._objects, **agents}
        return config

    def changed(self, settings: Mapping[str, Any], source: object = "training settings") -> Self:
        """A checked copy with other settings. `source` is what an error calls them."""
        config = validate(type(self), self.model_dump(exclude_unset=True) | dict(settings), source, OptionError)
        return config.with_agents(self._objects | config._objects)

    def files(self) -> Iterator[Path]:
        """The packs and the agents' files that a run with these settings reads."""
        yield from pack_files(self.options, *self.tables)
        for name in self.agent_names():
            yield from agent_files(self.agent(name))
        yield from agent_files(self.network_class()) if self.has_module else ()

    def versioned(self, name: str) -> str:
        """The agent that one of those names means in this run, such as `search-v0:200` for `search:200`."""
        family = _family_in(name)
        return self.agent_versions.get(family.strip().lower(), family) + name.removeprefix(family)

    def pinned(self) -> Self:
        """The same settings, with the versions of the game and the agents, every option and any pack written out."""
        game = self.load_game()
        families = [_family_in(name).strip().lower() for name in self.agent_names()]
        versions = {family: versioned_agent(self.versioned(family), game) for family in sorted(families)}
        options, bare = game.spec(), {family: name for family, name in versions.items() if name != family}
        tables = tuple(
            table | {"content": load_table(game, table).spec()["content"]} if "content" in table else table
            for table in self.tables
        )
        is_shared = game.options.observation == "features" and (tables or own_encoder(game))
        network = self.network if self.network != "auto" else SHARED if is_shared else TABLE
        if self.algorithm == "td":
            network = self._td_network()
        if self.network_arguments and network in MLP_KINDS:
            raise OptionError("network_arguments are for a network of your own; our MLP takes hidden_sizes")
        settled: dict[str, Any] = {"options": options, "agent_versions": bare, "tables": tables, "network": network}
        settled["extended_from"] = tuple(total for total in self.extended_from if total < self.steps)
        return self.model_copy(update={"game": options.pop("game"), **settled})

    def _td_network(self) -> str:
        if self.has_teacher:
            raise OptionError("td has no policy to teach: leave imitation_steps and teacher_weight at 0")
        if self.appraiser_turns:
            raise OptionError("td judges prices by its own look-ahead: leave appraiser_turns at 0")
        if self.network in (TABLE, SHARED):
            raise OptionError("td trains a module: leave network unset, or name freaks_agents.networks.mlp:MLP")
        return REFERENCE if self.network == "auto" else self.network

    def with_defaults_from(self, stored: "TrainConfig") -> Self:
        """These settings, with any that were left out as in a stored run, whose defaults may have been others."""
        left_out = type(self).model_fields.keys() - self.model_fields_set - {"options"}
        left_out |= {"threads"} if self.threads == "auto" else set()
        return self.model_copy(update={name: getattr(stored, name) for name in left_out})

    def load_game(self) -> AnyGame:
        """The game to train in. Rewards are shaped and HorrorClix has no magic card, unless the options say so."""
        known = game_class(self.game).options_type.model_fields
        defaults = {key: value for key, value in TRAINING_OPTIONS.items() if key in known}
        if self.algorithm == "td" and game_class(self.game).raw_rules:  # its look-ahead takes the features' place
            defaults["observation"] = "raw"
        return load_game(self.game, **defaults | self.options)


def _family_in(name: str) -> str:
    """The start of a name, which `agent_versions` replaces. A path or code is no part of it."""
    with suppress(AgentError):
        if isinstance(parsed := parse_agent(name), PathName | CodeName):
            name = name.partition("@")[0] if parsed.used_by else ""
    return name.partition(":")[0]


def _with_arguments_gathered(given: Mapping[str, Any]) -> dict[str, Any]:
    """Settings in which each `network_arguments.KEY` has joined that table."""
    single = {key: str(key).partition(".")[2] for key in given if key_of(str(key)).startswith(f"{_ARGUMENTS}.")}
    settings = {key: value for key, value in given.items() if key not in single}
    if single and isinstance(table := settings.get(_ARGUMENTS, {}), Mapping):
        settings[_ARGUMENTS] = {**table, **{name: given[key] for key, name in single.items()}}
    return settings


def _named(given: Any, objects: dict[str, AgentSpec]) -> Any:
    """A setting with a name in place of each agent. One that cannot be imported by any name goes into `objects`."""
    if isinstance(given, Mapping):
        return {_named(agent, objects): weight for agent, weight in given.items()}
    if isinstance(given, list | tuple):
        return [_named(agent, objects) for agent in given]
    if isinstance(given, os.PathLike | AgentName):
        return str(parse_agent(given))
    if not callable(given) and not isinstance(given, Agent | Bot):
        return given
    module, name = given.__module__ if inspect.isroutine(given) or inspect.isclass(given) else "", label_of(given)
    if getattr(sys.modules.get(module), name, None) is given:
        return f"{module}:{name}"
    label = f"<{name}>"
    while objects.setdefault(label, given) is not given:
        label += "'"
    return label
