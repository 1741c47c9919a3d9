"""What a user asks of a tournament: from arguments, from a TOML file, or as the published benchmark."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from freaks_env import OptionError, load_game
from freaks_env.checks import MAX_SEED
from freaks_env.core import AnyGame, Model, Whole, key_of, tidy, validate
from freaks_env.errors import suggest
from freaks_experiments.evaluation.matches import MAX_GAMES
from freaks_experiments.files.config_files import agent_beside, options_beside, read_config

CONFIG_VERSION = 1
_BENCHMARKS = Path(__file__).with_name("benchmarks")
_LONGEST_LABEL = 200


def _label(text: str) -> str:
    label = tidy(text)
    if not 1 <= len(label) <= _LONGEST_LABEL or not label.isprintable():
        raise ValueError(f"a name has 1 to {_LONGEST_LABEL} printable characters")
    return label


Label = Annotated[str, AfterValidator(_label)]
GameCount = Annotated[Whole, Field(ge=1, le=MAX_GAMES)]
LineUps = Literal["all", "solo"]


class Entry(Model):
    """One agent. It may also be written "AGENT" or "NAME=AGENT"."""

    agent: Annotated[str, AfterValidator(str.strip)]
    name: Label
    games: GameCount | None = Field(default=None, description="at most this many games for each line-up that it is in")

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        if isinstance(given, str):
            return _split_name(given)
        if isinstance(given, Mapping):
            keyed = {key_of(str(key)): value for key, value in given.items()}
            return given if "name" in keyed or "agent" not in keyed else {**given, "name": keyed["agent"]}
        return given


def _split_name(text: str) -> dict[str, str]:
    """A name or a path may itself hold "=": the agent is the longest ending that is a path on disk, or the last."""
    starts = [0, *(at + 1 for at, letter in enumerate(text) if letter == "=")]
    start = next((at for at in starts[:-1] if "/" in text[at:] and _exists(text[at:])), starts[-1])
    return {"name": text[: start - 1] if start else text, "agent": text[start:]}


def _exists(path: str) -> bool:
    try:
        return Path(path.strip()).expanduser().exists()
    except (OSError, RuntimeError):
        return False


class ContestConfig(Model):
    """One game with its options. Each contest has ratings of its own."""

    game: str
    name: Label | None = Field(default=None, description="by default, as creepy_freaks-2p")
    options: dict[str, Any] = Field(default_factory=dict)
    games: GameCount | None = Field(default=None, description="in place of the tournament's")
    agents: tuple[Entry, ...] = Field(
        default=(), description="beside the tournament's, or in place of those of the same name"
    )

    def load(self) -> tuple[str, AnyGame]:
        """The contest's name and its game."""
        game = load_game(self.game, **self.options)
        return self.name or f"{game.name}-{game.num_players}p", game


class TournamentConfig(Model):
    contests: tuple[ContestConfig, ...] = Field(min_length=1)
    agents: tuple[Entry, ...] = ()
    title: Label = "Tournament"
    games: GameCount = Field(default=1000, description="for each line-up; rounded up to a multiple of the player count")
    seed: Whole = Field(default=0, ge=0, le=MAX_SEED)
    line_ups: LineUps = Field(
        default="all", description='"all" mixes of agents, or each "solo" against copies of another'
    )
    anchor: Label | None = Field(
        default=None, description="the agent rated 0; by default the heuristic, or else the first"
    )

    def changed(self, *, add: Iterable[str] = (), only: Iterable[str] = (), **settings: Any) -> Self:
        """With more agents, only the contests whose name or game fits a pattern, and any other settings changed.

        `games` and `options` hold for every contest.
        """
        options, contests = settings.pop("options", {}), []
        for contest in self.contests:
            own = {"options": {**contest.options, **options}} | ({"games": None} if "games" in settings else {})
            contests.append(contest.model_copy(update=own))
        given = {**dict(self), "agents": [*self.agents, *add], "contests": _chosen(contests, list(only)), **settings}
        return validate(type(self), given, "the tournament", OptionError)


def _chosen(contests: list[ContestConfig], patterns: list[str]) -> list[ContestConfig]:
    if not patterns:
        return contests
    names = [(name, game.name) for name, game in map(ContestConfig.load, contests)]
    fits = {
        each: [any(fnmatchcase(key_of(name), key_of(each)) for name in pair) for pair in names] for each in patterns
    }
    for pattern, fitting in fits.items():
        if not any(fitting):
            raise OptionError(f"no contest is named '{pattern}'; {suggest(pattern, (name for name, _ in names))}")
    return [contest for contest, *fitting in zip(contests, *fits.values(), strict=True) if any(fitting)]


def load_tournament(path: str | Path) -> TournamentConfig:
    """A TOML file. Paths in it count from its own folder."""
    file = Path(path)
    config = validate(TournamentConfig, read_config(file, CONFIG_VERSION), file, OptionError)

    def moved(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        return tuple(entry.model_copy(update={"agent": agent_beside(file, entry.agent)}) for entry in entries)

    contests = tuple(
        each.model_copy(update={"agents": moved(each.agents), "options": options_beside(file, each.options)})
        for each in config.contests
    )
    return config.model_copy(update={"agents": moved(config.agents), "contests": contests})


def load_benchmark(name: str = "benchmark") -> TournamentConfig:
    """The published benchmark, as "benchmark-v0". A bare name means the newest version."""
    files = sorted(_BENCHMARKS.glob("benchmark-v*.toml"), key=lambda path: int(path.stem.rpartition("v")[2]))
    known = {"benchmark": files[-1], **{key_of(file.stem): file for file in files}}
    if key_of(name) not in known:
        raise OptionError(f"this release has no '{name}'; it has {', '.join(file.stem for file in files)}")
    return load_tournament(known[key_of(name)])


def tournament_of(games: str) -> TournamentConfig:
    """The benchmark by its name, or a tournament with no agents yet, of games named with commas between."""
    if key_of(games).startswith("benchmark"):
        return load_benchmark(games)
    return TournamentConfig(contests=tuple(ContestConfig(game=game) for game in games.split(",")))
