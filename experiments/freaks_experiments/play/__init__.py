"""People playing against agents and each other: a game in progress here, and a terminal over it in `terminal`."""

from freaks_experiments.play.live_game import LiveGame
from freaks_experiments.play.saving import SaveFile
from freaks_experiments.play.seating import HUMAN, default_agent, names_code, seat_players

__all__ = ["HUMAN", "LiveGame", "SaveFile", "default_agent", "names_code", "seat_players"]
