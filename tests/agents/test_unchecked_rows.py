"""`choose` is public, and compiled code checks nothing: no vector of rows may reach it as it was given."""

import numpy as np
import pytest

import freaks_agents
import freaks_env

GAME = "creepy_freaks"
AGENTS = ["random", "heuristic-v0", "search-v0:4", "ppo-v0", "ppo", "probe", "expert:8"]


@pytest.fixture(scope="module")
def batch():
    batch = freaks_env.make_batch(GAME, 12, seed=0)
    batch.reset()
    for _ in range(40):
        batch.step(batch.random_actions())
    return batch


@pytest.mark.parametrize("name", AGENTS)
def test_rows_may_be_any_view_of_any_integers(batch, name):
    every = np.arange(batch.num_envs)
    for rows in (every[::2], every[::-1], every.astype(np.int16)[1::3]):
        actions = freaks_agents.make(name, batch, seed=0).choose(batch, rows)
        plain = freaks_agents.make(name, batch, seed=0).choose(batch, np.array(rows, np.int64))
        assert actions.tolist() == plain.tolist()
        assert batch.latest.action_mask[rows, actions].all()


@pytest.mark.parametrize("name", AGENTS)
def test_rows_outside_the_batch_are_refused(batch, name):
    for rows in ([batch.num_envs], [-(10**9)], [0.5]):
        with pytest.raises(freaks_env.OptionError, match="rows"):
            freaks_agents.make(name, batch).choose(batch, np.array(rows))
