"""How each adapter reports a game that was judged at `max_turns`, and an episode that a wrapper ended."""

from itertools import islice

import gymnasium
import numpy as np
import pytest
from pettingzoo.utils.conversions import turn_based_aec_to_parallel
from pettingzoo.utils.wrappers import OrderEnforcingWrapper, TerminateIllegalWrapper

import freaks_agents
import freaks_env
from freaks_env.wrappers import MaskInInfo
from tests.libraries import seats

GAME, ID = "diaper_bird", "freaks/diaper_bird-v0"


def ends_of(steps):
    flags = np.concatenate([np.stack(step[2:], axis=1) for step in islice(steps, 30)])
    return set(map(tuple, flags[flags.any(axis=1)].tolist()))


def all_seats(wrap):
    env = wrap(freaks_env.make(GAME, max_turns=4))
    env.reset(seed=0)
    agent = freaks_agents.make("random", env, seed=0)
    while (action := agent.act(env)) is not None:
        env.step(action)
    return {(env.terminations[name], env.truncations[name]) for name in env.possible_agents}


def parallel():
    env = turn_based_aec_to_parallel(freaks_env.make(GAME, max_turns=4))
    env.reset(seed=0)
    agent = freaks_agents.make("random", env, seed=0)
    while (action := agent.act(env)) is not None:
        _, _, terminated, truncated, _ = env.step(dict.fromkeys(env.agents, action))
    return set(zip(terminated.values(), truncated.values(), strict=True))


def rllib():
    pytest.importorskip("lz4", reason="needs ray[rllib]")  # and not by importing Ray, which fixes its network settings
    from freaks_agents.rllib import AllSeatsEnv

    env, terminated = AllSeatsEnv({"game": GAME, "max_turns": 4}), {"__all__": False}
    seen, _ = env.reset(seed=0)
    while not terminated["__all__"]:
        seen, _, terminated, truncated, _ = env.step({name: own["action_mask"].argmax() for name, own in seen.items()})
    return set(zip(terminated.values(), truncated.values(), strict=True))


def open_spiel():
    rl_environment = pytest.importorskip("open_spiel.python.rl_environment")
    pytest.importorskip("freaks_env.open_spiel")
    env = rl_environment.Environment(f"freaks_{GAME}", max_turns=4)
    step = env.reset()
    while not step.last():
        step = env.step(step.observations["legal_actions"][step.current_player()][:1])
    return {(step.discounts == [0, 0], bool(env.get_state.batch.latest.truncated[0]))}


ENDS = {each.__name__: lambda each=each: ends_of(each(GAME, max_turns=4)(0)) for each in seats.ADAPTERS}
ENDS |= {"MaskInInfo": lambda: all_seats(MaskInInfo), "parallel": parallel, "rllib": rllib, "open_spiel": open_spiel}


@pytest.mark.parametrize("adapter", ENDS)
def test_a_game_judged_at_max_turns_is_terminated_and_truncated(adapter):
    assert ENDS[adapter]() == {(True, True)}


@pytest.mark.parametrize("adapter", [seats.gymnasium_single, seats.gymnasium_vector, seats.sb3_own_wrapper])
def test_a_time_limit_only_truncates(adapter):
    assert ends_of(adapter(GAME, max_episode_steps=3)(0)) == {(False, True)}


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("limit", [1, 3, 4, 5])
def test_a_vector_time_limit_ends_an_episode_as_gymnasiums_own_does(mode, limit):
    def first_legal(observations, masks):
        return masks.argmax(axis=1)

    settings, ends = {"max_episode_steps": limit, "max_turns": 4, "seat": 0, "opponent": first_legal}, []
    for how in ({"autoreset_mode": mode}, {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}):
        envs, flags = gymnasium.make_vec(ID, 1, **settings, **how), [False]
        _, infos = envs.reset(seed=[7]) if "autoreset_mode" in how else envs.reset(seed=0)
        if "autoreset_mode" not in how:  # the same deal, whose seed a single environment draws from its own
            games = envs.envs[0].unwrapped._games
            games.restart([0], [7])
            infos = {"action_mask": games.action_mask}
        while not np.any(flags):
            observations, rewards, *flags, infos = envs.step(infos["action_mask"].argmax(axis=1))
        last = infos.get("final_obs", observations)[0], infos.get("final_info", infos)["action_mask"] * ~flags[0]
        ends.append((*last, rewards, flags))
    np.testing.assert_equal(*ends)


@pytest.mark.parametrize("inner", [lambda env: env, MaskInInfo, OrderEnforcingWrapper])
@pytest.mark.parametrize("outer", [lambda env: env, OrderEnforcingWrapper])
def test_an_agent_passes_once_a_wrapper_has_ended_the_game(inner, outer):
    env = outer(TerminateIllegalWrapper(inner(freaks_env.make(GAME)), -1))
    env.reset(seed=0)
    agent = freaks_agents.make("random", env)
    env.step(env.unwrapped.batch.latest.action_mask[0].argmin())
    for _ in env.agent_iter():
        assert agent.act(env) is None
        env.step(None)
        assert list(env.infos) == env.agents
    assert agent.act(env) is None
    env.reset()
    assert agent.act(env) is not None


def test_an_agent_passes_at_a_time_limit():
    env, steps = gymnasium.make(ID, max_episode_steps=3), 0
    env.reset(seed=0)
    agent = freaks_agents.make("random", env)
    while (action := agent.act(env)) is not None:
        env.step(action)
        steps += 1
    assert steps == 3
