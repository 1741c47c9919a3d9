from collections import Counter

import pytest

from tests.referees.creepy_freaks import BARS, Referee, referee
from tests.referees.driver import assert_agrees_with_explicit_chance, assert_covers, referee_games

GAME = "creepy_freaks"
COPYCATS = ["Pillowfort Pete", "Echo Moth", "Mirror Mite", "Echo Moth"]
MIXED = ["Lint Yeti", "Nightlight Nia", "Mirror Mite", "Beetle Duchess"]
# Figures that scare all round and run at the first click, so that whole teams leave at once.
BRITTLE = {
    "format_version": 1,
    "game": GAME,
    "name": "brittle",
    "figures": [{"name": scare, "scare": scare, "bars": list(BARS), "clicks": 1} for scare in ("star", "eye", "copy")],
}
WAYS = [
    {"teams": teams, "placement": placement}
    for teams in ("starter", "mirror", "random")
    for placement in ("players", "random")
]
GAMES_AND_OPTIONS = [
    *((3, way) for way in WAYS),
    *((1, {"team_size": size, "seed": size + size // 3, **WAYS[size % 6]}) for size in range(5, 17)),
    *((3, {"num_players": 4, "team_size": size, **way}) for size in (4, 6) for way in WAYS),
    (6, {"teams": [COPYCATS, MIXED], "reward_mode": "shaped"}),
    (3, {"num_players": 4, "teams": [COPYCATS, MIXED] * 2, "reward_mode": "shaped"}),
    (9, {"max_turns": 15}),
    (9, {"num_players": 4, "max_turns": 40, "reward_mode": "shaped"}),
    (30, {"content": BRITTLE, "teams": "random"}),
    (60, {"content": BRITTLE, "teams": "random", "num_players": 4, "placement": "random"}),
    (2, {"knockout_wins": True}),
    (6, {"knockout_wins": True, "num_players": 4, "reward_mode": "shaped"}),
    (20, {"knockout_wins": True, "content": BRITTLE, "teams": "random", "num_players": 4, "placement": "random"}),
]


def test_the_referee_agrees_with_every_game():
    reached = Counter()
    for games, options in GAMES_AND_OPTIONS:
        reached += referee_games(GAME, referee, games, **options)
    assert_covers(
        GAME,
        reached,
        *("won outright", "won with rivals still in", "played on after a team went out", "shared win", "judged win"),
        *("hemmed in", "two teams scared at once", "team out with 0 left", "team out with 1 left"),
        *("knockout by the leader", "knockout from behind"),
        *(f"copy with {count} on offer" for count in range(3)),
    )


def test_the_referee_agrees_when_chance_is_explicit():
    assert_agrees_with_explicit_chance(GAME, referee, [(1, options) for _, options in GAMES_AND_OPTIONS[::2]])


class WeaknessesGoBackwards(Referee):
    def next_circle(self, victim, scare_type):
        circles = [int(at) for at, picture in victim.printed.get("weaknesses", {}).items() if picture == scare_type]
        return min(circles, default=super().next_circle(victim, scare_type))


class MovesOneFurther(Referee):
    def moves(self, figure, die):
        return super().moves(figure, die + 1)


@pytest.mark.parametrize(
    ("changed", "complaint"), [(WeaknessesGoBackwards, "expected .*'scare'"), (MovesOneFurther, r"missing: \['move")]
)
def test_a_changed_rule_is_caught(changed, complaint):
    with pytest.raises(AssertionError, match=complaint):
        referee_games(GAME, lambda match: changed(match)(), 6)
