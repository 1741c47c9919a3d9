import numpy as np
import pytest

from freaks_env.games.diaper_bird import columns, observation
from freaks_env.games.diaper_bird.state import MAX_COPIES
from tests.games.diaper_bird.positions import CARD, position
from tests.playing import play


def seen(env, agent="player_0"):
    return env.observation_layout.split(env.observe(agent)["observation"])


def test_the_piles_are_counted():
    parts = seen(position("m R", "Rmv", discards="RRv"))
    assert parts["deck"][[1, 2, 5, 10, 19]] == pytest.approx([3 / 7, 1, 0, 38 / 40, 2 / 4])
    assert parts["discards"][[1, 2, 19]] == pytest.approx([2 / 7, 0, 1 / 4])
    assert parts["deck_size"] == pytest.approx([96 / 104])


def test_no_count_of_copies_rounds_to_a_share_above_one():
    copies = np.arange(1, MAX_COPIES + 1)
    assert (copies.astype(np.float32) * (1 / copies).astype(np.float32)).max() == 1


def test_each_player_comes_first_in_their_own_view():
    env = position("m", "Vmv Rmg G", "")
    assert seen(env, "player_1")["players"] == pytest.approx(
        np.array([[2 / 5, 1 / 3, 2 / 5, 4 / 15], [0, 0, 0, 0], [0, 0, 0, 1 / 15]])
    )
    np.testing.assert_array_equal(seen(env, "player_1")["columns"], np.roll(seen(env)["columns"], -1, axis=0))


def test_different_columns_and_cards_look_different():
    assert len(np.unique(columns.tabulate(observation.column_traits), axis=0)) == 10 * 2 * 10 + 9 * 9
    assert len({tuple(observation.card_traits(card)) for card in range(20)}) == 20


def test_placings_show_what_they_would_build():
    parts = seen(position("Rmr Gmg Bm V", "m", hand="b"))
    assert parts["places"][2].tolist() == [0, 1, 1, 0, 1, 1, 1, 0, 0, 1]
    assert parts["places"][4] == pytest.approx([1, 0, 0, 0, 0, 0, 0, 0, 6 / 7, 0])
    assert parts["creeps"].tolist() == [[0, 0, 0]] * 3 + [[1, 0.5, 0], [0, 0, 0]]
    assert not parts["places"][:2].any()


def test_victims_and_steals_show_what_the_thief_could_use():
    env = position("R Gm Bb", "P", "Vmg", hand="r")
    play(env, "make a creep in column 1")
    assert seen(env)["victims"][:, 4:].tolist() == [[0, 0, 0, 0], [1, 0, 1, 1]]
    play(env, "rob opponent 2")
    assert seen(env)["steals"][:3, 6:11].tolist() == [[1, 0, 0, 0, 0], [1, 0, 0, 1, 1], [1, 0, 1, 1, 1]]
    assert seen(env, "player_2")["victim"].tolist() == [1, 0, 0]
    play(env, "steal the bottom of column 1")
    assert seen(env)["hand"][0].tolist() == observation.card_traits(CARD["g"])


def test_the_most_extra_cards_stay_within_bounds():
    pack = {**position("m", "m").game.pack.model_dump(), "birds": 9}
    env = position("Vmv Vmv Vmr Vmr Vv", "m", hand="m", content=pack)
    assert seen(env)["players"][0, 2] == pytest.approx(8 / 5)
    assert env.observation_space("player_0").contains(env.observe("player_0"))
