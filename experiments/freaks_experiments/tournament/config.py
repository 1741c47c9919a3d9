"""What a user asks of a tournament: from arguments, from a TOML file, or as the published benchmark."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PlainValidator, TypeAdapter, ValidationError, model_validator

from freaks_agents import Agent, AgentError, Bot, parse_agent
from freaks_agents.factory import AgentSpec
from freaks_agents.names import AgentName, agent_in_old_file, chat_name_of, is_chat_model, is_path, label_of
from freaks_env import OptionError, load_game
from freaks_env.checks import MAX_SEED
from freaks_env.core import AnyGame, Model, Number, Whole, key_of, tidy, validate
from freaks_env.errors import suggest
from freaks_env.files import expand_home
from freaks_experiments.evaluation.matches import MAX_GAMES
from freaks_experiments.files.config_files import agent_beside, options_beside, pack_files, read_config
from freaks_experiments.identity import agent_files

CONFIG_VERSION = 3  # adds a baseline's digest and files, and drop_foregone
FRESH = "fresh"  # in place of a seed
SELF_PLAY_GAMES = 200
_BENCHMARKS = Path(__file__).with_name("benchmarks")
_LONGEST_LABEL = 200
_MAX_RATING = 5000


def _label(text: str) -> str:
    label = tidy(text)
    if not 1 <= len(label) <= _LONGEST_LABEL or not label.isprintable():
        raise ValueError(f"a name has 1 to {_LONGEST_LABEL} printable characters")
    return label


def _agent(given: object) -> object:
    if isinstance(given, PathLike | AgentName):
        return str(parse_agent(given))
    if isinstance(given, Agent) and (chat := chat_name_of(given)):
        return str(chat)
    if not isinstance(given, str | Agent | Bot) and not callable(given):
        raise ValueError(f"an agent is a name, a path, a function, a Bot or an Agent; got {given!r:.60}")
    return given.strip() if isinstance(given, str) else given


def _seed(given: object) -> int | str:
    if isinstance(given, str) and key_of(given) == FRESH:
        return FRESH
    try:
        return TypeAdapter[int](Annotated[Whole, Field(ge=0, le=MAX_SEED)]).validate_python(given)
    except ValidationError:
        raise ValueError(f'should be a whole number from 0 to {MAX_SEED}, or "{FRESH}"; got {given!r:.60}') from None


Label = Annotated[str, AfterValidator(_label)]
GameCount = Annotated[Whole, Field(ge=1, le=MAX_GAMES)]
LineUps = Literal["all", "solo"]


class Entry(Model):
    """One agent in a tournament. It may also be written as "AGENT" or "NAME=AGENT", or be the agent itself."""

    agent: Annotated[Any, AfterValidator(_agent)] = Field(
        description="anything that `freaks_agents.make` takes; each block of games plays a fresh copy of an `Agent`"
    )
    name: Label = Field(description="what the reports call it; by default as the agent is written")
    games: GameCount | None = Field(default=None, description="at most this many games for each line-up that it is in")
    rating: Number | None = Field(
        default=None, ge=-_MAX_RATING, le=_MAX_RATING, description="makes it a baseline, whose rating no game moves"
    )
    rating_margin: Number = Field(default=0.0, ge=0, description="half the width of that rating's 95% interval")
    digest: str | None = Field(default=None, description="of the agent that earned that rating; another is refused")
    files: dict[str, str] = Field(
        default={}, description="a digest of each file that it read then; a change is refused"
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        if isinstance(given, str):
            return _split_name(given)
        if isinstance(given, Mapping):
            keyed = {key_of(str(key)): value for key, value in given.items()}
            return given if "name" in keyed or "agent" not in keyed else {**given, "name": label_of(keyed["agent"])}
        return given if isinstance(given, Entry) else {"agent": given, "name": label_of(given)}


def _split_name(text: str) -> dict[str, str]:
    """A name or a path may itself hold "=": the agent is the longest ending that is a path on disk, or the last."""
    if is_chat_model(text):  # its settings hold "=" too
        with suppress(AgentError):
            return {"name": label_of(text), "agent": text}
        return {"name": "chat-model", "agent": text}  # making it says what is wrong, and quotes no key
    if is_chat_model(agent := text.partition("=")[2]):
        return {"name": text.partition("=")[0], "agent": agent}
    starts = [0, *(at + 1 for at, letter in enumerate(text) if letter == "=")]
    start = next((at for at in starts[:-1] if is_path(text[at:]) and _exists(text[at:])), starts[-1])
    return {"name": text[: start - 1] if start else text, "agent": text[start:]}


def _exists(path: str) -> bool:
    try:
        return expand_home(path.strip()).exists()
    except OSError:
        return False


class ContestConfig(Model):
    """One game with its options. Each contest has ratings of its own."""

    game: str = Field(description="a game's name")
    name: Label | None = Field(default=None, description="by default, as creepy_freaks-2p")
    options: dict[str, Any] = Field(default_factory=dict, description="the game's options")
    games: GameCount | None = Field(default=None, description="in place of the tournament's")
    agents: tuple[Entry, ...] = Field(
        default=(), description="beside the tournament's, or in place of those of the same name"
    )

    def load(self) -> tuple[str, AnyGame]:
        """The contest's name and its game."""
        game = load_game(self.game, **self.options)
        return self.name or f"{game.name}-{game.num_players}p", game


class TournamentConfig(Model):
    """What a tournament plays. Build one, or load one with `load_tournament` or `load_benchmark`.

    >>> TournamentConfig(contests=[{"game": "diaper_bird"}], agents=["heuristic", "mine=./run"], games=500).seed
    0
    """

    contests: tuple[ContestConfig, ...] = Field(min_length=1, description="the games, each with its options")
    agents: tuple[Entry, ...] = Field(default=(), description="those that play in every contest that they fit")
    title: Label = Field(default="Tournament", description="the reports' heading")
    games: GameCount = Field(default=1000, description="for each line-up; rounded up to a multiple of the player count")
    self_play_games: Whole = Field(
        default=SELF_PLAY_GAMES, ge=0, description="at most this many unrated games of each agent in every seat"
    )
    seed: Annotated[int | Literal["fresh"], PlainValidator(_seed)] = Field(
        default=0, description='the same seed gives the same games; "fresh" draws one, which the folder then keeps'
    )
    line_ups: LineUps = Field(
        default="all", description='"all" mixes of agents, or each "solo" against copies of another'
    )
    drop_foregone: bool = Field(
        default=False, description="a line-up stops early once the odds between its two agents are over 9 to 1"
    )
    anchor: Label | None = Field(
        default=None, description="the agent rated 0; by default the heuristic, or else the first"
    )

    def files(self, unstarted: Collection[str] = ()) -> Iterator[Path]:
        """The packs and the agents' files that it reads, but for the agents of these names, which cannot be loaded."""
        yield from pack_files(*(contest.options for contest in self.contests))
        for entry in (*self.agents, *(entry for contest in self.contests for entry in contest.agents)):
            yield from agent_files(entry.agent) if entry.name not in unstarted else ()

    def changed(self, *, add: Iterable[AgentSpec | Entry] = (), only: Iterable[str] = (), **settings: Any) -> Self:
        """A copy with more agents, fewer contests or other settings.

        Args:
            add: Agents that join every contest, written as in `agents`.
            only: Keeps the contests whose name or game fits one of these patterns, such as "*-2p".
            **settings: Any of the fields. `games` and `options` hold for every contest. Fixed ratings are dropped
                where the options change, since they were earned in another game.
        """
        options, contests, add = settings.pop("options", {}), [], list(add)
        replaces_agents = "agents" in settings
        for contest in _chosen(self.contests, list(only), options.get("num_players")):
            own = {"options": {**contest.options, **options}} | ({"games": None} if "games" in settings else {})
            new = contest.model_copy(update=own)
            if options and new.load()[1].spec() != contest.load()[1].spec():
                new = new.model_copy(update={"agents": _unrated(contest.agents)})
                settings.setdefault("agents", [*_unrated(self.agents), *add])
            contests.append(new)
        given = {**dict(self), "agents": [*self.agents, *add], "contests": contests, **settings}
        config = validate(type(self), given, "the tournament", OptionError)
        kept = () if "contests" in settings else self.contests
        baselines = {entry.name for contest in kept for entry in contest.agents if entry.rating is not None}
        for entry in config.agents[0 if replaces_agents else len(self.agents) :]:
            lists_the_baseline = replaces_agents and entry.agent == entry.name
            if entry.name in baselines and not lists_the_baseline:
                raise OptionError(f"a baseline is named '{entry.name}'; write NAME=AGENT to tell yours apart")
        return config


def _unrated(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    return tuple(entry.model_copy(update={"rating": None}) for entry in entries)


def _chosen(contests: Sequence[ContestConfig], patterns: list[str], seats: object) -> Sequence[ContestConfig]:
    """This comes before any new options, which the other contests' games may not have. `seats` is a new count."""
    if not patterns:
        return contests
    games = [each.load()[1] for each in contests]
    names = [
        (each.name or f"{game.name}-{seats or game.num_players}p", game.name)
        for each, game in zip(contests, games, strict=True)
    ]
    fits = {
        each: [any(fnmatchcase(key_of(name), key_of(each)) for name in pair) for pair in names] for each in patterns
    }
    for pattern, fitting in fits.items():
        if not any(fitting):
            raise OptionError(f"no contest is named '{pattern}'; {suggest(pattern, (name for name, _ in names))}")
    return [contest for contest, *fitting in zip(contests, *fits.values(), strict=True) if any(fitting)]


def load_tournament(path: str | Path) -> TournamentConfig:
    """Reads a config from a TOML file.

    Paths in it count from its own folder. With `format_version = 1`, a bare name such as `ppo` means `ppo-v0`.
    """
    file = expand_home(path)
    settings = read_config(file, CONFIG_VERSION, lambda settings, version: settings | {"format_version": version})
    is_old = settings.pop("format_version") == 1
    config = validate(TournamentConfig, settings, file, OptionError)

    def moved(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        agents = (agent_beside(file, agent_in_old_file(each.agent) if is_old else each.agent) for each in entries)
        return tuple(entry.model_copy(update={"agent": agent}) for entry, agent in zip(entries, agents, strict=True))

    contests = tuple(
        each.model_copy(update={"agents": moved(each.agents), "options": options_beside(file, each.options)})
        for each in config.contests
    )
    return config.model_copy(update={"agents": moved(config.agents), "contests": contests})


def load_benchmark(name: str = "benchmark") -> TournamentConfig:
    """The config of a published benchmark, such as "benchmark-v0". A bare name means the newest version.

    >>> config = load_benchmark().changed(add=["mine=./run"], only=["creepy_freaks-2p"])
    """
    files = sorted(_BENCHMARKS.glob("benchmark-v*.toml"), key=lambda path: int(path.stem.rpartition("v")[2]))
    known = {"benchmark": files[-1], **{key_of(file.stem): file for file in files}}
    if key_of(name) not in known:
        raise OptionError(f"this release has no '{name}'; it has {', '.join(file.stem for file in files)}")
    return load_tournament(known[key_of(name)])


def tournament_of(games: str, resumed_title: str = "") -> TournamentConfig:
    """The benchmark by its name, or a tournament with no agents yet, of games named with commas between.

    Args:
        games: As typed after the command's name.
        resumed_title: Of the tournament that is being resumed. A bare "benchmark" keeps the version that it stood for.
    """
    if key_of(games) == "benchmark" and fnmatchcase(resumed_title, "benchmark-v*"):
        return load_benchmark(resumed_title)
    if key_of(games).startswith("benchmark"):
        return load_benchmark(games)
    return TournamentConfig(contests=tuple(ContestConfig(game=game) for game in games.split(",")))
