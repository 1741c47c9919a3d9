"""Credit assignment, on a game whose answer is known."""

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from examples.boast.game import Boast
from freaks_agents import make
from freaks_agents.envs.one_seat import OneSeat
from freaks_agents.sb3 import LeanPPO, OneSeatVecEnv
from tests.nim import MOST, Nim, perfect

POSITIONS = np.eye(MOST + 1, dtype=np.float32)
SETTINGS = {"n_steps": 8, "batch_size": 256, "n_epochs": 4, "learning_rate": 3e-3, "ent_coef": 0.01, "seed": 0}


def greedy(observations, masks):
    return np.minimum(observations.argmax(axis=1), 3) - 1


@pytest.mark.parametrize(("players", "loss"), [(2, -1), (3, -0.5)])
def test_the_losers_last_move_gets_the_loss(players, loss):
    games = OneSeat(Nim(num_players=players), 64, greedy)
    games.reset(seed=0)
    losses = 0
    for _ in range(20):
        left = games.observation.argmax(axis=1) - 1
        rewards, terminated, _ = games.step(np.zeros(64, int))
        others_take_the_last = left <= 3 * (players - 1)
        np.testing.assert_array_equal(rewards[others_take_the_last], loss)
        assert terminated[others_take_the_last].all()
        assert (rewards[~others_take_the_last] >= 0).all()
        losses += others_take_the_last.sum()
    assert losses > 100


@pytest.mark.parametrize(("players", "lost_at", "loss"), [(2, 4, -1), (3, 6, -0.5)])
def test_the_critic_learns_that_a_lost_position_is_lost(players, lost_at, loss):
    model = LeanPPO(OneSeatVecEnv(Nim(num_players=players), 128, greedy), **SETTINGS).learn(30_000)
    values = model.policy.predict_values(torch.tensor(POSITIONS[[lost_at, 3]])).detach().ravel()
    assert values.tolist() == pytest.approx([loss, 1], abs=0.25)


@pytest.mark.parametrize("learner", [LeanPPO, lambda env, **settings: MaskablePPO("MlpPolicy", env, **settings)])
def test_ppo_finds_the_winning_strategy(learner):
    model = learner(OneSeatVecEnv(Nim(), 128, {perfect: 1, "random": 1}), **SETTINGS).learn(30_000)
    winning = [counters for counters in range(2, MOST + 1) if counters % 4]
    masks = np.arange(3) < np.array(winning)[:, None]
    actions, _ = model.predict(POSITIONS[winning], action_masks=masks, deterministic=True)
    assert (actions + 1).tolist() == [counters % 4 for counters in winning]


def test_a_cost_for_each_decision_lowers_every_value():
    model = LeanPPO(OneSeatVecEnv(Nim(), 128, greedy), **SETTINGS)
    model.decision_cost = 0.5
    values = model.learn(30_000).policy.predict_values(torch.tensor(POSITIONS[[4, 3]])).detach().ravel()
    assert values.tolist() == pytest.approx([-1.5, 0.5], abs=0.25)


def test_imitation_copies_the_teacher():
    env = OneSeatVecEnv(Nim(), 128)
    model = LeanPPO(env, **SETTINGS)
    model.teacher = make(lambda observations, masks: np.ones(len(masks), int), env.game)
    model.learn(5000)
    assert (model.predict(POSITIONS[2:], deterministic=True)[0] == 1).all()


def test_exploration_keeps_every_action_in_use():
    env = OneSeatVecEnv(Nim(), 128)
    model = LeanPPO(env, **SETTINGS | {"ent_coef": 0})
    model.teacher, model.exploration = make(lambda observations, masks: np.ones(len(masks), int), env.game), 0.3
    chances = model.learn(10_000).policy.get_distribution(torch.tensor(POSITIONS[5:9])).distribution.probs
    np.testing.assert_allclose(chances.detach(), [np.array([0.1, 1.1, 0.1]) / 1.3] * 4, atol=0.03)


@pytest.mark.parametrize("reward_mode", ["win", "shaped"])
def test_an_episode_ends_when_the_learner_is_out_and_its_rewards_add_up(reward_mode):
    games = OneSeat(Boast(num_players=4, coins=3, reward_mode=reward_mode), 32)
    games.reset(seed=1)
    totals, ended_early = np.zeros(32), 0
    for _ in range(100):
        assert (games.batch.latest.current_player == games.seats).all()
        rewards, terminated, _ = games.step(games.batch.random_actions())
        totals += rewards
        for row in np.flatnonzero(terminated):
            assert totals[row] == pytest.approx(games.final_return[row], abs=1e-5)
            assert games.final_return[row] in (1, pytest.approx(-1 / 3))
            ended_early += games.final_states[row]["status"] == 0
            totals[row] = 0
    assert ended_early > 20
