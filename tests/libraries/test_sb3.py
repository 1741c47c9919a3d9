"""Our Stable-Baselines3 classes beside the library's own: each does all that theirs does, or says why not."""

import inspect
from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common import base_class
from stable_baselines3.common.callbacks import BaseCallback, CallbackList, StopTrainingOnMaxEpisodes
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv
from torch.nn.utils import parametrizations, prune

from freaks_agents.sb3 import LeanPPO, OneSeatVecEnv
from freaks_agents.sb3.compiled_backend import can_compile
from freaks_agents.sb3.policy import LeanPolicy
from freaks_env import OptionError

GAMES, REFUSED = 4, object()
SETTINGS = {"n_steps": 16, "batch_size": 32, "n_epochs": 2, "learning_rate": 0.01, "seed": 0}


def games(**options):
    return OneSeatVecEnv("diaper_bird", GAMES, **{"max_turns": 6, "reward_mode": "shaped", **options})


def lean(**settings):
    return LeanPPO(**{"env": games(), **SETTINGS, **settings})


def stock(**settings):
    return MaskablePPO("MlpPolicy", games(), **SETTINGS | settings)


def arguments_of(kind):
    return [name for name in inspect.signature(kind).parameters if not name.startswith("_")]


def learnt(model):
    return model.learn(1).policy.parameters_to_vector().tolist()


# For each argument, a value that must change what is learnt, unless a check of its own follows it.
PPO_ARGUMENTS = {
    "policy": ("MlpPolicy", REFUSED),
    "env": (DummyVecEnv([partial(gymnasium.make, "freaks/diaper_bird-v0")]), REFUSED),
    "learning_rate": (lambda progress: 0.5, None),
    "n_steps": (8, None),
    "batch_size": (None, None),
    "n_epochs": (1, None),
    "gamma": (0.5, None),
    "gae_lambda": (0.5, None),
    "clip_range": (lambda progress: 0.001, None),
    "clip_range_vf": (0.1, REFUSED),
    "normalize_advantage": (False, None),
    "ent_coef": (1, None),
    "vf_coef": (5, None),
    "max_grad_norm": (1e-6, None),
    "rollout_buffer_class": (MaskableRolloutBuffer, REFUSED),
    "rollout_buffer_kwargs": ({"gamma": 1}, REFUSED),
    "target_kl": (0.1, REFUSED),
    "stats_window_size": (2, lambda model: len(model.ep_info_buffer) == 2),
    "tensorboard_log": ("log", lambda model: model.logger.dir.startswith("log")),
    "policy_kwargs": ({"hidden_sizes": [8]}, None),
    "verbose": (1, lambda model: model.logger.output_formats),
    "seed": (np.int64(1), None),
    "device": (torch.device("cpu"), lambda model: model.policy.device.type == "cpu"),
}
POLICY_ARGUMENTS = {
    "net_arch": ([8], REFUSED),
    "activation_fn": (torch.nn.Tanh, REFUSED),
    "ortho_init": (False, REFUSED),
    "features_extractor_class": (FlattenExtractor, REFUSED),
    "features_extractor_kwargs": ({}, REFUSED),
    "share_features_extractor": (False, REFUSED),
    "normalize_images": (False, REFUSED),
    "optimizer_class": (torch.optim.SGD, None),
    "optimizer_kwargs": ({"eps": 1.0}, None),
}


@pytest.mark.parametrize("name", arguments_of(MaskablePPO) + arguments_of(MaskableActorCriticPolicy)[3:])
def test_each_argument_takes_effect_or_is_refused(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    value, check = (PPO_ARGUMENTS | POLICY_ARGUMENTS)[name]
    settings = {name: value} if name in PPO_ARGUMENTS else {"policy_kwargs": {name: value}}
    if check is REFUSED:
        with pytest.raises(OptionError, match="use MaskablePPO"):
            lean(**settings)
    elif check:
        assert check(lean(**settings).learn(1))
    else:
        assert learnt(lean(**settings)) != learnt(lean()) == learnt(lean())


@pytest.mark.parametrize("name", [name for name, (_, check) in PPO_ARGUMENTS.items() if check is REFUSED][2:])
def test_a_refused_setting_cannot_come_in_later(name, tmp_path):
    model, value = lean(), PPO_ARGUMENTS[name][0]
    model.save(tmp_path / "model")
    with pytest.raises(OptionError, match=name):
        LeanPPO.load(tmp_path / "model", **{name: value})
    setattr(model, name, value)
    with pytest.raises(OptionError, match=name):
        model.learn(1)


class Recording(BaseCallback):
    def _on_training_start(self):
        self.steps = []

    def _on_step(self):
        self.steps.append(dict(self.locals))
        return True


def form_of(value):
    return (type(value), value.shape, value.dtype) if hasattr(value, "shape") else None


def test_a_callback_has_the_same_locals_and_the_log_the_same_names():
    ours, theirs = Recording(), Recording()
    models = lean().learn(1, ours), stock().learn(1, theirs)
    for name, value in theirs.steps[0].items():
        assert form_of(ours.steps[0][name]) == form_of(value), name
    keys = [{key for step in each.steps for info in step["infos"] for key in info} for each in (ours, theirs)]
    assert keys[0] == keys[1]
    assert models[0].logger.name_to_value.keys() >= models[1].logger.name_to_value.keys()
    with pytest.raises(AttributeError, match="use MaskablePPO"):
        models[0].rollout_buffer.rewards  # noqa: B018
    with pytest.raises(ValueError, match="read-only"):
        ours.steps[0]["rewards"][0] = 1


def test_a_callbacks_locals_are_the_steps_that_were_played():
    def first_legal(observations, masks):
        return masks.argmax(axis=1)

    callback, replay = Recording(), games(opponent=first_legal, seat=0, seed=0)
    model = lean(env=games(opponent=first_legal, seat=0), learning_rate=0).learn(100, [callback])
    observations = replay.reset()
    for step in callback.steps:
        np.testing.assert_array_equal(step["obs_tensor"], observations)
        np.testing.assert_array_equal(step["action_masks"], replay.action_masks())
        values, log_probs, _ = model.policy.evaluate_actions(
            step["obs_tensor"], torch.tensor(step["actions"]), step["action_masks"]
        )
        torch.testing.assert_close((step["values"], step["log_probs"]), (values, log_probs), atol=1e-4, rtol=0)
        observations, rewards, dones, infos = replay.step(step["actions"])
        np.testing.assert_allclose(step["rewards"], rewards, atol=1e-6)
        for each in (*infos, *step["infos"]):
            each.get("episode", {}).pop("t", None)
        np.testing.assert_equal([step["new_obs"], step["dones"], step["infos"]], [observations, dones, infos])
    assert np.any([step["dones"] for step in callback.steps])


def test_the_librarys_own_callbacks_change_no_run():
    watched = lean().learn(1, CallbackList([StopTrainingOnMaxEpisodes(1000)]))
    assert watched.policy.parameters_to_vector().tolist() == learnt(lean())


def test_both_backends_log_the_same_numbers():
    compiled, hooked = lean(ent_coef=0.1), lean(ent_coef=0.1)
    hooked.policy.register_forward_hook(lambda *_: None)
    logs = [dict(model.learn(1).logger.name_to_value) for model in (compiled, hooked)]
    assert logs[0] == pytest.approx(logs[1], abs=2e-3)
    assert logs[0]["train/clip_fraction"] > 0


@pytest.mark.parametrize("make", [lean, stock])
def test_a_seed_fixes_all_that_a_model_samples(make):
    def samples(model):
        seen = np.zeros((30, *model.observation_space.shape), np.float32)
        drawn = model.predict(seen)[0], model.policy.get_distribution(torch.tensor(seen)).sample()
        return [*(each.tolist() for each in drawn), [model.action_space.sample() for _ in seen]]

    first, other = samples(make()), samples(model := make(seed=1))
    model.set_random_seed(0)
    model.set_random_seed(None)
    assert samples(make()) == first != other
    assert samples(model)[2] == first[2]


@pytest.mark.parametrize("options", [{}, {"tables": [{}, {"num_players": 3}]}])
def test_a_policy_saves_and_loads_by_itself(tmp_path, options):
    policy = lean(env=games(**options), policy_kwargs={"hidden_sizes": [8], "bfloat16": True}).policy
    policy.save(tmp_path / "policy")
    loaded = LeanPolicy.load(tmp_path / "policy", "cpu")
    np.testing.assert_equal(loaded.weights(), policy.weights())
    assert loaded.in_bfloat16


def test_a_model_loads_onto_the_cpu_where_there_is_a_gpu(tmp_path, monkeypatch):
    lean().save(tmp_path / "model")
    monkeypatch.setattr(base_class, "get_device", lambda name: torch.device("cuda" if name == "auto" else name))
    assert LeanPPO.load(tmp_path / "model").device.type == "cpu"


def test_float32_needs_no_autocast(monkeypatch):
    monkeypatch.setattr(torch, "autocast", None)
    assert lean().predict(games().reset())[0].shape == (GAMES,)


CHANGES = {
    "weight_norm": parametrizations.weight_norm,
    "orthogonal": parametrizations.orthogonal,
    "pruning": lambda layer: prune.l1_unstructured(layer, "weight", 0.5),
    "a module's hook": lambda layer: layer.register_forward_hook(lambda *_: None),
    "a gradient's hook": lambda layer: layer.weight.register_hook(lambda gradient: gradient),
    "freezing": lambda layer: layer.requires_grad_(False),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_layer_trains_in_torch_and_exports_what_it_computes(change):
    model = lean()
    policy = model.policy
    assert can_compile(policy)
    CHANGES[change](policy.layers[1])
    policy.optimizer = torch.optim.Adam(policy.parameters())
    assert not can_compile(policy)
    agent, seen, masks = model.learn(1).policy.as_agent(), model.env.observations(), model.env.action_masks()
    chances = policy.get_distribution(torch.tensor(seen), masks).distribution.probs
    np.testing.assert_allclose(agent.policy(model.env), chances.detach(), atol=1e-5)


def test_a_network_of_another_form_trains_and_refuses_to_export():
    model = lean()
    model.policy.layers[0] = torch.nn.Sequential(model.policy.layers[0], torch.nn.Dropout())
    with pytest.raises(OptionError, match="linear layers"):
        model.learn(1).policy.weights()


# The arguments of each method of a VecEnv. Those that ours refuses end with the reason.
VEC_ENV_CALLS = {
    "close": (),
    "env_is_wrapped": (gymnasium.wrappers.TimeLimit, [0, 1]),
    "env_method": ("action_masks",),
    "get_attr": ("render_mode", 1),
    "get_images": ("draws no pictures", REFUSED),
    "getattr_depth_check": ("seed", False),
    "has_attr": ("action_masks",),
    "render": (),
    "reset": (),
    "seed": (3,),
    "set_attr": ("note", 1),
    "set_options": ({"max_turns": 3}, "max_turns", REFUSED),
    "step": (None,),
    "step_async": (None,),
    "step_wait": (),
}


@pytest.mark.filterwarnings("ignore:You tried to call render")
@pytest.mark.parametrize("name", [name for name, _ in inspect.getmembers(VecEnv, inspect.isfunction) if name[0] != "_"])
def test_each_method_of_a_vec_env_answers_in_the_same_form_or_is_refused(name):
    def answer(env):
        env.reset()
        env.step_async(actions := np.argmax(env.env_method("action_masks"), axis=1))
        answer = getattr(env, name)(*(actions if each is None else each for each in arguments))
        return [form_of(each) or type(each) for each in answer] if isinstance(answer, list | tuple) else form_of(answer)

    arguments = VEC_ENV_CALLS[name]
    if REFUSED in arguments:
        with pytest.raises(OptionError, match=arguments[-2]):
            getattr(games(), name)(*arguments[:-2])
    else:
        assert answer(games()) == answer(DummyVecEnv([partial(gymnasium.make, "freaks/diaper_bird-v0")] * GAMES))
