import json
import pickle

import numpy as np
import pytest
import safetensors.numpy

import freaks_agents
import freaks_env
from freaks_agents import AgentError
from freaks_agents.built_ins import BUILT_INS
from freaks_agents.networks.architecture import Architecture, weight_shapes
from freaks_agents.networks.compiled_mlp import CompiledMLP
from freaks_agents.networks.network import PPOAgent
from freaks_agents.networks.saved import CARD, WEIGHTS, save_agent
from freaks_experiments.evaluation import evaluate
from tests.nim import Nim
from tests.playing import started
from tools.mixed_player import MixedPlayer


def save_untrained(folder, game="creepy_freaks", **options):
    loaded, rng = freaks_env.load_game(game, **options), np.random.default_rng(0)
    weights = {name: rng.normal(size=shape).astype("f4") for name, shape in weight_shapes(loaded, [8]).items()}
    save_agent(folder, PPOAgent(loaded, CompiledMLP(loaded, weights, Architecture("table", (8,)))), {})
    return folder


@pytest.mark.parametrize("name", ["random", "heuristic", "search:8", "ppo", "ppo:2"])
def test_an_agent_plays_a_whole_game_and_passes_when_it_is_over(name):
    env = started("creepy_freaks", max_turns=30)
    agent, actions = freaks_agents.make(name, env, seed=0), []
    for _ in env.agent_iter():
        actions.append(agent.act(env))
        env.step(actions[-1])
    assert actions[-2:] == [None, None]
    assert all(type(action) is int for action in actions[:-2])


@pytest.mark.parametrize("game", ["creature_features", "creepy_freaks", "diaper_bird", "horrorclix"])
def test_every_built_in_agent_can_be_sent_to_another_process(game):
    env = started(game)
    for row in BUILT_INS:
        if row.exists_for(env.game) and (row.rests_on != "victim" or row.build.args[0].game_name == game):
            agent = row.build(env.game, 0)
            twin = pickle.loads(pickle.dumps(agent))
            assert row.family != "ppo" or twin.act(env) == agent.act(env)


def test_random_is_uniform_and_seeded():
    batch = freaks_env.make_batch(Nim(), 3000, seed=0)
    batch.reset()
    first, again, other = (freaks_agents.make("random", batch, seed=seed).act(batch) for seed in (1, 1, 2))
    assert np.bincount(first) == pytest.approx([1000] * 3, abs=90)
    assert (first == again).all()
    assert (first != other).any()


def test_the_heuristic_beats_random_at_creepy_freaks():
    assert evaluate("creepy_freaks", "heuristic", "random", games=400).score >= 0.99


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("huristic", {}, "did you mean 'heuristic'"),
        ("search:lots", {}, "should be a number"),
        ("search:0", {}, "budget is a whole number"),
        ("random:3", {}, "takes no setting"),
        ("ppo", {"temprature": 1}, "did you mean 'temperature'"),
        ("ppo:-1", {}, "from 0 up"),
        ("./nowhere", {}, "no such run or agent folder"),
        ("no_such_module:act", {}, "cannot import"),
        ("math:pi", {}, "not callable"),
    ],
)
def test_a_bad_agent_is_refused_with_the_cause(name, settings, message):
    with pytest.raises(freaks_env.FreaksError, match=message):
        freaks_agents.make(name, "creepy_freaks", **settings)


def test_an_agent_refuses_another_game():
    with pytest.raises(AgentError, match="cannot play"):
        freaks_agents.make("heuristic", "diaper_bird").act(started("creepy_freaks"))


def test_a_function_in_the_working_folder_is_an_agent(tmp_path, monkeypatch):
    (tmp_path / "first_legal_bot.py").write_text("def act(observations, masks):\n    return masks.argmax(axis=1)\n")
    monkeypatch.chdir(tmp_path)
    env = started("creepy_freaks")
    assert env.action_name(freaks_agents.make("first_legal_bot:act", env).act(env)) == "pick figure A"


def test_search_finds_the_winning_move_of_nim():
    batch = freaks_env.make_batch(Nim(), 5, seed=0)
    batch.reset()
    batch.states["counters"] = [2, 3, 5, 6, 7]
    batch.play_on()
    assert (freaks_agents.make("search:600", batch, seed=0).act(batch) + 1).tolist() == [2, 3, 1, 2, 3]


@pytest.mark.parametrize("game", freaks_env.list_games())
def test_changing_only_the_secrets_never_changes_the_search(game):
    batch = freaks_env.make_batch(game, 24, seed=0)
    player, step, secrets_differed = MixedPlayer(batch), batch.reset(), False
    for count in range(240):
        if count % 20 == 0:
            twin = batch.determinize(step.current_player, seed=count)  # other secrets, and other dice to come
            secrets_differed |= bool((twin.states != batch.states).any())
            choices = [freaks_agents.make("search:12", batch, seed=0).act(each) for each in (batch, twin)]
            np.testing.assert_array_equal(*choices)
            step = batch.step(choices[0])
        step = batch.step(player.act(batch))
    assert secrets_differed == (game in ("creature_features", "horrorclix"))  # the others hide only the dice


def _flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-5] ^= 1
    path.write_bytes(data)


def _edit_card(folder, **changes):
    (folder / CARD).write_text(json.dumps(json.loads((folder / CARD).read_text()) | changes))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: _flip_a_bit(folder / WEIGHTS), "checksum"),
        (lambda folder: (folder / WEIGHTS).write_bytes((folder / WEIGHTS).read_bytes()[:-9]), "damaged"),
        (lambda folder: (folder / WEIGHTS).write_bytes(pickle.dumps([1])), "not safetensors"),
        (lambda folder: (folder / WEIGHTS).unlink(), "is missing"),
        (lambda folder: safetensors.numpy.save_file({"w": np.ones(2)}, folder / WEIGHTS), "not a freaks-env weights"),
        (lambda folder: (folder / CARD).write_text("{"), "damaged or not JSON"),
        (lambda folder: (folder / CARD).write_text("{}"), "not a freaks-env agent"),
        (lambda folder: _edit_card(folder, format_version=4), "upgrade freaks-env"),
        (lambda folder: _edit_card(folder, hidden_sizes=[9]), "belongs to another agent"),
        (lambda folder: _edit_card(folder, sha256=["0"]), "belongs to another agent"),
        (lambda folder: _edit_card(folder, layout=3), "layout"),
        (lambda folder: save_untrained(folder, "diaper_bird"), "trained on diaper_bird-v0"),
        (lambda folder: save_untrained(folder, team_size=5), "trained with team_size=5"),
    ],
)
def test_a_damaged_foreign_or_mismatched_agent_is_refused(tmp_path, spoil, message):
    spoil(save_untrained(tmp_path))
    with pytest.raises(AgentError, match=message):
        freaks_agents.make(tmp_path, "creepy_freaks")


def test_a_saved_agent_plays_wherever_its_layout_fits(tmp_path):
    env = started("creepy_freaks", teams="random", max_turns=50)
    action = freaks_agents.make(save_untrained(tmp_path) / CARD, env).act(env)
    assert env.last()[0]["action_mask"][action]
