"""The HTTP API over games in progress and replays, and the page that uses it. Needs the `web` extra."""

from freaks_env import MissingExtraError

try:
    from freaks_experiments.play.web.app import create_app
    from freaks_experiments.play.web.serving import serve
except ModuleNotFoundError as error:
    if error.name not in ("anyio", "fastapi", "starlette", "uvicorn"):
        raise
    raise MissingExtraError("serving the games", "web") from error

__all__ = ["create_app", "serve"]
