from collections import Counter

import pytest

from tests.referees.diaper_bird import Referee, bolts, is_big_weirdo, referee
from tests.referees.driver import assert_agrees_with_explicit_chance, assert_covers, referee_games

GAME = "diaper_bird"


def deck(middles, each_bolt, ends):
    colours = [{"name": f"hue {at}", "tops": tops, "bottoms": bottoms} for at, (tops, bottoms) in enumerate(ends)]
    counts = {"middles": middles, "birds": each_bolt, "diapers": each_bolt, "colours": colours}
    return {"format_version": 1, "game": GAME, "name": "test deck", **counts}


SMALLEST = deck(10, 2, [(5, 3), (3, 5)])
ALL_BOLTS = deck(15, 15, [])
EIGHT_COLOURS = deck(30, 3, [(count, 7 - count) for count in range(8)])
GAMES_AND_OPTIONS = [
    *((12, {"num_players": players, "seed": 100 * players}) for players in range(2, 7)),
    *((3, {"num_players": players, "reward_mode": "shaped"}) for players in range(2, 7)),
    *((3, {"num_players": players, "max_turns": 11 * players + 1}) for players in range(2, 7)),
    *((6, {"num_players": players, "count_extras": "at_turn_start"}) for players in (2, 5)),
    (6, {"content": ALL_BOLTS, "count_extras": "at_turn_start", "max_turns": 30, "reward_mode": "shaped"}),
    (12, {"content": SMALLEST, "max_turns": 150}),
    (12, {"content": ALL_BOLTS, "num_players": 3, "max_turns": 150}),
    (40, {"content": deck(10, 30, []), "max_turns": 16}),
    (6, {"content": EIGHT_COLOURS, "num_players": 6, "max_turns": 150}),
]


def test_the_referee_agrees_with_every_game():
    reached = Counter()
    for games, options in GAMES_AND_OPTIONS:
        reached += referee_games(GAME, referee, games, **options)
    assert_covers(
        GAME,
        reached,
        *("won by shmeirdos", "won by big weirdos", "won with loot", "shared win", "judged win"),
        *(f"swapped under a bolt, counting {when}" for when in ("after_swaps", "at_turn_start")),
        *("loot discarded", "3 creeps in line"),
        *(f"{count} stolen" for count in range(3)),
        *(f"{creature} with {count} bolts" for creature in ("creep", "big weirdo") for count in range(3)),
    )


def test_the_referee_agrees_when_chance_is_explicit():
    assert_agrees_with_explicit_chance(GAME, referee, [(2, options) for _, options in GAMES_AND_OPTIONS])


class BoltsAreWildForShmeirdos(Referee):
    def is_shmeirdo(self, column):
        return super().is_shmeirdo(column) or (is_big_weirdo(column) and bolts(column) > 0)


class BoltsMakeNoCreeps(Referee):
    def can_attach(self, card, column):
        return super().can_attach(card, column) and not bolts(column)


@pytest.mark.parametrize(
    ("changed", "complaint"),
    [(BoltsAreWildForShmeirdos, "expected .*'big_weirdo'"), (BoltsMakeNoCreeps, r"wrongly offered: \['make a creep")],
)
def test_a_changed_rule_is_caught(changed, complaint):
    with pytest.raises(AssertionError, match=complaint):
        referee_games(GAME, lambda match: changed(match)(), 6)
