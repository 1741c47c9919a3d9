"""A mock of an OpenAI-style server, on loopback. Its replies depend on the prompt alone."""

import json
import re
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


def choices_in(body: Any) -> list[str]:
    """The numbered lines of the decision."""
    decision = next(each["content"] for each in body["messages"] if each["role"] == "user")
    return re.findall(r"(?m)^\d+\. (.*)$", decision.partition("Your choices:")[2])


def number_for(body: Any) -> int:
    return 1 + zlib.crc32(json.dumps(body["messages"][:2]).encode()) % len(choices_in(body))


def saying(text: object, finish_reason: str = "stop", **more: object) -> Any:
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **more}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 700, "completion_tokens": 20}}


def reasoned(body: Any) -> Any:
    """It weighs the first and the last choice before it answers, which misleads a careless parser."""
    return saying(f"I could take 1, or {choices_in(body)[-1]}. Let me see.\nFinal answer: {number_for(body)}")


class ChatServer(ThreadingHTTPServer):
    """`answer(body)` gives a status, a body and perhaps headers; or None, to drop the connection."""

    request_queue_size, daemon_threads = 256, True

    def __init__(self, answer: Callable[[Any], Any] = reasoned) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.address = answer, f"http://127.0.0.1:{self.server_port}/v1"
        self.requests: list[Any] = []
        self.answered: list[Any] = []  # those that got a reply
        self.seen: list[tuple[str, str]] = []  # each one's path and authorization
        self.in_flight = self.most_in_flight = 0
        self.delay: Callable[[], float] = lambda: 0.0
        self.lock = threading.Lock()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that is killed breaks its connections."""


class _Handler(BaseHTTPRequestHandler):
    server: ChatServer
    protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

    def do_POST(self) -> None:
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(body)
            server.seen.append((self.path, self.headers["Authorization"]))
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        time.sleep(server.delay())
        with server.lock:
            answer = server.answer(body)
            server.in_flight -= 1
            server.answered += [body] if answer and answer[0] == 200 and "choices" in answer[1] else []
        if answer is None:
            self.close_connection = True
            return
        status, data, *headers = answer
        text = (data if isinstance(data, str) else json.dumps(data)).encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(text),
                **dict(*headers),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(text)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def serving(answer: Callable[[Any], Any] = reasoned) -> Iterator[ChatServer]:
    with ChatServer(answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
