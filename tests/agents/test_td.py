"""How `td` plays, and the agents that are shipped."""

import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_agents import AgentError
from freaks_agents.built_ins import shipped_folder
from freaks_agents.games import Reach, tuning_of
from freaks_agents.networks.saved import read_card
from freaks_agents.networks.standings import rewards_for, standings
from freaks_agents.players.td_look_ahead import NO_ACTION, LookAhead
from freaks_experiments.evaluation import evaluate
from freaks_experiments.training import TrainConfig, load_config
from freaks_experiments.training.run import resolved
from tools import from_raw

every_game = pytest.mark.parametrize("name", freaks_env.list_games())


def midgame(name, games=48, **options):
    batch = freaks_env.make_batch(name, games, seed=0, **{"observation": "raw", "reward_mode": "shaped"} | options)
    batch.reset()
    heuristic = freaks_agents.make("heuristic", batch, 0)
    for _ in range(45):
        batch.step(heuristic.act(batch))
    return batch, np.arange(games)


def arbitrary(game, scale=0.05):
    """A network that reads every number, and has no sense."""
    weights = scale * np.random.default_rng(0).normal(size=(game.layout.size, game.num_players))
    return lambda seen: np.sin((seen[:, :, None] * weights).sum(axis=1)) / 4


@every_game
@pytest.mark.parametrize("options", [{}, {"num_players": 4, "reward_mode": "win", "observation": "features"}])
def test_changing_only_the_secrets_and_the_dice_changes_nothing_that_it_finds(name, options):
    batch, rows = midgame(name, **options)
    before, twin = batch.states.copy(), batch.determinize(batch.latest.current_player, seed=1)
    look_ahead = LookAhead(batch.game, tuning_of(batch.game).td_reach)
    found, other = (look_ahead.search(each, rows, arbitrary(batch.game)) for each in (batch, twin))
    np.testing.assert_equal(tuple(found), tuple(other))
    assert batch.latest.action_mask[rows, found.plans[:, 0]].all()
    assert abs(found.totals.sum(axis=1)).max() < 1e-5
    assert (batch.states == before).all()


@every_game
def test_a_line_is_worth_what_playing_it_brings_on_average(name):
    """A maximum taken after a draw or a secret had shown itself would promise more than real worlds give."""
    (batch, rows), copies = midgame(name, 24, **({"magic_card": False} if name == "horrorclix" else {})), 256
    game, seats = batch.game, batch.latest.current_player
    look_ahead, judge = LookAhead(game, Reach(8, 256, 2, 256)), arbitrary(game)
    found, origins = look_ahead.search(batch, rows, judge), np.repeat(rows, copies)
    worlds = freaks_env.make_batch(game, len(origins), auto_reset=False)
    worlds.copy_games(batch, origins, every := np.arange(len(origins)), seen_by=seats[origins], seed=1)
    for actions in found.plans[origins].T:
        playing = np.flatnonzero((actions != NO_ACTION) & (worlds.latest.action_mask[every, actions] != 0))
        worlds.step(actions[playing], playing)
    values, states = judge(look_ahead.afterstates(worlds, every, seats[origins])), worlds.states
    got = rewards_for(game, standings(worlds, every))[every, seats[origins]]
    got = (got + (values[:, 0] - values.mean(axis=1)) * (states["status"] == 0)).reshape(-1, copies)
    awaits_reply = (states["turn_player"] == seats[origins]) & (states["decider"] != seats[origins])
    is_whole = ~awaits_reply.reshape(-1, copies).all(axis=1)
    errors = abs(found.totals[rows, seats] - got.mean(axis=1))
    assert is_whole.sum() > len(rows) / 2
    assert (errors <= 1e-5 + 5 * got.std(axis=1) * (2 / copies) ** 0.5)[is_whole].all()


def test_in_creepy_freaks_it_finds_the_best_of_all_turns():
    batch, rows = midgame("creepy_freaks", 6, teams="random")
    look_ahead, judge = LookAhead(batch.game, tuning_of(batch.game).td_reach), arbitrary(batch.game)

    def best(one, seat, turns):
        if one.states["turns"][0] != turns or one.states["status"][0]:
            values = judge(look_ahead.afterstates(one, rows[:1], seat))[0] * (one.states["status"][0] == 0)
            return rewards_for(one.game, standings(one, rows[:1]))[0, seat] + values[0] - values.mean()
        branches = [(one.__copy__(), action) for action in np.flatnonzero(one.latest.action_mask[0])]
        return max(branch.step([action]) and best(branch, seat, turns) for branch, action in branches)

    found, one = look_ahead.search(batch, rows, judge), freaks_env.make_batch(batch.game, 1, auto_reset=False)
    for row, seat in enumerate(batch.latest.current_player.tolist()):
        one.copy_games(batch, [row], [0])
        if batch.states["turns"][row]:
            assert found.totals[row, seat] == pytest.approx(best(one, seat, batch.states["turns"][row]), abs=1e-3)


def words_played(batch, reach, judge, steps):
    look_ahead, played = LookAhead(batch.game, reach), []
    for _ in range(steps):
        batch.step(actions := look_ahead.search(batch, batch.checked_rows(None), judge).plans[:, 0])
        played += [batch.action_name(action).split()[0] for action in actions.tolist()]
    return Counter(played)


@pytest.mark.parametrize("players", [2, 4])
def test_in_creature_features_a_network_with_no_sense_neither_stalls_nor_opens_offers_to_cancel_them(players):
    batch, _ = midgame("creature_features", 32, num_players=players)
    played = words_played(batch, tuning_of(batch.game).td_reach, arbitrary(batch.game), 50)
    assert played["roll"] > played.total() / 5
    assert played["cancel"] <= played.total() / 1000


def test_in_creature_features_it_sends_an_offer_that_suits_both_sides():
    def liking_a_poor_observer(seen):
        return -5 * batch.game.layout.split(seen)["cash"][:, :1] * [1, 1, -1, -1]

    batch, _ = midgame("creature_features", 16, num_players=4)
    played = words_played(batch, Reach(200, 2, 200, 2), liking_a_poor_observer, 8)
    assert played["send"] > 5 * (1 + played["cancel"])


@every_game
def test_it_is_shipped_where_it_equals_the_heuristic_and_follows_its_recipe(name):
    recipe = resolved(load_config(from_raw.RECIPES / f"td_{name}.toml"))
    game, recorded = recipe.load_game(), from_raw.figures()[f"td_{name}"][from_raw.HEURISTIC]
    if not from_raw.is_good_enough(f"td_{name}"):
        with pytest.raises(AgentError, match=f"freaks train {name} --out run --algorithm td"):
            freaks_agents.make("td", name)
        return
    record = read_card(shipped_folder(game, 0, "td")).record
    assert TrainConfig(**record["config"], options=recipe.options) == recipe
    assert (recipe.options["observation"], recipe.init, recipe.has_teacher) == ("raw", None, False)
    result = evaluate(game, "td-v0", "heuristic", games=60, seed=1)
    assert result.score == pytest.approx(recorded["score"], abs=result.ci_high - result.ci_low)
    assert result.truncated_games <= 3


@pytest.mark.parametrize(("key", "value"), [("team_size", 5), ("num_players", 4)])
def test_at_another_table_of_creepy_freaks_it_says_how_to_train_one(key, value):
    with pytest.raises(AgentError, match=f"freaks train creepy_freaks --out run --algorithm td --option {key}={value}"):
        freaks_agents.make("td", freaks_env.make("creepy_freaks", **{key: value}))


def test_in_diaper_bird_its_value_is_a_share_and_a_finished_game_gives_its_result():
    batch = freaks_env.make_batch("diaper_bird", 64, seed=0, auto_reset=False)
    batch.reset()
    agent = pickle.loads(pickle.dumps(freaks_agents.make("td", batch, 0)))
    while (is_over := batch.states["status"] != 0).sum() < 32:
        batch.step(agent.act(batch, rows := np.flatnonzero(~is_over)), rows)
    shares = agent.value(batch)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_array_equal(shares[is_over], batch.states["shares"][is_over, :2])
    assert shares[~is_over, 0].std() > 0.1
    assert evaluate(batch.game, "expert-v0:8@td", "td:1e308", games=2).score == 1


def test_in_diaper_bird_it_plays_without_torch():
    program = """
import sys, freaks_agents, freaks_env
env = freaks_env.make("diaper_bird")
env.reset(seed=0)
env.step(freaks_agents.make("td", env).act(env))
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
