from collections import Counter
from itertools import product

import pytest

from tests.referees.creature_features import Referee, referee
from tests.referees.driver import assert_agrees_with_explicit_chance, assert_covers, referee_games

GAME = "creature_features"
# Few films, so that stars run out and awards pile up, and dear cards, so that every kind of debt is common.
SMALL_STUDIO = {
    "format_version": 1,
    "game": GAME,
    "name": "small studio",
    "start_pay": "$150,000",
    "board": [
        *("start", "Ant", "dead or alive", "Bat", "agency", "tombstone", "dead or alive"),
        *("Cat", "agency", "dead or alive", "Dog", "tombstone"),
    ],
    "films": [
        {"name": name, "cost": cost, "fees": [fee, 2 * cost, 3 * cost], "stars": [f"{name} I", f"{name} II"]}
        for name, cost, fee in [("Dog", 10_000, 0), ("Ant", 330_000, 0), ("Cat", 900_000, 50_000), ("Bat", 70_000, 0)]
    ],
    "dead_or_alive": [
        {"name": "loan", "effect": "loan"},
        {"name": "trip", "effect": "award_trip"},
        {"name": "levy", "effect": "collect", "amount": 700_000, "each_player": True},
        {"name": "party", "effect": "pay", "amount": 300_000, "per": "production", "each_player": True},
        {"name": "tax", "effect": "pay", "amount": 1_200_000},
        {"name": "on", "effect": "move", "steps": 2},
        {"name": "back", "effect": "move", "steps": -2},
        {"name": "nap", "effect": "miss_turn"},
    ],
    "tombstone": [
        {"name": "prize", "effect": "collect", "amount": 200_000, "per": "star", "each_player": True},
        *({"name": f"award {number}", "effect": "major_award"} for number in range(3)),
        {"name": "fine", "effect": "pay", "amount": 900_000, "per": "production"},
        {"name": "agents", "effect": "go_to", "to": "agency"},
    ],
}
LOAN, TRIP, LEVY, _, TAX, *_ = SMALL_STUDIO["dead_or_alive"]
RUINOUS = {**SMALL_STUDIO, "dead_or_alive": [{**LEVY, "amount": 6_000_000}]}
THREADBARE = {**SMALL_STUDIO, "start_pay": 0, "dead_or_alive": [LOAN, LOAN, LOAN, {**TAX, "amount": 2_000_000}]}
# Little but awards can raise anyone's wealth.
FESTIVAL = {
    **THREADBARE,
    "films": [{**film, "cost": 10_000, "fees": [0, 0, 0]} for film in SMALL_STUDIO["films"]],
    "dead_or_alive": [TRIP],
    "tombstone": [*SMALL_STUDIO["tombstone"][1:4], {"name": "nap", "effect": "miss_turn"}],
}
# An Agency just behind Start, and no move card that going back could bring round again.
TWO_WAY = {
    **SMALL_STUDIO,
    "board": [*SMALL_STUDIO["board"], "agency"],
    "dead_or_alive": [LOAN, TRIP, LEVY, {"name": "wake", "effect": "go_to", "to": "tombstone"}],
}
PLAYERS = range(2, 7)
SPEEDS = [{}, {"deal_titles": True}, {"wealth_target": 6_500_000}, {"round_limit": 12}]
PLAIN = {"offers_per_turn": 0, "free_selling": False}
MARKETS = [{}, PLAIN, {"offers_per_turn": 0}, {"offers_per_turn": 2, "free_selling": False}]
ALL_SPEEDS = {"deal_titles": True, "wealth_target": 8_500_000, "round_limit": 15}
GAMES_AND_OPTIONS = [
    *(
        (1, {"num_players": players, "max_turns": 120, **speed, **market})
        for players, speed, market in product(PLAYERS, SPEEDS, MARKETS)
    ),
    *((3, {"num_players": players, "reward_mode": "shaped", **ALL_SPEEDS}) for players in PLAYERS),
    *((2, {"num_players": players, "randomness": (0.1, 0.0)}) for players in PLAYERS),
    *(
        (3, {"content": SMALL_STUDIO, "num_players": players, "max_turns": 150, **market})
        for players, market in product(PLAYERS, MARKETS)
    ),
    *(
        (12, {"content": SMALL_STUDIO, "num_players": players, "wealth_target": target})
        for players, target in product((2, 3), (4_600_000, 5_000_000, 6_000_000, 7_000_000))
    ),
    (60, {"wealth_target": 4_510_000, "randomness": (0.0,)}),
    (24, {"content": THREADBARE, "wealth_target": 4_600_000, "max_turns": 60, **PLAIN}),
    (20, {"content": THREADBARE, "num_players": 4, "max_turns": 100, "randomness": (1.0,), **PLAIN}),
    (30, {"content": FESTIVAL, "wealth_target": 4_650_000, "max_turns": 60, "randomness": (1.0,), **PLAIN}),
    (12, {"content": RUINOUS, "num_players": 4, "wealth_target": 12_000_000}),
    (6, {"num_players": 3, "round_limit": 1, "max_turns": 3}),
    (6, {"num_players": 6, "max_turns": 2}),
    *((2, {"nearest": "either_way", "num_players": players, "max_turns": 120}) for players in PLAYERS),
    (9, {"nearest": "either_way", "content": TWO_WAY, "num_players": 3, "max_turns": 100}),
]
UNASKED = ("carry_on", "land", "draw_stars", "draw_card")
RARE_TURNS = [
    *("last player left", "round limit", "shared win", *(f"seat {seat} began" for seat in range(6))),
    *(
        f"target met by {step}"
        for step in ("passing Start", "a purchase", "a star", "an award", "a trade", "a payment")
    ),
    *(f"sold rather than {refusal}" for refusal in ("decline", "pass", "return stars")),
    *("speculation", "needed star 3 priced", "short draw", "no star to draw", "star auctioned", "star unsold"),
    *("award missed", "award moved", "award waits", "award sold", "fee with an award", "fee with several awards"),
    *("moved off an own production", "trade", "debtor's trade", "bankrupt to the Bank", "bankrupt to a player"),
    *("played on after the mover's bankruptcy", "played on after a bankruptcy out of turn"),
    *("target met by a bankruptcy", "nearest is behind", "nearest is tied", "back over Start"),
]


def test_the_referee_agrees_with_every_game():
    reached, seed = Counter(), 0
    for games, options in GAMES_AND_OPTIONS:
        reached += referee_games(GAME, referee, games, seed=seed, **options)
        seed += games
    assert_covers(GAME, reached, *RARE_TURNS, unasked=UNASKED)


def test_the_referee_agrees_when_chance_is_explicit():
    fewer = [(1, options) for _, options in GAMES_AND_OPTIONS[::9]]
    assert_agrees_with_explicit_chance(GAME, referee, fewer, unasked=UNASKED)


class DeclinerMayBid(Referee):
    def auction(self, card, bidders):
        super().auction(card, [*bidders, self.mover])


class StarsReturnInReverse(Referee):
    def return_stars(self, seat, drawn):
        super().return_stars(seat, dict(reversed(drawn.items())))


class AwardsAddNoFee(Referee):
    def fee(self, title):
        return super().fee(title) - 15 * list(self.award_on.values()).count(title)


@pytest.mark.parametrize(
    ("changed", "complaint"),
    [(DeclinerMayBid, "expected a decision"), (StarsReturnInReverse, "top card is"), (AwardsAddNoFee, "'amount'")],
)
def test_a_changed_rule_is_caught(changed, complaint):
    with pytest.raises(AssertionError, match=complaint):
        referee_games(GAME, lambda match: changed(match)(), 6, num_players=3, randomness=(0.1,))
