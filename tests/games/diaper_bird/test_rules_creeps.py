import pytest

from tests.games.diaper_bird.positions import CARD, drawn, pile, position, tableau, this_turn
from tests.playing import legal_names, play

ATTACH = "make a creep in column 1"


def steal(part, number):
    return f"steal the {part} of column {number}"


@pytest.mark.parametrize(("down", "card"), ["Rr", "rR", "Vr", "rV", "Rv", "vR", "Vv", "vV"])
def test_one_colour_or_a_bolt_lets_the_player_choose_a_creep_or_the_gap(down, card):
    assert legal_names(position(down, "m", hand=card)) == {ATTACH, "place in column 1", "place in column 2"}


@pytest.mark.parametrize(("down", "card"), [("R", "g"), ("Rm", "r"), ("Vm", "r"), ("m", "v"), ("V", "m"), ("R m", "V")])
def test_a_creep_needs_a_lone_opposite_end_that_suits(down, card):
    assert not any("creep" in name for name in legal_names(position(down, "m", hand=card)))


def test_leaving_the_gap_steals_nothing():
    env = position("R", "m G", hand="r")
    play(env, "place in column 1")
    assert (tableau(env, 0), tableau(env, 1), env.agent_selection) == ("Rr", "m G", "player_1")


def test_cards_already_down_never_become_a_creep():
    env = position("Vmr Gg B B B", "m G", draws="PP")
    play(env, "swap the middle of column 1")
    assert (tableau(env, 0), env.agent_selection, this_turn(env, "creep")) == ("Vr Gg B B B", "player_1", [])


def test_a_creep_steals_two_cards_which_are_placed_in_order_before_it_is_discarded():
    env = position("R", "G B m", hand="r")
    play(env, ATTACH, steal("top", 2), steal("top", 1))
    assert [event.kind for event in this_turn(env)] == [
        *("creep", "rob", "steal", "steal", "place", "place", "creep_leaves")
    ]
    assert (tableau(env, 0), tableau(env, 1), pile(env.position.discards)) == (". B G", ". . m", "Rr")


def test_both_cards_come_from_one_opponent():
    env = position("R", "G B", "P p m", hand="r")
    play(env, ATTACH)
    assert legal_names(env) == {"rob opponent 1", "rob opponent 2"}
    play(env, "rob opponent 2", steal("top", 1))
    assert legal_names(env) == {steal("bottom", 2), steal("middle", 3)}


def test_a_creep_steals_from_anywhere_but_a_shmeirdo_or_a_diaper_bird():
    env = position("R", "Gmg Vmv Vmb Pp Pp", hand="r")
    play(env, ATTACH)
    assert legal_names(env) == {
        *(steal(part, 3) for part in ("top", "middle", "bottom")),
        *(steal(part, 4) for part in ("top", "bottom")),
    }


def test_an_opponent_with_one_loose_card_loses_one():
    env = position("R", "Gmg B", "Pmp Vmv", hand="r")
    play(env, ATTACH)
    assert [(event["victim"], event["card"]) for event in this_turn(env, "steal")] == [(1, CARD["B"])]


def test_an_opponent_with_no_loose_card_cannot_be_picked():
    env = position("R", "G", "Gmg", "", "m", hand="r")
    play(env, ATTACH)
    assert legal_names(env) == {"rob opponent 1", "rob opponent 4"}


def test_with_nobody_to_rob_the_creep_is_just_discarded():
    env = position("R m", "Gmg", hand="r", draws="B")
    play(env, ATTACH)
    assert [event.kind for event in this_turn(env)] == ["creep", "creep_leaves"]
    assert (tableau(env, 0), pile(env.position.discards)) == (". m", "Rr")


def test_the_creeps_column_takes_no_stolen_card():
    env = position("R Gm Gm Bm Bm", "m P m", hand="r")
    play(env, ATTACH, steal("middle", 1), steal("top", 2))
    assert (tableau(env, 0), pile(env.position.discards)) == (". Gm Gm Bm Bm", "RPmr")


def test_the_column_is_free_again_for_the_next_draw():
    env = position("R Gm G G G", "Bmb", draws="rPp")
    play(env, "swap the middle of column 2", ATTACH)
    assert (drawn(env), tableau(env, 0)) == ("rP", "P G G G G")


def test_creeps_from_stolen_cards_act_in_the_order_made_and_hold_their_columns():
    env = position("R G B", "b g m P Pm", hand="r")
    play(env, ATTACH, steal("bottom", 1), steal("bottom", 2), "make a creep in column 3", "make a creep in column 2")
    play(env, steal("middle", 3), steal("top", 4))
    assert legal_names(env) == {"place in column 1", "place in column 4"}
    play(env, "place in column 1", steal("top", 5), "place in column 3")
    assert tableau(env, 0) == "Pm . Pm"
    assert [(event.kind, event["column"]) for event in this_turn(env, "rob", "creep_leaves")] == [
        (kind, column) for column in (0, 2, 1) for kind in ("rob", "creep_leaves")
    ]


def test_each_creep_of_a_chain_picks_its_own_victim():
    env = position("R G", "g", "m P", "B", hand="r")
    play(env, ATTACH, "rob opponent 1", "make a creep in column 2")
    assert legal_names(env) == {"rob opponent 2", "rob opponent 3"}


def test_one_turn_can_make_several_big_weirdos():
    env = position("R Gb Bp", "m m Pm", hand="r")
    play(env, ATTACH, steal("middle", 1), steal("middle", 2), "place in column 2", "place in column 3")
    assert [event["column"] for event in this_turn(env, "big_weirdo")] == [1, 2]


def test_a_stolen_card_wins_before_the_second_is_placed():
    env = position("R Gmg Bmb Pp", "m G", hand="r")
    play(env, ATTACH, steal("middle", 1), "place in column 4")
    assert (env.rewards["player_0"], env.position.hand[0], env.events[-1].kind) == (1, CARD["G"], "big_weirdo")
