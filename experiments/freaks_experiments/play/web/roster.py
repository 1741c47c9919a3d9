"""The agents that a request may name: the suite's own, and those named when the server was started."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import freaks_agents
from freaks_agents import AgentError, parse_agent
from freaks_agents.built_ins import versions_of
from freaks_agents.factory import agent_folder, import_agent
from freaks_agents.names import AgentName, BuiltInName, ChatName, CodeName, PathName, is_path
from freaks_agents.players.judge import Judge, can_judge
from freaks_env import FreaksError, OptionError, load_game
from freaks_env.core import AnyGame, validate
from freaks_env.errors import suggest
from freaks_experiments.chat_models import logs_of
from freaks_experiments.play.chances import load_judge
from freaks_experiments.play.seating import HUMAN, default_agent
from freaks_experiments.play.web.entries import AgentInfo
from freaks_experiments.play.web.limits import MAX_BUDGET
from freaks_experiments.play.web.refusals import withholding
from freaks_experiments.reports.printable import printable

_LEVELS = ("easy", "medium", "hard", "expert")
_TRAINED = ("ppo", "td")
_FIRST_OFFERED = "medium"
_OTHERS = ("ppo", "td", "search", "heuristic", "random")


class Roster:
    """Turns the names in requests into agents' names, so that no request ever gives a module or a path.

    Args:
        agents: Each as "AGENT" or "NAME=AGENT". Without a name, it goes by its folder's, function's or class's.

    Raises:
        FreaksError: One cannot be found, or its name is taken.
    """

    def __init__(self, agents: Sequence[str] = ()) -> None:
        self._named: dict[str, AgentName] = {}
        self._names: dict[str, str] = {}  # by each way in which a replay may spell the agent
        for text in agents:
            self._add(text)

    def _add(self, text: str) -> None:
        from freaks_experiments.tournament.config import Entry

        entry = validate(Entry, text, f"the agent {text!r:.80}", OptionError)
        agent = parse_agent(entry.agent).absolute()
        name = _short_names(agent)[0] if entry.name == text.strip() else entry.name
        if name in self._named or name.lower() == HUMAN or _built_in(name):
            raise OptionError(f"the name '{name}' is taken; give this agent another, as in mine={entry.agent}")
        if isinstance(agent, CodeName):
            import_agent(agent.code)
        agent_folder(agent)
        self._named[name] = agent
        self._names |= {str(_bare(agent)): name, str(_bare(parse_agent(entry.agent))): name}

    def resolve(self, name: str) -> str:
        """What `freaks_agents.make` takes for the agent that a request names.

        Raises:
            AgentError: It is not on the roster, or its budget is past the limit.
        """
        if name in self._named:
            return str(self._named[name])
        built_in = _built_in(name)
        if built_in is None or built_in.rests_on or built_in.family not in (*_LEVELS, *_OTHERS):
            advice = suggest(name, [*_LEVELS, *self._named, *_OTHERS])
            raise AgentError(f"the agent {name!r:.80} was not named with --agent when the server started; {advice}")
        if not 0 <= (built_in.setting or 0) <= MAX_BUDGET:
            raise AgentError(f"{name!r:.80}: this server takes a number from 0 to {MAX_BUDGET:,} after the colon")
        return str(built_in)

    def check_seatable(self, players: Sequence[str]) -> None:
        """Raises `AgentError` unless a request could have seated each of a saved game's players."""
        named = {_bare(agent) for agent in self._named.values()}
        for player in players:
            if player != HUMAN and _bare(parse_agent(player)) not in named:
                if not _built_in(player):
                    raise AgentError(f"it seats '{self.label(player)}', which was not named with --agent")
                self.resolve(player)

    def label(self, player: str) -> str:
        """What responses call a replay's player: never a path, and with a version only if it is not the newest."""
        return self.labels([player])[player]

    def labels(self, players: Iterable[str], *, as_given: bool = False) -> dict[str, str]:
        """A `label` for each player, which says as much more as it takes to tell different agents apart.

        Args:
            players: As a replay names them.
            as_given: Keeps each name that tells nothing of where the server's files lie, as for a tournament.
        """
        names = {player: self._labels_for(player, as_given) for player in players}
        depths = dict.fromkeys(names.values(), 0)  # two spellings of one agent have the same labels
        for _ in range(max(map(len, depths), default=0)):
            taken = Counter(each[depth] for each, depth in depths.items())
            depths = {each: min(depth + (taken[each[depth]] > 1), len(each) - 1) for each, depth in depths.items()}
        return {player: printable(each[depths[each]][:100]) for player, each in names.items()}

    def _labels_for(self, player: str, as_given: bool) -> tuple[str, ...]:
        if (agent := _parsed(player)) is None:
            return (player,)
        if as_given and not _tells_of_the_server(agent):
            return (player,)
        return (name,) if (name := self._names.get(str(agent))) else _short_names(agent)

    def name_of(self, player: str) -> str | None:
        """The name by which requests know a replay's player, if they do."""
        if (agent := _parsed(player)) is None or player in self._named:
            return player if player in self._named else None
        name = self._names.get(str(agent)) or self._names.get(str(agent.absolute()))
        return name or (str(agent) if isinstance(agent, BuiltInName) else None)

    def as_served(self, player: str) -> str:
        """A replay's player with the settings that it was given here and that no file keeps, such as a model's caps."""
        agent = self._named.get(self.name_of(player) or "")
        return str(agent) if isinstance(agent, ChatName) and _parsed(player) == _bare(agent) else player

    def chat_logs(self, tournament: Path | None) -> list[Path]:
        """Where this server's language models keep their logs, and those of a tournament."""
        return logs_of(map(str, self._named.values()), tournament)

    def why_unfit(self, player: str, error: Exception) -> str:
        """What a client is told when this agent could not be made. Only the suite's own give their reason."""
        if _built_in(player):
            return str(error)
        return withholding(error, f"the agent '{self.label(player)}' cannot play this game")

    def fitting(self, game: AnyGame) -> list[AgentInfo]:
        """Those that can be made for a game, weakest level first."""
        judges = _built_ins_that_fit(json.dumps(game.spec())) | _that_fit(game, self._named)
        first = _FIRST_OFFERED if _FIRST_OFFERED in judges else default_agent(game)
        return [
            AgentInfo(
                name=name,
                kind="level" if name in _LEVELS else "named" if name in self._named else "built-in",
                is_network=self._may_judge(name) and judges[name],
                is_default=name == first,
            )
            for name in (*_LEVELS, *self._named, *_OTHERS)
            if name in judges
        ]

    def networks(self, game: AnyGame, players: Sequence[str | None]) -> dict[str, Judge]:
        """The agents that can judge a game, by name: first its players, as `name_of` gives them, then `ppo`."""
        seated = sorted(filter(None, players), key=lambda name: name not in self._named)
        names = filter(self._may_judge, dict.fromkeys([*seated, "ppo", *self._named]))
        return {name: network for name in names if (network := load_judge(self.resolve(name), game))}

    def _may_judge(self, name: str) -> bool:
        agent = self._named.get(name) or _built_in(name)
        if isinstance(agent, BuiltInName):
            return agent.family in _TRAINED and agent.setting is None
        return isinstance(agent, PathName | CodeName) and agent.used_by is None


def _that_fit(game: AnyGame, agents: Mapping[str, object]) -> dict[str, bool]:
    """The names of those that can be made for a game, each with whether it can judge."""
    found = {}
    for name, agent in agents.items():
        with suppress(FreaksError):
            found[name] = can_judge(freaks_agents.make(str(agent), game, seed=0))
    return found


@lru_cache(64)  # making them all takes up to a second, and a page asks at each change of an option
def _built_ins_that_fit(spec: str) -> dict[str, bool]:
    return _that_fit(load_game(**json.loads(spec)), {name: name for name in (*_LEVELS, *_OTHERS)})


def _built_in(name: str) -> BuiltInName | None:
    with suppress(AgentError):
        if isinstance(agent := parse_agent(name), BuiltInName):
            return agent
    return None


@lru_cache(1024)
def _parsed(player: str) -> AgentName | None:
    with suppress(AgentError):
        return _bare(parse_agent(player))
    return None


def _tells_of_the_server(agent: AgentName) -> bool:
    if isinstance(agent, ChatName):
        return any(map(is_path, agent.settings.texts()))
    return isinstance(agent, PathName) and agent.path.is_absolute()


def _bare(agent: AgentName) -> AgentName:
    """The name without the versions that are the newest, as it was before a replay stored it."""
    if isinstance(agent, ChatName):
        return agent.stored()
    if isinstance(agent, PathName | CodeName) and agent.used_by:
        return replace(agent, used_by=_bare_built_in(agent.used_by))
    return _bare_built_in(agent) if isinstance(agent, BuiltInName) else agent


def _bare_built_in(agent: BuiltInName) -> BuiltInName:
    version = None if agent.version == versions_of(agent.family)[-1].version else agent.version
    return replace(agent, version=version, rests_on=agent.rests_on and _bare_built_in(agent.rests_on))


def _short_names(agent: AgentName) -> tuple[str, ...]:
    """What an agent may be called, from the shortest on."""
    if isinstance(agent, ChatName):
        settings = (re.sub(r"=.*[/\\]", "=", text) for text in agent.settings.texts())  # of a path, only its end
        return agent.model, ",".join([agent.model, *settings])
    if isinstance(agent, PathName):
        parts = agent.path.parts[agent.path.is_absolute() :]
        names = ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)] or [str(agent.path)]
    elif isinstance(agent, CodeName):
        names = [agent.attribute, agent.code]
    else:
        return (str(agent),)
    return tuple(f"{agent.used_by.family}-{name}" if agent.used_by else name for name in names)
