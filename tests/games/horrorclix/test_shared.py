from tests.checker import SharedChecks
from tests.games.horrorclix.positions import PACK


class TestHorrorClix(SharedChecks):
    game = "horrorclix-v0"
    variants = (
        {},
        {"num_players": 3, "magic_card": False, "challenges": "hangman", "film_knowledge": "buff"},
        {"num_players": 4, "challenges": ["titles", "ring toss", "charades"], "dart_skill": "wild"},
        {"num_players": 5, "content": PACK, "dart_skill": ["sharp", "wild", "random", "wild", "sharp"]},
        {"num_players": 6},
    )
