"""TorchRL: one seat of many games as a natively batched environment. Needs `torchrl`."""

from typing import Any

import numpy as np

from freaks_agents.envs.one_seat import OneSeat, Opponents
from freaks_env import MissingExtraError, OptionError, load_game
from freaks_env.core import AnyGame, Flags, Floats

try:
    import torch
    from tensordict import TensorDict
    from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
    from torchrl.envs import EnvBase
except ImportError as error:
    raise MissingExtraError(f"{error}: run pip install torchrl") from None


class OneSeatTorchEnv(EnvBase):  # type: ignore[misc]
    """Gives "observation" and "action_mask". A cut-off game is paid in full, so it is reported as terminated."""

    def __init__(
        self,
        game: str | AnyGame,
        num_envs: int = 256,
        opponent: Opponents = "random",
        seat: int | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        loaded = load_game(game, **options)
        games = OneSeat(loaded, num_envs, opponent, seat)
        super().__init__(device="cpu", batch_size=[num_envs])
        self.game, self._games = loaded, games
        low, high = (torch.from_numpy(bound).repeat(num_envs, 1) for bound in loaded.layout.bounds())
        self.observation_spec = Composite(
            observation=Bounded(low, high, low.shape),
            action_mask=Binary(shape=(num_envs, loaded.num_actions), dtype=torch.bool),
            shape=self.batch_size,
        )
        self.action_spec = Categorical(loaded.num_actions, self.batch_size)
        self.reward_spec = Unbounded((num_envs, 1))
        self.done_spec = Categorical(2, (num_envs, 1), dtype=torch.bool)
        self._ended = np.zeros(num_envs, np.bool_)  # in the last step; their next games stand ready
        self._set_seed(seed)

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = seed

    def _reset(self, tensordict: TensorDict | None = None, **kwargs: Any) -> TensorDict:
        marked = None if tensordict is None else tensordict.get("_reset", None)
        wanted = np.ones_like(self._ended) if marked is None else marked.numpy().reshape(-1)
        are_ready = self._ended[wanted].all()
        if wanted.all() and (self._next_seed is not None or not are_ready):
            self._games.reset(self._next_seed)
            self._next_seed = None
        elif not are_ready:
            raise OptionError("reset all the games, or only those that have ended; to end games early, set max_turns")
        self._ended[wanted] = False
        return self._sight(self._games.observation, np.zeros_like(self._ended))

    def _step(self, tensordict: TensorDict) -> TensorDict:
        outcome = self._games.step(tensordict["action"].numpy())
        self._ended = outcome.terminated | outcome.truncated
        observation = np.where(self._ended[:, None], self._games.final_observation, self._games.observation)
        return self._sight(observation, self._ended).set("reward", torch.tensor(outcome.rewards[:, None]))

    def _sight(self, observation: Floats, ended: Flags) -> TensorDict:
        mask = torch.tensor(self._games.action_mask != 0)
        self.action_spec.update_mask(mask)  # so that `rand_action` is legal
        done = torch.tensor(ended[:, None])
        fields = {
            "observation": torch.tensor(observation),
            "action_mask": mask,
            "done": done,
            "terminated": done.clone(),
        }
        return TensorDict(fields, self.batch_size)
