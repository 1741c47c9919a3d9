"""The errors that bad input raises. Each says what was wrong and what would be right."""

from collections.abc import Iterable
from difflib import get_close_matches


class FreaksError(ValueError):
    """The base of every error that this suite raises for bad input."""


class UnknownGameError(FreaksError):
    """No game has this name or version."""


class OptionError(FreaksError):
    """An option or argument is unknown, or its value is not allowed."""


class ContentError(FreaksError):
    """A content pack cannot be read, or does not describe a playable game."""


class PositionError(FreaksError):
    """A position cannot be read, does not fit the game, or is impossible."""


class IllegalActionError(FreaksError):
    """An action is malformed, or not allowed in this position."""


class NotStartedError(FreaksError):
    """An environment was used before its first `reset`."""


class BatchTooLargeError(FreaksError):
    """A batch would not fit in the memory that is free."""


class FileFormatError(FreaksError):
    """A file is unreadable, damaged, of another kind, or from a newer release."""


class MissingExtraError(FreaksError):
    """The feature needs an optional dependency that is not installed. Given the `extra`, it says how to install it."""

    def __init__(self, message: str, extra: str | None = None) -> None:
        advice = f": run pip install '.[{extra}]' in a clone of freaks-env" if extra else ""
        super().__init__(message + (f" needs the '{extra}' extra" if extra else "") + advice)


def suggest(name: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest right one, or else the choices."""
    choices = {choice.casefold(): choice for choice in known}
    nearest = get_close_matches(str(name)[:100].casefold(), choices, n=1)
    if nearest:
        return f"did you mean '{choices[nearest[0]]}'?"
    listed = list(choices.values())
    return "choose from " + ", ".join(listed[:20]) + (", ..." if len(listed) > 20 else "")
