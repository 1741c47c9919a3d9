"""How an agent's failure is caught and put in words."""

from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import chdir, contextmanager

from freaks_env import FreaksError


class AgentError(FreaksError):
    """An agent cannot be found or loaded, does not fit the game, or failed while playing."""


class AgentUnavailableError(AgentError):
    """An agent cannot answer for now, through no fault in its play, as when its server is down. A bot may raise it.

    It forfeits nothing. Even a tournament stops, and can be resumed.
    """


@contextmanager
def running_users_code() -> Iterator[None]:
    """Keeps a user's agent from ending the program in silence, or from moving it to another working folder."""
    try:
        with chdir("."):
            yield
    except SystemExit as error:
        raise AgentError(f"the agent called sys.exit({error.code!r:.200})") from error
    except (CancelledError, GeneratorExit) as error:  # no `except Exception` would catch these
        raise AgentError(f"the agent raised {type(error).__name__}") from error


def describe_error(error: BaseException) -> str:
    """The type and the text of what a user's code raised, as in "KeyError: 3" or "SystemExit: 1"."""
    if isinstance(error, AgentError) and isinstance(error.__cause__, SystemExit):
        error = error.__cause__
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:  # its `__str__` is the user's code too
        return type(error).__name__


def first_line(error: BaseException) -> str:
    """As `describe_error`, but one line of at most 300 characters, since a library's errors may run to pages."""
    return describe_error(error).strip().splitlines()[0][:300]
