"""`td` in the trainer."""

import numpy as np
import pytest
import torch
from stable_baselines3.common.logger import Logger

from freaks_agents.games import Reach
from freaks_agents.learning.learner import Lesson
from freaks_agents.learning.td import Settings, Steps, TDLearner, lambda_returns
from freaks_agents.networks.modules import Blueprint
from freaks_agents.networks.reference import Reference
from freaks_agents.networks.reference_compiled import REFERENCE
from freaks_agents.networks.saved import read_card
from freaks_agents.sb3 import OneSeatVecEnv
from freaks_env import OptionError
from freaks_experiments.evaluation import evaluate
from freaks_experiments.training import load_config, resume, train
from freaks_experiments.training.run import resolved
from tests.experiments.test_own_network import SIZES, files_of, stop_after
from tests.nim import Nim, perfect
from tests.own_networks import Rich, traced_once  # noqa: F401


def test_a_return_keeps_the_errors_of_later_afterstates_and_stops_at_an_ending():
    def column(*values):
        return np.array(values).reshape(3, 1, -1)

    is_true, ended = np.ones((3, 1), bool), np.array([[False], [True], [False]])
    steps = Steps(column(9.0, 0.4, 7.0), None, is_true, None, None, ended, column(0.0, 1.0, 0.0))
    returns = lambda_returns(steps, column(5.0, 0.6, 5.0), np.array([[-0.3]]), 0.5)
    np.testing.assert_allclose(returns, column(0.4 + 0.5 * (1 - 0.6), 1, -0.3))


@pytest.mark.parametrize("reward_mode", ["win", "shaped"])
def test_by_self_play_it_solves_nim(reward_mode):
    game = Nim(reward_mode=reward_mode)
    settings = Settings(
        Reach(1, 1, 3, 1), rollout_steps=4, batch_size=64, epochs=1, gamma=1, gae_lambda=0.5, choice_noise=0.5
    )
    learner = TDLearner(OneSeatVecEnv(game, 64, "learner"), Blueprint(Reference, game), settings, torch.device("cpu"))
    learner.start(0, Logger(None, []))
    for _ in range(30):
        learner.learn(Lesson(0, 0.005, 0, 0, (), 0))
    assert learner.steps == 30 * 4 * 64
    assert evaluate(game, learner.agent(game, learner.weights()), perfect, games=100).score == 0.5


@pytest.mark.parametrize(("network", "players"), [("auto", 2), (Rich, 3)])
def test_a_run_of_diaper_bird_in_a_league_resumes_to_the_same_bytes(tmp_path, network, players):
    config = load_config(
        game="diaper_bird",
        algorithm="td",
        network=network,
        options={"max_turns": 8, "num_players": players},
        opponents={"learner": 1, "self": 1, "exploiter": 1, "random": 1},
        exploiter_steps=1,
        eval_opponents="random",
        tables=[{}, {"max_turns": 5}],
        look_ahead={"samples": 2},
        **SIZES,
    )
    unbroken = train(config, tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        train(config, tmp_path / "broken", progress=stop_after(256))
    assert files_of(resume(tmp_path / "broken")) == files_of(unbroken)
    card = read_card(unbroken / "last")
    assert (card.algorithm, card.observation, card.record["steps"]) == ("td", "raw", SIZES["steps"])


def test_it_has_defaults_of_its_own_which_a_setting_or_an_agent_to_start_from_overrides():
    config = resolved(load_config(game="diaper_bird", algorithm="td", batch_size=1024))
    assert (config.network, config.options["observation"], config.steps, config.batch_size) == (
        REFERENCE,
        "raw",
        10**6,
        1024,
    )
    config = resolved(load_config(game="diaper_bird", init="td"))
    assert (config.algorithm, config.network, config.network_arguments) == ("td", REFERENCE, {"messages": False})


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"imitation_steps": 5}, "no policy to teach"),
        ({"network": "shared"}, "td trains a module"),
        ({"look_ahead": {"depth": 2}}, "look_ahead"),
        ({"look_ahead": {"samples": 0}}, "look_ahead"),
        ({"options": {"observation": "none"}}, "needs an observation"),
    ],
)
def test_what_it_cannot_do_is_refused(tmp_path, settings, words):
    with pytest.raises(OptionError, match=words):
        train(load_config(game="diaper_bird", algorithm="td", **settings), tmp_path / "run")
    assert not (tmp_path / "run").exists()
