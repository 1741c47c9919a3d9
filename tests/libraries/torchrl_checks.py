"""Our environments under TorchRL. It is too heavy for the `dev` extra, so these run by `make test-torchrl`."""

import copy

import gymnasium
import pytest
import torch
from torchrl.data import Binary, Composite
from torchrl.envs import GymWrapper, PettingZooWrapper, RewardSum, StepCounter, TransformedEnv, check_env_specs
from torchrl.envs.gym_like import default_info_dict_reader

import freaks_agents
import freaks_env
from freaks_agents.torchrl import OneSeatTorchEnv

GAME = "creepy_freaks"


def test_random_actions_follow_the_mask_through_a_transform():
    env = TransformedEnv(OneSeatTorchEnv(GAME, 8, seed=0, max_turns=6), RewardSum())
    check_env_specs(env)
    rollout = env.rollout(100, break_when_any_done=False)
    assert rollout["action_mask"].gather(2, rollout["action"][..., None]).all()
    assert rollout["next", "done"].any()


def test_a_step_counter_abandons_games_in_progress():
    env = TransformedEnv(OneSeatTorchEnv(GAME, 8, seed=0, max_turns=6), StepCounter(12))
    rollout = env.rollout(60, break_when_any_done=False)
    turns_left = rollout["observation"][..., env.game.layout["turns_left"].start]
    assert rollout["next", "truncated"].any()
    assert (turns_left[rollout["step_count"][..., 0] == 0] == 1).all()


def test_a_partial_reset_leaves_the_other_games():
    env = OneSeatTorchEnv(GAME, 4, seed=0)
    last = env.rollout(12)[:, -1]["next"]
    ids, marked = env.batch.game_ids.copy(), torch.tensor([True, False, False, True])
    after = env.reset(last.clone().set("_reset", marked[:, None]))
    assert (env.batch.game_ids != ids).tolist() == marked.tolist()
    assert torch.equal(after["observation"][~marked], last["observation"][~marked])


def test_a_rollout_until_all_are_done_plays_one_game_in_each_row():
    env = OneSeatTorchEnv(GAME, 8, seed=0, opponent="heuristic")
    rollout = env.rollout(500, break_when_any_done=False, break_when_all_done=True)
    assert rollout["next", "done"][:, -1].all()
    assert (env.batch.states["turns"] == 0).all()  # nobody has played on into the next game


def test_a_seed_or_a_copy_repeats_the_games():
    def first_legal(tensordict):
        return tensordict.set("action", tensordict["action_mask"].int().argmax(dim=1))

    env = OneSeatTorchEnv(GAME, 4)
    env.set_seed(2**64 - 1)
    first, second = (each.rollout(20, first_legal) for each in (copy.deepcopy(env), env))
    assert (first == second).all()


def test_our_agents_play_the_learners_seats():
    env = TransformedEnv(OneSeatTorchEnv(GAME, 8, seed=0), RewardSum())
    agent = freaks_agents.make("heuristic", env, seed=0)

    def policy(tensordict):
        return tensordict.set("action", torch.tensor(agent.act(env)))

    rollout = env.rollout(200, policy, break_when_any_done=False)
    assert rollout["next", "reward"][rollout["next", "done"]].mean() > 0.8


@pytest.mark.parametrize(("mode", "on_illegal"), [("Disabled", "raise"), ("SameStep", "random")])
def test_gym_wrapper_takes_the_vector_environment(mode, on_illegal):
    envs = gymnasium.make_vec(f"freaks/{GAME}-v0", 4, autoreset_mode=mode, max_turns=6, on_illegal=on_illegal)
    env = GymWrapper(envs, categorical_action_encoding=True)
    env.set_seed(0)

    def first_legal(tensordict):
        return tensordict.set("action", torch.tensor(envs.action_masks().argmax(axis=1)))

    rollout = env.rollout(40, first_legal, break_when_any_done=False)
    ended = rollout["next", "done"][..., 0]
    assert ended.sum() >= 4
    assert (rollout["next", "observation"][ended][:, envs.game.layout["turns_left"].start] == 0).all()


def test_gym_wrapper_can_read_the_masks_from_info():
    envs = gymnasium.make_vec(f"freaks/{GAME}-v0", 4, autoreset_mode="Disabled", max_turns=6)
    env = GymWrapper(envs, categorical_action_encoding=True)
    spec = Composite(action_mask=Binary(shape=(4, envs.game.num_actions)), shape=[4])
    env.set_info_dict_reader(default_info_dict_reader(["action_mask"], spec))

    def first_legal(tensordict):
        return tensordict.set("action", tensordict["action_mask"].argmax(dim=1))

    assert env.rollout(40, first_legal, break_when_any_done=False)["next", "done"].any()


def test_pettingzoo_wrapper_plays_every_seat():
    env = PettingZooWrapper(freaks_env.make(GAME, max_turns=6), use_mask=True)
    assert env.rollout(200)["next", "done"][-1].all()
