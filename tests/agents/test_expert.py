import pickle

import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_agents import AgentError, parse_agent
from freaks_agents.built_ins import shipped_folder, versions_of
from freaks_agents.names import BuiltInName, CodeName, PathName, versioned_agent
from freaks_agents.networks.architecture import Architecture, weight_shapes
from freaks_agents.networks.compiled_mlp import CompiledMLP
from freaks_agents.networks.network import PPOAgent
from freaks_experiments.evaluation import evaluate
from freaks_experiments.files.config_files import agent_beside
from freaks_experiments.identity import agent_digest
from freaks_experiments.play.web.roster import Roster
from tests.agents.test_players import save_untrained
from tests.nim import Nim
from tools.mixed_player import MixedPlayer

BIRD = freaks_env.load_game("diaper_bird")
NEWEST = versioned_agent("expert", BIRD)


def midgame(game, steps=60, **options):
    batch = freaks_env.make_batch(game, 32, seed=0, **options)
    batch.reset()
    player = MixedPlayer(batch)
    for _ in range(steps):
        batch.step(player.act(batch))
    return batch


def test_with_a_network_that_knows_nothing_it_still_takes_the_last_counters_of_nim():
    batch = freaks_env.make_batch(Nim(), 1, seed=0)
    batch.reset()
    batch.states["counters"] = 2
    batch.play_on()
    blank = {name: np.zeros(shape, "f4") for name, shape in weight_shapes(batch.game, [8]).items()}
    network = PPOAgent(batch.game, CompiledMLP(batch.game, blank, Architecture("table", (8,))))
    assert (network.act(batch) + 1).tolist() == [1]
    assert (freaks_agents.make("expert", batch, seed=0, network=network).act(batch) + 1).tolist() == [2]


def test_it_beats_its_own_network():
    game = freaks_env.load_game("creepy_freaks", max_turns=100)
    assert evaluate(game, "expert-v0:96@ppo-v0", "ppo-v0", games=24).score > 0.65


@pytest.mark.parametrize("game", freaks_env.list_games())
@pytest.mark.parametrize("name", [f"expert-v{row.version}:24" for row in versions_of("expert")])
def test_changing_only_the_secrets_never_changes_what_it_thinks(name, game):
    batch = midgame(game, num_players=4, observation="none")
    twin, rows = batch.determinize(batch.latest.current_player, seed=1), np.arange(batch.num_envs)
    first, second = (freaks_agents.make(name, batch.game, 0).advantages(each, rows) for each in (batch, twin))
    np.testing.assert_array_equal(first, second)
    assert (np.isfinite(first).sum(axis=1) > 1).any()
    assert batch.latest.action_mask[np.isfinite(first)].all()


def test_it_leaves_the_games_and_its_network_alone_and_can_be_pickled():
    batch, network = midgame("diaper_bird"), freaks_agents.make("ppo:2", BIRD)
    before, expert = batch.states.copy(), freaks_agents.make("expert:24", batch, seed=0, network=network)
    expert.act(batch)
    twin = pickle.loads(pickle.dumps(expert))
    np.testing.assert_array_equal(twin.act(batch), expert.act(batch))
    assert (batch.states == before).all()
    assert (network.temperature, expert.network.temperature) == (2, 0)


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("Expert-v0:50 @ ppo-v0", "expert-v0:50@ppo-v0"),
        ("expert@./run", f"{NEWEST}@./run"),
        ("trader@runs/a@b", "trader-v0@runs/a@b"),
        ("beggar@heuristic", "beggar-v0@heuristic-v0"),
        ("expert:9@my_bots:Mine", f"{NEWEST}:9@my_bots:Mine"),
        ("./expert@x/run", "./expert@x/run"),
        ("me@host/run", "me@host/run"),
    ],
)
def test_a_name_with_an_at_is_stored_with_its_versions(text, stored):
    parsed = parse_agent(text)
    assert versioned_agent(text, BIRD) == stored
    assert parse_agent(str(parsed)) == parsed
    assert type(parsed) is (PathName if "/" in text else CodeName if "Mine" in text else BuiltInName)
    assert parsed.is_slow == stored.startswith("expert")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("expert@heuristic", "needs a method value"),
        ("expert@run", "a path or module:name"),
        ("expert@os:getcwd", "needs a method value"),
        ("expert@./nowhere", "no such run"),
        ("expert:0", "budget is a whole number"),
        ("easy@ppo", "takes no other agent"),
        ("trader", "plays only creature_features"),
        ("probe:99", "from 0 to 6"),
    ],
)
def test_a_bad_name_is_refused_with_the_cause(name, cause):
    with pytest.raises(freaks_env.FreaksError, match=cause):
        freaks_agents.make(name, BIRD)


def test_a_path_after_the_at_is_treated_as_any_path_is(tmp_path):
    run = save_untrained(tmp_path / "run", "diaper_bird")
    expert = freaks_agents.make(f"expert@{run}", BIRD)
    assert expert.network.weights.keys() == freaks_agents.make(run, BIRD).weights.keys()
    assert agent_beside(tmp_path / "cup.toml", "expert:9@./run") == f"expert:9@{run}"
    assert agent_digest(f"expert@{run}", BIRD) == agent_digest(run, BIRD) != agent_digest(shipped_folder(BIRD), BIRD)
    assert Roster([f"expert@{run}"]).resolve("expert-run") == f"expert@{run}"
    for name in (f"expert@{run}", "trader@search:9999999"):
        with pytest.raises(AgentError, match="server start"):
            Roster().resolve(name)
