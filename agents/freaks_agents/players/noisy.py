"""Rungs between the random player and the heuristic, for rating agents that are still learning."""

from freaks_agents.agent import Agent
from freaks_agents.players.scripted import HeuristicAgent, RandomAgent
from freaks_env import Batch
from freaks_env.checks import MAX_SEED, whole_number
from freaks_env.core import AnyGame, Longs


class NoisyAgent(Agent, trusted=True):
    """The heuristic, but for some decisions at random: `freaks_agents.make("noisy:30", env)`.

    Args:
        game: A loaded game that has a heuristic.
        seed: Fixes its choices.
        percent: How many of a hundred decisions it makes at random.
    """

    def __init__(self, game: AnyGame, seed: int | None = None, *, percent: int = 50) -> None:
        self._chance = whole_number("noisy's percentage", percent, 0, 100) / 100
        self._heuristic, self._random = HeuristicAgent(game), RandomAgent(game)
        super().__init__(game, seed)

    def reseed(self, seed: int | None) -> None:
        """Reseeds the two players that it is made of, too."""
        super().reseed(seed)
        for player in (self._heuristic, self._random):
            player.reseed(int(self.rng.integers(MAX_SEED)))

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """Its action for each of these games, or 0 for one that is over."""
        rows = batch.checked_rows(rows)
        actions, is_random = self._heuristic.choose(batch, rows), self.rng.random(len(rows)) < self._chance
        actions[is_random] = self._random.choose(batch, rows[is_random])
        return actions
