"""An endpoint's address, taken apart so that no key in it is ever shown."""

import base64
import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, quote, unquote, urlsplit

HIDDEN = "***"
_LIKE_A_KEY = re.compile(r"(?=[^/]*\d)[^/]{20,}")  # in a path
_TELLING_PIECE = 8  # letters of a key
_THIS_MACHINE = re.compile(r"localhost|127\.[\d.]+|0\.0\.0\.0|::1?")  # many servers announce themselves at 0.0.0.0


class Address:
    """An http or https address. Its errors never quote it.

    Attributes:
        base: Without its user, password and query.
        query: The query's fields.
        headers: What carries the user and the password, if it has them.
        shown: As `base`, with any part of the path hidden that looks like a key.
        secrets: All that `shown` leaves out.
        is_local: Whether it is on this machine.

    Raises:
        ValueError: It is no such address.
    """

    def __init__(self, text: str) -> None:
        try:
            parts = urlsplit(text.strip())
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound or not text.strip().isprintable():
            raise ValueError("should be an address such as http://127.0.0.1:8080/v1")
        server = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        self.base, self.shown = server + path, server + _LIKE_A_KEY.sub(HIDDEN, path)
        self.query, self.headers = dict(parse_qsl(parts.query)), {}
        self.is_local = _THIS_MACHINE.fullmatch(str(parts.hostname)) is not None
        secrets = [*_LIKE_A_KEY.findall(path), *self.query.values(), parts.query, parts.fragment]
        if "@" in parts.netloc:
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
            token = base64.b64encode(f"{user}:{password}".encode()).decode()
            self.headers = {"Authorization": f"Basic {token}"}
            secrets += [password or user, token]
        self.secrets = list(filter(None, secrets))


class Secrets:
    """Takes keys out of what a server says."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._whole = sorted({form for each in secrets for form in (each, quote(each, safe="")) if form}, key=len)[::-1]
        self._pieces = {
            each[at : at + _TELLING_PIECE] for each in self._whole for at in range(len(each) - _TELLING_PIECE + 1)
        }

    def hidden_in_reply(self, text: str) -> str:
        """The text without them. A short one is a local server's placeholder, such as "1", and is left alone."""
        for secret in self._whole:
            text = text.replace(secret, HIDDEN) if len(secret) >= _TELLING_PIECE else text
        return text

    def hidden_in_error(self, text: str) -> str:
        """The text without them, nor any word that holds a part of one, since servers quote keys half masked."""
        for secret in self._whole:
            text = re.sub(rf"(?<![\w.]){re.escape(secret)}(?!\w)", HIDDEN, text)
        return re.sub(r"\S+", lambda word: HIDDEN if any(each in word[0] for each in self._pieces) else word[0], text)
