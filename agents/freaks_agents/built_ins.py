"""The agents that come with the suite: one row for each version of each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from freaks_agents.agent import Agent
from freaks_agents.errors import AgentError
from freaks_agents.games import heuristic_of, tuning_of
from freaks_agents.games.creature_features.rivals import Beggar, Haggler, Trader
from freaks_agents.games.creepy_freaks.rivals import Opener
from freaks_agents.networks.saved import CARD, load_agent, read_card, why_incompatible
from freaks_agents.players.expert import ExpertAgent
from freaks_agents.players.expert_v1 import TurnExpert
from freaks_agents.players.levels import AlertLevelAgent, LevelAgent
from freaks_agents.players.noisy import NoisyAgent
from freaks_agents.players.probes import ProbeAgent
from freaks_agents.players.rivals import Rival
from freaks_agents.players.scripted import HeuristicAgent, RandomAgent
from freaks_agents.players.search import SearchAgent
from freaks_env.core import AnyGame

SHIPPED = Path(__file__).with_name("shipped")


class Setting(NamedTuple):
    """The keyword argument that may follow an agent's name after a colon, as the budget does in `search:200`.

    Attributes:
        name: The keyword.
        convert: Turns the text after the colon into its value.
    """

    name: str
    convert: Callable[[str], float]


class BuiltIn(NamedTuple):
    """One version of a built-in agent. Once released, it chooses the same actions for good.

    Attributes:
        family: Its name without a version, such as "ppo".
        version: None for an agent that can never change.
        build: Makes it from `(game, seed, **settings)`.
        setting: What a number after its name sets, if anything.
        exists_for: Whether it was made for this version of a game. A bare name passes over versions that were not.
        is_slow: Whether it takes milliseconds for a decision, rather than microseconds.
        rests_on: The keyword by which `build` takes another agent, if it does. That is what follows `@` in a name.
    """

    family: str
    version: int | None
    build: Callable[..., Agent]
    setting: Setting | None = None
    exists_for: Callable[[AnyGame], bool] = lambda game: True
    is_slow: bool = False
    rests_on: str | None = None


def shipped_folder(game: AnyGame, version: int = 0, family: str = "ppo") -> Path:
    """Where the package keeps this version of a trained agent, for the game's own version and player count.

    `any_table`, where there is one, serves the player counts that have no network of their own.
    """
    folder = SHIPPED / game.versioned_name() / f"{family}-v{version}".removeprefix("ppo-v0")
    own = folder / f"{game.num_players}_players"
    return folder / "any_table" if not own.is_dir() and (folder / "any_table").is_dir() else own


def _load_shipped(family: str, version: int, game: AnyGame, seed: int | None, **settings: Any) -> Agent:
    folder = shipped_folder(game, version, family)
    absent = f"none is for {game.num_players} players" if folder.parent.is_dir() else "there is none for any table"
    reason = why_incompatible(read_card(folder), game) if folder.is_dir() else absent
    if reason is None:
        return load_agent(folder, game, seed, **settings)
    changed = game.options.model_dump(mode="json", exclude_defaults=True)
    flags = "" if family == "ppo" else f" --algorithm {family}"
    flags += "".join(f" --option {key}={value}" for key, value in changed.items() if isinstance(value, int | str))
    raise AgentError(
        f"no shipped {family} agent fits this game of {game.name}: {reason}. "
        f"Train one with `freaks train {game.name} --out run{flags}`, and pass ./run as the agent"
    )


TEMPERATURE, BUDGET = Setting("temperature", float), Setting("budget", int)


def shipped(family: str, version: int) -> BuiltIn:
    """The row for the networks that lie in `shipped_folder(game, version, family)`."""

    def exists_for(game: AnyGame) -> bool:
        return any(shipped_folder(game, version, family).parent.glob(f"*/{CARD}"))

    return BuiltIn(family, version, partial(_load_shipped, family, version), TEMPERATURE, exists_for)


def _that_fit(game: AnyGame, networks: Sequence[tuple[str, int]]) -> Iterator[Agent]:
    """Of some shipped agents, by family and version. If none fits this table, the first says why."""
    errors = []
    for family, version in networks:
        try:
            yield _load_shipped(family, version, game, 0)
        except AgentError as error:
            errors.append(error)
    if len(errors) == len(networks):
        raise errors[0]


def _ppo(game: AnyGame, newest: int = 1) -> Agent:
    """The latest up to that version that fits, so that an agent which rests on it keeps its play when more ship."""
    return next(_that_fit(game, [("ppo", version) for version in range(newest, -1, -1)]))


def _has_heuristic(game: AnyGame) -> bool:
    return heuristic_of(game) is not None


def _expert(game: AnyGame, seed: int | None, network: Agent | None = None, **settings: Any) -> Agent:
    return ExpertAgent(game, seed, network=network or _ppo(game), **settings)


def new_expert(game: AnyGame, seed: int | None = None, network: Agent | None = None, **settings: Any) -> Agent:
    """`expert-v1` on this network alone, or else on the first two in the game's tuning that fit the table."""
    networks = iter([network]) if network else _that_fit(game, tuning_of(game).expert.networks)
    return TurnExpert(game, seed, network=next(networks), critic=next(networks, None), **settings)


def new_rival(kind: type[Rival], game: AnyGame, seed: int | None = None, victim: Agent | None = None) -> Rival:
    """A rival of this victim, or else of the shipped network. A haggler consults that network too, if one fits."""
    if victim and kind is Haggler:
        with suppress(AgentError):
            return Haggler(game, seed, victim=victim, judge=_ppo(game))
    return kind(game, seed, victim=victim or _ppo(game))


def _hard(expert: Callable[..., Agent], game: AnyGame, seed: int | None) -> Agent:
    with suppress(AgentError):
        return expert(game, seed)
    return SearchAgent(game, seed)


def _level(kind: type[LevelAgent], network: int, level: str, game: AnyGame, seed: int | None) -> Agent:
    try:
        strong = _ppo(game, network)
    except AgentError:
        strong = HeuristicAgent(game) if heuristic_of(game) else SearchAgent(game)
    return kind(game, seed, strong=strong, level=level)


# Each family's versions go from oldest to newest.
BUILT_INS = [
    BuiltIn("random", None, RandomAgent),
    BuiltIn("heuristic", 0, HeuristicAgent, exists_for=_has_heuristic),
    BuiltIn("noisy", 0, NoisyAgent, Setting("percent", int), _has_heuristic),
    BuiltIn("search", 0, SearchAgent, BUDGET, is_slow=True),
    shipped("ppo", 0),
    shipped("ppo", 1),
    shipped("ppo", 2),
    shipped("td", 0),
    BuiltIn("probe", 0, ProbeAgent, Setting("style", int)),
    BuiltIn("expert", 0, _expert, BUDGET, is_slow=True, rests_on="network"),
    BuiltIn("expert", 1, new_expert, BUDGET, is_slow=True, rests_on="network"),
    BuiltIn("easy", 0, partial(_level, LevelAgent, 1, "easy")),
    BuiltIn("easy", 1, partial(_level, AlertLevelAgent, 2, "easy")),
    BuiltIn("medium", 0, partial(_level, LevelAgent, 1, "medium")),
    BuiltIn("medium", 1, partial(_level, AlertLevelAgent, 2, "medium")),
    BuiltIn("hard", 0, partial(_hard, _expert), is_slow=True),
    BuiltIn("hard", 1, partial(_hard, new_expert), is_slow=True),
    BuiltIn("trader", 0, partial(new_rival, Trader), rests_on="victim"),
    BuiltIn("beggar", 0, partial(new_rival, Beggar), rests_on="victim"),
    BuiltIn("haggler", 0, partial(new_rival, Haggler), rests_on="victim"),
    BuiltIn("opener", 0, partial(new_rival, Opener), rests_on="victim"),
]


def versions_of(family: str) -> list[BuiltIn]:
    """Every version of a built-in agent, oldest first; none if there is no such agent."""
    return [row for row in BUILT_INS if row.family == family]
