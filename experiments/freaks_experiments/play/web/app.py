"""The web application: the API, the page's files, and one form for every error."""

import mimetypes
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.routing import Route

from freaks_env import FreaksError, OptionError
from freaks_experiments.play.web.contract import complete_document
from freaks_experiments.play.web.guard import Guard, checked_origin, is_loopback
from freaks_experiments.play.web.library import Library
from freaks_experiments.play.web.limits import MAX_OPEN_TABLES, MAX_QUESTIONS
from freaks_experiments.play.web.refusals import RefusalError, withholding
from freaks_experiments.play.web.roster import Roster
from freaks_experiments.play.web.routes import PREFIX, Server, router
from freaks_experiments.play.web.tables import Tables

STATIC = Path(__file__).with_name("static")

_THREADS = MAX_OPEN_TABLES + MAX_QUESTIONS + 32  # some stay free though every agent is thinking
_MAX_PROBLEMS_SHOWN = 3


def create_app(
    saves: str | Path,
    agents: Sequence[str] = (),
    watch: Sequence[str | Path] = (),
    *,
    host: str = "127.0.0.1",
    token: str | None = None,
    origins: Sequence[str] = (),
) -> FastAPI:
    """The ASGI application that `freaks serve` runs. Run it in one process.

    >>> uvicorn.run(create_app("saved-games", agents=["mine=./run"]))

    Args:
        saves: The folder in which games are saved. It is made with the first.
        agents: Those that requests may name beside the built-in ones, each as "AGENT" or "NAME=AGENT".
        watch: Replay files, tournaments' folders, and folders of either.
        host: The address that it will listen on, which decides the `Host` headers that it answers to.
        token: What every request must carry. It is needed unless `host` is loopback.
        origins: Other sites whose pages may use the API, such as "http://localhost:5173".

    Raises:
        FreaksError: An agent, a path or an origin cannot be used, or the token is missing.
    """
    if not token and not is_loopback(host):
        raise OptionError(f"other machines can reach {host}, so the server needs a token")
    if Path(saves).is_file():
        raise OptionError(f"{saves}: is a file; games are saved in a folder")
    roster = Roster(agents)
    library = Library([Path(path) for path in watch], roster)
    app = FastAPI(
        title="freaks-env",
        summary="Play and watch four monster tabletop games.",
        version="1",
        openapi_url=f"{PREFIX}/openapi.json",
        docs_url=None,  # those pages load their scripts from another site
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=_with_enough_threads,
    )
    app.state.server = Server(roster, library, Tables(Path(saves), roster, library))
    app.include_router(router)
    app.add_api_route("/", _page, include_in_schema=False)
    complete_document(app, needs_token=bool(token))
    mimetypes.add_type("text/javascript", ".js")  # Windows may have another on record
    app.mount("/static", StaticFiles(directory=STATIC, check_dir=False))
    for kind in (RefusalError, FreaksError, RequestValidationError, HTTPException, OSError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, host=host, token=token or None, origins=[*map(checked_origin, origins)])
    return app


@asynccontextmanager
async def _with_enough_threads(app: FastAPI) -> AsyncIterator[None]:
    current_default_thread_limiter().total_tokens = _THREADS
    yield


async def _page() -> FileResponse:
    return FileResponse(STATIC / "index.html")


async def _explain(request: Request, error: Exception) -> Response:
    return _as_refusal(request, error).response()


def _as_refusal(request: Request, error: Exception) -> RefusalError:
    match error:
        case RefusalError():
            return error
        case RequestValidationError():
            return RefusalError("invalid", " | ".join(map(_describe, error.errors()[:_MAX_PROBLEMS_SHOWN])))
        case HTTPException(status_code=404):
            return RefusalError("not_found", f"there is nothing at this address; {PREFIX}/openapi.json lists them")
        case HTTPException(status_code=405):
            allow = {"allow": ", ".join(_methods_at(request.url.path, error))}
            return RefusalError("wrong_method", f"this address takes no {request.method}", allow)
        case HTTPException():
            return RefusalError("invalid", "body: is not JSON, or is nested too deeply")
        case OSError():
            return RefusalError(
                "disk_failed", withholding(error, f"the server could not use its disk ({error.strerror})")
            )
    return RefusalError("invalid", str(error))


def _methods_at(path: str, error: HTTPException) -> list[str]:
    """Starlette names only those of the first route that has this path."""
    routes = [route for route in router.routes if isinstance(route, Route) and route.path_regex.match(path)]
    first = (error.headers or {}).get("Allow", "GET").split(", ")
    return sorted({*first, *(method for route in routes for method in route.methods or ())})


def _describe(problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"body: is not JSON: {problem['ctx']['error']} at character {problem['loc'][-1]}"
    return f"{'.'.join(map(str, problem['loc'][1:] or problem['loc']))}: {problem['msg']}"
