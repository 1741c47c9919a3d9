"""freaks serve"""

from pathlib import Path
from typing import Annotated

import typer

from freaks_experiments.cli.common import user_path

_SAVES = "saved-games"


def command(
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs a token, which is printed.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="0 takes any free port.")] = 8765,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open the page.")] = False,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[NAME=]AGENT",
            help="Offer an agent of your own: a run folder such as ./run, or module:name. May be repeated.",
        ),
    ] = None,
    watch: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            parser=user_path,
            help="Offer games to watch: a replay file, a tournament's folder, or a folder of either. May be repeated.",
        ),
    ] = None,
    saves: Annotated[
        Path | None,
        typer.Option(metavar="DIR", parser=user_path, help="Where games are saved as they go.", show_default=_SAVES),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ORIGIN",
            help="Let a page of your own use the API, such as http://localhost:5173. May be repeated.",
            show_default="none",
        ),
    ] = None,
) -> None:
    """Play and watch in a browser, and let other programs use the agents over HTTP.

    \b
    Examples:
      freaks serve
      freaks serve --agent mine=./run --watch results/first
      freaks serve --host 0.0.0.0 --no-browser
      freaks serve --allow-origin http://localhost:5173
    """
    from freaks_experiments.play.web import serve

    serve(
        saves or _SAVES,
        agent or [],
        watch or [],
        host=host,
        port=port,
        open_browser=not no_browser,
        origins=allow_origin or [],
    )
