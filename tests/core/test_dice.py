import numpy as np
import pytest
from scipy import stats

from freaks_env import OptionError, make_batch
from freaks_env.core import derive_seed, dice
from freaks_env.core.compiler import Kernel
from freaks_env.core.records import new_records
from freaks_env.core.table import MAX_SCRIPTED_DICE, Table
from tests.playing import play, started

DRAWS = 60_000
UNLIKELY = 1e-3
ROLL, BELOW, UNIFORM, ANY_OF, ORDER, SEED = range(6)


def draw(tables, cards, out):
    table = tables[0]
    for row in range(len(out)):
        out[row, ROLL], out[row, BELOW] = dice.roll(table), dice.below(table, 37)
        out[row, UNIFORM], out[row, ANY_OF] = dice.uniform(table), dice.any_of(table, 0b10110)
        for card in range(len(cards)):
            cards[card] = card
        dice.shuffle(table, cards, 4)
        out[row, ORDER] = 1000 * cards[4] + 100 * cards[2] + 10 * cards[1] + cards[0]
        out[row, SEED] = derive_seed(table.stream, row, 0) >> 10


compiled_draw, plain_draw = Kernel(draw), np.errstate(over="ignore")(draw)


def drawn(function, count, stream=1, script=()):
    tables, out = new_records(Table, 1), np.zeros((count, 6))
    tables["stream"], tables["scripted"], tables["script"][0, : len(script)] = stream, len(script), script[::-1]
    function(tables, np.zeros(5, np.int32), out)
    return out


@pytest.fixture(scope="module")
def draws():
    return drawn(compiled_draw, DRAWS)


def assert_even(values, outcomes):
    _, counts = np.unique(values, return_counts=True)
    assert len(counts) == outcomes
    assert stats.chisquare(counts).pvalue > UNLIKELY


def test_dice_are_fair_and_independent(draws):
    assert set(draws[:, ROLL]) == {1, 2, 3, 4, 5, 6}
    assert set(draws[:, ANY_OF]) == {1, 2, 4}
    assert_even(draws[:, ANY_OF], 3)
    assert set(draws[:, BELOW]) == set(range(37))
    assert_even(10 * draws[::2, ROLL] + draws[1::2, ROLL], 36)
    assert_even(10 * draws[:, BELOW] + draws[:, ROLL], 37 * 6)


def test_continuous_draws_have_their_distributions(draws):
    assert stats.kstest(draws[:, UNIFORM], "uniform").pvalue > UNLIKELY
    assert stats.kstest(draws[:, SEED] / 2**53, "uniform").pvalue > UNLIKELY


def test_a_shuffle_is_fair_and_leaves_the_cards_past_its_count(draws):
    assert_even(draws[:, ORDER], 24)
    assert set(draws[:, ORDER] // 1000) == {4}


@pytest.mark.parametrize("stream", [0, 1, -1, 2**63 - 1, -(2**63)])
def test_compiled_dice_equal_plain_ones(stream):
    np.testing.assert_array_equal(drawn(compiled_draw, 100, stream), drawn(plain_draw, 100, stream))


def test_the_stream_is_splitmix64():
    first_output_from_seed_0 = 0xE220A8397B1DCDAF
    with np.errstate(over="ignore"):
        assert dice.uniform(new_records(Table, 1)[0]) == (first_output_from_seed_0 >> 11) / 2**53


@pytest.mark.parametrize("function", [compiled_draw, plain_draw], ids=["compiled", "plain"])
def test_scripted_values_come_first_and_in_order(function):
    assert drawn(function, 1, script=[6, 36, 0.25, 2])[0, :ORDER].tolist() == [6, 36, 0.25, 4]
    with pytest.raises(AssertionError, match="not among those"):
        drawn(function, 1, script=[7])
    with pytest.raises(AssertionError, match="not among those"):
        drawn(function, 1, script=[1, 37])


def test_a_game_takes_scripted_dice_and_then_its_own_again():
    env, twin = started("boast"), started("boast")
    turn = ("boast", "believe")
    assert [event["die"] for event in play(env, *turn * 2, dice=[6, 1]) if event.kind == "roll"] == [6, 1]
    assert play(env, *turn * 4)[-1] == play(twin, *turn * 4)[-1]


def test_scripts_are_bounded_and_for_one_game():
    with pytest.raises(OptionError, match="single game"):
        make_batch("boast", 2).script_dice([1])
    with pytest.raises(OptionError, match=f"up to {MAX_SCRIPTED_DICE}"):
        make_batch("boast", 1).script_dice([1] * (MAX_SCRIPTED_DICE + 1))


def test_neighbouring_seeds_slots_and_episodes_share_no_game():
    batch, seeds, dice_rolled = make_batch("boast", 500), [], []
    for seed in (0, None, None, 1, None, None, 2, None, None):
        batch.reset(seed)
        seeds += batch.game_seeds.tolist()
        dice_rolled += batch.states["die"].tolist()
    assert len(set(seeds)) == len(seeds)
    assert_even(dice_rolled, 6)
