"""People playing in the terminal, against agents and each other."""

from freaks_experiments.play import HUMAN, SaveFile, default_agent, names_code, seat_players
from freaks_experiments.play.terminal.session import Sitting, TerminalSession

__all__ = ["HUMAN", "SaveFile", "Sitting", "TerminalSession", "default_agent", "names_code", "seat_players"]
