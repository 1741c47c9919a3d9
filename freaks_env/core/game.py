"""The contract between a game and the core."""

import sys
from abc import abstractmethod
from collections.abc import Callable, Mapping
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from freaks_env.core.content import BasePack, load_pack, source_of
from freaks_env.core.draws import UNNAMED_KINDS, Draw, DrawKind, odds_of
from freaks_env.core.events import NOBODY, Event, EventFields, decode_event
from freaks_env.core.layout import Layout, Part
from freaks_env.core.legal import MAX_ACTIONS, Legal
from freaks_env.core.options import BaseOptions
from freaks_env.core.position import BasePosition
from freaks_env.core.presentation import Presentation
from freaks_env.core.records import Floats, new_records
from freaks_env.core.state import PLAYING, TRUNCATED, BaseSetup, BaseState, check_turn
from freaks_env.core.table import Table
from freaks_env.core.validation import key_of, validate
from freaks_env.errors import ContentError, IllegalActionError, OptionError, suggest
from freaks_env.files import check_extent

UNLIKE_RULES = ("observation", "reward_mode", "on_illegal")  # the options that never change how a position plays

Observer = Callable[[Any, Any, int, Floats], None]


class Rules(NamedTuple):
    """A game's seven compiled functions. Each is a `@rule` whose first arguments are one state and the setup.

    Attributes:
        begin: `(state, setup, table)`. Lays out a new game in a zeroed state.
        list_actions: `(state, setup, legal)`. Allows each action that `state.decider` may take, and changes nothing.
            None at all means that the step needs no decision: the core then applies `NO_CHOICE`.
        apply: `(state, setup, table, action)`. Plays one allowed action, up to the next decider or the end.
        observe: `(state, setup, seat, out)`. Writes what a seat knows into a zeroed observation.
        redraw_secrets: `(state, setup, table, seat)`. Draws afresh all that a seat cannot know, without looking at it.
        standing: `(state, setup, seat)`. A seat's prospects by public facts alone: at least 0, and in proportion to
            its likely share of the win. This is the potential for shaped rewards.
        check_invariants: `(state, setup)`. Asserts what must hold of every position.
    """

    begin: Callable[[Any, Any, Table], None]
    list_actions: Callable[[Any, Any, Legal], None]
    apply: Callable[[Any, Any, Table, int], None]
    observe: Observer
    redraw_secrets: Callable[[Any, Any, Table, int], None]
    standing: Callable[[Any, Any, int], float]
    check_invariants: Callable[[Any, Any], None]


class RawRules(NamedTuple):
    """The two rules that give a game `observation="raw"` and `env.state()`. Each takes `(state, setup, seat, out)`.

    They write into a zeroed vector, at the offsets in `setup.raw`.

    Attributes:
        observe: Writes the `raw_parts`: all that the seat knows of the position, and no look-ahead.
        observe_secrets: Writes the `secret_parts`: whatever else the position holds, known to others or to nobody.
    """

    observe: Observer
    observe_secrets: Observer


OptionsT = TypeVar("OptionsT", bound=BaseOptions)
PackT = TypeVar("PackT", bound=BasePack)
SetupT = TypeVar("SetupT", bound=BaseSetup)
StateT = TypeVar("StateT", bound=BaseState)


class Game(Presentation[StateT], Generic[OptionsT, PackT, SetupT, StateT]):
    """One game with its options and content settled. It holds no position, and never changes.

    Get one from `freaks_env.load_game`. To write a game, subclass `Game[Options, Pack, Setup, State]`, set the class
    attributes and write the abstract methods: see docs/adding-a-game.md.

    Args:
        content: The path of a content pack, its data as a mapping, or None for the default pack.
        **options: The fields of `options_type`.

    Attributes:
        options: The validated options.
        pack: The validated content pack.
        positions: The positions that its episodes start from, as data; or None, to start from the beginning.
        num_players: The seats at the table.
        num_actions: The size of the action space.
        action_names: A name for each action that holds in every position.
        layout: The named parts of the observation that `options.observation` selects.
        setup: The options and the pack as a read-only record, which the rules read. `setups` is a vector of it.
        name: Of the class: such as "diaper_bird".
        version: Of the class: the 0 of "diaper_bird-v0".
        title: Of the class: the name for people.
        hint_pattern: Of the class: a regular expression for the odds and look-ahead in `show` and `describe_action`.
        has_perfect_information: Of the class: whether every player sees every action and every outcome of chance.
        rules: Of the class: its `Rules`.
        raw_rules: Of the class: its `RawRules`, if it offers the raw observation and `state()`.
        position_type: Of the class: its subclass of `BasePosition`, if positions can be written as JSON.
        phases: Of the class: the `IntEnum` that names each value of `state.phase`.
        event_fields: Of the class: each kind of event, an `IntEnum` member, with the names of its values.
        options_type: Of the class: its subclass of `BaseOptions`.
        pack_type: Of the class: its subclass of `BasePack`.
        setup_type: Of the class: its subclass of `BaseSetup`. That has a record `at`, with a field for the start of
            each part of the observation.
        state_type: Of the class: its subclass of `BaseState`.
    """

    name: ClassVar[str]
    version: ClassVar[int]
    title: ClassVar[str]
    hint_pattern: ClassVar[str] = ""
    has_perfect_information: ClassVar[bool] = False
    rules: ClassVar[Rules]
    raw_rules: ClassVar[RawRules | None] = None
    position_type: ClassVar[type[BasePosition] | None] = None
    phases: ClassVar[type[IntEnum]]
    event_fields: ClassVar[EventFields]
    options_type: type[OptionsT]
    pack_type: type[PackT]
    setup_type: type[SetupT]
    state_type: type[StateT]

    positions: Any = None

    _folder: ClassVar[Path]
    _default_pack: ClassVar[BasePack | None]

    def __init_subclass__(cls, **keywords: Any) -> None:
        """What is noted here goes with the class to a worker, where a script's own file is not to be found."""
        super().__init_subclass__(**keywords)
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        cls._folder, cls._default_pack = Path(file).absolute().parent if file else Path.cwd(), None

    def __init__(self, content: object = None, **options: Any) -> None:
        for name, value in options.items():
            check_extent([value], f"options of {self.name}: {name}", OptionError)
        self.options = validate(self.options_type, options, f"options of {self.name}", OptionError)
        self.num_players = self.options.num_players
        self.pack: PackT = self.default_pack() if content is None else load_pack(self.pack_type, self.name, content)
        self.setups = new_records(self.setup_type, 1)  # kernels take arrays
        self.setup: SetupT = self.setups[0]
        self.setup.num_players = self.num_players
        self.setup.max_turns = self.options.max_turns
        try:
            self.fill_setup(self.setup)
        except ContentError as error:
            raise ContentError(f"{source_of(content)}: {error}") from None
        self._layouts = {"features": self._lay_out("at", self.observation_parts()), "none": Layout([])}
        if self.raw_rules is not None:
            self._layouts["raw"] = Layout(self.raw_parts())
            self._layouts["state"] = self._lay_out("raw", [*self.raw_parts(), *self.secret_parts()])
        self.layout = self.layout_of(self.options.observation)
        self.setups.flags.writeable = False  # compiled code trusts it
        self.setup = self.setups[0]
        self.action_names = tuple(self.list_action_names())
        self.num_actions = len(self.action_names)
        if self.num_actions > MAX_ACTIONS:
            raise TypeError(f"{self.name} has {self.num_actions} actions; the core holds {MAX_ACTIONS}")

    def _lay_out(self, offsets: str, parts: list[Part]) -> Layout:
        layout = Layout(parts)
        for part in layout.values():
            self.setups[offsets][part.name] = part.start
        return layout

    @cached_property
    def how_to_play(self) -> str:
        """The rules in words, with an empty line between paragraphs. A class whose rules never vary may set a text."""
        return ""

    def layout_of(self, kind: str) -> Layout:
        """The layout of a kind of observation ("features", "raw" or "none"), or of `env.state()` ("state")."""
        if kind not in self._layouts:
            raise OptionError(f"{self.name} has no observation of the kind {kind!r}; {suggest(kind, self._layouts)}")
        return self._layouts[kind]

    def raw_parts(self) -> list[Part]:
        """For a game with `raw_rules`: the parts of the raw observation. Each has a field in `setup.raw`."""
        return []

    def secret_parts(self) -> list[Part]:
        """For a game with `raw_rules`: the parts that follow the raw ones in `env.state()`, likewise in `setup.raw`."""
        return []

    @abstractmethod
    def fill_setup(self, setup: SetupT) -> None:
        """Writes options and pack into the setup; raises `OptionError` or `ContentError` if they clash."""

    @abstractmethod
    def observation_parts(self) -> list[Part]:
        """The parts of the default observation, in order. Their shapes may depend on options, never on the pack."""

    @abstractmethod
    def list_action_names(self) -> list[str]:
        """A name for each action that holds in every position."""

    @abstractmethod
    def describe_action(self, state: StateT, action: int) -> str:
        """What a legal action would do here, in words for the decider."""

    @abstractmethod
    def describe_event(self, event: Event) -> str:
        """An event as a sentence, for anyone who may see it."""

    def draw_kinds(self) -> Mapping[IntEnum, DrawKind]:
        """The words for each kind of draw that the rules name. One that they leave unnamed counts as a secret."""
        return {}

    def write_position(self, state: StateT, viewer: int | None, sees_unseen: bool) -> dict[str, Any]:
        """For a game with a `position_type`: its own fields as JSON data, with null for what the viewer cannot know.

        A `viewer` of None knows every player's secrets. Cards that no player has seen are null unless `sees_unseen`.
        """
        raise NotImplementedError

    def read_position(self, given: Any, state: StateT, rng: np.random.Generator) -> None:
        """For a game with a `position_type`: fills a state from one, drawing whatever is null from `rng`.

        The state holds only the fields of `BasePosition`, with the turn's player as the decider. For anything
        impossible, raise `ValueError` by `require` and `reading`, whatever `rng` gives: compiled code comes next.
        """
        raise NotImplementedError

    def decode_draw(self, record: Any, sets_up: bool) -> Draw:
        """A `Draw`, with its words, from the `DrawRecord` that a step stopped at."""
        name, kind = self._draw_kinds[record.kind]
        player = None if record.player == NOBODY else int(record.player)
        odds = {outcome: chance for outcome, chance in enumerate(odds_of(record).tolist()) if chance}
        question = kind.question.format(player=player_name(player or 0))
        return Draw(name, question, player, kind.is_secret, sets_up, odds, kind.words)

    @cached_property
    def _draw_kinds(self) -> Mapping[int, tuple[str, DrawKind]]:
        kinds = [*UNNAMED_KINDS.items(), *self.draw_kinds().items()]
        return {member.value: (member.name.lower(), kind) for member, kind in kinds}

    @classmethod
    def versioned_name(cls) -> str:
        """The name with its version, such as "diaper_bird-v0"."""
        return f"{cls.name}-v{cls.version}"

    @classmethod
    def default_pack_path(cls) -> Path:
        """Where the default pack is: `content.toml` beside the game's class, or in a notebook's folder."""
        return cls._folder / "content.toml"

    def default_pack(self) -> Any:
        """The default pack, validated. Its file is read once."""
        if self._default_pack is None:
            type(self)._default_pack = load_pack(self.pack_type, self.name, self.default_pack_path())
        return self._default_pack

    def spec(self) -> dict[str, Any]:
        """Plain data from which `load_game(**spec)` rebuilds this game anywhere. A user's pack is included."""
        pack = None if self.pack == self.default_pack() else self.pack.model_dump(mode="json")
        starts = {"positions": self.positions} if self.positions else {}
        return {"game": self.versioned_name(), "content": pack, **starts, **self.options.model_dump(mode="json")}

    def difference_from(self, other: "AnyGame") -> str | None:
        """In words, what would make a position of the other game play differently in this one; or None.

        The kind of observation, the reward mode and the handling of illegal actions make no difference.
        """
        if type(other) is not type(self):
            return f"one is {self.versioned_name()}, and the other {other.versioned_name()}"
        for name, value in vars(self.options).items():
            if name not in UNLIKE_RULES and value != getattr(other.options, name):
                return f"{name} is {value!r} in one, and {getattr(other.options, name)!r} in the other"
        return None if self.pack is other.pack or self.pack == other.pack else "they have different content packs"

    def fault_in(self, state: StateT) -> str | None:
        """In words, why a position is impossible; or None. This runs uncompiled, so any record is safe to pass."""
        try:
            with np.errstate(all="ignore"):
                check_turn(state, self.setup)
                assert state.phase in set(self.phases), "there is no such phase"
                self.rules.check_invariants(state, self.setup)
        except AssertionError as error:
            return str(error)
        except (IndexError, OverflowError, ValueError):
            return "a number in it is out of range"
        return None

    def check_reset_options(self, options: Mapping[str, Any] | None) -> None:
        """Refuses `reset(options=...)` that ask for another game. Other keys are for wrappers, and are let by."""
        for name in options or ():
            if name == "position":
                raise OptionError("this environment's reset takes no position: give positions= when it is made")
            if key_of(str(name)) in (*self.options_type.model_fields, "content", "positions"):
                raise OptionError(f"reset cannot change {name}: give it when the environment is made")

    def action_name(self, action: int) -> str:
        """A name for the action that holds in every position."""
        if not isinstance(action, int | np.integer) or not 0 <= action < self.num_actions:
            raise IllegalActionError(f"{self.name} has actions 0 to {self.num_actions - 1}; got {action!r}")
        return self.action_names[action]

    def phase_name(self, state: StateT) -> str:
        """The kind of decision that is due in a position, such as "place"."""
        return self.phases(int(state.phase)).name.lower()

    def decode_event(self, row: list[int]) -> Event:
        """An `Event` from its kind, who sees it, whom it is about, and its values: see `Batch.event_log`."""
        return decode_event(row, self._event_kinds)

    @cached_property
    def _event_kinds(self) -> Mapping[int, tuple[str, tuple[str, ...]]]:
        return {kind.value: (kind.name.lower(), fields) for kind, fields in self.event_fields.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        spec = self.spec()
        del spec["game"]
        return _rebuild, (type(self), spec)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game[OptionsT, PackT, SetupT, StateT]":
        return self

    def __repr__(self) -> str:
        return f"<{self.versioned_name()} with {self.options}>"


AnyGame = Game[Any, Any, Any, Any]


def _rebuild(kind: type[AnyGame], arguments: dict[str, Any]) -> AnyGame:
    game = kind(**{name: value for name, value in arguments.items() if name != "positions"})
    game.positions = arguments.get("positions")
    return game


def player_name(seat: int) -> str:
    """A seat as PettingZoo names it: "player_0" for seat 0."""
    return f"player_{seat}"


def headline(state: BaseState, setup: BaseSetup, task: str) -> str:
    """The first line of every view: who must do the `task` that is due, or how the game ended."""
    if state.status == PLAYING:
        return f"Turn {state.turns + 1}: {player_name(state.decider)} to {task}"
    shares = {player_name(seat): state.shares[seat] for seat in range(setup.num_players) if state.shares[seat]}
    ending = "Cut off at the turn limit" if state.status == TRUNCATED else "Game over"
    if len(shares) == 1:
        return f"{ending}: {next(iter(shares))} wins"
    return f"{ending}: " + ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
