"""The batch that a user's agent is handed in place of the real one."""

import hashlib

import numpy as np

from freaks_env import Batch, load_game
from freaks_env.checks import MAX_SEED
from freaks_env.core import Longs


class StandIn(Batch):
    """Shaped like a real batch, but shows each game only as its current player may know it.

    The secrets and the dice to come are redrawn, its seeds replay nothing, and nothing is ever copied back. Rows that
    await no decision hold an unrelated game, or what the same agent was shown there before. This stops accidents. It
    is no sandbox: the agent runs in the process that holds the real batch.

    Attributes:
        real_ids: The real batch's own `game_ids`. Unlike this one's, they are the same on a rerun.
    """

    def __init__(self, real: Batch, observation_kind: str) -> None:
        game = load_game(real.game, observation=observation_kind)
        super().__init__(game, real.num_envs, seed=0, copy=False, auto_reset=False)
        self._shown_ids = np.full(real.num_envs, -1)
        self.reset(game_seeds=np.full(real.num_envs, MAX_SEED))
        self.real_ids = np.zeros(real.num_envs, np.int64)

    @property
    def game_ids(self) -> Longs:
        """An id for each game that has been shown, the same at each of its decisions."""
        return self._shown_ids.copy()

    def show(self, real: Batch, rows: Longs, game_ids: Longs) -> None:
        """Fills these rows with determinizations of the real games, which have these ids."""
        # A one-way hash: reruns and resumed games get the same samples, and no sample says anything of the real seed.
        moment = np.array([real.game_seeds[rows], real.states["turns"][rows], real.states["phase"][rows]])
        seed = int.from_bytes(hashlib.sha256(moment.tobytes()).digest()[:7])
        self._shown_ids[rows] = game_ids
        self.real_ids = (real.real_ids if isinstance(real, StandIn) else real.game_ids).copy()
        rows = np.unique(rows)
        self.copy_games(real, rows, rows, seen_by=real.latest.current_player[rows], seed=seed)
