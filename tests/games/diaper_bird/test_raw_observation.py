import numpy as np

from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.state import CARD_LIMIT, COLUMNS, MAX_COPIES, MIDDLE_CARD, Phase
from tests.games.diaper_bird.positions import CARD, position
from tests.games.raw import LeftOut, Used, assert_raw_is_complete, in_phases, is_seated, seats, up_to
from tests.playing import play


def with_one_place_changed(cell):
    held = columns.cards(cell.value)
    for part, cards in enumerate((columns.TOPS, [MIDDLE_CARD], columns.BOTTOMS)):
        for card in cards if cell.value & columns.CREEP else (0, *cards):
            if part != 1 or not cell.value & columns.CREEP:
                yield cell.value - columns.alone(held[part]) + columns.alone(card)


def columns_not_in_line(cell):
    return set(range(COLUMNS)) - set(cell.state.creeps[: cell.state.creep_count])


_PILE = Used(lambda cell: (0, cell.value + 1, MAX_COPIES - 1, MAX_COPIES), when=lambda cell: cell.index[0] > 0)
FIELDS = {
    "phase": Used(lambda cell: Phase),
    "turn_player": LeftOut("it is always the decider"),
    "is_out": LeftOut("nobody is ever out"),
    "draws_due": Used(up_to(6)),
    "extras_left": Used(up_to(6)),
    "victim": Used(seats, when=in_phases(Phase.STEAL)),
    "deck_size": LeftOut("it is the sum of the deck"),
    "creep_count": Used(lambda cell: range(cell.value)),
    "creep_has_acted": Used(up_to(1)),
    "creeps": Used(columns_not_in_line, when=lambda cell: cell.index[0] < cell.state.creep_count),
    "hand": Used(up_to(CARD_LIMIT - 1)),
    "columns": Used(with_one_place_changed, when=is_seated),
    "deck": _PILE,
    "discards": _PILE,
}


def seen(env, agent="player_0"):
    return env.observation_layout.split(env.observe(agent)["observation"])


def test_positions_that_differ_look_different():
    assert_raw_is_complete("diaper_bird-v0", FIELDS, Phase, num_players=3)


def test_cards_are_marked_by_number_and_each_player_comes_first():
    env = position("Rmv . m", "G", hand="b", discards="RR", observation="raw")
    mine, theirs = seen(env), seen(env, "player_1")
    assert np.argwhere(mine["columns"]).tolist() == [[0, 0, 1], [0, 0, 10], [0, 0, 19], [0, 2, 10], [1, 0, 2]]
    np.testing.assert_array_equal(theirs["columns"], mine["columns"][::-1])
    assert mine["hand"].argmax(axis=1).tolist() == [CARD["b"], 0]
    assert (8 * mine["piles"][:, [CARD["R"], CARD["m"]]]).tolist() == [[4, 38], [2, 0]]
    assert (mine["decider"].tolist(), theirs["decider"].tolist()) == ([1, 0], [0, 1])


def test_creeps_show_their_order():
    env = position("G . R m", "g Bm", hand="r", observation="raw")
    play(env, "make a creep in column 3", "steal the bottom of column 1", "steal the top of column 2")
    play(env, "make a creep in column 1")
    assert seen(env)["columns"][0, :, 0].tolist() == [0.5, 0, 1, 0, 0]


def test_the_state_is_the_first_seats_raw_observation():
    env = position("Rmv . m", "G", hand="b", observation="raw")
    np.testing.assert_array_equal(env.batch.state()[0], env.observe("player_0")["observation"])


def test_the_most_extra_cards_reach_the_bound_and_no_further():
    pack = {**position("m", "m").game.pack.model_dump(), "birds": 9}
    env = position("Vmv Vmv Vmr Vmr Rg", "m", draws="b", content=pack, observation="raw")
    play(env, "start drawing")
    assert seen(env)["pending"].tolist() == [0, 1, 0]
