from collections import Counter

import pytest
from scipy.stats import binomtest

from tests.referees.driver import assert_agrees_with_explicit_chance, assert_covers, referee_games
from tests.referees.horrorclix import LETTER_DIE, Chance, Referee, referee

GAME = "horrorclix"
# Frail monsters, dials that only a double overrules, and contests whose odds show a row taken for a column.
OWN_PACK = {
    "format_version": 1,
    "game": GAME,
    "name": "extremes",
    "dart_levels": [{"name": "exact", "spread": 1}, {"name": "blind", "spread": 150}],
    "film_levels": [{"name": f"level {at}", "recall": recall} for at, recall in enumerate((0.05, 0.6, 0.95))],
    "monsters": [
        {"name": "Glass", "dial": [[30, 5, 12]]},
        {"name": "Stone", "dial": [[0, 40, 0]]},
        {"name": "Waning", "dial": [[30, 8, 1], [2, 35, 0]]},
    ],
    "contests": [
        {"name": "quoits", "skill": "darts", "odds": [[0.3, 1], [0, 0.8]]},
        {"name": "quiz", "skill": "films", "odds": [[0.1, 0, 0], [1, 0.6, 0], [1, 1, 0.9]]},
    ],
    "words": ["ox", "banana", "aardvark", "jukebox", "eerie", "mummy", "zz"],
    "titles": [
        f"{('', 'The ', 'A ', 'An ')[number % 4]}{letter}x {number}"
        for place, letter in enumerate(f"{LETTER_DIE}Z")
        for number in range(100 if place == 0 else 9 + place)
    ],
}
STONE_PACK = {**OWN_PACK, "monsters": OWN_PACK["monsters"][1:2]}
GAMES_AND_OPTIONS = [
    *((3, {"num_players": players, "magic_card": players % 2 == 0}) for players in range(2, 7)),
    (3, {"challenges": ["darts"], "dart_skill": ["sharp", "wild"], "max_turns": 40}),
    (3, {"challenges": ["titles"], "film_knowledge": "buff", "num_players": 3, "reward_mode": "shaped"}),
    (3, {"challenges": ["hangman"], "dart_skill": "steady", "magic_card": False, "reward_mode": "shaped"}),
    (6, {"challenges": ["charades", "titles", "ring toss"], "film_knowledge": ["casual", "random"]}),
    (24, {"max_turns": 1, "num_players": 3, "reward_mode": "shaped"}),
    (3, {"max_turns": 31, "num_players": 5, "magic_card": False}),
    (6, {"content": OWN_PACK, "challenges": ["darts", "titles", "hangman", "quiz"], "num_players": 4}),
    (3, {"content": OWN_PACK, "challenges": ["darts"], "dart_skill": "exact", "max_turns": 40}),
    (30, {"content": STONE_PACK, "challenges": ["quoits"], "num_players": 6}),
    (90, {"content": OWN_PACK, "challenges": ["quoits", "quiz"], "num_players": 6}),
]


def assert_fair(reached):
    """Each kind of chance came up about as often as its odds say."""
    for what, odds in {note[:2] for note in reached if isinstance(note, Chance)}:
        hits = reached[Chance(what, odds, happened=True)]
        tries = hits + reached[Chance(what, odds, happened=False)]
        assert binomtest(hits, tries, odds).pvalue > 1e-5, f"{what} came up {hits} times in {tries}, at odds of {odds}"


def test_the_referee_agrees_with_every_game():
    reached = Counter()
    for number, (games, options) in enumerate(GAMES_AND_OPTIONS):
        reached += referee_games(GAME, referee, games, seed=1000 * number, **options)  # no dice are counted twice
    kinds = ("darts", "titles", "hangman", "ring toss", "charades", "quoits", "quiz")
    assert_covers(
        GAME,
        reached,
        *("rolled off again", "judged by cards", "judged with no cards", "ended in mid-draw", "ended on a whole draw"),
        *("took with a monopoly", "completed a first monopoly", "defended from jail", "darts tied", "titles tied"),
        *("double 1 overruled the dials", "double 6 overruled the dials", "killed itself", "died in jail"),
        "attacked round the corner",
        *(f"tax of {count}" for count in range(3)),
        *(f"{kind} {outcome}" for kind in kinds for outcome in ("won", "lost")),
        unasked=("roll", "take"),
    )
    assert_fair(reached)


def test_the_referee_agrees_when_chance_is_explicit():
    fewer = [(1, options) for _, options in GAMES_AND_OPTIONS]
    reached = assert_agrees_with_explicit_chance(GAME, referee, fewer, unasked=("roll", "take"), unsaid=("title",))
    assert_fair(reached)


class NoMonopolies(Referee):
    def has_monopoly(self, player):
        return False


class NoNeighbours(Referee):
    def in_reach(self, player, other):
        return player.space == other.space


class OddsTurnedRound(Referee):
    def contest(self, attacker, defender, contest):
        return super().contest(defender, attacker, contest)


@pytest.mark.parametrize(
    ("changed", "complaint"),
    [(NoMonopolies, "expected .*'draw'"), (NoNeighbours, "expected a roll|wrongly offered"), (OddsTurnedRound, "odds")],
)
def test_a_changed_rule_is_caught(changed, complaint):
    with pytest.raises(AssertionError, match=complaint):
        assert_fair(referee_games(GAME, lambda match: changed(match)(), 6, content=OWN_PACK, challenges=["quiz"]))
