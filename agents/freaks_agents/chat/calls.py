"""Gets each reply once: from the log if it is there, or else from the server, within the limits and through outages."""

import asyncio
import logging
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from freaks_agents.chat.endpoint import REJECTED, Endpoint, Failure, Messages, Reply, tokens_in
from freaks_agents.chat.in_flight import Claim, Claims, in_flight, this_process, this_program
from freaks_agents.chat.log import ChatLog, Line
from freaks_agents.chat.settings import ChatSettings
from freaks_agents.errors import AgentUnavailableError
from freaks_env import FileFormatError

_POLL_SECONDS = 0.05
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 15  # seconds
# Calls that start together come back together, and each then waits for the work on all the others. So they are spread.
_WIDEST_GAP = 0.007
_LOG = logging.getLogger("freaks_agents")


class Verdict(NamedTuple):
    """What came of a reply.

    Attributes:
        action: What is played, or None if the model is to be asked again.
        failure: Its kind, if the reply could not be used.
        problem: That failure, as the model is told it.
        reply: The text, if it could not be used.
    """

    action: int | None
    failure: str | None
    problem: str | None
    reply: str


class Caller:
    """Makes one agent's calls. The limits hold over all the processes that share its log.

    Args:
        endpoint: Whom to ask.
        settings: The limits.
        log: Its path.
        whose: The `run`, `part`, `player` and `agent` of its lines. The limits are for one agent in one run. Without a
            run, they are for this program and its workers.
        setup: The fields of the line that holds all that its calls have in common.
    """

    def __init__(
        self, endpoint: Endpoint, settings: ChatSettings, log: Path, whose: dict[str, str], setup: Line
    ) -> None:
        self._endpoint, self._settings, self._log, self._setup = endpoint, settings, ChatLog(log), setup
        self._is_in_a_run = bool(whose["run"])
        self._whose = whose | {"run": whose["run"] or this_program()}
        self._account = f"{self._whose['run']} {whose['agent']}"
        self._verdicts: dict[str, Verdict] = {}
        self._calls = self._tokens = self._largest_call = 0
        self._has_logged_setup, self._last_reply = False, 0.0
        self._next_start, self._gap = 0.0, _WIDEST_GAP
        self._told: set[str] = set()
        self._turns = asyncio.Semaphore(settings.calls_at_once)

    async def ask(self, key: str, messages: Messages, judge: Callable[[Reply], Line]) -> Verdict:
        """The verdict on the reply that `key` stands for. `judge` gives a new reply's fields for the log.

        Raises:
            AgentUnavailableError: The outage has lasted, a cap is reached, or the log cannot be kept.
        """
        if key not in self._verdicts:
            async with self._turns:
                while not self._claim(key, messages) and key not in self._verdicts:
                    await asyncio.sleep(_POLL_SECONDS)
                if key not in self._verdicts:
                    await self._fetch(key, messages, judge)
                    return self._verdicts[key]
        if not self._is_in_a_run:
            notice = f"answers that {self._log.path} holds are used again; move it to ask afresh"
            self._tell("reused", notice, logging.INFO)
        return self._verdicts[key]

    async def _fetch(self, key: str, messages: Messages, judge: Callable[[Reply], Line]) -> None:
        try:
            wait, failing_since = _FIRST_WAIT, None
            while failure := await _to_its_end(asyncio.ensure_future(self._call(key, messages, judge))):
                now, said = time.monotonic(), f"a call to {self._endpoint.address} failed ({failure.message})"
                failing_since = max(failing_since or now, self._last_reply)
                patience_left = failing_since + self._settings.patience - now
                if failure.kind == REJECTED or patience_left <= failure.retry_after:
                    raise self._stop(said)
                self._tell("outage", f"{said}; trying again for up to {self._settings.patience:g} s")
                jittered = wait * random.SystemRandom().uniform(0.5, 1)
                await asyncio.sleep(max(failure.retry_after, min(jittered, patience_left)))
                wait = min(2 * wait, _LONGEST_WAIT)
        finally:
            if key not in self._verdicts:
                with self._books() as claims:
                    claims.pop(key, None)

    async def _call(self, key: str, messages: Messages, judge: Callable[[Reply], Line]) -> Failure | None:
        began = self._next_start = max(time.monotonic(), self._next_start + self._gap)
        await asyncio.sleep(began - time.monotonic())
        reply = await self._endpoint.call(messages)
        line = {**self._whose, "key": key, "seconds": round(time.monotonic() - began, 3)}
        if isinstance(reply, Failure):
            self._write("error", line | {"error": reply.kind, "message": reply.message})
            return reply
        self._last_reply = time.monotonic()
        self._gap = min(_WIDEST_GAP, 0.75 * (self._last_reply - began) / self._settings.calls_at_once)
        line |= {"setup": self._setup["setup"], "messages": [each for each in messages if each["role"] != "system"]}
        line |= {"reply" if name == "text" else name: value for name, value in reply._asdict().items()} | judge(reply)
        self._write("reply", line)
        if line["failure"] and line["action"] is not None:
            self._tell("random", f"no reply could be used ({line['failure']}), so a move was played at random")
        return None

    def _claim(self, key: str, messages: Messages) -> bool:
        """Whether this call may go now. If not, the log has its reply, or calls in flight must end first."""
        settings = self._settings
        longest_reply = settings.max_tokens or settings.max_completion_tokens or 0
        with self._books() as claims:
            own = [claim for claim in claims.values() if claim.account == self._account]
            if key in self._verdicts or key in claims or len(own) >= settings.calls_at_once:
                return False
            tokens, cap = max(tokens_in(messages) + longest_reply, self._largest_call), None
            if settings.max_calls is not None and self._calls + len(own) >= settings.max_calls:
                cap = f"max_calls={settings.max_calls} is reached"
            if settings.max_total_tokens is not None:
                is_over = self._tokens + sum(claim.tokens for claim in own) + tokens > settings.max_total_tokens
                if is_over or (own and not self._calls):  # the first reply shows what a call costs
                    cap = f"{self._tokens:,} tokens are spent, and the next call could pass max_total_tokens"
            if cap and not own:
                raise self._stop(cap, "with a higher cap ")
            if not cap:
                claims[key] = Claim(this_process(), self._account, tokens)
            return not cap

    def _write(self, kind: str, line: Line) -> None:
        with self._books() as claims:
            if not self._has_logged_setup:
                self._log.append("setup", **self._setup)
                self._read_on()
            self._log.append(kind, **line)
            self._read_on()
            if kind == "reply":
                claims.pop(line["key"], None)

    def _read_on(self) -> None:
        for line in self._log.read_on():
            if line["kind"] == "setup":
                self._has_logged_setup |= line["setup"] == self._setup["setup"]
            elif line["kind"] == "reply" and line["agent"] == self._whose["agent"]:
                unused = line["reply"] if line["failure"] else ""
                self._verdicts.setdefault(
                    line["key"], Verdict(line["action"], line["failure"], line["problem"], unused)
                )
                if line["run"] == self._whose["run"]:
                    tokens = line["prompt_tokens"] + line["reply_tokens"]
                    self._calls, self._tokens = self._calls + 1, self._tokens + tokens
                    self._largest_call = max(self._largest_call, tokens)

    @contextmanager
    def _books(self) -> Iterator[Claims]:
        """Holds the log's lock, having read to its end, and yields the calls that are in flight."""
        try:
            with self._log.locked(), in_flight(self._log) as claims:
                self._read_on()
                yield claims
        except (OSError, FileFormatError) as error:
            raise AgentUnavailableError(f"the chat model's log cannot be kept: {error}") from error

    def _stop(self, reason: str, how: str = "") -> AgentUnavailableError:
        advice = (
            f". Nothing is lost: run the same again {how}to go on, and no answer in {self._log.path} is paid for twice"
        )
        is_resumable = self._whose["part"] or self._settings.log
        return AgentUnavailableError(f"{self._whose['player']} has stopped: {reason}{advice if is_resumable else ''}")

    def _tell(self, about: str, notice: str, level: int = logging.WARNING) -> None:
        if about not in self._told:
            self._told.add(about)
            _LOG.log(level, f"{self._whose['player']}: {notice}")


async def _to_its_end(call: "asyncio.Future[Any]") -> Any:
    """A call that has gone out is paid for, so its reply is logged even if nobody waits for it any more."""
    try:
        return await asyncio.shield(call)
    except asyncio.CancelledError:
        await call
        raise
