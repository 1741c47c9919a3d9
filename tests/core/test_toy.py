"""The worked example of docs/adding-a-game.md is a whole game."""

import re
from collections import Counter

from tests import toy
from tests.checker import SharedChecks
from tests.referees.driver import assert_covers, referee_games


class TestBoast(SharedChecks):
    game = "boast-v0"
    variants = ({}, {"num_players": 3, "coins": 6}, {"num_players": 6, "coins": 4})


def referee(match):
    coins = [match.options["coins"]] * match.options["num_players"]

    def after(seat):
        return next(each % len(coins) for each in range(seat + 1, 2 * len(coins)) if coins[each % len(coins)])

    seat = 0
    for _ in range(match.options["max_turns"]):
        die = match.expect("roll", seat, private=True)["die"]
        lucky, loser, cost = die in match.pack["lucky_faces"], seat, 1
        if match.ask(seat, ["boast"] if lucky else ["boast", "fold"], always=True) == "boast":
            match.expect("boast", seat)
            loser = after(seat)
            if match.ask(loser, ["believe", "doubt"]) == "doubt":
                match.expect("show", seat, die=die)
                loser, cost = loser if lucky else seat, 2
        coins[loser] -= match.expect("pay", loser, coins=min(cost, coins[loser]))["coins"]
        if sum(map(bool, coins)) == 1:
            return match.end(coins)
        seat = after(seat)
    return match.end([each == max(coins) for each in coins], truncated=True)


def test_a_referee_agrees_at_every_player_count():
    games = (referee_games("boast", referee, 6, num_players=count, coins=4, max_turns=12) for count in range(2, 7))
    assert_covers("boast", sum(games, Counter()))


def test_the_guide_quotes_the_game_as_it_is():
    folder = toy.FOLDER
    guide = (folder.parents[1] / "docs/adding-a-game.md").read_text(encoding="utf-8")
    quotes = re.findall(r"```python\n# examples/boast/(\S+)\n(.*?)```", guide, re.DOTALL)
    assert quotes
    for name, quote in quotes:
        for passage in quote.split("\n\n\n"):
            assert passage in (folder / name).read_text(encoding="utf-8")
