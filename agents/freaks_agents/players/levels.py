"""The `easy` and `medium` players."""

import numpy as np

from freaks_agents.agent import Agent
from freaks_agents.games import find
from freaks_agents.players.scripted import HeuristicAgent, ScriptedAgent, random_script
from freaks_env import Batch
from freaks_env.checks import MAX_SEED
from freaks_env.core import NO_CHOICE, AnyGame, Longs

# For a game with no module of slips. Nothing says which of its mistakes are plausible, so a slip is any legal action.
_RANDOM_SLIP_RATES = {"easy": 0.5, "medium": 0.2}


class LevelAgent(Agent, trusted=True):
    """A strong player who slips at some of its decisions: `freaks_agents.make("easy", env)`, or "medium".

    Args:
        game: Any loaded game.
        seed: Fixes when and how it slips, and the strong player's choices.
        strong: Who decides when it does not slip. It is reseeded.
        level: "easy" or "medium".

    Attributes:
        slip_rate: The chance that it plays as a beginner would, at each decision. It may be changed at any time.
    """

    def __init__(self, game: AnyGame, seed: int | None = None, *, strong: Agent, level: str) -> None:
        self.slip_rate: float = find(game, "slips", "SLIP_RATES", _RANDOM_SLIP_RATES)[level]
        self._heuristic_phases = find(game, "slips", "HEURISTIC_PHASES", ())
        self._strong, self._beginner = strong, ScriptedAgent(game, find(game, "slips", "slip", random_script))
        self._cautious = HeuristicAgent(game) if self._heuristic_phases else strong
        super().__init__(game, seed)

    def reseed(self, seed: int | None) -> None:
        """Reseeds the players that it is made of, too."""
        super().reseed(seed)
        for player in (self._strong, self._beginner, self._cautious):
            player.reseed(int(self.rng.integers(MAX_SEED)))

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """The level's action for each of these games, or 0 for one that is over."""
        rows = batch.checked_rows(rows)
        actions, slips = np.full(len(rows), NO_CHOICE), self.rng.random(len(rows)) < self.slip_rate
        actions[slips] = self._beginner.choose(batch, rows[slips])
        is_cautious = np.isin(batch.states["phase"][rows], self._heuristic_phases)
        for player, is_theirs in ((self._cautious, is_cautious), (self._strong, ~is_cautious)):
            if (asked := is_theirs & (actions == NO_CHOICE)).any():
                actions[asked] = player.act(batch, rows[asked])
        return actions
