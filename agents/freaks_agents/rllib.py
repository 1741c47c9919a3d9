"""RLlib: every seat of a game as a multi-agent environment, and a PPO module that honours the masks.

Needs `ray[rllib]` and torch.
"""

from collections.abc import Mapping
from typing import Any

from freaks_env import MissingExtraError, OptionError, make

try:
    import torch
    from ray.rllib.core.columns import Columns
    from ray.rllib.core.rl_module.apis import ValueFunctionAPI
    from ray.rllib.core.rl_module.torch import TorchRLModule
    from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
except ImportError as error:
    raise MissingExtraError(f"{error}: run pip install 'ray[rllib]' gymnasium==1.2.2 torch") from None

_NEVER = -1e9  # a logit; minus infinity would make the entropy NaN

_ALWAYS_GIVEN = ("fcnet_hiddens", "vf_share_layers")  # PPO itself puts the second into every model config


class AllSeatsEnv(PettingZooEnv):  # type: ignore[misc]
    """Every seat of a game as an RLlib multi-agent environment, with agents `player_0` and up.

    A step answers for the agent who decides next, or for all once the game is over. A reward is all that the agent has
    earned since its last decision.

        PPOConfig().environment(AllSeatsEnv, env_config={"game": "diaper_bird"}, disable_env_checking=True)

    Args:
        config: The arguments of `freaks_env.make`: `game`, its options, and perhaps a `render_mode`.
    """

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(make(**config))
        # RLlib lists them from a set, whose order changes from one process to the next.
        self.agents, self.possible_agents = self.env.possible_agents[:], self.env.possible_agents[:]
        self.render_mode, self.metadata = self.env.render_mode, dict(self.env.metadata)

    def render(self) -> Any:
        """The spectator's view, in the form that the config's `render_mode` names."""
        return self.env.render()


class MaskedModule(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    """An `RLModule` for PPO that masks its logits: an actor and a critic on one trunk of ReLU layers.

    Of RLlib's `model_config` it takes `fcnet_hiddens`, the layers' sizes, and refuses a change to the rest:

        config.rl_module(rl_module_spec=RLModuleSpec(MaskedModule), model_config={"fcnet_hiddens": [128, 128]})
    """

    def setup(self) -> None:
        """Builds the layers. RLlib calls this."""
        from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig

        for key, default in vars(DefaultModelConfig()).items():
            if key not in _ALWAYS_GIVEN and self.model_config.get(key, default) not in (default, "relu"):
                raise OptionError(f"MaskedModule is a trunk of ReLU layers, and has no {key}; write your own RLModule")
        (width,) = self.observation_space["observation"].shape
        self.trunk = torch.nn.Sequential()
        for size in self.model_config.get("fcnet_hiddens", (128, 128)):
            self.trunk.extend([torch.nn.Linear(width, size), torch.nn.ReLU()])
            width = size
        self.actor = torch.nn.Linear(width, int(self.action_space.n))
        self.critic = torch.nn.Linear(width, 1)

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, torch.Tensor]:
        logits = self.actor(self.trunk(batch[Columns.OBS]["observation"]))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(batch[Columns.OBS]["action_mask"] == 0, _NEVER)}

    def compute_values(self, batch: dict[str, Any], embeddings: None = None) -> torch.Tensor:
        """The critic's value for each of the batch's observations, of shape `(n,)`."""
        values: torch.Tensor = self.critic(self.trunk(batch[Columns.OBS]["observation"]))
        return values.squeeze(-1)
