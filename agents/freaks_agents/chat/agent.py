"""The agent that `chat-model:NAME` stands for."""

import hashlib
import json
import re
import secrets
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from freaks_agents.bots import Bot, BotAgent
from freaks_agents.chat.calls import Caller
from freaks_agents.chat.endpoint import Endpoint, Reply
from freaks_agents.chat.log import LOG_FOLDER, Line
from freaks_agents.chat.prompts import asked_again, prompt_for, read_reply, read_template
from freaks_agents.decision import Decision
from freaks_agents.errors import AgentError, AgentUnavailableError
from freaks_agents.games import find
from freaks_agents.names import ChatName
from freaks_env import Event
from freaks_env.choices import without_hints
from freaks_env.core import AnyGame, Longs
from freaks_env.files import expand_home


def digest_of(*data: object) -> str:
    """A short text that stands for some JSON data."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:20]


def file_name_for(text: str) -> str:
    """The text, in letters that any system takes in a file's name."""
    return re.sub(r"[^A-Za-z0-9_.]+", "-", text).strip("-.")[:60] or "model"


def log_of(name: ChatName) -> Path:
    """Where a chat model logs its calls."""
    log = name.settings.log or name.place.log or LOG_FOLDER / f"{file_name_for(name.model)}.jsonl"
    return expand_home(log)


def repeats_in(game: AnyGame) -> Callable[[Any], tuple[int, str]]:
    """Given a state of this game, how many more decisions the answer there serves, and that in words for the model."""
    repeats_of: Callable[[Any], tuple[int, str]] = find(game, "chat", "repeats_of", _no_repeats)
    return repeats_of


def _no_repeats(state: Any) -> tuple[int, str]:
    return 0, ""


class ChatAgent(BotAgent):
    """A language model behind an OpenAI-style endpoint. Making one sends nothing, and a copy of one holds no key.

    Args:
        game: The game that it plays.
        name: The model and its settings.
        seed: Has no effect: the server samples.

    Attributes:
        name: As given.
        settings: All of them as JSON data, with the address that is in force and the text of the prompt.
        digest: Of those that bear on its moves.
        prompt: The words round each decision.
        repeats_of: As `repeats_in` gives it.

    Raises:
        AgentError: No address is named, the prompt cannot be read, or the log is no file.
    """

    is_slow = True

    def __init__(self, game: AnyGame, name: ChatName, seed: int | None = None) -> None:
        super().__init__(game, ChatBot, seed, agent=self)
        self.name, self.is_async, self._log = name, True, log_of(name).absolute()
        if self._log.exists() and not self._log.is_file():
            raise AgentError(f"{self._log}: a chat model reads its log back, so that must be an ordinary file")
        self._endpoint, template = Endpoint(name.model, name.settings), read_template(name.settings.prompt)
        in_force = {"model": name.model, "address": self._endpoint.address, "prompt": template}
        self.settings = {"model": name.model} | name.settings.model_dump(exclude={"log"}) | in_force
        self.digest = digest_of(name.settings.of_play().model_dump(exclude_defaults=True) | in_force)
        self.prompt = prompt_for(self.game, template)
        self.repeats_of = repeats_in(game)
        self._game_seeds: dict[tuple[int, int], int] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_caller"}

    @cached_property
    def _caller(self) -> Caller:
        place = self.name.place
        whose = {"run": place.run, "part": place.part, "player": place.player or str(self.name.stored())}
        setup = {"game": self.game.versioned_name(), "settings": self.settings, "system": self.prompt.system}
        setup = {"setup": digest_of(setup), **setup}
        return Caller(self._endpoint, self.name.settings, self._log, whose | {"agent": self.digest}, setup)

    def _note_seeds(self, game_ids: Longs, seats: Longs, game_seeds: Longs) -> None:
        keys = zip(game_ids.tolist(), seats.tolist(), strict=True)
        self._game_seeds.update(zip(keys, game_seeds.tolist(), strict=True))

    def _seat_bot(self, key: tuple[int, int]) -> Bot:
        bot = super()._seat_bot(key)
        assert isinstance(bot, ChatBot)
        bot.game_seed = self._game_seeds.pop(key)
        return bot


class ChatBot(Bot):
    """Asks the model for one seat of one game, but only where there is something to decide.

    Attributes:
        game_seed: Names its game in the log. The model never sees it.
    """

    observation_kind = "none"
    game_seed: int

    def __init__(self, agent: ChatAgent) -> None:
        self._agent, self._decisions = agent, 0
        # Only work that can be resumed finds its answers again. Elsewhere the model may have changed under its name.
        self._afresh = "" if agent.name.place.part or agent.name.settings.log else secrets.token_hex(8)
        self._untold: list[Event] = []
        self._repeats: list[int] = []  # its last answer, once for each decision that it is still to serve

    def choose(self, decision: Decision) -> int | Awaitable[int]:
        """An action at once where no call is needed, and otherwise the wait for one."""
        self._decisions += 1
        self._untold += decision.events
        if self._repeats and decision.action_mask[self._repeats[-1]]:
            return self._repeats.pop()
        if decision.action_mask.sum() == 1:
            return int(decision.action_mask.argmax())
        hints, (repeats, note) = self._agent.name.settings.hints, self._agent.repeats_of(decision._state)
        text = f"{decision.describe(hints=hints, events=self._untold)}\n\n{note}".strip()
        where: Line = {"seed": self.game_seed, "seat": self.seat, "decision": self._decisions}
        where["position"] = digest_of(decision._position)
        self._decisions -= 1  # until it is answered, since after an outage it is asked again
        choices = {
            action: words if hints else without_hints(self.game, words) for action, words in decision.choices.items()
        }
        return self._ask(text, choices, where, repeats)

    async def _ask(self, text: str, choices: dict[int, str], where: Line, repeats: int) -> int:
        agent, tries = self._agent, self._agent.name.settings.tries
        messages, place = agent.prompt.messages(text), agent.name.place
        for attempt in range(1, tries + 1):
            key = digest_of(place.run, place.part, place.player, agent.digest, where, messages, self._afresh)
            # A move in place of the model's follows from the game's seed, so that the same replies give the same game.
            fallback = list(choices)[int(digest_of(where), 16) % len(choices)] if attempt == tries else None
            judge = partial(_verdict_on, choices, fallback, where | {"try": attempt})
            verdict = await agent._caller.ask(key, messages, judge)
            if verdict.action in choices:
                self._decisions, self._untold, self._repeats = where["decision"], [], [verdict.action] * repeats
                return verdict.action
            messages = asked_again(messages, verdict.reply, verdict.problem or "")
        raise AgentUnavailableError(f"{log_of(agent.name)}: is damaged: the move with the key {key} is not legal")


def _verdict_on(choices: dict[int, str], fallback: int | None, where: Line, reply: Reply) -> Line:
    read = read_reply(reply, choices)
    action, (failure, problem) = (read, (None, None)) if isinstance(read, int) else (fallback, read)
    move = None if action is None else choices[action]
    return where | {"failure": failure, "problem": problem, "action": action, "move": move}
