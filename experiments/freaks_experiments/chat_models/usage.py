"""What a chat model's score rests on, counted from its log."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from freaks_agents.chat.agent import ChatAgent, log_of
from freaks_agents.chat.log import ChatLog
from freaks_agents.chat.prompts import FAILURES
from freaks_agents.factory import AgentSpec
from freaks_agents.names import chat_name_of
from freaks_env.core import AnyGame
from freaks_experiments.reports.printable import printable


@dataclass(frozen=True)
class ModelUsage:
    """A chat model's part in a result. It stands beside the score in every report.

    Attributes:
        agent: What the report calls it.
        settings: All of them, with the address and the text of the prompt. They hold no key.
        log: The path of its log.
        decisions: How many it was asked to make.
        played_at_random: How many of those got no usable reply in all their tries, by the last one's kind of failure:
            "cut_off", "refused", "illegal" or "not_understood".
        asked_again: The earlier replies that could not be used, likewise.
        failed_calls: The calls that brought no reply and were made again, by kind. These change no game.
        calls: Those that brought a reply.
        prompt_tokens: In all.
        reply_tokens: In all, reasoning included.
        seconds: The sum of those calls' times.
    """

    agent: str
    settings: dict[str, Any] = field(compare=False)
    log: str = field(compare=False)
    decisions: int
    played_at_random: dict[str, int]
    asked_again: dict[str, int]
    failed_calls: dict[str, int] = field(compare=False)
    calls: int
    prompt_tokens: int
    reply_tokens: int
    seconds: float = field(compare=False)

    @property
    def random_moves(self) -> int:
        """How many of its decisions were played at random."""
        return sum(self.played_at_random.values())

    def sentences(self) -> Iterator[str]:
        """All this in words, for a report."""
        share = f" ({self.random_moves / self.decisions:.1%})" if self.random_moves else ""
        yield printable(
            f"{self.agent}, {'with' if self.settings['hints'] else 'without'} hints: {self.random_moves:,} of its "
            f"{self.decisions:,} decisions{share} got no usable reply and were played at random"
            f"{_by_kind(self.played_at_random)}."
        )
        yield printable(
            f"Replies asked for again: {sum(self.asked_again.values()):,}{_by_kind(self.asked_again)}. "
            f"Failed calls made again: {sum(self.failed_calls.values()):,}{_by_kind(self.failed_calls)}."
        )
        yield printable(
            f"{self.calls:,} calls to {self.settings['address']}, with {self.prompt_tokens:,} tokens of prompts and "
            f"{self.reply_tokens:,} of replies, are logged in {self.log}"
        )


def _by_kind(counts: dict[str, int]) -> str:
    kinds = [f"{count:,} {kind.replace('_', ' ')}" for kind, count in counts.items() if count]
    return f" ({', '.join(kinds)})" if kinds else ""


def usage_of(agent: AgentSpec, game: AnyGame) -> ModelUsage | None:
    """The counts of a chat model that has been entered in a run, or None for any other agent."""
    if (name := chat_name_of(agent)) is None:
        return None
    made, (_, run, part, player) = ChatAgent(game, name), name.place
    totals: dict[str, Any] = dict.fromkeys(("prompt_tokens", "reply_tokens", "seconds"), 0)
    at_random, again, failed = dict.fromkeys(FAILURES, 0), dict.fromkeys(FAILURES, 0), Counter[str]()
    decisions = calls = 0
    for line in ChatLog(log_of(name)).read_on():
        if [line.get(key) for key in ("run", "part", "player", "agent")] != [run, part, player, made.digest]:
            continue
        if line["kind"] == "error":
            failed[line["error"]] += 1
            continue
        calls, decisions = calls + 1, decisions + (line["action"] is not None)
        totals = {key: total + line[key] for key, total in totals.items()}
        if line["failure"] in FAILURES:
            (again if line["action"] is None else at_random)[line["failure"]] += 1
    totals["seconds"] = round(totals["seconds"], 3)
    return ModelUsage(
        player, made.settings, str(log_of(name)), decisions, at_random, again, dict(failed), calls, **totals
    )
