"""Agents and shortcuts for the tests of evaluation, tournaments and sweeps."""

import csv
import itertools
import sys

import numpy as np

import freaks_env
from examples.boast.game import BELIEVE, BOAST, DOUBT
from freaks_agents.networks.architecture import Architecture, weight_shapes
from freaks_agents.networks.compiled_mlp import CompiledMLP
from freaks_agents.networks.network import PPOAgent
from freaks_agents.networks.saved import save_agent
from freaks_experiments.cli import main
from freaks_experiments.tournament import TournamentConfig

TINY_TRAINING = {"num_envs": 32, "rollout_steps": 8, "batch_size": 128, "hidden_sizes": [8], "threads": 1}
TINY_TRAINING |= {"steps": 512, "checkpoints": 2, "eval_games": 20, "precision": "float32"}
_calls = itertools.count()


def bot(function):
    return f"{function.__name__}={function.__module__}:{function.__name__}"


def noisy(observations, masks):
    return (np.random.random(masks.shape) * masks + masks).argmax(axis=1)


def trusting(observations, masks):
    return np.where(masks[:, BOAST], BOAST, BELIEVE)


def doubting(observations, masks):
    return np.where(masks[:, BOAST], BOAST, DOUBT)


def broken(observations, masks):
    raise KeyError("<script>alert(1)</script>")


def quitting(observations, masks):
    sys.exit(3)


def illegal(observations, masks):
    return masks.argmin(axis=1)


def out_of_range(observations, masks):
    return np.full(len(masks), 2**40)


def misshapen(observations, masks):
    return masks * 0.5


def panicking(observations, masks):
    """Fails when it is down to its last two coins."""
    if (observations[:, 0] < 0.2).any():
        raise RuntimeError("nearly out")
    return doubting(observations, masks)


def hiccuping(observations, masks):
    if next(_calls) % 200 == 5:
        raise TimeoutError
    return doubting(observations, masks)


def tournament(*agents, game="boast", options=None, **settings):
    contests = [{"game": game, "options": options or {}}]
    return TournamentConfig.model_validate({"contests": contests, "agents": agents, "games": 60, **settings})


def untrained_agent(folder, game, seed=0):
    loaded, rng = freaks_env.load_game(game), np.random.default_rng(seed)
    weights = {name: rng.normal(size=shape).astype(np.float32) for name, shape in weight_shapes(loaded, [4]).items()}
    save_agent(folder, PPOAgent(loaded, CompiledMLP(loaded, weights, Architecture("table", (4,)))), {})
    return str(folder)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def run_command(capsys, *arguments):
    """The exit status and what was printed."""
    try:
        main([str(each) for each in arguments])
    except SystemExit as exit_:
        return exit_.code, *capsys.readouterr()
    raise AssertionError("the command returned without a status")
