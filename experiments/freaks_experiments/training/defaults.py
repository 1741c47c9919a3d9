"""Where a setting that is left out means something other than `TrainConfig`'s own default."""

from collections.abc import Mapping
from typing import Any

from freaks_agents.names import agent_in_old_file
from freaks_agents.networks.encoders import SHARED, TABLE
from freaks_env.core import key_of
from freaks_env.registry import game_class

MLP_KINDS = ("auto", TABLE, SHARED)

# Of the game's options. These change no game's expected result, and make it easier to learn.
TRAINING_OPTIONS: dict[str, Any] = {"reward_mode": "shaped", "magic_card": False}

# A step of td costs as much as dozens of PPO's.
BY_ALGORITHM: dict[str, dict[str, Any]] = {
    "ppo": {},
    "td": {
        "steps": 1_000_000,
        "num_envs": 512,
        "rollout_steps": 8,
        "batch_size": 256,
        "learning_rate": 3e-3,
        "gamma": 0.99,
        "gae_lambda": 0.6,
        "eval_games": 200,
    },
}

# Luck hides less of a move's worth in Creepy Freaks than in the other games, so it pays to learn more from each sample.
_BY_GAME: dict[str, dict[str, Any]] = {
    "creepy_freaks": {
        "steps": 6_000_000,
        "rollout_steps": 16,
        "epochs": 2,
        "learning_rate": 4e-3,
        "entropy": 0.025,
        "value_weight": 2.0,
    },
}

# In a file of an earlier `format_version`.
BY_VERSION: dict[int, dict[str, Any]] = {
    2: {"threads": 2},
    1: {
        "threads": 2,
        "agent_versions": {family: agent_in_old_file(family) for family in ("heuristic", "search", "ppo")},
        "network": TABLE,
        "steps": 2_000_000,
        "opponents": {"random": 0.3, "heuristic": 0.4, "self": 0.3},
        "hidden_sizes": (128, 128),
        "epochs": 2,
        "learning_rate": 1e-3,
        "entropy": 0.02,
        "final_entropy": 0.005,
        "gae_lambda": 0.9,
        "value_weight": 1.0,
    },
}


def game_defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A game's own defaults. They are tuned for PPO with our MLP from new weights, so any other run has none."""
    is_ppo = key_of(str(settings.get("algorithm", "ppo"))) == "ppo"
    is_ours = key_of(str(settings.get("network", "auto"))) in MLP_KINDS
    if not is_ppo or not is_ours or settings.get("init") is not None or not isinstance(settings.get("game"), str):
        return {}
    return _BY_GAME.get(game_class(settings["game"]).name, {})
