"""Positions as JSON: what the example means, and what is refused."""

import pytest

from tests.games.examples import assert_refused, at_example
from tests.playing import legal_names, play

GAME = "diaper_bird"
SHMEIRDOS = [[f"{colour} top", "middle", f"{colour} bottom"] for colour in ("red", "green", "blue", "purple")]
WITH_A_CREEP = {"players.0.columns.2": ["bird", "blue bottom"]}


def test_the_example_holds_a_card_that_makes_a_shmeirdo_or_a_creep():
    env = at_example(GAME)
    assert (env.agent_selection, env.position.turns, env.position.deck_size) == ("player_0", 14, 104 - 13)
    assert legal_names(env) == {*(f"place in column {number}" for number in (2, 3, 4)), "make a creep in column 3"}
    play(env, "place in column 2")
    assert "player_0: 2/5 Big Weirdos, 2/3 Shmeirdos" in env.view()
    assert env.agent_selection == "player_1"


def test_a_steal_is_written_as_it_is_read():
    env = at_example(GAME)
    play(env, "make a creep in column 3", "steal the bottom of column 1")
    drawing = {"hand": ["diaper"], "creeps": [3], "victim": "player_1"}
    written = at_example(GAME, {**WITH_A_CREEP, "players.1.columns.0": ["Middle", "Green Top"], "drawing": drawing})
    assert env.export_position()["drawing"] == drawing
    assert (written.export_position(), written.view()) == (env.export_position(), env.view())


@pytest.mark.parametrize(("counted", "extras"), [("after_swaps", 0), ("at_turn_start", 1)])
def test_a_turn_is_at_its_start_by_default(counted, extras):
    env = at_example(GAME, {"turn_player": "player_1", "drawing": None}, count_extras=counted)
    assert "start drawing" in legal_names(env)
    assert (env.position.draws_due, env.position.extras_left) == (1, extras)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"players.0.columns.2": ["pink top"]}, "players #1, columns #3: unknown card 'pink top'"),
        ({"players.0.columns.2": ["bird", "red top"]}, "players #1, columns #3: has two tops"),
        ({"players.1.columns": [[]] * 6}, "players #2, columns: Tuple should have at most 5 items"),
        ({"players.1.columns": SHMEIRDOS[:3]}, "players #2, columns: these win"),
        ({"players.0.columns": SHMEIRDOS}, "players #1, columns: the game ends with Shmeirdo number 3"),
        ({"discards": {"bird": 4}}, "discards: more of 'bird' are listed than the pack's 4"),
        ({"discards": {"blue bottom": 7}}, "drawing, hand: more of 'blue bottom' are listed than the pack's 7"),
        ({"swaps": 1}, "swaps: come before drawing"),
        ({"drawing": None, "swaps": 3}, "swaps: are more than the middles in the discards"),
        ({"drawing": None, "swaps": 4}, "swaps: are more than the columns that lack a middle"),
        ({"drawing": {}}, "drawing: with no card in hand, no Creep and no extra card, the turn is over"),
        ({"drawing": {"draws_due": 1}}, "drawing, draws_due: a card that is due is drawn at once"),
        ({"drawing.hand": ["middle", "middle"]}, "drawing, hand: only a Creep gives two cards"),
        ({"drawing.creeps": [1]}, "drawing, creeps: column 1 is not just two ends"),
        ({"drawing.creeps": [3], "players.0.columns.2": ["red top", "blue bottom"]}, "of one colour or with a bolt"),
        ({**WITH_A_CREEP, "drawing.creeps": [3, 3]}, "drawing, creeps: column 3 is listed twice"),
        ({"drawing.victim": "player_1"}, "drawing, victim: there is no Creep"),
        ({"drawing.victim": "player_2"}, "drawing, victim: there is no player_2"),
        ({**WITH_A_CREEP, "drawing": {"creeps": [3], "victim": "player_0"}}, "victim: a Creep never robs its owner"),
        (
            {**WITH_A_CREEP, "drawing": {"creeps": [3], "victim": "player_1"}, "players.1.columns": SHMEIRDOS[:1]},
            "drawing, victim: has no card that can be stolen",
        ),
        (
            {**WITH_A_CREEP, "drawing": {"creeps": [3], "victim": "player_1", "hand": ["middle"] * 2}},
            "drawing, victim: is left out once both cards are stolen",
        ),
        ({"extra_cards": 1}, "extra_cards: is 1, and the player's bolts give at most 0"),
        ({"turn_player": "player_1", "drawing": None, "extra_cards": 1}, "extra_cards: are not counted until drawing"),
    ],
)
def test_an_impossible_position_is_refused(changes, message):
    assert_refused(GAME, changes, message)
