"""`Bot`, the easy way to write an agent with memory, and the `Agent` that runs one in every game of a batch."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterator, Sequence
from functools import cache, partial
from typing import Any, Self

import numpy as np

from freaks_agents.agent import Agent
from freaks_agents.decision import Decision, Positions, Result
from freaks_agents.errors import AgentError
from freaks_agents.waiting import Answer, Outcome, abandon, collect, settled
from freaks_env import Batch, Event, IllegalActionError
from freaks_env.checks import MAX_SEED, checked_action
from freaks_env.core import AnyGame, Doubles, Longs


class Bot(ABC):
    """Plays one seat of one game. Each game and seat gets its own instance, so memory is just attributes on `self`.

    >>> class Counting(Bot):
    ...     def begin(self):
    ...         self.events_seen = 0
    ...
    ...     def choose(self, decision):
    ...         self.events_seen += len(decision.events)
    ...         return self.rng.choice(list(decision.choices))

    The class goes wherever an agent does, and is `module:Counting` on the command line. An instance does too, and is
    then copied for each game and seat. The copies share whatever was passed to its constructor, such as a model, and
    nothing else.

    `choose` may be `async`, as may the hooks. The decisions of many games are then awaited at once.

    Attributes:
        game: The game, with its options and content.
        seat: This bot's seat, counting from 0.
        rng: A NumPy generator of its own. A bot that draws only from this repeats itself on a rerun.
        observation_kind: What `decision.observation` holds: "features", "raw" or "none". A subclass may set it; by
            default it is the game's option.
    """

    game: AnyGame
    seat: int
    rng: np.random.Generator
    observation_kind: str = ""
    _shared_by_copies: tuple[object, ...]

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        """Notes the arguments, which every copy of this bot then shares."""
        bot = super().__new__(cls)
        bot._shared_by_copies = (*arguments, *keywords.values())
        return bot

    def __init__(self) -> None:  # noqa: B027 (so that arguments which nothing takes are refused)
        pass

    def begin(self) -> Awaitable[None] | None:  # noqa: B027 (optional)
        """A hook, called before the bot's first decision. `game`, `seat` and `rng` are set."""

    @abstractmethod
    def choose(self, decision: Decision) -> int | str | Awaitable[int | str]:
        """Returns a legal action, or words that `decision.parse_action` understands. Each decision comes once."""

    def end(self, result: Result) -> Awaitable[None] | None:  # noqa: B027 (optional)
        """A hook, called when the game is over."""


class BotAgent(Agent):
    """Keeps a bot for each game and seat. `freaks_agents.make` wraps every `Bot` in one.

    Args:
        game: The game that it plays.
        bot: A subclass of `Bot`, or an instance to copy.
        seed: For the bots' generators.
        **settings: For the constructor of a subclass.

    Attributes:
        bot: That subclass or instance.
    """

    def __init__(self, game: AnyGame, bot: type[Bot] | Bot, seed: int | None = None, **settings: Any) -> None:
        if isinstance(bot, type):
            _require_constructible(bot, settings)
        self.bot, self.observation_kind, self._settings = bot, bot.observation_kind, settings
        self.is_async = is_async(bot)
        self._bots: dict[tuple[int, int], Bot] = {}
        self._events: Sequence[list[Event]] = ()
        super().__init__(game, seed)

    def see_events(self, game_ids: Longs, seats: Longs, events: Sequence[list[Event]]) -> None:
        """Keeps the events for the decisions or the results that follow."""
        self._events = events

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """Asks each game's bot in turn, by way of `act`, which first tells the bots what they have missed."""
        return self.act(batch, rows)

    def _choose_apart(self, batch: Batch, rows: Longs, errors: dict[int, BaseException] | None) -> Longs:
        on_illegal = batch.game.options.on_illegal
        if self.is_async:
            answers = self._start_choosing(batch, rows)
            try:
                return collect((answer.read for answer in answers), rows, errors, on_illegal)
            finally:
                abandon(answer.outcome for answer in answers)

        def ask(index: int, key: tuple[int, int], on_illegal: str) -> int:
            bot = self._bots.get(key) or self._seat_bot(key)
            decision = Decision(positions, index, key[1], bot.rng)
            return _as_action(bot.choose(decision), decision, on_illegal)

        positions = Positions(batch, rows, self.observation_kind, self._events)
        try:
            return collect((partial(ask, *each) for each in enumerate(_keys_of(batch, rows))), rows, errors, on_illegal)
        finally:
            positions.batch = None

    def _start_choosing(self, batch: Batch, rows: Longs) -> list[Answer]:
        return [
            self._start(key, Positions(batch, rows[at : at + 1], self.observation_kind, self._events[at : at + 1]))
            for at, key in enumerate(_keys_of(batch, rows))
        ]

    def _start(self, key: tuple[int, int], position: Positions) -> Answer:
        @cache
        def decision() -> Decision:
            return Decision(position, 0, key[1], self._bots[key].rng)

        def read(on_illegal: str) -> int:
            try:
                return _as_action(outcome.get(), decision(), on_illegal)
            finally:
                position.batch = None

        outcome = Outcome(lambda: (self._bots.get(key) or self._seat_bot(key)).choose(decision()))
        return Answer(outcome, read)

    def end_games(self, game_ids: Longs, seats: Longs, shares: Doubles) -> None:
        """Tells each of these bots its result and lets it go, even if another of them raises."""
        events, errors = self._events, []
        for index, (game_id, seat) in enumerate(zip(game_ids.tolist(), seats.tolist(), strict=True)):
            bot = self._bots.pop((game_id, seat), None)
            if bot is not None and type(bot).end is not Bot.end:
                try:
                    result = Result(float(shares[index, seat]), tuple(shares[index].tolist()), events[index])
                    settled(bot.end(result))
                except (Exception, SystemExit) as error:
                    errors.append(error)
        if errors:
            raise errors[0]

    def _seat_bot(self, key: tuple[int, int]) -> Bot:
        self._bots[key] = bot = self.new_bot(key[1])
        return bot

    def new_bot(self, seat: int) -> Bot:
        """A bot for this seat, which has begun and has seen nothing."""
        source = self.bot
        if isinstance(source, Bot):
            bot = copy.deepcopy(source, {id(each): each for each in source._shared_by_copies})
        else:
            bot = source.__new__(source)
        bot.game, bot.seat, bot.rng = self.game, seat, np.random.default_rng(self.rng.integers(MAX_SEED))
        if isinstance(source, type):
            source.__init__(bot, **self._settings)  # last, so that it can read those three
        settled(bot.begin())
        return bot


def is_async(source: object) -> bool:
    """Whether a class or an object is an agent whose decisions are awaited, many at once."""
    if isinstance(source, Bot) or (isinstance(source, type) and issubclass(source, Bot)):
        return any(map(inspect.iscoroutinefunction, (source.choose, inspect.unwrap(source.choose))))
    return isinstance(source, Agent) and source.is_async


def _keys_of(batch: Batch, rows: Longs) -> Iterator[tuple[int, int]]:
    return zip(batch.game_ids[rows].tolist(), batch.latest.current_player[rows].tolist(), strict=True)


def _require_constructible(kind: type[Bot], settings: dict[str, Any]) -> None:
    if inspect.isabstract(kind):
        raise AgentError(f"the bot {kind.__name__} needs a method choose(self, decision)")
    try:
        inspect.signature(kind.__init__).bind(None, **settings)
    except TypeError as error:
        raise AgentError(f"cannot make the bot {kind.__name__}: {error}; an instance can be given instead") from None


def _as_action(answer: object, decision: Decision, on_illegal: str) -> int:
    if not isinstance(answer, int | str | np.integer):
        answer = settled(answer)  # a plain `choose` may hand on an awaitable too
    if not isinstance(answer, str):
        return checked_action(answer, on_illegal)
    try:
        return decision.parse_action(answer)
    except IllegalActionError:
        if on_illegal == "raise":
            raise
        return -1
