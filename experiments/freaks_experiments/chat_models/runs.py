"""Enters chat models in a piece of work, whose log is then what it resumes from and counts by."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, Self

from freaks_agents import AgentError
from freaks_agents.chat.agent import ChatAgent, digest_of, file_name_for, log_of
from freaks_agents.chat.log import LOG_FOLDER, ChatLog
from freaks_agents.factory import AgentSpec
from freaks_agents.names import Place, chat_name_of, label_of
from freaks_env import FileFormatError
from freaks_env.core import AnyGame
from freaks_experiments.chat_models.forecast import tell_likely_calls
from freaks_experiments.chat_models.usage import ModelUsage, usage_of

CHAT_LOG = "chat-log.jsonl"  # in a folder of results


def entered(agent: AgentSpec, folder: Path, part: str, player: str) -> AgentSpec:
    """A chat model, set to log in a folder of results under a part and a name. Any other agent is returned as it is."""
    if (name := chat_name_of(agent)) is None:
        return agent
    run = folder.absolute().name if name.settings.log else "folder"  # so that a folder can be renamed
    return replace(name.absolute(), place=Place(str(folder.absolute() / CHAT_LOG), run, part, player))


def in_part(agent: AgentSpec, part: str) -> AgentSpec:
    """A chat model, set to count its calls under this part, and to find its answers there again. Or any other agent."""
    return replace(name, place=name.place._replace(part=part)) if (name := chat_name_of(agent)) else agent


def without_limits(data: Any) -> Any:
    """JSON data in which each chat model's name lacks its caps, and all else that may change when work resumes."""
    if isinstance(data, dict):
        return {without_limits(key): without_limits(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(without_limits, data))
    with suppress(AgentError):
        return label_of(data) if isinstance(data, str) else data
    return data


def holds_answers(folder: Path) -> bool:
    """Whether a folder of results holds any reply that was paid for."""
    with suppress(FileFormatError):
        return any(line["kind"] == "reply" for line in ChatLog(folder / CHAT_LOG).read_on())
    return False


def logs_of(agents: Iterable[AgentSpec], folder: Path | None = None) -> list[Path]:
    """The logs that these agents write outside a run, and that of a folder of results."""
    logs = [folder / CHAT_LOG] if folder else []
    for agent in agents:
        with suppress(AgentError):
            logs += [log_of(name)] if (name := chat_name_of(agent)) else []
    return logs


class ChatRun:
    """Work with no folder of its own, such as an evaluation. Without a chat model among its agents, it does nothing.

    Its log is in `chat-logs/`, under a name that stands for the work. The same work takes that log up until it is
    finished. After that it begins another, since the model behind a name may have changed.

    >>> with ChatRun("evaluate", game, [agent, opponent], seed) as run:
    ...     agent, opponent = run.agents
    ...     run.tell_likely_calls([games, games])
    >>> run.usage()

    Args:
        kind: Of the work. It begins the log's name.
        game: What is played.
        agents: All who play. One that has been `entered` in a folder stays there.
        *details: Whatever else tells this work from other work, as JSON data. Leave out its length.

    Attributes:
        agents: To play with, in place of those given.
    """

    def __init__(self, kind: str, game: AnyGame, agents: Sequence[AgentSpec], *details: object) -> None:
        self.agents, self._game, self._log = list(agents), game, None
        self._own = {at: name for at, name in enumerate(map(chat_name_of, agents)) if name and not name.place.run}
        if not self._own:
            return
        digests = [ChatAgent(game, name).digest for name in self._own.values()]
        run = digest_of(kind, game.spec(), [label_of(each) for each in agents], digests, details)[:8]
        if any(name.settings.log is None for name in self._own.values()):
            self._log = _unfinished_log(f"{kind}-{game.name}-{file_name_for(self._own[min(self._own)].model)}-{run}")
        for at, name in self._own.items():
            place = Place(str(self._log.path) if self._log else "", run, kind, label_of(name))
            self.agents[at] = replace(name.absolute(), place=place)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None and self._log and self._log.path.exists():
            with self._log.locked():
                for _line in self._log.read_on():
                    pass
                self._log.append("finished")

    def tell_likely_calls(self, seats: Sequence[int], *, puzzles: int = 0) -> None:
        """Gives notice of what the work will cost, given how many seats each agent takes in all."""
        for agent in dict.fromkeys(self.agents[at] for at in self._own):
            taken = sum(seats[at] for at in self._own if self.agents[at] == agent)
            opponent = self.agents[0 if agent == self.agents[-1] else -1]
            tell_likely_calls(agent, [(self._game, opponent, taken)], puzzles)

    def usage(self) -> tuple[ModelUsage, ...]:
        """What each chat model's log holds of this work."""
        distinct = dict.fromkeys(filter(None, map(chat_name_of, self.agents)))
        return tuple(filter(None, (usage_of(name, self._game) for name in distinct)))


def _unfinished_log(stem: str) -> ChatLog:
    for number in count(1):
        log = ChatLog((LOG_FOLDER / f"{stem}-{number}.jsonl").absolute())
        if all(line["kind"] != "finished" for line in log.read_on()):
            break
    return log
