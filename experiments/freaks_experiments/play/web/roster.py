"""The agents that a request may name: the suite's own, and those named when the server was started."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import freaks_agents
from freaks_agents import AgentError, parse_agent
from freaks_agents.built_ins import versions_of
from freaks_agents.factory import agent_folder, import_agent
from freaks_agents.names import AgentName, BuiltInName, CodeName, PathName
from freaks_agents.players.judge import Judge, can_judge
from freaks_env import FreaksError, OptionError
from freaks_env.core import AnyGame, validate
from freaks_env.errors import suggest
from freaks_experiments.play.chances import load_judge
from freaks_experiments.play.seating import HUMAN, default_agent
from freaks_experiments.play.web.limits import MAX_BUDGET
from freaks_experiments.play.web.refusals import withholding
from freaks_experiments.play.web.responses import AgentInfo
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
        name = _short_name(agent) if entry.name == text.strip() else entry.name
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
        with suppress(AgentError):
            agent = _bare(parse_agent(player))
            player = self._names.get(str(agent)) or _short_name(agent)
        return printable(player[:100])

    def why_unfit(self, player: str, error: Exception) -> str:
        """What a client is told when this agent could not be made. Only the suite's own give their reason."""
        if _built_in(player):
            return str(error)
        return withholding(error, f"the agent '{self.label(player)}' cannot play this game")

    def fitting(self, game: AnyGame) -> list[AgentInfo]:
        """Those that can be made for a game, weakest level first."""
        found = list(self._describe_fitting(game))
        first = _FIRST_OFFERED if any(each.name == _FIRST_OFFERED for each in found) else default_agent(game)
        return [each.model_copy(update={"is_default": each.name == first}) for each in found]

    def _describe_fitting(self, game: AnyGame) -> Iterator[AgentInfo]:
        for name in (*_LEVELS, *self._named, *_OTHERS):
            with suppress(FreaksError):
                agent = freaks_agents.make(self.resolve(name), game, seed=0)
                yield AgentInfo(
                    name=name,
                    kind="level" if name in _LEVELS else "named" if name in self._named else "built-in",
                    is_network=self._may_judge(name) and can_judge(agent),
                    is_default=False,
                )

    def networks(self, game: AnyGame, players: Sequence[str]) -> dict[str, Judge]:
        """The agents that can judge a game, by name: those among its players first, then `ppo`, then the rest."""
        seated = sorted(map(self.label, players), key=lambda name: name not in self._named)
        names = filter(self._may_judge, dict.fromkeys([*seated, "ppo", *self._named]))
        return {name: network for name in names if (network := load_judge(self.resolve(name), game))}

    def _may_judge(self, name: str) -> bool:
        agent = self._named.get(name) or _built_in(name)
        if isinstance(agent, BuiltInName):
            return agent.family in _TRAINED and agent.setting is None
        return isinstance(agent, PathName | CodeName) and agent.used_by is None


def _built_in(name: str) -> BuiltInName | None:
    with suppress(AgentError):
        if isinstance(agent := parse_agent(name), BuiltInName):
            return agent
    return None


def _bare(agent: AgentName) -> AgentName:
    """The name without the versions that are the newest, as it was before a replay stored it."""
    if isinstance(agent, PathName | CodeName) and agent.used_by:
        return replace(agent, used_by=_bare_built_in(agent.used_by))
    return _bare_built_in(agent) if isinstance(agent, BuiltInName) else agent


def _bare_built_in(agent: BuiltInName) -> BuiltInName:
    version = None if agent.version == versions_of(agent.family)[-1].version else agent.version
    return replace(agent, version=version, rests_on=agent.rests_on and _bare_built_in(agent.rests_on))


def _short_name(agent: AgentName) -> str:
    if not isinstance(agent, PathName | CodeName):
        return str(agent)
    own = agent.path.name if isinstance(agent, PathName) else agent.attribute
    return f"{agent.used_by.family}-{own}" if agent.used_by else own
