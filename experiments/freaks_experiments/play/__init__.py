"""People playing against agents and each other: a game in progress here, with `terminal` and `web` over it."""

from freaks_experiments.play.live_game import LiveGame
from freaks_experiments.play.saving import SaveFile
from freaks_experiments.play.seating import HUMAN, default_agent, names_code, seat_players
from freaks_experiments.play.timeline import Timeline

__all__ = ["HUMAN", "LiveGame", "SaveFile", "Timeline", "default_agent", "names_code", "seat_players"]
