"""The `easy` and `medium` players."""

import numpy as np

from freaks_agents.agent import Agent
from freaks_agents.games import find
from freaks_agents.networks.standings import standings
from freaks_agents.players.foresight import Foresight
from freaks_agents.players.judge import Judge, can_judge
from freaks_agents.players.scripted import HeuristicAgent, ScriptedAgent, random_script
from freaks_env import Batch
from freaks_env.checks import MAX_SEED
from freaks_env.core import NO_CHOICE, AnyGame, Doubles, Longs

# For a game with no module of slips. Nothing says which of its mistakes are plausible, so a slip is any legal action.
_RANDOM_SLIP_RATES = {"easy": 0.5, "medium": 0.2}
_WORST_SLIP = 0.2  # of the win, as the strong player judges it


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
        return self._fill_in(batch, rows, actions)

    def _fill_in(self, batch: Batch, rows: Longs, actions: Longs) -> Longs:
        """Plays well wherever there is `NO_CHOICE`."""
        is_cautious = np.isin(batch.states["phase"][rows], self._heuristic_phases)
        for player, is_theirs in ((self._cautious, is_cautious), (self._strong, ~is_cautious)):
            if (asked := is_theirs & (actions == NO_CHOICE)).any():
                actions[asked] = player.act(batch, rows[asked])
        return actions


class AlertLevelAgent(LevelAgent, trusted=True):
    """Version 1 of the levels. It takes any sure win in its turn, and no slip of its throws much of the game away.

    The arguments and attributes are those of `LevelAgent`.
    """

    def __init__(self, game: AnyGame, seed: int | None = None, *, strong: Agent, level: str) -> None:
        super().__init__(game, seed, strong=strong, level=level)
        self.slip_rate = find(game, "slips", "ALERT_SLIP_RATES", {}).get(level, self.slip_rate)
        self._foresight = Foresight(find(game, "slips", "FORESIGHT", 1))
        self._shares = Judge(strong).value if can_judge(strong) else standings

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """The level's action for each of these games, or 0 for one that is over."""
        rows = batch.checked_rows(rows)
        slips = self._beginner.choose(batch, rows)  # first, since it refuses a batch of another game
        actions = self._foresight.sure_wins(batch, rows, self.rng)
        is_slipping = (self.rng.random(len(rows)) < self.slip_rate) & (actions == NO_CHOICE) & (slips != NO_CHOICE)
        actions, seed = self._fill_in(batch, rows, actions), int(self.rng.integers(MAX_SEED))
        if len(at := np.flatnonzero(is_slipping & (slips != actions))):
            sound, slipped = (self._share_after(batch, rows[at], each[at], seed) for each in (actions, slips))
            actions[at] = np.where(sound - slipped < np.minimum(_WORST_SLIP, sound), slips[at], actions[at])
        return actions

    def _share_after(self, batch: Batch, rows: Longs, actions: Longs, seed: int) -> Doubles:
        worlds, places = self._foresight.play(batch, rows, actions[:, None], seed)[0], np.arange(len(rows))
        return self._shares(worlds, places)[places, batch.latest.current_player[rows]]
