"""The flags that say where games are played and runs are trained."""

from typing import Annotated, Literal

import typer

JobsOption = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="How many processes work at once; 0 keeps all in this one, as a debugger needs. Results are the same.",
        show_default="every core, if the work repays it",
    ),
]
TimeLimitOption = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="For one decision. Importing and compiling do not count."),
]


def jobs_asked(jobs: int | None, time_limit: float | None = None) -> int | Literal["auto"]:
    """What the --jobs flag means to the Python functions."""
    if jobs == 0 and time_limit is not None:
        raise typer.BadParameter("--time-limit needs a worker process; leave out --jobs 0")
    return "auto" if jobs is None else jobs
