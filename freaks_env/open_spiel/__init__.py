"""The games in OpenSpiel. Importing this registers them, and needs the `open-spiel` extra.

    import pyspiel
    import freaks_env.open_spiel

    game = pyspiel.load_game("freaks_diaper_bird", {"max_turns": 200})
    state = game.new_initial_state()
    state.apply_action(state.legal_actions()[0])

Every roll and card is a chance node. docs/open-spiel.md says which algorithms are sound in which games.
"""

from importlib.util import find_spec

from freaks_env.errors import MissingExtraError

if find_spec("pyspiel") is None:
    raise MissingExtraError("freaks_env.open_spiel", "open-spiel")

from freaks_env.open_spiel.game import OpenSpielGame, register_games
from freaks_env.open_spiel.state import OpenSpielState

register_games()

__all__ = ["OpenSpielGame", "OpenSpielState", "register_games"]
