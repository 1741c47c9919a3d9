"""What the content, play and replay commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.console import Console

ReplaceFlag = Annotated[bool, typer.Option("--overwrite", help="Replace the file that you named, if it exists.")]


@contextmanager
def compiling_notice() -> Iterator[None]:
    with Console(stderr=True).status("Setting up. A game's first run compiles its rules, which takes up to a minute."):
        yield
