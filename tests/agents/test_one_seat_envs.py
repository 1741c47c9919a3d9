import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.vec_env import VecMonitor

import freaks_env
from examples.boast.game import Boast
from freaks_agents.envs.gym import OneSeatEnv
from freaks_agents.learning.rollout import Rollout, estimate_returns
from freaks_agents.sb3 import LeanPPO, OneSeatVecEnv
from freaks_agents.sb3.policy import LeanPolicy
from tests.nim import Nim

ID = "freaks_agents:freaks/creepy_freaks-v0"


@pytest.mark.parametrize("game", freaks_env.list_games(versioned=True))
def test_passes_gymnasiums_checker(game):
    env = gymnasium.make(f"freaks_agents:freaks/{game}", opponent="heuristic", on_illegal="random")
    check_env(env.unwrapped, skip_render_check=game != "creepy_freaks-v0")
    assert env.reset(seed=0)[1]["action_mask"].any()


def test_one_seat_is_random_unless_fixed():
    assert {gymnasium.make(ID, num_players=4).reset(seed=seed)[1]["seat"] for seed in range(16)} == {0, 1, 2, 3}
    assert {gymnasium.make(ID, seat=1).reset(seed=seed)[1]["seat"] for seed in range(4)} == {1}


def test_an_episode_ends_on_its_final_position():
    env = OneSeatEnv("creepy_freaks", opponent="heuristic", render_mode="ansi", seat=0)
    _, info = env.reset(seed=0)
    terminated = False
    while not terminated:
        np.testing.assert_array_equal(info["action_mask"], env.action_masks())
        observation, reward, terminated, _, info = env.step(info["action_mask"].argmax())
    assert reward == -1
    assert env.game.layout.split(observation)["team_strength"][0] == 0
    assert "player_1 wins" in env.render()
    with pytest.raises(freaks_env.NotStartedError):
        env.step(0)


@pytest.mark.parametrize("action", [0, 999, 1.5, None])
def test_a_bad_action_is_refused(action):
    env = OneSeatEnv("creepy_freaks")
    env.reset(seed=0)
    with pytest.raises(freaks_env.IllegalActionError):
        env.step(action)


def test_a_seat_that_is_never_asked_is_an_error_not_a_hang():
    env = OneSeatEnv(Boast(num_players=6, max_turns=1), seat=5)
    with pytest.raises(freaks_env.OptionError, match="raise max_turns"):
        env.reset(seed=0)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_vector_env_resets_as_it_declares(mode):
    env = RecordEpisodeStatistics(gymnasium.make_vec(ID, 16, max_turns=6, autoreset_mode=mode))
    assert type(env.unwrapped).__name__ == "OneSeatVectorEnv"
    turns_left = env.unwrapped.game.layout["turns_left"].start
    observation, info = env.reset(seed=0)
    was_cut, ends = np.zeros(16, bool), 0
    for _ in range(60):
        observation, rewards, _, cut, info = env.step(info["action_mask"].argmax(axis=1))
        assert observation in env.observation_space
        if mode == "NextStep":
            assert (observation[cut, turns_left] == 0).all()
            assert (observation[was_cut, turns_left] == 1).all()
            assert not rewards[was_cut].any()
        elif cut.any():
            assert all(final[turns_left] == 0 for final in info["final_obs"][cut])
            assert (observation[cut, turns_left] == 1).all()
        was_cut, ends = cut, ends + cut.sum()
    assert ends > 16


def test_vec_env_keeps_stable_baselines_conventions():
    env = OneSeatVecEnv("creepy_freaks", 8, seed=0, max_turns=4)
    observation, ends = env.reset(), 0
    for _ in range(30):
        kept, copy = observation, observation.copy()
        observation, rewards, dones, infos = env.step(get_action_masks(env).argmax(axis=1))
        np.testing.assert_array_equal(kept, copy)
        for row in np.flatnonzero(dones):
            assert infos[row]["episode"]["r"] == rewards[row]
            assert infos[row]["cut_off"]
            assert not infos[row].get("TimeLimit.truncated")
            assert not np.array_equal(infos[row]["terminal_observation"], observation[row])
            ends += 1
    assert ends >= 8


def test_lean_advantages_equal_stable_baselines():
    env, rng = OneSeatVecEnv(Nim(), 4), np.random.default_rng(0)
    rewards, values, dones = *rng.random((2, 7, 4), np.float32), rng.random((6, 4)) < 0.3
    stock = RolloutBuffer(6, env.observation_space, env.action_space, gamma=0.9, gae_lambda=0.8, n_envs=4)
    stock.rewards[:], stock.values[:], stock.episode_starts[1:] = rewards[:6], values[:6], dones[:-1]
    stock.compute_returns_and_advantage(torch.tensor(values[6]), dones[-1])
    rollout, paid = Rollout.zeros(Nim(), 24, 1), np.zeros((7, 4))  # `paid` sums an episode's rewards so far
    for step in range(6):
        paid[step + 1] = (paid[step] + rewards[step]) * ~dones[step]
    rollout.slots[:], rollout.players[:], rollout.ended[:] = np.arange(24) % 4, 2, dones.ravel()
    rollout.values[:, 0], rollout.paid[:, 0] = values[:6].ravel(), paid[:6].ravel()
    rollout.final_returns[:, 0] = (paid[:6] + rewards[:6]).ravel()
    estimate_returns(rollout, np.stack([paid[6] + 0.9 * values[6]] * 2, axis=1), 0.9, 0.8, 0)
    np.testing.assert_allclose(rollout.returns - rollout.values, stock.advantages.reshape(24, 1), atol=1e-5)


def test_lean_ppo_saves_as_any_algorithm_and_leaves_global_generators_alone(tmp_path):
    before = torch.get_rng_state()
    model = LeanPPO(OneSeatVecEnv(Nim(), 8), n_steps=8, seed=0, policy_kwargs={"bfloat16": True}).learn(64)
    assert torch.equal(before, torch.get_rng_state())
    model.save(tmp_path / "model")
    loaded = LeanPPO.load(tmp_path / "model", OneSeatVecEnv(Nim(), 8))
    np.testing.assert_equal(loaded.policy.weights(), model.policy.weights())
    assert loaded.learn(64).num_timesteps == 64


def test_a_wrapped_env_needs_stock_ppo_which_can_use_the_lean_policy():
    env = VecMonitor(OneSeatVecEnv(Nim(), 8))
    with pytest.raises(freaks_env.OptionError, match="use MaskablePPO"):
        LeanPPO(env)
    assert MaskablePPO(LeanPolicy, env, n_steps=8, policy_kwargs={"game": Nim()}).learn(64).num_timesteps == 64
