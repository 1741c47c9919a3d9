"""Held-out rivals: players who study one victim and attack a weakness of it. Score against them, and never train.

Each plays exactly as its victim does but for one trick, so all that it gains over an even share is owed to that trick.
They share no code with the probes or the heuristics.
"""

from typing import ClassVar

from freaks_agents.agent import Agent
from freaks_agents.errors import AgentError
from freaks_agents.players.scratch import Scratch
from freaks_env.checks import MAX_SEED
from freaks_env.core import AnyGame


class Rival(Agent):
    """A copy of a victim, with one trick to beat it. A subclass writes `choose`.

    Args:
        game: The game named by `game_name`, with any options.
        seed: Fixes its choices and its victim's.
        victim: The agent to study, which is asked about positions that never happen. It must have no memory.

    Attributes:
        game_name: The game that the trick is for.
        victim: That agent.
    """

    game_name: ClassVar[str]

    def __init__(self, game: AnyGame, seed: int | None = None, *, victim: Agent) -> None:
        if game.name != self.game_name:
            raise AgentError(f"this rival plays only {self.game_name}, not {game.name}")
        if victim.has_memory:
            raise AgentError("a rival cannot study an agent with memory, such as a Bot: it asks about unplayed games")
        self.victim = victim
        super().__init__(game, seed)

    @property
    def runs_users_code(self) -> bool:
        """Whether it or its victim does."""
        return super().runs_users_code or self.victim.runs_users_code

    def reseed(self, seed: int | None) -> None:
        """Reseeds its copy of the victim too."""
        super().reseed(seed)
        self._scratch = Scratch(self.victim.observation_kind)  # a victim may go by how many games a batch has held
        self.victim.reseed(self._new_seed())

    def reseed_draws(self, seed: int) -> None:
        """Keeps what it has found out or is building, as does its victim."""
        super().reseed(seed)
        self._scratch = Scratch(self.victim.observation_kind)
        self.victim.reseed_draws(self._new_seed())

    def _new_seed(self) -> int:
        return int(self.rng.integers(MAX_SEED))
