"""A seed fixes everything, with every agent in every role, whatever was played before."""

import copy
import pickle
import random
from itertools import islice

import gymnasium
import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_agents import Agent, Bot
from freaks_agents.built_ins import BUILT_INS
from freaks_agents.games.creepy_freaks import rivals
from freaks_agents.names import BuiltInName
from freaks_agents.sb3 import LeanPPO, OneSeatVecEnv
from freaks_env.checks import checked_seed
from tests.libraries.seats import ADAPTERS, gymnasium_reset_mask, gymnasium_seed_list, sb3_own_wrapper


class Dicing(Bot):
    def choose(self, decision):
        return self.rng.choice(np.flatnonzero(decision.sample_world().last()[0]["action_mask"]))


class Holding(Agent):
    """Rests on a probe."""

    def reseed(self, seed):
        super().reseed(seed)
        self.probe = freaks_agents.make("probe", self.game, seed=self.rng.integers(2**32))

    def choose(self, batch, rows):
        return self.probe.act(batch, rows)


class LeavingSeedsOut(Agent):
    """Its move rests on every draw that it can make with no seed."""

    def __init__(self, game):
        super().__init__(game)
        self.helpers, self.own = [freaks_agents.make("random", game)], freaks_env.make_batch(game, 8)

    def choose(self, batch, rows):
        self.own.copy_games(batch, [rows[0]] * 8, range(8), seen_by=0)
        drawn = [
            batch.random_actions()[rows],
            batch.determinize(0).game_seeds[rows] % 97,
            self.helpers[0].act(batch, rows),
            freaks_agents.make("random", self.game).act(batch, rows),
            self.own.random_actions().sum() + self.own.game_seeds[0] % 97,
            freaks_env.FreaksEnv.from_batch(batch, int(rows[0]), seen_by=0).batch.game_seeds[0] % 97,
        ]
        legal = map(np.flatnonzero, batch.latest.action_mask[rows])
        return [own[number % len(own)] for own, number in zip(legal, sum(drawn), strict=True)]


def from_global_generators(observations, masks):
    return (masks * (1 + (np.random.random(masks.shape) + random.random()) % 1)).argmax(axis=1)


def cases():
    """Each built-in agent with a game that it plays, at its most random, and resting on a probe if it can."""
    for row in BUILT_INS:
        name = str(BuiltInName(row.family, row.version))
        name += {"temperature": ":1", "budget": ":8"}.get(row.setting and row.setting.name, "")
        if row.rests_on == "victim":
            yield row.build.args[0].game_name, f"{name}@probe"
        else:
            yield "diaper_bird" if row.exists_for(freaks_env.load_game("diaper_bird")) else "creepy_freaks", name
    yield from (("diaper_bird", kind) for kind in (Dicing, Holding, LeavingSeedsOut))


def is_slow(agent):
    return isinstance(agent, str) and freaks_agents.parse_agent(agent).is_slow


every_agent = pytest.mark.parametrize(("game", "agent"), list(cases()))
OPPONENTS = [*cases(), ("diaper_bird", from_global_generators)]
as_opponent = pytest.mark.parametrize(("game", "agent"), OPPONENTS)
# These are other ways to seed an environment that meets every opponent, so they meet one for each source of chance.
OTHER_WAYS = (gymnasium_seed_list, gymnasium_reset_mask, sb3_own_wrapper)
SOURCES = ("random", "probe-v0", Dicing, Holding, LeavingSeedsOut, from_global_generators)


@pytest.fixture(autouse=True)
def _short_practice(monkeypatch):
    for name, value in {"_LESSONS": 1, "_FINALISTS": 2, "_GAMES_PER_ROUND": 8, "_TRIAL_TURNS": 6}.items():
        monkeypatch.setattr(rivals, name, value)


@pytest.mark.parametrize(
    ("adapter", "game", "agent"),
    [(each, *case) for each in ADAPTERS for case in OPPONENTS if each not in OTHER_WAYS or case[1] in SOURCES],
)
def test_an_environments_seed_fixes_its_opponent(adapter, game, agent):
    used, fresh = (adapter(game, opponent=agent, max_turns=12) for _ in range(2))
    plays = [(used, 9), (used, 0), (fresh, 0)]
    _, again, anew = (list(islice(env(seed), 2 if is_slow(agent) else 12)) for env, seed in plays)
    np.testing.assert_equal(again, anew)


@every_agent
def test_a_seed_from_make_or_reseed_fixes_an_agent_in_a_loop_of_ones_own(game, agent):
    def played(player):
        batch.reset(0)
        return [batch.step(player.act(batch)).observation for _ in range(4 if is_slow(agent) else 30)]

    batch = freaks_env.make_batch(game, 4, max_turns=12)
    first = played(player := freaks_agents.make(agent, batch, seed=1))
    player.reseed(1)
    np.testing.assert_equal(played(player), first)
    np.testing.assert_equal(played(freaks_agents.make(agent, batch, seed=1)), first)
    np.testing.assert_equal(played(freaks_agents.make(player, batch, seed=1)), first)


@as_opponent
def test_a_models_seed_fixes_its_training(game, agent):
    env = OneSeatVecEnv(game, 4, agent, max_turns=12)
    np.testing.assert_equal(
        *(LeanPPO(env, n_steps=2 if is_slow(agent) else 12, seed=0).learn(1).policy.weights() for _ in range(2))
    )


@as_opponent
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_copy_in_mid_episode_carries_on_identically(make, game, agent):
    def played(env, info):
        steps = []
        while len(steps) < (1 if is_slow(agent) else 12):
            *outputs, info = env.step(info["action_mask"].argmax(axis=-1))
            steps.append(outputs)
            if outputs[2] is True:
                _, info = env.reset()
        return steps

    env = make(f"freaks/{game}-v0", opponent=agent, max_turns=12)
    *_, terminated, _, info = env.step(env.reset(seed=1)[1]["action_mask"].argmax(axis=-1))
    info = env.reset()[1] if terminated is True else info
    twins, wanted = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))], played(env, info)
    np.testing.assert_equal([played(twin, info) for twin in twins], [wanted] * 2)


def test_what_an_agent_draws_is_new_each_time_and_apart_from_the_real_dice():
    class Noting(Agent):
        def choose(self, batch, rows):
            drawn.append(checked_seed(None))
            return batch.latest.action_mask[rows].argmax(axis=1)

    drawn = []
    for seed in (0, 1):
        (batch := freaks_env.make_batch("diaper_bird", 1)).reset(seed)
        agent = freaks_agents.make(Noting, batch, seed=0)
        for _ in range(3):
            agent.act(batch)
    assert drawn[:3] == drawn[3:]
    assert len({*drawn, checked_seed(None), checked_seed(None)}) == 5


def test_a_probe_still_changes_its_style_from_game_to_game():
    env, games = freaks_env.make("diaper_bird", max_turns=20), set()
    probe = freaks_agents.make("probe", env, seed=0)
    for _ in range(6):
        env.reset(seed=0)
        games.add(int(probe._game_numbers(env.batch)[0]))
    assert games == set(range(6))


def test_seeding_an_opponent_leaves_the_global_generators_as_they_were():
    before = random.getstate(), np.random.get_state()
    list(islice(ADAPTERS[0]("diaper_bird", opponent=from_global_generators)(0), 5))
    np.testing.assert_equal((random.getstate(), np.random.get_state()), before)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_generator_assigned_to_np_random_fixes_the_episodes(make):
    def deals(seed):
        env.np_random = np.random.default_rng(seed)
        return [env.reset()[0].tolist() for _ in range(3)]

    env = make("freaks/diaper_bird-v0")
    assert deals(0) == deals(0) != deals(1)
