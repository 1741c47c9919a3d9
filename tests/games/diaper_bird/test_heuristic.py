import pytest

import freaks_agents
import freaks_env
from freaks_experiments.evaluation import evaluate
from tests.games.diaper_bird.positions import position
from tests.playing import play


def choice(env):
    return env.action_name(freaks_agents.make("heuristic", env, seed=0).act(env))


def test_it_takes_a_win_over_a_creep():
    assert choice(position("Rmr Gmg V Bm", "Vmr Gmv", hand="b")) == "place in column 4"


def test_it_swaps_spare_middles_and_keeps_a_bolts_big_weirdo():
    env = position("Vmr Gm", "m")
    assert choice(env) == "swap the middle of column 2"
    play(env, choice(env))
    assert choice(env) == "start drawing"


def test_it_takes_extra_cards():
    assert choice(position("Vmv", "m", draws="G")) == "take an extra card"


def test_it_makes_a_creep_only_when_there_is_loot():
    assert choice(position("R Gg", "Vmb", hand="r")) == "make a creep in column 1"
    assert choice(position("R Gg", "Bmb", hand="r")) == "place in column 1"


def test_it_robs_the_player_who_has_its_winning_card():
    env = position("R Gmg Bmb Pm", "Vmr Gmv", "G p B", hand="r")
    play(env, "make a creep in column 1")
    assert choice(env) == "rob opponent 2"
    play(env, choice(env))
    assert choice(env) == "steal the bottom of column 2"


@pytest.mark.parametrize(("players", "least"), [(2, 0.95), (4, 0.90)])
def test_it_beats_random_players(players, least):
    game = freaks_env.load_game("diaper_bird", num_players=players)
    assert evaluate(game, "heuristic", "random", games=2000).score >= least


@pytest.mark.parametrize(("agent", "games"), [("heuristic-v0", 200), ("ppo-v0", 200), ("search-v0:4", 20)])
def test_released_agents_still_win_when_extra_cards_are_counted_first(agent, games):
    game = freaks_env.load_game("diaper_bird", count_extras="at_turn_start")
    assert evaluate(game, agent, "random", games=games).score >= 0.85
