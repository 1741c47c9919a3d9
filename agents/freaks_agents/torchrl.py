"""TorchRL: one seat of many games as a natively batched environment. Needs `torchrl`."""

from typing import Any

import numpy as np

from freaks_agents.envs.one_seat import OneSeat, Opponents
from freaks_env import Batch, MissingExtraError, load_game
from freaks_env.core import AnyGame, Flags

try:
    import torch
    from tensordict import TensorDict
    from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
    from torchrl.envs import EnvBase
except ImportError as error:
    raise MissingExtraError(f"{error}: run pip install torchrl") from None


class _LegalActions(Categorical):  # type: ignore[misc]
    """Its clones share its mask. A `TransformedEnv` samples from a clone, whose own copy would go stale."""

    def clone(self) -> "_LegalActions":
        return type(self)(self.space.n, self.shape, self.device, self.dtype, self.mask)


class OneSeatTorchEnv(EnvBase):  # type: ignore[misc]
    """One seat of many games as a TorchRL environment, with the other seats played by agents.

    Its tensordicts hold "observation", of shape `(num_envs, size)`, and "action_mask", bools of shape
    `(num_envs, num_actions)`, which `rand_action` follows. A game that is judged at `max_turns` is "truncated" as well
    as "terminated". Resets and steps may be partial.

        env = TransformedEnv(OneSeatTorchEnv("diaper_bird", num_envs=64, seed=0), RewardSum())
        rollout = env.rollout(100, break_when_any_done=False)

    Args:
        game: A game's name, or a loaded game.
        num_envs: How many games to play at once; the batch size.
        opponent: Any agent, or a mapping of agents to the weights by which each other seat is drawn for each game.
        seat: The learner's seat. By default it is drawn for each game.
        seed: As for `set_seed`. It takes effect at the next reset of all the games.
        **options: The game's options, such as `num_players`.

    Attributes:
        game: The loaded game.
        resetting: Bools of shape `(num_envs,)`: the games whose episode has ended, and whose next has not been shown.
    """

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
        self._mask = torch.ones(num_envs, loaded.num_actions, dtype=torch.bool)
        self.action_spec = _LegalActions(loaded.num_actions, self.batch_size, mask=self._mask)
        self.reward_spec = Unbounded((num_envs, 1))
        flag = Categorical(2, (num_envs, 1), dtype=torch.bool)
        self.full_done_spec = Composite(
            {key: flag.clone() for key in ("done", "terminated", "truncated")}, shape=self.batch_size
        )
        self._is_started = False
        self.resetting = np.zeros(num_envs, np.bool_)
        self._truncated = self.resetting.copy()
        self._set_seed(seed)

    @property
    def batch(self) -> Batch:
        """The games, each standing at the learner's decision. `agent.act(env)` reads it; never step it."""
        return self._games.batch

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = seed

    def _reset(self, tensordict: TensorDict | None = None, **kwargs: Any) -> TensorDict:
        self.game.check_reset_options(kwargs)
        wanted = self._marked(tensordict, "_reset")
        in_progress = wanted & ~self.resetting
        if not self._is_started or (wanted.all() and (self._next_seed is not None or in_progress.any())):
            self._games.reset(self._next_seed)
            self._next_seed, self._is_started = None, True
        elif in_progress.any():
            self._games.restart(np.flatnonzero(in_progress))
        self.resetting[wanted] = False
        return self._outputs()

    def _step(self, tensordict: TensorDict) -> TensorDict:
        stepped = self._marked(tensordict, "_step")
        outcome = self._games.step(tensordict["action"].cpu().numpy()[stepped], np.flatnonzero(stepped))
        self.resetting = np.where(stepped, outcome.terminated, self.resetting)
        self._truncated = np.where(stepped, outcome.truncated, self._truncated)
        return self._outputs().set("reward", torch.tensor(outcome.rewards[:, None], device=self.device))

    def _marked(self, tensordict: TensorDict | None, key: str) -> Flags:
        """The games that a partial reset or step names: all of them, if it is not partial."""
        marks = None if tensordict is None else tensordict.get(key, None)
        flags: Flags = np.ones_like(self.resetting) if marks is None else marks.cpu().numpy().reshape(-1)
        return flags

    def _outputs(self) -> TensorDict:
        ended = self.resetting[:, None]
        fields = {
            "observation": np.where(ended, self._games.final_observation, self._games.observation),
            "action_mask": self._games.action_mask != 0,
            "done": ended.copy(),
            "terminated": ended.copy(),
            "truncated": ended & self._truncated[:, None],
        }
        outputs = TensorDict(fields, self.batch_size, device=self.device)
        self.action_spec.update_mask(self._mask.copy_(outputs["action_mask"]))
        return outputs
