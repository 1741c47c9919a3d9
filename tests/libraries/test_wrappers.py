"""`MaskInInfo` under the real SuperSuit and PettingZoo wrappers, and PettingZoo's Parallel conversion."""

import copy
import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test
from pettingzoo.utils import wrappers
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

import freaks_env
from freaks_env.wrappers import MaskInInfo

supersuit = pytest.importorskip("supersuit")


def make(**options):
    return freaks_env.make("creepy_freaks", max_turns=6, **options)


def play_out(env):
    """Plays a game by the masks in `info`, and returns what the agents observed. An illegal action would raise."""
    env.reset(seed=0)
    seen = []
    for agent in env.agent_iter():
        observation, _, terminated, truncated, info = env.last()
        assert observation in env.observation_space(agent)
        seen.append(copy.deepcopy(observation))  # SuperSuit's frame stack reuses its array
        env.step(None if terminated or truncated else info["action_mask"].argmax())
    return seen


@pytest.mark.filterwarnings("ignore::UserWarning")  # api_test's advice on style
@pytest.mark.parametrize("parts", [None, "board"])
def test_passes_pettingzoos_api_test(parts):
    api_test(MaskInInfo(make(), parts), num_cycles=30)


def test_every_agent_gets_what_the_plain_environment_gives():
    plain, env = make(num_players=4), MaskInInfo(make(num_players=4))
    plain.reset(seed=1)
    env.reset(seed=1)
    for _ in plain.agent_iter():
        assert list(env.infos) == plain.agents
        for agent in plain.agents:
            np.testing.assert_equal({"observation": env.observe(agent), **env.infos[agent]}, plain.observe(agent))
        mask = env.last()[4]["action_mask"]
        for each in plain, env:
            each.step(mask.argmax() if mask.any() else None)


def test_parts_come_in_their_own_shapes():
    layout = make().observation_layout
    expected = [layout.split(flat) for flat in play_out(MaskInInfo(make()))]
    np.testing.assert_equal(play_out(MaskInInfo(make(), layout)), expected)
    np.testing.assert_equal(play_out(MaskInInfo(make(), "board")), [each["board"] for each in expected])
    assert list(play_out(MaskInInfo(make(), ["board"]))[0]) == ["board"]


def test_refuses_an_unknown_part_and_an_environment_with_no_mask():
    with pytest.raises(freaks_env.OptionError, match="did you mean 'board'"):
        MaskInInfo(make(), ["bord"])
    with pytest.raises(freaks_env.OptionError, match="put other wrappers around it"):
        MaskInInfo(MaskInInfo(make()))


def test_wraps_and_copies_a_game_in_progress():
    plain = make()
    plain.reset(seed=0)
    env = MaskInInfo(plain)
    for twin in copy.deepcopy(env), pickle.loads(pickle.dumps(env)):
        np.testing.assert_equal(twin.last(), env.last())
        twin.step(twin.last()[4]["action_mask"].argmax())
    assert plain.actions == []


SUPERSUIT = {
    "frame_stack_v1": [3],
    "dtype_v0": [np.float64],
    "normalize_obs_v0": [-1.0, 1.0],
    "delay_observations_v0": [1],
    "max_observation_v0": [2],
    "pad_observations_v0": [],
    "flatten_v0": [],
}
PETTINGZOO = {
    "FrameStackV3": [3],
    "DtypeObservationV1": [np.float64],
    "RescaleObservationV1": [-1.0, 1.0],
    "AgentIndicatorV1": [],
    "DelayObservationV1": [1],
    "MaxObservationV1": [2],
    "PadObservationsV1": [],
    "FlattenObservationV1": [],
}


@pytest.mark.parametrize("name", [*SUPERSUIT, *PETTINGZOO])
def test_an_observation_wrapper_plays_a_whole_game(name):
    if name in PETTINGZOO and not hasattr(wrappers, name):
        pytest.skip("this PettingZoo leaves observation wrappers to SuperSuit")
    wrap = getattr(supersuit if name in SUPERSUIT else wrappers, name)
    seen = play_out(wrap(MaskInInfo(make()), *(SUPERSUIT | PETTINGZOO)[name]))
    assert len(seen) == len(play_out(MaskInInfo(make())))


def test_supersuits_agent_indicator_follows_equal_bounds():
    seen = play_out(supersuit.agent_indicator_v0(supersuit.normalize_obs_v0(MaskInInfo(make()))))
    assert {tuple(each[-2:]) for each in seen} == {(0, 1), (1, 0)}


def test_a_frame_stack_holds_the_agents_own_last_observations():
    plain, stacked = play_out(MaskInInfo(make())), play_out(supersuit.frame_stack_v1(MaskInInfo(make()), 2))
    np.testing.assert_array_equal([each[-len(plain[0]) :] for each in stacked], plain)


def test_the_parallel_conversion_plays_the_same_game():
    plain, parallel = make(num_players=4), turn_based_aec_to_parallel(make(num_players=4))
    plain.reset(seed=2)
    observations, _ = parallel.reset(seed=2)
    while parallel.agents:
        np.testing.assert_equal(observations, {agent: plain.observe(agent) for agent in plain.agents})
        actions = {agent: seen["action_mask"].argmax() for agent, seen in observations.items()}
        plain.step(actions[plain.agent_selection])
        observations, rewards, *_ = parallel.step(actions)
        assert rewards == plain.rewards
    assert all(plain.truncations.values())


def test_the_parallel_conversion_passes_pettingzoos_test_and_keeps_masks_in_info():
    parallel_api_test(turn_based_aec_to_parallel(make()), num_cycles=50)
    parallel = turn_based_aec_to_parallel(MaskInInfo(make()))
    _, infos = parallel.reset(seed=0)
    while parallel.agents:
        assert sum(info["action_mask"].any() for info in infos.values()) == 1
        *_, infos = parallel.step({agent: info["action_mask"].argmax() for agent, info in infos.items()})
