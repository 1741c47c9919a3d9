"""RLlib: every seat of a game as a multi-agent environment, and a PPO module that honours the masks.

Needs `ray[rllib]` and torch.
"""

from collections.abc import Mapping
from typing import Any

from freaks_env import MissingExtraError, make

try:
    import torch
    from ray.rllib.core.columns import Columns
    from ray.rllib.core.rl_module.apis import ValueFunctionAPI
    from ray.rllib.core.rl_module.torch import TorchRLModule
    from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
except ImportError as error:
    raise MissingExtraError(f"{error}: run pip install 'ray[rllib]' gymnasium==1.2.2 torch") from None

_NEVER = -1e9  # a logit; minus infinity would make the entropy NaN

ByAgent = dict[str, Any]


class AllSeatsEnv(PettingZooEnv):  # type: ignore[misc]
    """`config` holds `game` and its options. A cut-off game is paid in full, so it is reported as terminated."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(make(**config))

    def step(self, action: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        observations, rewards, terminated, truncated, infos = super().step(action)
        ended = {agent: terminated[agent] or truncated[agent] for agent in terminated}
        return observations, rewards, ended, dict.fromkeys(ended, False), infos


class MaskedModule(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    """An actor and a critic on one trunk, whose layers are `model_config["fcnet_hiddens"]`."""

    def setup(self) -> None:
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
        values: torch.Tensor = self.critic(self.trunk(batch[Columns.OBS]["observation"]))
        return values.squeeze(-1)
