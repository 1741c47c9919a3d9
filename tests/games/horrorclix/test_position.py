"""Positions as JSON: what the example means, how what is null is drawn, and what is refused."""

import re

import numpy as np
import pytest

from freaks_env import make_batch
from tests.games.examples import assert_refused, at_example, example
from tests.games.odds import assert_even, assert_odds

GAME = "horrorclix"
DECK = [f"{rank} of {suit}" for suit in ("clubs", "diamonds", "hearts", "spades") for rank in ("ace", *range(2, 11))]
ACE, TWO = DECK[:2]
NO_CHALLENGE = {"challenge": None}
PICKING = {**NO_CHALLENGE, "turns": 0, "players": [{}, {"monster": "Candle Wisp"}]}
PLAYED_OUT = {**NO_CHALLENGE, "players.0.cards": DECK[:10], "players.1.cards": [None] * 30}


def moves(*each):
    return {"card_moves": [[f"player_{seat}", verb, card] for seat, verb, card in each]}


def darts(**fields):
    return {"challenge": {"darts": fields}}


def hangman(**fields):
    return {"challenge": {"hangman": fields}}


def worlds(changes=None, count=1000):
    batch = make_batch(GAME, count, seed=0)
    batch.reset(positions=example(GAME, changes))
    return batch


def test_the_example_is_a_game_of_hangman_as_the_guesser_sees_it():
    env = at_example(GAME)
    view = env.view("player_0")
    assert (env.agent_selection, len(env.choices())) == ("player_0", 26 - 3)
    for words in ("against player_1 for States Avenue", "_ O O _   2 of 6 misses: A E", "2 cards: 7H AS", "holds 37"):
        assert words in view
    assert "player_1 on Chance (space 22); darts: sharp" in view
    assert "1/3 clicks left" in view
    rival = env.export_position("player_0")["players"][1]
    assert (rival["cards"], rival["film_knowledge"]) == ([None], None)


def test_what_is_null_is_drawn_by_its_odds():
    batch = worlds({"players.1.film_belief": {"casual": 0.25, "buff": 0.74}, "players.1.dart_skill": None})
    fitting = [number for number, word in enumerate(batch.game.words) if re.fullmatch("[^aeo]oo[^aeo]", word)]
    assert_even(batch.states["word"], fitting)
    assert_even(batch.states["hand"][:, 1], [1 << card for card in range(40) if card not in (26, 30)])
    assert_even(batch.states["magic_pile"][:, -1], range(40))
    assert_even(batch.states["dart_level"][:, 1], range(3))
    assert_odds(batch.states["film_level"][:, 1], {0: 25, 2: 74})


def test_cards_paid_in_tax_are_only_where_later_draws_could_take_them():
    paid = moves((0, "pays", ACE), (0, "pays", TWO), (1, "draws", None))
    batch = worlds(
        {
            **NO_CHALLENGE,
            "phase": "attack",
            "players.1.space": "Virginia Avenue",
            "players.0.cards": DECK[5:],
            "players.1.cards": [None] * 2,
            **paid,
        }
    )
    by_reading, by_determinize = (each.states["hand"][:, 1] & 0b11 for each in (batch, batch.determinize(0, seed=1)))
    for hands in (by_reading, by_determinize):
        assert_odds(hands, {0b00: 2, 0b01: 1, 0b10: 1})  # one draw, from four cards


def test_a_position_may_stand_before_the_roll():
    assert at_example(GAME, NO_CHALLENGE).events[0].kind == "move"
    assert at_example(GAME, NO_CHALLENGE, chance="explicit").draw.kind == "first_die"


def test_the_defender_throws_the_second_round_and_darts_with_no_place_are_not_pictured():
    unplaced, high, wide = (
        at_example(GAME, darts(**fields))
        for fields in ({"thrown": 3}, {"thrown": 3, "landed": [[0, 200]] * 3}, {"thrown": 3, "landed": [[200, 0]] * 3})
    )
    assert unplaced.agent_selection == "player_1"
    assert unplaced.export_position()["challenge"]["darts"] == {"thrown": 3, "points": [0, 0]}
    plain, *others = (np.asarray(env.picture()) for env in (unplaced, high, wide))
    assert ((plain == others[0]) | (plain == others[1])).all()
    assert (plain != others[0]).any()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"players.1.monster": "Candle Whisk"}, "players #2, monster: unknown monster 'Candle Whisk'"),
        ({"players.1.clicks_left": 4}, "players #2, clicks_left: is 4, and the whole dial has 3"),
        ({"players.1.space": "Chance"}, "players #2, space: unknown space 'Chance'"),
        ({"players.1.space": "Go To Jail"}, "players #2, space: nobody stays there"),
        ({"players.1.properties": ["Baltic Avenue"]}, "players #2, properties: Baltic Avenue is owned twice"),
        ({"players.1.film_belief": {"fan": 0.5}}, "players #2, film_belief: the chances add up to 0.5, not 1"),
        ({"players.0.film_belief": {"fan": 1}}, "film_knowledge: is 'buff', to which film_belief gives no chance"),
        ({"players.1": {}}, "players #2, monster: is missing, though play has begun"),
        (PICKING, "players #1, monster: is missing, and they are picked in turn from player_0"),
        ({"players.1.cards": ["7 of hearts"]}, "players #2, cards: the 7 of hearts is held twice"),
        ({"players.1.cards": [None] * 39}, "players: hold 41 cards, and there are 40"),
        ({"magic_pile": [ACE] * 12}, "magic_pile: holds a card twice"),
        (PLAYED_OUT, "result: is missing, though the centre is empty"),
        ({**PLAYED_OUT, "result": {"shares": [1, 0]}}, "magic_pile: is turned over once the centre is empty"),
        (
            {**PLAYED_OUT, "result": {"shares": [1, 0]}, "magic_pile": DECK[:12]},
            "result: the winner's cards must name the 2 of diamonds",
        ),
        ({"result": {"shares": [1, 0], "cut_off": True}}, "result: the win is shared by the cards held"),
        (moves((2, "pays", None)), "card_moves: there is no player_2"),
        (moves((0, "pays", "7 of hearts")), "card_moves #1: the later moves and hands do not fit the 7 of hearts"),
        (moves((0, "pays", ACE), (0, "draws", None)), "card_moves #2: player_0 knows this card"),
        (moves((1, "pays", ACE)), "players #2, cards: are all known to a player whose card_moves are"),
        (moves((1, "draws", None), (1, "draws", None)), "card_moves #1: leaves the player with more cards"),
        ({**moves((0, "pays", ACE)), "players.1.cards": [ACE]}, "do not fit the ace of clubs"),
        ({**moves((0, "pays", ACE)), "players.1.cards": [TWO, None]}, "name every hand, or only what the payer knows"),
        ({**moves((1, "pays", None)), "players.1.cards": [None] * 37}, "card_moves #1: leaves the centre with more"),
        ({**NO_CHALLENGE, "dice": [1, 2]}, "dice: are for a player who has moved"),
        ({**NO_CHALLENGE, "phase": "claim"}, "phase: a claim is made from Chance or Community Chest"),
        ({**NO_CHALLENGE, "phase": "attack", "players.0.space": "Boardwalk"}, "phase: whoever lands on Boardwalk"),
        ({"phase": "attack"}, "phase: is left out in a challenge"),
        ({"players.0.space": "In Jail"}, "turn_player: is in jail"),
        ({"players.0.space": "Chance 1"}, "challenge, property: is missing, and the attacker is on none"),
        ({"challenge.property": "Boardwalk"}, "challenge, property: the attacker is neither on it"),
        ({"players.1.properties": []}, "challenge, property: no opponent owns States Avenue"),
        ({"challenge.darts": {}}, "challenge, darts: cannot be played at once with hangman"),
        (darts(thrown=18), "challenge, darts, thrown: Input should be less than 18"),
        (darts(thrown=1, points=[59, 0]), "challenge, darts, points: the attacker cannot have 59 with 1 thrown"),
        (darts(thrown=3, points=[0, 1]), "points: the defender cannot have 1 with 0 thrown"),
        (darts(thrown=4, landed=[]), "challenge, darts, landed: lists 0, and the latest round has 1"),
        (hangman(dealt=["moon", "Moon"]), "challenge, hangman, dealt: are two different words"),
        (hangman(word="qqq"), "challenge, hangman, word: 'qqq' is not among the pack's words"),
        (hangman(word="moon", pattern="_O__"), "word: does not fit the pattern and the misses"),
        (hangman(word="moon", missed="N"), "word: does not fit the pattern and the misses"),
        (hangman(pattern="QQ_"), "pattern: none of the pack's words fits"),
        (hangman(pattern="MOON"), "pattern: has no blank"),
        (hangman(pattern="M??N"), "pattern: is 2 to 8 of A to Z and _"),
        (hangman(pattern="_OO_", missed="O"), "missed: has a letter of the pattern"),
        (hangman(pattern="_OO_", missed="AEIUXZ"), "missed: miss number 6 ends the challenge"),
    ],
)
def test_an_impossible_position_is_refused(changes, message):
    assert_refused(GAME, changes, message)


def test_a_position_must_fit_the_options():
    assert_refused(GAME, {}, "dart_skill: is 'wild', and the game's options make it 'sharp'", dart_skill="sharp")
    assert_refused(GAME, {}, "challenge, hangman: is not among this game's challenges", challenges="darts")
