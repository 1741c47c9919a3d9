"""An agent's name, parsed once: a built-in agent, a trained one's path, a chat model, or `module:name` for code."""

import inspect
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from freaks_agents.bots import BotAgent
from freaks_agents.built_ins import BUILT_INS, BuiltIn, versions_of
from freaks_agents.chat.settings import ChatSettings, refuse_key_in
from freaks_agents.errors import AgentError
from freaks_env.core import AnyGame
from freaks_env.errors import suggest
from freaks_env.files import expand_home

_FAMILY_AND_VERSION = re.compile(r"(?P<family>.*?)(?:-v(?P<version>[0-9]{1,6}))?", re.DOTALL)
_CHAT_MODEL = re.compile(r"\s*chat-model\s*(?::|$)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"(?!(?:inf|nan)$)[^\W\d][\w.]*")
_LONGEST_MODEL_NAME = 150


@dataclass(frozen=True)
class AgentName:
    """What `parse_agent` returns: a `BuiltInName`, `PathName`, `ChatName` or `CodeName`. Its `str()` parses again.

    Attributes:
        imports_code: Whether the agent imports a user's module or calls a server, which no stored file may cause by
            itself.
    """

    imports_code: ClassVar[bool] = False

    @property
    def is_slow(self) -> bool:
        """Whether the agent is known to take milliseconds for a decision, as a search does."""
        return False

    def versioned(self, game: AnyGame) -> Self:
        """The name to store: a bare built-in name gains the newest version that exists for this game."""
        return self

    def absolute(self) -> Self:
        """A name that means the same from any working folder: a path is made absolute."""
        return self


@dataclass(frozen=True)
class BuiltInName(AgentName):
    """An agent that comes with the suite, such as `random`, `ppo`, `search-v0:200` or `expert@ppo-v0`.

    Attributes:
        family: The name without version or setting.
        version: None means the newest, or that the agent has no versions.
        setting: The number after the colon, if there is one.
        rests_on: The built-in agent after an `@`, if there is one: an expert's network, or a rival's victim.
    """

    family: str
    version: int | None = None
    setting: float | None = None
    rests_on: "BuiltInName | None" = None

    def __str__(self) -> str:
        version = "" if self.version is None else f"-v{self.version}"
        setting = "" if self.setting is None else f":{self.setting}".removesuffix(".0")
        return self.family + version + setting + (f"@{self.rests_on}" if self.rests_on else "")

    @property
    def is_slow(self) -> bool:
        """Whether the agent searches."""
        return self._candidates()[-1].is_slow or (self.rests_on is not None and self.rests_on.is_slow)

    def built_in(self, game: AnyGame) -> BuiltIn:
        """The version that this name means in a game."""
        candidates = self._candidates()
        return next((row for row in reversed(candidates) if row.exists_for(game)), candidates[-1])

    def versioned(self, game: AnyGame) -> Self:
        """This name with its version, so that `ppo` becomes `ppo-v0`."""
        rests_on = self.rests_on.versioned(game) if self.rests_on else None
        return replace(self, version=self.built_in(game).version, rests_on=rests_on)

    def _candidates(self) -> list[BuiltIn]:
        return [row for row in versions_of(self.family) if self.version in (None, row.version)]


@dataclass(frozen=True)
class _UsersName(AgentName):
    """A user's own agent, or a built-in agent that rests on one, which is then `used_by`."""

    used_by: BuiltInName | None = field(default=None, kw_only=True)

    @property
    def is_slow(self) -> bool:
        """Whether an agent that searches rests on it."""
        return self.used_by is not None and self.used_by.is_slow

    def versioned(self, game: AnyGame) -> Self:
        """This name with the version of the agent before its `@`."""
        return replace(self, used_by=self.used_by.versioned(game)) if self.used_by else self


@dataclass(frozen=True)
class PathName(_UsersName):
    """A trained agent on disk, such as `./run`, or a built-in agent that rests on one, such as `expert@./run`.

    Attributes:
        path: A run's folder, an agent's folder or one of its files. It need not exist yet.
        used_by: The built-in agent before the `@`, if there is one.
    """

    path: Path

    def __str__(self) -> str:
        text = str(self.path)
        text = text if is_path(text) and not _before_the_at(text) else f"./{text}"
        return f"{self.used_by}@{text}" if self.used_by else text

    def absolute(self) -> Self:
        """The same agent by its absolute path."""
        return replace(self, path=_absolute(self.path))


@dataclass(frozen=True)
class CodeName(_UsersName):
    """A user's function, `Agent` subclass or `Bot` subclass, such as `my_bots:Careful`. Parsing imports nothing.

    Attributes:
        module: The dotted name of the module. It may be named as a built-in agent is, since settings are numbers.
        attribute: The name within it.
        used_by: The built-in agent before an `@`, if there is one, as in `expert@my_bots:Careful`.
    """

    module: str
    attribute: str
    imports_code: ClassVar[bool] = True

    def __str__(self) -> str:
        return f"{self.used_by}@{self.code}" if self.used_by else self.code

    @property
    def code(self) -> str:
        """What to import: `module:name`."""
        return f"{self.module}:{self.attribute}"


class Place(NamedTuple):
    """Where a chat model plays, as its log gives it. In a user's own loop, all are empty.

    Attributes:
        log: The run's log, unless the settings name another.
        run: Stands for the evaluation, tournament or other piece of work.
        part: Which part of that, such as a contest. With none, no answer is taken from the log.
        player: What the reports call it.
    """

    log: str = ""
    run: str = ""
    part: str = ""
    player: str = ""


@dataclass(frozen=True)
class ChatName(AgentName):
    """A language model behind a server, such as `chat-model:small` or `chat-model:org/large,temperature=0.7`.

    Attributes:
        model: What the server calls it.
        settings: Those after the commas, and the defaults of the rest.
        place: The run that it has been entered in. That is no part of its text.
    """

    model: str
    settings: ChatSettings = field(default_factory=ChatSettings, hash=False)
    place: Place = field(default_factory=Place)
    imports_code: ClassVar[bool] = True

    def __str__(self) -> str:
        return ",".join([f"chat-model:{self.model}", *self.settings.texts()])

    @property
    def is_slow(self) -> bool:
        """Always."""
        return True

    def stored(self) -> "ChatName":
        """The name without the settings that change no move, so that work can be resumed with a higher cap."""
        return ChatName(self.model, self.settings.of_play())

    def absolute(self) -> Self:
        """The same, with absolute paths for any prompt and log."""
        files = self.settings.model_dump(include={"prompt", "log"}, exclude_none=True)
        return replace(self, settings=self.settings.changed({key: _absolute(path) for key, path in files.items()}))


def _absolute(path: str | Path) -> Path:
    return expand_home(path).resolve()


def parse_agent(name: str | os.PathLike[str] | AgentName) -> AgentName:
    """Tells what kind of agent a name stands for, without loading anything.

    >>> name = parse_agent("Search:200")
    >>> name.is_slow, str(name.versioned(freaks_env.load_game("diaper_bird")))
    (True, 'search-v0:200')

    Raises:
        AgentError: The name is none of these kinds, or has a version or a setting that its agent lacks.
    """
    if isinstance(name, AgentName):
        return name
    if isinstance(name, str) and is_chat_model(name):
        return _parse_chat_model(name)
    if isinstance(name, str) and (user := _before_the_at(name)):
        return _resting(user, name)
    if is_path(name):
        return PathName(Path(name))
    name = str(name)
    if built_in := _parse_built_in(name):
        return built_in
    module, colon, attribute = name.partition(":")
    if colon:
        return CodeName(module, attribute)
    families = [row.family for row in BUILT_INS]
    hint = f"for the folder, write ./{name}" if Path(name).exists() else suggest(name, families)
    raise AgentError(f"unknown agent {name!r:.80}; {hint} (a path holds a separator; your own code is module:name)")


def name_of(agent: object) -> AgentName | None:
    """The parsed name of an agent that is given by name or path, or None for an object."""
    return parse_agent(agent) if isinstance(agent, str | os.PathLike | AgentName) else None


def is_chat_model(name: str) -> bool:
    """Whether a name is that of a chat model, well formed or not."""
    return _CHAT_MODEL.match(name) is not None


def chat_name_of(agent: object) -> ChatName | None:
    """The parsed name of a chat model, given by name or made already; or None for any other agent."""
    if isinstance(agent, str):
        return _parse_chat_model(agent) if is_chat_model(agent) else None
    name = vars(agent).get("name") if isinstance(agent, BotAgent) else agent
    return name if isinstance(name, ChatName) else None


def label_of(agent: object) -> str:
    """What to call an agent in a report or a message."""
    if chat := chat_name_of(agent):
        return str(chat.stored())
    return str(agent) if isinstance(agent, str | os.PathLike | AgentName) else definition_of(agent).__name__


def definition_of(agent: object) -> Any:
    """The function or class that holds an agent's code."""
    return agent if inspect.isroutine(agent) or inspect.isclass(agent) else type(agent)


def versioned_agent(name: str, game: AnyGame) -> str:
    """A name as it is stored: `ppo` becomes `ppo-v0` while that is the newest. Any other text is left as it is."""
    with suppress(AgentError):
        if is_chat_model(name):
            return label_of(name)
        if _before_the_at(name) or _parse_built_in(name):
            return str(parse_agent(name).versioned(game))
    return name


def agent_in_old_file(name: str) -> str:
    """A name from a file written before agents had versions, where `ppo` meant `ppo-v0`. Other text is left alone."""
    with suppress(AgentError):
        if (parsed := _parse_built_in(name)) and parsed.version is None:
            return str(replace(parsed, version=versions_of(parsed.family)[0].version))
    return name


def is_path(name: str | os.PathLike[str]) -> bool:
    """Whether an agent's name is a path. A separator is what tells `./ppo` from `ppo`."""
    return isinstance(name, os.PathLike) or ((os.sep in name or "/" in name or name == ".") and not is_chat_model(name))


def _parse_chat_model(name: str) -> ChatName:
    """No error quotes the name, in case a key was typed into it."""
    refuse_key_in(name)
    model, *pairs = name.partition(":")[2].split(",")
    model = model.strip()
    if not 0 < len(model) <= _LONGEST_MODEL_NAME or not model.isprintable() or "=" in model or "://" in model:
        raise AgentError("write a chat model as chat-model:NAME, with any settings after it, as in ,temperature=0.7")
    settings = ChatSettings.from_text(pairs)
    refuse_key_in(model, settings.key_variable)
    return ChatName(model, settings)


def _before_the_at(name: str) -> BuiltInName | None:
    head, at, _ = name.partition("@")
    return _parse_built_in(head) if at and not is_path(head) else None


def _resting(user: BuiltInName, name: str) -> AgentName:
    """A name that holds a path or code is a `PathName` or a `CodeName`, so that what guards against those sees it."""
    if (role := user._candidates()[-1].rests_on) is None:
        raise AgentError(f"{name!r:.80}: the {user.family} agent takes no other agent after an @")
    tail = name.partition("@")[2].strip()
    if is_chat_model(tail):
        raise AgentError(f"a chat model cannot be the {role} of the {user.family} agent")
    if is_path(tail):
        return PathName(Path(tail), used_by=user)
    if other := _parse_built_in(tail):
        return replace(user, rests_on=other)
    module, colon, attribute = tail.partition(":")
    if not colon or "@" in tail:
        raise AgentError(f"{name!r:.80}: the {role} after the @ should be a built-in agent, a path or module:name")
    return CodeName(module, attribute, used_by=user)


def _parse_built_in(name: str) -> BuiltInName | None:
    head, colon, text = (part.strip().lower() for part in name.partition(":"))
    match = _FAMILY_AND_VERSION.fullmatch(head)
    if not match or not (rows := versions_of(match["family"])):
        return None
    if _ATTRIBUTE.fullmatch(text) and head.isidentifier():
        return None  # a user's module of the same name, as in noisy:act
    parsed = BuiltInName(match["family"], int(match["version"]) if match["version"] else None)
    if not parsed._candidates():
        known = ", ".join(str(BuiltInName(row.family, row.version)) for row in rows)
        raise AgentError(f"this release has no agent {head}; it has {known}")
    if not colon:
        return parsed
    if (setting := parsed._candidates()[-1].setting) is None:
        raise AgentError(f"{name!r:.80}: the {parsed.family} agent takes no setting")
    try:
        return replace(parsed, setting=setting.convert(text))
    except ValueError:
        raise AgentError(
            f"{name!r:.80}: the {setting.name} after the colon should be a number, as in {head}:2"
        ) from None
