"""A chat model's settings, and how they are written after its name, as in `chat-model:small,temperature=0.7`."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Self
from urllib.parse import unquote

from pydantic import Field, field_validator

from freaks_agents.chat.address import Address
from freaks_agents.errors import AgentError
from freaks_env.core import Model, Number, Whole, key_of, validate

# These say how a run is carried out, and change no move. A run may be resumed with others.
_OF_THE_RUN = ("key_variable", "calls_at_once", "max_calls", "max_total_tokens", "timeout", "patience", "log")
_SAMPLING = ("temperature", "top_p", "max_tokens", "max_completion_tokens", "reasoning_effort")
_TEXTS = ("address", "key_variable", "prompt", "log", "reasoning_effort")
_EXTRA = "extra."
_SHORTEST_KEY = 16  # a shorter one is a local server's placeholder, which may well be part of a name


class ChatSettings(Model):
    """All that can be set of a chat model. One that is None is left to the server."""

    address: str | None = Field(default=None, description="the endpoint, in place of OPENAI_BASE_URL")
    key_variable: str = Field(default="OPENAI_API_KEY", description="the environment variable that holds the key")
    temperature: Number | None = Field(default=None, ge=0, description="for sampling")
    top_p: Number | None = Field(default=None, gt=0, le=1, description="for sampling")
    max_tokens: Whole | None = Field(default=None, ge=1, description="the longest reply")
    max_completion_tokens: Whole | None = Field(default=None, ge=1, description="the same, for servers that want it")
    reasoning_effort: str | None = Field(default=None, description="for models that take one")
    extra: dict[str, Any] = Field(default={}, description="any other field of a request, as in extra.top_k=40")
    prompt: str | None = Field(default=None, description="a text file with a prompt of your own")
    hints: bool = Field(default=True, description="whether the position and the choices come with our hints")
    tries: Whole = Field(default=3, ge=1, le=20, description="replies asked for, before a random move is played")
    calls_at_once: Whole = Field(default=32, ge=1, le=1000, description="the most that are in flight")
    max_calls: Whole | None = Field(default=None, ge=0, description="the run stops rather than pay for more")
    max_total_tokens: Whole | None = Field(default=None, ge=0, description="likewise, prompts and replies together")
    timeout: Number = Field(default=300, gt=0, le=86_400, description="seconds, after which a call is made again")
    patience: Number = Field(default=60, ge=0, description="seconds of outage, after which the run stops")
    log: str | None = Field(default=None, min_length=1, description="the file to log in")

    @field_validator("address")
    @classmethod
    def _holds_no_secret(cls, address: str | None) -> str | None:
        if address is not None and Address(address).secrets:
            raise ValueError("holds what may be a key, and a name is shown and stored; put it in OPENAI_BASE_URL")
        return address and Address(address).shown

    @field_validator("key_variable")
    @classmethod
    def _names_a_variable(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("should be the name of an environment variable, in capitals, and never the key itself")
        return name

    @field_validator("extra")
    @classmethod
    def _only_adds(cls, extra: dict[str, Any]) -> dict[str, Any]:
        for name in extra:
            if name in ("model", "messages", "stream", "n", *_SAMPLING) or not name.isidentifier():
                raise ValueError(f"cannot set {name!r:.40}")
            if re.search("key|secret|password|authorization", name, re.IGNORECASE):
                raise ValueError("is shown and stored, so it takes no key")
        return dict(sorted(extra.items()))

    @classmethod
    def from_text(cls, pairs: list[str]) -> Self:
        """The settings that some KEY=VALUE texts give. `%2C` stands for a comma."""
        given: dict[str, Any] = {}
        extra: dict[str, Any] = {}
        for pair in filter(str.strip, pairs):
            key, equals, value = (unquote(part.strip()) for part in pair.partition("="))
            is_extra = key.lower().startswith(_EXTRA)
            settings, key = (extra, key[len(_EXTRA) :]) if is_extra else (given, key_of(key))
            if not equals or key in settings:
                raise AgentError("after a chat model's name, give each setting once, as in ,temperature=0.7,tries=2")
            settings[key] = value
            with suppress(ValueError, RecursionError):
                settings[key] = value if key in _TEXTS and not is_extra else json.loads(value)
        return cls().changed({"extra": extra, **given})

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """These settings, with some replaced. Raises `AgentError` for a bad one."""
        given = {key: os.fspath(value) if isinstance(value, os.PathLike) else value for key, value in settings.items()}
        refuse_key_in(repr(given))
        changed = validate(type(self), self.model_dump() | given, "chat-model", AgentError)
        refuse_key_in(repr(changed.model_dump()), changed.key_variable)
        return changed

    def texts(self) -> Iterator[str]:
        """A KEY=VALUE for each that is not at its default, as `from_text` reads them."""
        given = self.model_dump(exclude_defaults=True)
        given |= {_EXTRA + key: value for key, value in given.pop("extra", {}).items()}
        for key, value in given.items():
            text = value if key in _TEXTS else json.dumps(value).removesuffix("" if "." in key else ".0")
            yield f"{key}={text.replace('%', '%25').replace(',', '%2C')}"

    def of_play(self) -> Self:
        """Only those that bear on the moves."""
        return self.model_copy(update={name: type(self).model_fields[name].default for name in _OF_THE_RUN})

    def request_fields(self) -> dict[str, Any]:
        """What a request holds beside the model and the messages."""
        return self.model_dump(include=set(_SAMPLING), exclude_none=True) | self.extra


def refuse_key_in(text: str, variable: str = "OPENAI_API_KEY") -> None:
    """Raises `AgentError` if text that will be shown and stored holds the key in this environment variable."""
    if len(key := os.environ.get(variable, "").strip()) >= _SHORTEST_KEY and key in text:
        raise AgentError(f"a chat model's name and settings are shown and stored: leave the key in {variable}")
