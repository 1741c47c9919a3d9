"""Our Gymnasium environments against what Gymnasium's own do."""

import pickle
from fractions import Fraction

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

import freaks_agents
import freaks_env
from freaks_agents.sb3 import OneSeatVecEnv
from tests import toy

ID = "freaks/creepy_freaks-v0"


def make_vec(num_envs=4, **options):
    return gymnasium.make_vec(ID, num_envs, **{"max_turns": 6, "placement": "random", **options})


def step(envs):
    return envs.step(envs.unwrapped.action_masks().argmax(axis=1))


def step_until_an_end(envs):
    while not np.any((outputs := step(envs))[2:4]):
        pass
    return outputs


def turns_left(envs, observations):
    return observations[:, envs.unwrapped.game.layout["turns_left"].start]


def test_disabled_mode_waits_for_a_reset_mask():
    envs = RecordEpisodeStatistics(make_vec(8, autoreset_mode="Disabled", max_turns=7))
    assert envs.unwrapped.autoreset_mode is envs.metadata["autoreset_mode"] is AutoresetMode.DISABLED
    envs.reset(seed=0)
    last, _, terminated, truncated, infos = step_until_an_end(envs)
    ended = terminated | truncated
    assert 0 < ended.sum() < 8
    assert infos["_episode"].tolist() == ended.tolist()
    with pytest.raises(freaks_env.NotStartedError, match="reset_mask"):
        step(envs)
    observations, _ = envs.reset(options={"reset_mask": ended})
    np.testing.assert_array_equal(observations[~ended], last[~ended])
    assert (turns_left(envs, observations)[ended] > 0.8).all()
    step(envs)


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_a_reset_mask_abandons_only_its_games(mode):
    envs, mask = make_vec(autoreset_mode=mode, max_turns=100), np.array([True, False, False, True])
    envs.reset(seed=0)
    before, ids = step(envs)[0], envs.batch.game_ids.copy()
    after, _ = envs.reset(seed=10, options={"reset_mask": mask})
    np.testing.assert_array_equal(after[~mask], before[~mask])
    assert (envs.batch.game_ids != ids).tolist() == mask.tolist()
    assert envs.batch.game_seeds[mask].tolist() == [10, 13]


def test_a_list_of_seeds_gives_each_game_its_own_and_repeats():
    envs, runs = make_vec(), []
    for _ in range(2):
        first = envs.reset(seed=[5, None, 5, 7])
        assert envs.batch.game_seeds[[0, 2, 3]].tolist() == [5, 5, 7]
        runs.append([first, *(step(envs) for _ in range(12))])
    np.testing.assert_equal(*runs)


@pytest.mark.parametrize("make", [lambda: gymnasium.make(ID), make_vec])
def test_a_seed_may_have_64_bits(make):
    np.testing.assert_equal(make().reset(seed=2**64 - 1), make().reset(seed=2**64 - 1))


@pytest.mark.parametrize(
    "arguments",
    [
        {"seed": [1, 2]},
        {"seed": [1, 2, 3, -4]},
        {"seed": 1.5},
        {"options": {"reset_mask": np.ones(3, bool)}},
        {"options": {"reset_mask": [0, 1, 2, 3]}},
    ],
)
def test_a_bad_reset_changes_nothing(arguments):
    envs = make_vec()
    envs.reset(seed=0)
    ids = envs.batch.game_ids.copy()
    with pytest.raises(freaks_env.OptionError, match=r"seed|reset_mask"):
        envs.reset(**arguments)
    assert envs.batch.game_ids.tolist() == ids.tolist()


def test_infos_have_the_form_of_gymnasiums_own():
    ours = make_vec(autoreset_mode="SameStep", seat=1)
    theirs = make_vec(vectorization_mode="sync", vector_kwargs={"autoreset_mode": "SameStep"}, seat=1)
    ends = []
    for envs in map(DictInfoToList, (ours, theirs)):
        _, infos = envs.reset(seed=0)
        while not any("final_info" in info for info in infos):
            *_, infos = envs.step(np.array([info["action_mask"].argmax() for info in infos]))
        ends.append(next(info for info in infos if "final_info" in info))
    assert ends[0].keys() == ends[1].keys()
    np.testing.assert_equal(ends[0]["final_info"], ends[1]["final_info"])


def test_renders_each_game_as_its_learner_last_saw_it():
    envs = make_vec(render_mode="ansi")
    _, first = envs.reset(seed=0)
    _, _, terminated, truncated, infos = step_until_an_end(envs)
    assert ["Game over" in view for view in envs.render()] == (terminated | truncated).tolist()
    assert infos["seat"].tolist() == first["seat"].tolist()
    pictures = make_vec(2, render_mode="rgb_array")
    pictures.reset(seed=0)
    assert np.stack(pictures.render()).shape[::3] == (2, 3)


@pytest.mark.parametrize(
    ("option", "advice"), [({"render_mode": "human"}, "HumanRendering"), ({"autoreset_mode": "disable"}, "'Disabled'")]
)
def test_a_mode_that_cannot_be_is_refused_with_advice(option, advice):
    with pytest.raises(freaks_env.OptionError, match=advice):
        make_vec(**option)


@pytest.mark.parametrize("make", [lambda: gymnasium.make(ID), lambda: make_vec(max_turns=1000)])
def test_our_agents_play_the_learners_seat(make):
    env = make()
    agent = freaks_agents.make("heuristic", env, seed=0)
    env.reset(seed=0)
    while not np.any((outputs := env.step(agent.act(env)))[2]):
        pass
    assert np.max(outputs[1]) == 1


def test_a_bot_in_the_learners_seat_is_not_asked_between_episodes():
    env, asked = gymnasium.make(ID, max_turns=2, placement="random"), []

    class Counting(freaks_agents.Bot):
        def choose(self, decision):
            asked.append(decision)
            return decision.action_mask.argmax()

    agent, steps = freaks_agents.make(Counting, env), 0
    for seed in (0, None):
        env.reset(seed=seed)
        while (action := agent.act(env)) is not None:
            *_, terminated, truncated, _ = env.step(action)
            steps += 1
        assert terminated or truncated
    assert len(asked) == steps


@pytest.mark.parametrize("make", [make_vec, lambda: OneSeatVecEnv("creepy_freaks", 4)])
def test_an_agent_answers_for_every_game_of_a_vector_environment(make):
    envs = make()
    envs.reset()
    agent = freaks_agents.make("ppo-v1", envs)
    assert agent.act(envs).tolist() == agent.policy(envs).argmax(axis=1).tolist() == agent.act(envs.batch).tolist()
    assert agent.value(envs).shape == (4, 2)


def test_copies_of_a_fresh_environment_draw_their_own_seats_and_started_copies_repeat():
    def seats(env):
        env = pickle.loads(pickle.dumps(env))
        return env.reset()[1]["seat"].tolist()

    envs = make_vec(64)
    assert seats(envs) != seats(envs)
    envs.reset()
    assert seats(envs) == seats(envs)


def test_a_game_registered_after_import_gets_its_id():
    with toy.registered():
        assert gymnasium.make("freaks/boast-v0").unwrapped.game.name == "boast"
        assert gymnasium.make_vec("freaks/boast-v0", 2).game.name == "boast"


@pytest.mark.parametrize("number", [int, float, np.float32, np.float64, np.int64, Fraction])
def test_weights_may_be_numbers_of_any_kind(number):
    def first_steps(number):
        envs = make_vec(16, opponent={"random": number(1), "heuristic": number(3)})
        return envs.reset(seed=0)[0], step(envs)[0]

    np.testing.assert_equal(first_steps(number), first_steps(int))
    tables = [{"weight": number(1)}, {"weight": number(3), "max_turns": 9}]
    assert [table.batch.num_envs for table in OneSeatVecEnv("creepy_freaks", 10, tables=tables).tables] == [3, 7]


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_games_option_is_refused_at_reset(make):
    with pytest.raises(freaks_env.OptionError, match="max_turns"):
        make(ID).reset(options={"max_turns": 3})
