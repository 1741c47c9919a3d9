"""What every request must pass before it reaches a route: its host, its origin, the token and its size."""

import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from freaks_env import OptionError
from freaks_experiments.play.web.limits import MAX_BODY_BYTES
from freaks_experiments.play.web.refusals import RefusalError

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
    "vary": "origin",
}
_PREFLIGHT = {
    "access-control-allow-methods": "GET, POST, DELETE",
    "access-control-allow-headers": "authorization, content-type",
    "access-control-allow-private-network": "true",
    "access-control-max-age": "600",
}
_USUAL_PORTS = {"http": 80, "https": 443}


def is_loopback(host: str) -> bool:
    """Whether a host name or an address can only mean this machine."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def checked_origin(text: str) -> str:
    """A page's origin, spelt as a browser sends it.

    Raises:
        OptionError: It is not one scheme, host and port. A wildcard or "null" would admit any site.
    """
    with suppress(ValueError):
        parts = urlsplit(text.strip().lower().removesuffix("/"))
        is_bare = not (parts.path or parts.query or parts.fragment or {"*", "@", " ", ","} & set(parts.netloc))
        if parts.scheme and parts.hostname and is_bare:
            host = parts.netloc.removesuffix(f":{parts.port}") if parts.port == _USUAL_PORTS.get(parts.scheme) else None
            return f"{parts.scheme}://{(host or parts.netloc).encode('idna').decode()}"
    raise OptionError(f"an origin is one page's scheme, host and port, as in http://localhost:5173; got {text!r:.80}")


class Guard:
    """ASGI middleware that keeps other sites and other machines out.

    A site can make a browser send requests to this machine, but they then bear its `Origin`. It can also point a name
    of its own at this machine, but they then bear that name as their `Host`.

    Args:
        app: What is guarded.
        host: The address that the server listens on.
        token: What every request must carry, or None.
        origins: The other sites whose pages are admitted, from `checked_origin`.
    """

    def __init__(self, app: ASGIApp, host: str, token: str | None, origins: Sequence[str] = ()) -> None:
        self._app, self._token, self._is_local, self._origins = app, token, is_loopback(host), origins
        machine = socket.gethostname().lower()
        self._own_names = {host.lower(), machine, f"{machine}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answers a request with a refusal, or passes it on."""
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        request, answer = Request(scope, receive), self._app
        origin = request.headers.get("origin", "")
        admission = {"access-control-allow-origin": origin} if origin in self._origins else {}

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS | admission)
            await send(message)

        try:
            self._check_sender(request)
            if admission and request.method == "OPTIONS":  # a browser sends no token with its preflight
                answer = Response(status_code=204, headers=_PREFLIGHT)
            elif self._token is not None:
                answer = self._check_token(request, self._token) or answer
            unread = [{"type": "http.request", "body": await _read_body(request)}]
        except RefusalError as refusal:
            return await refusal.response()(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        MutableHeaders(scope=scope)["content-type"] = "application/json"  # every body is, whatever `curl -d` says
        return await answer(scope, receive_again, send_with_headers)

    def _check_sender(self, request: Request) -> None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if not self._is_ours(host):
            raise RefusalError("foreign", f"this server does not answer to the Host {host!r:.80}")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}", *self._origins):
            raise RefusalError("foreign", f"requests from the Origin {origin!r:.80} are refused; see --allow-origin")

    def _is_ours(self, host: str) -> bool:
        try:
            address = urlsplit(f"//{host}")
            name, _ = address.hostname or "", address.port
            if address.netloc != host or "@" in host:
                return False
            return is_loopback(name) or (not self._is_local and (name in self._own_names or bool(ip_address(name))))
        except ValueError:
            return False

    def _check_token(self, request: Request, token: str) -> RedirectResponse | None:
        """The address that the server prints holds the token. A browser trades that for a cookie."""
        cookie = f"freaks-token-{request.url.port or 80}"  # cookies are shared between ports
        in_address = request.query_params.get("token", "") if request.scope["path"] == "/" else ""
        bearer = request.headers.get("authorization", "").rpartition(" ")[2]
        is_own_page = request.headers.get("origin") not in self._origins  # another must know the token itself
        offered = (in_address, bearer, request.cookies.get(cookie, "") if is_own_page else "")
        if not any(secrets.compare_digest(each.encode(errors="replace"), token.encode()) for each in offered):
            advice = "open the address that the server printed, or send its token as 'Authorization: Bearer ...'"
            raise RefusalError("no_token", advice, {"www-authenticate": 'Bearer realm="freaks"'})
        if not in_address:
            return None
        redirect = RedirectResponse("/", 303)
        redirect.set_cookie(cookie, token, httponly=True, samesite="lax")
        return redirect


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise RefusalError("too_large", f"a request's body has at most {MAX_BODY_BYTES:,} bytes")
    return bytes(body)
