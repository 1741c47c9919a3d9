"""Setting up, placing, turns and endings. Seat 1 mostly holds a loose middle, so that play stops at its turn."""

import numpy as np
import pytest

from freaks_env.games.diaper_bird.state import Phase
from tests.games.diaper_bird.positions import CARD, drawn, pile, position, tableau, this_turn
from tests.playing import legal_names, play, started

EXTRA = {"take an extra card", "decline the extra cards"}


def places(*numbers):
    return {f"place in column {number}" for number in numbers}


def test_every_card_of_the_deck_is_as_likely_as_any_other_to_be_drawn():
    env, cards = position("m", "m", deck="RRmmmv"), []
    for depth in range(6):
        cards.append(play(env.determinize("player_0"), "start drawing", dice=[depth])[0]["card"])
    assert cards == [CARD[letter] for letter in "RRmmmv"]


def test_the_game_starts_with_a_whole_deck_and_empty_columns():
    env = started("diaper_bird", max_turns=1)
    first, card = env.events[0].player, env.events[1]["card"]
    assert [event.kind for event in env.events] == ["turn", "draw", "place"]
    assert (env.position.deck_size, env.position.discards.sum()) == (103, 0)
    assert (CARD[tableau(env, first)], tableau(env, 1 - first)) == (card, "")


def test_turns_go_round_the_table_with_one_card_each():
    env = position("", "", "", draws="RGBm")
    assert [(event.kind, event.player) for event in env.events if event.kind != "place"] == [
        *(("draw", 0), ("turn", 1), ("draw", 1), ("turn", 2), ("draw", 2), ("turn", 0), ("draw", 0))
    ]


def test_a_card_is_played_at_once_and_never_kept_or_moved():
    env = position("R g", "m", hand="m")
    assert legal_names(env) == places(1, 2, 3)
    play(env, "place in column 2")
    assert (tableau(env, 0), env.position.hand.tolist(), env.agent_selection) == ("R mg", [0, 0], "player_1")


@pytest.mark.parametrize(("card", "free"), [("P", (2, 3, 5)), ("m", (1, 3, 4)), ("p", (1, 2))])
def test_a_card_goes_to_any_column_where_its_place_is_free(card, free):
    assert legal_names(position("R m g Bg mb", "m", hand=card)) == places(*free)


def test_identical_columns_are_one_choice():
    assert legal_names(position("R . R G .", "m", hand="m")) == places(1, 2, 4)


def test_unlike_ends_may_stand_with_a_gap():
    env = position("R", "m", hand="g")
    play(env, "place in column 1")
    assert tableau(env, 0) == "Rg"


def test_a_card_must_be_placed_if_it_can_be():
    env = position("R R G G b", "m", hand="P")
    assert (tableau(env, 0), pile(env.position.discards)) == ("R R G G Pb", "")


def test_a_card_with_no_place_in_the_five_columns_is_discarded_in_public():
    env = position("R R G G B", "m", hand="P")
    assert (tableau(env, 0), pile(env.position.discards)) == ("R R G G B", "P")
    assert (env.events[0].kind, env.events[0]["card"], env.events[0].seen_by) == ("discard", CARD["P"], None)


@pytest.mark.parametrize(
    ("column", "card", "shmeirdo", "bolts"),
    [("Rm", "g", 0, 0), ("Rr", "m", 1, 0), ("mr", "R", 1, 0), ("Vm", "r", 0, 1), ("Rm", "v", 0, 1), ("Vm", "v", 1, 2)],
)
def test_a_full_column_is_a_big_weirdo_and_a_shmeirdo_only_if_its_ends_match(column, card, shmeirdo, bolts):
    event = play(position(column, "m", hand=card), "place in column 1")[1]
    assert (event.kind, event.values) == ("big_weirdo", {"column": 0, "shmeirdo": shmeirdo, "bolts": bolts})


def test_any_number_of_middles_may_be_swapped_one_at_a_time_for_a_card_each():
    env = position("Rm Gm Bm P P", "m", draws="RGB")
    play(env, "swap the middle of column 3", "swap the middle of column 1")
    assert (drawn(env), pile(env.position.discards)) == ("", "mm")
    play(env, "start drawing")
    assert (drawn(env), tableau(env, 0)) == ("RGB", "R Gm B P P")


def test_a_middle_may_be_swapped_from_anywhere_but_a_shmeirdo():
    swaps = {f"swap the middle of column {number}" for number in (2, 4)}
    assert legal_names(position("Rmr Rmg Vmv m m", "m")) == {*swaps, "start drawing"}


def test_middles_are_swapped_only_before_drawing():
    env = position("m R", "m", draws="G")
    play(env, "start drawing")
    assert legal_names(env) == places(1, 3)


@pytest.mark.parametrize(
    ("own", "count"), [("Vmr", 1), ("Rmv", 1), ("Vmv", 2), ("Vmv Vmr Gmv", 4), ("Vm Vv mv Rmr", 0)]
)
def test_each_bolt_in_a_full_column_gives_an_extra_card(own, count):
    env = position(own + " m", "m", draws="G")
    play(env, "start drawing")
    assert [event["count"] for event in this_turn(env, "extras")] == [count] * bool(count)


def test_extra_cards_are_counted_after_the_swaps():
    env = position("Vmr Gmv", "m", draws="PP")
    assert play(env, "swap the middle of column 1", "start drawing")[1].values == {"count": 1}


def next_turn(own, **options):
    """Seat 1 holds `own`, and its turn has just begun."""
    env = position("m", own, draws="RPPPPP", **options)
    play(env, "start drawing", "place in column 1")
    return env


def test_extra_cards_may_be_counted_at_the_turns_start_so_that_a_swap_costs_none():
    env = next_turn("Vmr Gmv Bg Bp Gb", count_extras="at_turn_start")
    assert [(event.kind, event.values) for event in env.events[-2:]] == [("turn", {}), ("extras", {"count": 2})]
    assert "2 extra cards on offer" in env.view()
    events = play(env, "swap the middle of column 1", "swap the middle of column 2")
    assert "extras" not in [event.kind for event in events]
    assert [event["extra"] for event in events if event.kind == "draw"] == [0, 0, 0]
    assert (legal_names(env), env.position.extras_left) == (EXTRA, 2)


def test_extra_cards_counted_at_the_turns_start_still_come_last_and_may_be_declined():
    env = next_turn("Vmv Rmg", count_extras="at_turn_start")
    assert play(env, "start drawing")[0].values == {"card": CARD["P"], "extra": 0}
    assert legal_names(env) == EXTRA
    assert [event.kind for event in play(env, "decline the extra cards")] == ["decline", "turn"]
    assert env.position.extras_left == 0


@pytest.mark.parametrize("count_extras", ["after_swaps", "at_turn_start"])
def test_a_big_weirdo_made_this_turn_gives_no_extra_card_until_the_next(count_extras):
    env = position("Vr", "m", draws="mRG", count_extras=count_extras)
    play(env, "place in column 1")
    assert env.agent_selection == "player_1"
    play(env, "start drawing", "place in column 1", "start drawing")
    assert [(event.player, event["count"]) for event in env.events if event.kind == "extras"] == [(0, 1)]
    assert not this_turn(env, "extras")


def test_extra_cards_come_last_and_one_at_a_time():
    env = position("Vmv Rm R R R", "m", draws="GBPG")
    play(env, "swap the middle of column 2")
    assert (drawn(env), legal_names(env)) == ("GB", EXTRA)
    play(env, "take an extra card")
    assert (drawn(env), legal_names(env)) == ("GBP", EXTRA)
    play(env, "take an extra card")
    assert ([event["extra"] for event in this_turn(env, "draw")], env.agent_selection) == ([0, 0, 1, 1], "player_1")


def test_declining_an_extra_card_ends_the_turn():
    env = position("Vmv", "m", draws="G")
    assert [event.kind for event in play(env, "decline the extra cards")] == ["decline", "turn"]
    assert (drawn(env), env.position.extras_left) == ("G", 0)


@pytest.mark.parametrize("own", ["Rmg Rmg Gmb Bmp Pg", "Rmr Gmg Gmb Bmp Pg", "Rmr Gmg . . Bb", "Rmr Vmv . . Vv"])
def test_five_big_weirdos_or_three_shmeirdos_win(own):
    env = position(own, "m", "m", hand="m")
    if "." in own:
        play(env, "place in column 5")
    assert (env.position.shares[:3].tolist(), env.position.status) == ([1, 0, 0], 1)


def test_four_big_weirdos_with_two_shmeirdos_do_not_win():
    env = position("Rmr Gmg Gmb Bp", "m", hand="m")
    play(env, "place in column 4")
    assert env.position.status == 0


def test_a_win_comes_at_once_in_mid_turn():
    env = position("Vmv Gmg Bb m", "m", draws="m")
    play(env, "swap the middle of column 4", "place in column 3")
    assert (drawn(env), env.events[-1].kind) == ("m", "big_weirdo")
    assert (env.rewards, env.terminations["player_1"]) == ({"player_0": 1, "player_1": -1}, True)


def test_an_empty_deck_is_refilled_from_the_discards_when_a_card_is_needed():
    env = position("", "m", deck="R")
    assert (env.position.deck_size, env.position.discards.sum()) == (0, 102)
    reshuffle, draw = play(env, "swap the middle of column 1")[1:3]
    assert (reshuffle.kind, reshuffle.player, reshuffle["count"], draw.kind) == ("reshuffle", None, 103, "draw")
    assert env.position.discards.sum() == 0


def test_with_deck_and_discards_empty_the_draw_is_skipped():
    env = position("m", "m", deck="")
    env.position.discards = 0  # no pack that is accepted gets here
    env.step(env.game.action_names.index("start drawing"))
    assert ([event.kind for event in env.events], env.position.phase) == (["turn"], Phase.SWAP)


@pytest.mark.parametrize(
    ("others", "shares"), [(("Gmb Gmb", "Bmb"), [0, 1, 0]), (("Gmg", "B G P"), [0.5, 0.5, 0])], ids=["one", "tie"]
)
def test_at_max_turns_the_most_big_weirdos_share_the_win(others, shares):
    env = position("Rmg", *others, hand="P", turns=9, max_turns=10)
    assert (env.position.shares[:3].tolist(), env.position.status) == (shares, 2)


def test_a_win_on_the_last_turn_is_not_truncated():
    env = position("Rmr Gmg Bb", "m", hand="m", turns=9, max_turns=10)
    play(env, "place in column 3")
    assert (env.terminations["player_0"], env.truncations["player_0"]) == (True, False)


def test_the_draws_to_come_are_secret():
    env = position("m R", "m")
    twins = [env.determinize("player_0", seed=seed) for seed in range(12)]
    for twin in twins:
        assert twin.view() == env.view()
        for agent in env.agents:
            np.testing.assert_array_equal(twin.observe(agent)["observation"], env.observe(agent)["observation"])
    assert len({play(twin, "start drawing")[0]["card"] for twin in twins}) > 3


def test_a_stacked_deck_does_not_show_or_reach_a_twin():
    first, second = position("m R", "m", draws="V"), position("m R", "m", draws="p")
    np.testing.assert_array_equal(first.last()[0]["observation"], second.last()[0]["observation"])
    assert play(first.determinize("player_0", 3), "start drawing") == play(
        second.determinize("player_0", 3), "start drawing"
    )
