"""Plays the game that the argument names, through each interface that needs no extra, and prints a digest of the play.

The digest is the same under any versions of the dependencies.
"""

import hashlib
import sys

import gymnasium
from pettingzoo.test import api_test

import freaks_agents
import freaks_env

(name,) = sys.argv[1:]
for each in freaks_env.list_games():  # their packs and weights were installed
    freaks_agents.make("ppo", each)

env = freaks_env.make(name, render_mode="rgb_array")
api_test(env, num_cycles=50)
env.reset(seed=0)
agents = {"player_0": freaks_agents.make("ppo", env), "player_1": freaks_agents.make("random", env)}
for player in env.agent_iter():
    env.step(agents[player].act(env))
assert env.render().std() > 0

seat = gymnasium.make_vec(f"freaks/{name}-v0", 8)
_, info = seat.reset(seed=0)
for _ in range(200):
    *_, info = seat.step(info["action_mask"].argmax(axis=1))

batch, digest = freaks_env.make_batch(name, 64, seed=0, threads=2), hashlib.sha256()
batch.reset()
for _ in range(1000):
    step = batch.step(batch.random_actions())
    digest.update(step.action_mask.tobytes() + step.rewards.tobytes() + step.observation.tobytes())
print(digest.hexdigest())
