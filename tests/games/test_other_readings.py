"""The built-in agents were made under the default readings, and must still play well under the others."""

import numpy as np
import pytest

import freaks_agents
import freaks_env

READINGS = [
    ("creepy_freaks-v0", {"num_players": 4, "knockout_wins": True}),
    ("creature_features-v0", {"nearest": "either_way", "round_limit": 25}),
]


@pytest.mark.parametrize(("agent", "games"), [("heuristic-v0", 60), ("ppo-v0", 60), ("search-v0:8", 20)])
@pytest.mark.parametrize(("game", "options"), READINGS, ids=str)
def test_an_agent_wins_far_more_than_its_share_against_random_players(game, options, agent, games):
    batch = freaks_env.make_batch(game, games, seed=0, auto_reset=False, **options)
    player, step = freaks_agents.make(agent, batch, seed=0), batch.reset()
    while len(rows := np.flatnonzero(step.action_mask.any(axis=1))):
        actions, own = batch.random_actions(), rows[step.current_player[rows] == 0]
        if len(own):
            actions[own] = player.act(batch, own)
        step = batch.step(actions[rows], rows)
    assert batch.states["shares"][:, 0].mean() > 1.5 / batch.num_players
