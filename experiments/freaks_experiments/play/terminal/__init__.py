"""People playing in the terminal, against agents and each other."""

from freaks_experiments.play.terminal.session import TerminalSession

__all__ = ["TerminalSession"]
