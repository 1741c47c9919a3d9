"""A user's network gets all that ours does."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import freaks_agents
from freaks_agents.networks.modules import NetworkError
from freaks_agents.networks.saved import read_card
from freaks_agents.sb3 import LeanPPO, OneSeatVecEnv, ppo
from freaks_agents.sb3.torch_backend import TorchBackend
from freaks_env import FreaksError
from freaks_experiments.evaluation import evaluate
from freaks_experiments.evaluation.exploit import report_items, run_exploit
from freaks_experiments.sweep import load_sweep, run_sweep
from freaks_experiments.tournament.config import ContestConfig
from freaks_experiments.training import load_config, resume, train
from tests import own_networks
from tests.nim import MOST, Nim
from tests.own_networks import FAULTS, Plain, Rich, traced_once  # noqa: F401

SIZES = {"steps": 384, "num_envs": 16, "rollout_steps": 8, "batch_size": 127, "threads": 1, "checkpoints": 3}
SIZES |= {"eval_games": 4}
BIRD = {"game": "diaper_bird", "options": {"observation": "raw", "max_turns": 8}, "eval_opponents": "random", **SIZES}
CONTEST = ContestConfig(game="diaper_bird", options=BIRD["options"])


def small(**settings):
    return load_config(**BIRD | {"network": Plain} | settings)


def files_of(run):
    return {path.relative_to(run): path.read_bytes() for path in run.rglob("*.*") if "tfevents" not in path.name}


def stop_after(steps):
    def progress(done, *_):
        if done > steps:
            raise KeyboardInterrupt

    return progress


def test_a_run_with_every_feature_resumes_to_the_same_bytes(tmp_path):
    config = small(
        network=Rich,
        network_arguments={"width": 6},
        opponents={"learner": 1, "self": 1, "exploiter": 1, "random": 1},
        exploiter_steps=1,
        tables=[{}, {"max_turns": 5}],
        imitation_steps=128,
        teacher_weight=0.1,
    )
    unbroken = train(config, tmp_path / "unbroken")
    torch.rand(5)
    with pytest.raises(KeyboardInterrupt):
        train(config, tmp_path / "broken", progress=stop_after(256))
    assert files_of(resume(tmp_path / "broken")) == files_of(unbroken)
    card, agent = read_card(unbroken / "last"), freaks_agents.make(unbroken / "last", config.load_game())
    assert (card.architecture, card.arguments, card.observation) == ("tests.own_networks:Rich", {"width": 6}, "raw")
    assert agent.weights["trunk.1.num_batches_tracked"] == 3  # one for each update, and none for play


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gets_one_line_before_anything_is_written(tmp_path, fault, capfd):
    with pytest.raises(NetworkError, match=fault) as caught:
        train(small(network=FAULTS[fault]), tmp_path / "out")
    assert "\n" not in str(caught.value)
    assert (list(tmp_path.iterdir()), capfd.readouterr().out) == ([], "")


def test_sweeps_and_exploits_find_a_fault_first_too(tmp_path):
    with pytest.raises(NetworkError, match="no gradient"):
        run_sweep(load_sweep(**BIRD, vary={"network": ["table", FAULTS["no gradient"]]}), tmp_path / "out")
    with pytest.raises(NetworkError, match="no gradient"):
        run_exploit([CONTEST], "random", tmp_path / "out", settings=SIZES | {"network": FAULTS["no gradient"]})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"network": "my_nets.py"}, "should be module:Class"),
        ({"network": "nowhere:Net"}, "cannot import the network"),
        ({"network": "os:getcwd"}, "subclass of torch.nn.Module"),
        ({"network": torch.nn.Linear(1, 1)}, "an instance of Linear"),
        ({"network_arguments.depth": 2}, "unexpected keyword argument 'depth'"),
        ({"network_arguments": {"activation": torch.relu}}, "may hold only"),
        ({"network": "table", "network_arguments": {"width": 2}}, "takes hidden_sizes"),
        ({"tables": [{"num_players": 3}]}, "other players, actions or observations"),
        ({"init": "ppo"}, "leave those unset"),
    ],
)
def test_a_bad_setting_is_refused_with_the_cause(tmp_path, settings, message):
    with pytest.raises(FreaksError, match=message):
        train(small(**settings), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_the_command_imports_only_what_it_is_told_to_and_notices_a_change(freaks):
    source = Path(own_networks.__file__).read_text(encoding="utf-8")
    Path("my_nets.py").write_text(source, encoding="utf-8")
    flags = "--steps 64 --set num_envs=8 --set rollout_steps=8 --set eval_games=4 --set eval_opponents=random"
    flags += " --opponent random --set threads=1"
    assert freaks(f"train boast --network my_nets:Plain --set network_arguments.width=3 {flags} --out a").status == 0
    del sys.modules["my_nets"]
    assert freaks("evaluate boast expert:8@./a ./a --games 4").status == 0
    assert "name it with --network" in freaks(f"train boast --init ./a {flags} --out b").err
    assert "my_nets" not in sys.modules
    assert (
        freaks(f"train boast --init ./a --network my_nets:Plain --set learning_rate=1e-9 {flags} --out b").status == 0
    )
    first, second = (freaks_agents.make(run, "boast").weights for run in ("./a", "./b"))
    for name, weights in first.items():
        np.testing.assert_allclose(second[name], weights, atol=1e-6)
    Path("my_nets.py").write_text(source.replace("width), nn.ReLU())", "width), nn.Tanh( ))"), encoding="utf-8")
    del sys.modules["my_nets"]
    assert "the network my_nets:Plain has changed" in freaks("train --out a --resume --steps 128").err
    del sys.modules["my_nets"]


def test_a_sweep_varies_the_arguments_of_a_class_that_has_no_name(tmp_path):
    class Local(Plain):
        pass

    sweep = load_sweep(**BIRD | {"steps": 1}, network=Local, seeds=2, games=4, vary={"network_arguments.width": [3]})
    assert run_sweep(sweep, tmp_path).failures == []
    assert [read_card(each).arguments for each in tmp_path.glob("runs/*/*/best")] == [{"width": 3}] * 2


def test_an_exploit_says_where_it_started_and_what_that_scored(tmp_path):
    victim = str(train(small(steps=1), tmp_path / "Victim"))

    def exploit(agent, out, **settings):
        (found,) = run_exploit([CONTEST], agent, tmp_path / out, eval_games=4, settings=SIZES | {"steps": 1} | settings)
        assert f"started from {found.started_from or 'random weights'}" in report_items([found])[-1]
        return found

    own = exploit(victim, "own", network=Plain)
    assert (own.started_from, own.start_score) == (victim, evaluate(CONTEST.load()[1], victim, victim, games=4).score)
    assert exploit(f"expert:1@{victim}", "searching", network=Plain).started_from == victim
    assert exploit(victim, "fresh", hidden_sizes=[2]).started_from is None
    assert json.loads((tmp_path / "fresh/report.json").read_text())["exploits"][0]["started_from"] is None
    (other,) = run_exploit(["diaper_bird"], victim, tmp_path / "other", eval_games=2, settings=SIZES | {"steps": 1})
    assert other.started_from.startswith("ppo-v")


def lean(env, network=Plain, **settings):
    sizes = {"n_steps": 8, "batch_size": 256, "n_epochs": 4, "learning_rate": 0.01, "ent_coef": 0.01, "seed": 0}
    return LeanPPO(env, **sizes | settings, policy_kwargs={"network": network, "network_arguments": {"width": 32}})


def test_lean_ppo_solves_nim_with_it_and_saves_it(tmp_path):
    lean(OneSeatVecEnv(Nim(), 128, "learner")).learn(30_000).save(tmp_path / "model")
    winning = [counters for counters in range(2, MOST + 1) if counters % 4]
    positions, masks = np.eye(MOST + 1, dtype=np.float32)[winning], np.arange(3) < np.array(winning)[:, None]
    actions, _ = LeanPPO.load(tmp_path / "model").predict(positions, action_masks=masks, deterministic=True)
    assert (actions + 1).tolist() == [counters % 4 for counters in winning]


@pytest.mark.parametrize("teacher_weight", [None, 0, 0.3])
def test_the_cpus_compiled_loss_learns_what_the_other_devices_autograd_does(monkeypatch, teacher_weight):
    def learnt():
        model = lean(OneSeatVecEnv("diaper_bird", 32, "learner", max_turns=8, num_players=3), Rich, learning_rate=1e-3)
        if teacher_weight is not None:
            model.teacher, model.teacher_weight = freaks_agents.make("heuristic", model.env, 0), teacher_weight
        model.exploration, state = 0.02, torch.get_rng_state()
        model.learn(1)
        assert torch.equal(state, torch.get_rng_state())
        return model.policy.weights(), dict(model.logger.name_to_value)

    weights, log = learnt()
    monkeypatch.setattr(ppo, "ModuleBackend", TorchBackend)
    plain_weights, plain_log = learnt()
    assert log == pytest.approx(plain_log, abs=1e-3)
    for name in weights:
        np.testing.assert_allclose(weights[name], plain_weights[name], atol=2e-4, err_msg=name)
