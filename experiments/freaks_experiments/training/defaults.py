"""Where a setting that is left out means something other than `TrainConfig`'s own default."""

from typing import Any

from freaks_agents.names import agent_in_old_file
from freaks_agents.networks.encoders import TABLE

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
