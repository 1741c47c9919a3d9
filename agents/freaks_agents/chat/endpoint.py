"""One call to an OpenAI-style server, through the official client. Nothing else here touches the network or the key."""

import asyncio
import logging
import os
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

from freaks_agents.chat.address import HIDDEN, Address, Secrets
from freaks_agents.chat.settings import ChatSettings
from freaks_agents.errors import AgentError
from freaks_env.errors import MissingExtraError

REJECTED = "rejected"  # the one kind of failed call that is not worth making again
LETTERS_PER_TOKEN = 3  # about; our prompts are full of figures

Messages = list[dict[str, str]]

_LONGEST_ERROR = 300
_CONNECT_SECONDS = 10
_WORTH_REPEATING = (408, 409, 425)


class Reply(NamedTuple):
    """What the model said.

    Attributes:
        text: Its answer.
        reasoning: What the server gave apart from that, if anything.
        finish_reason: As the server gave it, such as "stop" or "length"; "content_filter" for any refusal.
        prompt_tokens: As the server counted them, or else by the text's length.
        reply_tokens: Likewise.
    """

    text: str
    reasoning: str
    finish_reason: str
    prompt_tokens: int
    reply_tokens: int


class Failure(NamedTuple):
    """A call that brought no reply. It is no exception, since the client's own hold the request and its key.

    Attributes:
        kind: "no_connection", "timed_out", "rate_limited", "server_error", "garbled", or `REJECTED`.
        message: What the server or the system said, without any key.
        retry_after: The seconds that the server asked us to wait.
    """

    kind: str
    message: str
    retry_after: float = 0


def tokens_in(messages: Messages) -> int:
    """A guess at a prompt's length."""
    return sum(len(message["content"]) for message in messages) // LETTERS_PER_TOKEN


class Endpoint:
    """A model at an address. Making one sends nothing, and a copy of one holds no key.

    Attributes:
        address: As it may be shown and stored.

    Raises:
        AgentError: No address is named, or the address or the key is malformed.
    """

    def __init__(self, model: str, settings: ChatSettings) -> None:
        if find_spec("openai") is None:
            raise MissingExtraError("chat-model", "chat")
        self._fields, self._settings = {"model": model, **settings.request_fields()}, settings
        address, key = self._credentials()
        self.address = Secrets([_key_of(key)]).hidden_in_reply(_parsed(address).shown)

    def _credentials(self) -> tuple[str, str]:
        address = self._settings.address or os.environ.get("OPENAI_BASE_URL", "").strip()
        if not address:  # the client would fall back on a host that the user never named
            raise AgentError(
                "a chat model needs an address: set OPENAI_BASE_URL, as to http://127.0.0.1:8080/v1 for a local server"
            )
        return address, os.environ.get(self._settings.key_variable, "").strip()

    async def call(self, messages: Messages) -> Reply | Failure:
        """Asks once."""
        import openai

        try:
            client, secrets = _client(*self._credentials(), os.getpid())
        except Exception as error:  # as for a proxy that it cannot use, whose address may hold a password
            return Failure(REJECTED, f"the client cannot be made: {type(error).__name__}")
        try:
            async with asyncio.timeout(self._settings.timeout):
                body = await client.post(
                    "/chat/completions", body={**self._fields, "messages": messages}, cast_to=object
                )
            with suppress(LookupError, TypeError, AttributeError):
                return _reply_in(body, messages, secrets)
            failure = Failure("garbled", f"no reply in {body}")
        except (TimeoutError, openai.APITimeoutError):
            failure = Failure("timed_out", "no reply came in time")
        except openai.APIConnectionError as error:
            failure = Failure("no_connection", str(error.__cause__ or "") or error.message)
        except openai.APIStatusError as error:
            if error.code == "content_filter":
                return Reply("", "", "content_filter", tokens_in(messages), 0)
            failure = _failure_of(error.status_code, error.body, error.response.headers.get("retry-after", ""))
        except Exception as error:  # whatever else goes wrong, the model has not played badly
            failure = Failure("garbled", str(error))
        words = secrets.hidden_in_error(" ".join(failure.message[: 10 * _LONGEST_ERROR].split()))
        return failure._replace(message="".join(filter(str.isprintable, words[:_LONGEST_ERROR])))


def _parsed(address: str) -> Address:
    try:
        return Address(address)
    except ValueError as error:
        raise AgentError(f"OPENAI_BASE_URL {error}") from None


def _key_of(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise AgentError("the chat model's key holds a character that no key has; set it again")
    return text


@cache
def _client(address: str, key: str, process: int) -> tuple[Any, Secrets]:
    import openai

    parsed = _parsed(address)
    secrets = Secrets([key, *parsed.secrets])

    def hide_secrets(record: logging.LogRecord) -> bool:
        if any(each in record.getMessage() for each in parsed.secrets):
            record.msg, record.args = secrets.hidden_in_error(record.getMessage()), ()
        return True

    for name in ("httpx", "httpx2", "openai._base_client") if parsed.secrets else ():  # they log addresses
        logging.getLogger(name).addFilter(hide_secrets)
    client = openai.AsyncOpenAI(
        base_url=parsed.base,
        api_key=key or HIDDEN,  # a local server wants none, but the client insists
        default_query=parsed.query,
        default_headers=parsed.headers,
        max_retries=0,
        timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
        # A redirect, or a proxy meant for the internet, would take the prompts somewhere that the user did not name.
        http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not parsed.is_local),
    )
    return client, secrets


def _failure_of(status: int, body: object, retry_after: str) -> Failure:
    kind = (
        "rate_limited" if status == 429 else "server_error" if status >= 500 or status in _WORTH_REPEATING else REJECTED
    )
    said = body.get("message", body) if isinstance(body, dict) else body
    seconds = float(retry_after) if retry_after.replace(".", "", 1).isdecimal() else 0
    return Failure(kind, f"HTTP {status}: {said or 'no reason given'}", seconds)


def _reply_in(body: Any, messages: Messages, secrets: Secrets) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    message = choice["message"]
    if choice.get("finish_reason") == "error":  # how a gateway reports that its provider failed half way
        raise LookupError
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
    ending = "content_filter" if message.get("refusal") else choice.get("finish_reason") or ""
    text, reasoning, ending = (
        secrets.hidden_in_reply(str(each).encode(errors="replace").decode()) for each in (content, reasoning, ending)
    )
    guesses = {"prompt_tokens": tokens_in(messages), "completion_tokens": len(text + reasoning) // LETTERS_PER_TOKEN}
    counts = [usage[name] if type(usage.get(name)) is int else guess for name, guess in guesses.items()]
    return Reply(text, reasoning, ending, *counts)
