"""`LeanPPO`: its two backends, learning from every seat, and its part of Stable-Baselines3's contract."""

import threading

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecNormalize

import freaks_agents
import freaks_env
from freaks_agents.learning.rollout import Rollout, estimate_returns, minibatches
from freaks_agents.learning.threads import run_together
from freaks_agents.sb3 import LeanPPO, OneSeatVecEnv, ppo
from freaks_env import OptionError
from freaks_experiments.training import load_config
from freaks_experiments.training.learner import limited_threads
from tests.nim import MOST, Nim

POSITIONS = np.eye(MOST + 1, dtype=np.float32)
SETTINGS = {"n_steps": 8, "batch_size": 256, "n_epochs": 4, "learning_rate": 3e-3, "ent_coef": 0.01, "seed": 0}
TABLES = [{"num_players": 2}, {"num_players": 5, "weight": 2}]


def mixed(games=96, opponent=None, **more):
    opponent = opponent or {"learner": 1, "random": 1}
    return OneSeatVecEnv("diaper_bird", games, opponent, tables=TABLES, reward_mode="shaped", max_turns=8, **more)


def after_one_update(env, threads=1, teacher=None, teacher_weight=0, batch_size=256):
    sizes = {"hidden_sizes": (70, 20)}
    model = LeanPPO(env, **SETTINGS | {"n_epochs": 1, "batch_size": batch_size}, policy_kwargs=sizes)
    model.teacher = teacher and [freaks_agents.make(teacher, encoder.game, seed=0) for encoder in env.encoders]
    model.exploration, model.teacher_weight = 0.02, teacher_weight
    with limited_threads(threads):
        return model.learn(1).policy.weights()


@pytest.mark.parametrize("teaching", [(), ("heuristic",), ("heuristic", 0.3)])
@pytest.mark.parametrize("game", [None, *freaks_env.list_games()])
def test_the_compiled_backend_learns_what_autograd_does(monkeypatch, game, teaching):
    envs = [OneSeatVecEnv(game, 64) if game else mixed() for _ in range(2)]
    compiled = after_one_update(envs[0], 1, *teaching)
    monkeypatch.setattr(ppo, "CompiledBackend", ppo.TorchBackend)
    for name, weights in after_one_update(envs[1], 1, *teaching).items():
        np.testing.assert_allclose(compiled[name], weights, atol=2e-4, err_msg=name)


def test_any_number_of_threads_learns_the_same_bytes():
    opponents = {"learner": 2, "heuristic": 1, "probe": 1, "ppo:1": 1}
    envs = [mixed(768, opponents, games_per_batch=200) for _ in range(3)]
    assert [table.batch.num_envs for table in envs[0].tables] == [256, 256, 256]
    one, *others = (after_one_update(env, n, "heuristic", 0.3, batch_size=1100) for n, env in enumerate(envs, 1))
    np.testing.assert_equal(others, [one, one])


def test_a_users_opponent_and_one_that_sits_at_two_tables_are_asked_from_this_thread_alone(monkeypatch):
    def first_legal(observations, masks):
        threads.add(threading.current_thread())
        return masks.argmax(axis=1)

    threads, shared = set(), freaks_agents.make("random", Nim())
    monkeypatch.setattr(shared, "choose", lambda batch, rows: first_legal(None, batch.latest.action_mask[rows]))
    for opponent in (first_legal, shared):
        after_one_update(OneSeatVecEnv(Nim(), 1024, opponent, games_per_batch=256), 4)
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize("failing", [0, 1])
def test_a_job_that_fails_stops_the_others(failing):
    def job(number):
        while number != failing:
            yield
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_together([job(0), job(1)], 2)


def test_pure_self_play_solves_nim_and_the_critic_judges_both_seats():
    model = LeanPPO(OneSeatVecEnv(Nim(), 128, "learner"), **SETTINGS).learn(40_000)
    winning = [counters for counters in range(2, MOST + 1) if counters % 4]
    masks = np.arange(3) < np.array(winning)[:, None]
    actions, _ = model.predict(POSITIONS[winning], action_masks=masks, deterministic=True)
    assert (actions + 1).tolist() == [counters % 4 for counters in winning]
    _, values = model.policy.log_probs_and_seat_values(torch.tensor(POSITIONS[[4, 5]]), torch.ones(2, 3))
    np.testing.assert_allclose(values.detach(), [[-1, 1], [1, -1]], atol=0.25)


def test_a_return_follows_each_seats_own_decisions_in_its_own_game():
    rollout = Rollout.zeros(Nim(num_players=3), 5, 3)
    rollout.slots[:], rollout.players[:], rollout.seats[:] = [0, 1, 0, 0, 0], [3, 2, 3, 3, 3], [0, 1, 2, 0, 1]
    rollout.values[3] = 0.4, -0.1, -0.3
    rollout.ended[3], rollout.final_returns[3] = True, (-0.5, -0.5, 1)
    estimate_returns(rollout, np.array([[0.2, 0.3, -0.5], [0.7, -0.7, 0]]), gamma=1, gae_lambda=0, decision_cost=0)
    expected = [[0.4, -0.1, -0.3], [-0.7, 0.7, 0], [1, -0.5, -0.5], [-0.5, -0.5, 1], [0.3, -0.5, 0.2]]
    np.testing.assert_allclose(rollout.returns, expected, atol=1e-6)


def test_each_minibatch_is_sorted_and_normalised_by_itself_unless_it_is_one_sample():
    advantages = np.array([1, 10, 2, 20, 3, 7], np.float32)
    batches = minibatches(np.array([4, 0, 2, 3, 1, 5]), np.array([3, 5, 6]), advantages, True)
    assert [batch.rows.tolist() for batch in batches] == [[0, 2, 4], [1, 3], [5]]
    found = np.concatenate([batch.advantages for batch in batches])
    np.testing.assert_allclose(found, [-1, 0, 1, -(0.5**0.5), 0.5**0.5, 7], atol=1e-6)


def test_the_agent_computes_what_the_torch_policy_does_at_every_table():
    model = LeanPPO(mixed(), **SETTINGS).learn(1500)
    for encoder, table in zip(model.env.encoders, model.env.tables, strict=True):
        batch, agent = table.batch, model.policy.as_agent(encoder.game)
        seen, masks, _ = encoder.read(batch, batch.checked_rows(None))
        masks = np.pad(masks, [(0, 0), (0, encoder.num_actions - batch.num_actions)])
        log_probs, _ = model.policy.log_probs_and_seat_values(torch.tensor(seen), torch.tensor(masks))
        np.testing.assert_allclose(agent.policy(batch), log_probs.exp().detach()[:, : batch.num_actions], atol=1e-5)
        np.testing.assert_allclose(agent.value(batch).sum(axis=1), 1)


@pytest.mark.parametrize("name", freaks_env.list_games())
def test_a_released_agents_values_foretell_who_wins(name):
    batch = freaks_env.make_batch(load_config(game=name).load_game(), 300, seed=0, auto_reset=False)
    agent, values = freaks_agents.make("ppo-v0", batch), np.zeros((300, 2))
    batch.reset()
    while len(rows := np.flatnonzero(batch.latest.action_mask.any(axis=1))):
        values[rows], actions = agent.value(batch, rows), agent.act(batch, rows)
        np.testing.assert_array_equal(agent.policy(batch, rows).argmax(axis=1), actions)
        batch.step(actions, rows)
    np.testing.assert_allclose(agent.value(batch), batch.states["shares"][:, :2])
    assert np.corrcoef(values[:, 0], batch.states["shares"][:, 0])[0, 1] > 0.2


def test_a_callback_is_stepped_once_for_every_n_envs_decisions_and_can_stop_training():
    class Stopping(BaseCallback):
        def _on_step(self):
            assert (self.num_timesteps, self.locals["dones"].shape) == (96 * self.n_calls, (96,))
            return self.n_calls < 11

    model = LeanPPO(mixed(), **SETTINGS).learn(10_000, Stopping())
    assert model.num_timesteps == 96 * 11
    assert all(len(table.waiting()) == table.batch.num_envs for table in model.env.tables)


def test_stock_maskable_ppo_trains_on_a_mix_of_tables():
    model = MaskablePPO("MlpPolicy", mixed(12, "random"), n_steps=32, batch_size=128, n_epochs=1).learn(1)
    assert model.ep_info_buffer


def test_a_wrapper_is_refused_and_not_trained_past():
    model = LeanPPO(mixed(), **SETTINGS)
    with pytest.raises(OptionError, match="bare OneSeatVecEnv"):
        model.set_env(VecNormalize(mixed()))


def test_an_evaluation_under_vec_normalize_gives_the_true_returns():
    env = VecNormalize(OneSeatVecEnv(Nim(), 8))
    returns, _ = evaluate_policy(MaskablePPO("MlpPolicy", env), env, 16, return_episode_rewards=True)
    assert set(returns) <= {-1, 1}


def test_a_saved_model_goes_on_learning(tmp_path):
    LeanPPO(mixed(), **SETTINGS).learn(1).save(tmp_path / "model")
    assert LeanPPO.load(tmp_path / "model", mixed()).learn(1, reset_num_timesteps=False).num_timesteps == 2 * 8 * 96
