"""Running the web application until Ctrl-C."""

import errno
import gc
import secrets
import socket
import sys
import time
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn

from freaks_env import OptionError
from freaks_env.checks import whole_number
from freaks_experiments.play.web.app import create_app
from freaks_experiments.play.web.guard import is_loopback

DEFAULT_PORT = 8765

_EVERY_ADDRESS = ("0.0.0.0", "::")
_SECONDS_TO_STOP = 2  # every move is saved already, so a thinking agent is not waited for


def serve(
    saves: str | Path,
    agents: Sequence[str] = (),
    watch: Sequence[str | Path] = (),
    *,
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    open_browser: bool = True,
    origins: Sequence[str] = (),
) -> None:
    """Prints the page's address, and serves until Ctrl-C. Off loopback it makes up a token, and prints that too.

    Args:
        saves: As for `create_app`.
        agents: Likewise.
        watch: Likewise.
        host: The address to listen on.
        port: 0 takes any that is free.
        open_browser: Whether to open the page.
        origins: As for `create_app`.
    """
    token = None if is_loopback(host) else secrets.token_urlsafe(24)
    app = create_app(saves, agents, watch, host=host, token=token, origins=origins)
    with _listen(host, whole_number("port", port, 0, 65535)) as listener:
        address = page_address(host, listener.getsockname()[1], token)
        print(f"Play at {address}\nGames are saved in {Path(saves).resolve()}. Ctrl-C stops the server.", flush=True)
        if token:
            print(f"Anyone who can reach this machine and has the token {token} can play.", flush=True)
        if open_browser:  # a browser in the terminal would not return
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        sys.setswitchinterval(0.001)  # an agent in Python would otherwise hold up each small step of a request for 5 ms
        gc.set_threshold(10_000)  # makes the full collection rare, which walks all of Numba's objects
        _run(uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False)), listener)


def _run(server: uvicorn.Server, listener: socket.socket) -> None:
    """The threads that a daemon thread starts are daemons too, so an agent that hangs cannot keep the process alive."""
    thread = Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    with suppress(KeyboardInterrupt):
        while thread.is_alive():
            time.sleep(0.2)
    server.should_exit = True
    thread.join(_SECONDS_TO_STOP)


def page_address(host: str, port: int, token: str | None) -> str:
    """What to type into a browser."""
    name = socket.gethostname() if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?token={token}" if token else "")


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():
        raise OptionError("the host is empty; give an address such as 127.0.0.1")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise OptionError(f"port {port} is in use, perhaps by another `freaks serve`; try --port 0") from None
        raise OptionError(f"cannot listen on {host!r:.80}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a body waits 40 ms behind its headers
    return listener
