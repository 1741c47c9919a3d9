"""Starting, the board, the cards and the ending."""

import numpy as np
import pytest

import freaks_env
from freaks_env.games.horrorclix.board import PROPERTY_AT
from freaks_env.games.horrorclix.state import ALL_CARDS
from tests.games.horrorclix.positions import bits, cards, deeds, kinds, land, only, roll, table
from tests.playing import legal_names, play, started

SETS = [(1, 3), (6, 8, 9), (11, 13, 14), (16, 18, 19), (21, 23, 24), (26, 27, 29), (31, 32, 34), (37, 39)]
SETS += [(5, 15, 25, 35), (12, 28)]
ONE_CARD_LEFT = {0: range(9), 1: range(9, 39)}


def test_the_board_has_the_28_properties_of_monopoly():
    assert np.flatnonzero(PROPERTY_AT >= 0).tolist() == sorted(space for each in SETS for space in each)


def test_all_start_on_go_with_40_cards_in_the_centre_and_12_set_aside():
    state = started("horrorclix", num_players=6).position
    assert (state.pile, state.space.any(), state.hand.any(), state.owned.any()) == (ALL_CARDS, False, False, False)
    assert len(set(state.magic_pile.tolist())) == 12


def test_the_highest_roll_goes_first_and_ties_roll_again():
    env = freaks_env.make("horrorclix", num_players=3, record_events=True)
    env.batch.script_dice([5, 4, 1, 2, 3, 6, 2, 2, 1, 4])
    env.reset(seed=0)
    assert [event.player for event in only(env.events, "roll_off")] == [0, 1, 2, 0, 2]
    assert env.agent_selection == "player_2"


def test_skills_can_be_fixed_for_everyone_or_by_player():
    batch = freaks_env.make_batch("horrorclix", 50, 0, dart_skill=["wild", "random"], film_knowledge="Buff")
    batch.reset()
    assert [set(batch.states["dart_level"][:, seat].tolist()) for seat in (0, 1)] == [{2}, {0, 1, 2}]
    assert (batch.states["film_level"][:, :2] == 2).all()


def test_skills_are_dealt_and_then_monsters_picked_in_turn_order_and_two_may_pick_the_same():
    env = started("horrorclix", num_players=3)
    first = env.position.turn_player
    assert kinds(env.events)[-6:] == ["dart_skill", "film_knowledge"] * 3
    assert legal_names(env) == {f"pick monster {number}" for number in range(1, 9)}
    events = play(env, *["pick monster 4"] * 3)
    assert [(event.player, event["monster"]) for event in events[:3]] == [((first + n) % 3, 3) for n in range(3)]
    assert (events[3].kind, events[3].player) == ("move", first)


def test_doubles_and_passing_go_mean_nothing():
    env = roll(table(turns=2, fields={"space": [38, 7]}), 6, 6, 1, 2)
    assert [(event.kind, event.player, event["space"]) for event in env.events] == [("move", 0, 10), ("move", 1, 10)]
    assert cards(env) == [0, 0]


def test_an_unowned_property_is_taken_unasked_and_draws_a_card():
    state = land(39, dice=[17]).position
    assert (state.owned[0], state.hand[0], state.pile) == (deeds(39), bits([17]), ALL_CARDS - bits([17]))


@pytest.mark.parametrize("space", [0, 10, 6])
def test_nothing_happens_on_go_just_visiting_or_ones_own_property(space):
    env = land(space, owned={0: [6], 1: [8]})
    assert kinds(env.events) == ["move"]
    assert not env.position.jailed[0]


def test_free_parking_draws_three_cards_even_with_a_monopoly():
    assert cards(land(20, owned={0: [1, 3]})) == [3, 0]


@pytest.mark.parametrize("space", [4, 38])
def test_tax_returns_two_random_cards_to_the_centre(space):
    state = land(space, dice=[7, 2], hands={0: [2, 5, 7]}).position
    assert (state.hand[0], state.pile) == (bits([5]), ALL_CARDS - bits([5]))


@pytest.mark.parametrize("held", [0, 1])
def test_tax_takes_what_a_player_has(held):
    env = land(4, hands={0: range(held)})
    assert only(env.events, "tax")[0].values == {"cards": held, "pile": 40}


def test_go_to_jail_skips_the_next_turn_and_neither_turn_has_combat():
    env = roll(table(turns=5, fields={"space": [27, 6]}), 1, 2, 1, 2, 0)
    assert (env.position.space[0], env.position.jailed[0], env.agent_selection) == (10, 1, "player_1")
    events = play(env, "pass", dice=[5, 6, 1, 2, 3, 1, 2])
    turns = [(event.kind, event.player) for event in events if event.kind in ("move", "skip_turn", "attack")]
    assert turns == [("skip_turn", 0), ("move", 1), ("move", 0)]
    assert env.position.space[0] == 13


def test_there_is_no_combat_on_arriving_in_jail():
    env = land(30, fields={"space": [0, 10]})
    assert kinds(env.events) == ["move", "jail"]
    assert env.position.turns == 1


@pytest.mark.parametrize("spaces", SETS)
def test_each_set_is_a_monopoly_that_draws_one_more_card(spaces):
    elsewhere = 9 if 1 in spaces else 1
    assert cards(land(elsewhere, owned={0: spaces})) == [2, 0]
    assert cards(land(elsewhere, owned={0: spaces[1:]})) == [1, 0]


def test_the_property_that_completes_a_monopoly_draws_one_card():
    assert cards(land(3, owned={0: [1]})) == [1, 0]


def test_monopolies_do_not_stack():
    assert cards(land(6, owned={0: [1, 3, 37, 39, 12, 28]})) == [2, 0]


@pytest.mark.parametrize(("magic", "winner"), [(39, 0), (3, 0), (20, 1)])
def test_the_holder_of_the_last_of_the_twelve_cards_wins(magic, winner):
    pile = [*range(25, 36), magic]
    env = land(6, turns=9, hands=ONE_CARD_LEFT, fields={"magic_pile": pile})
    reveals = only(env.events, "reveal")
    assert [(event.player, event["card"]) for event in reveals] == list(zip([1, 0] * 6, pile, strict=True))
    assert (env.events[-1].kind, env.events[-1].player, env.position.shares[winner]) == ("magic_card", winner, 1)


def test_the_game_ends_in_mid_draw_and_before_combat():
    env = land(20, hands=ONE_CARD_LEFT, fields={"space": [0, 21]})
    assert only(env.events, "draw")[0].values == {"cards": 1, "pile": 0}
    assert env.position.status == 1


def test_without_the_magic_card_the_win_is_shared_by_cards():
    env = land(6, hands=ONE_CARD_LEFT, magic_card=False)
    assert env.position.shares[:2].tolist() == [0.25, 0.75]
    assert not only(env.events, "reveal")


@pytest.mark.parametrize(("hands", "shares"), [({0: [1], 2: [2, 3, 4]}, [0.25, 0, 0.75]), ({}, [1 / 3] * 3)])
def test_at_max_turns_the_win_is_shared_by_cards_or_equally(hands, shares):
    state = land(0, num_players=3, hands=hands).position
    assert (state.status, state.shares[:3].tolist()) == (2, shares)
