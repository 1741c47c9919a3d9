"""People playing in the terminal, against agents and each other."""

from freaks_experiments.play.saving import SaveFile
from freaks_experiments.play.seating import HUMAN, default_agent, names_code, seat_players
from freaks_experiments.play.terminal.session import Sitting

__all__ = ["HUMAN", "SaveFile", "Sitting", "default_agent", "names_code", "seat_players"]
