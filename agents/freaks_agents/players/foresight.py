"""What anyone at the table would see: where a few actions lead at once, by what the deciding seat knows."""

import numpy as np

from freaks_agents.players.scratch import Scratch
from freaks_env import Batch
from freaks_env.checks import MAX_SEED
from freaks_env.core import NO_CHOICE, PLAYING, Flags, Longs

_WORLDS = 24  # in all of which a line must win, to count as sure
_GAMES_AT_ONCE = 128  # a game may have hundreds of lines


class Foresight:
    """Tries *lines*, which are runs of one seat's actions within its turn, in sampled worlds.

    Args:
        depth: The most actions in a line.
    """

    def __init__(self, depth: int) -> None:
        self._depth, self._scratch = depth, Scratch("none")

    def sure_wins(self, batch: Batch, rows: Longs, rng: np.random.Generator) -> Longs:
        """For each game, the first action of the shortest line that wins whatever is drawn; or `NO_CHOICE`."""
        actions, seed = np.full(len(rows), NO_CHOICE), int(rng.integers(MAX_SEED))
        for start in range(0, len(rows), _GAMES_AT_ONCE):
            part = slice(start, start + _GAMES_AT_ONCE)
            self._find_wins(batch, rows[part], actions[part], seed)
        return actions

    def _find_wins(self, batch: Batch, rows: Longs, actions: Longs, seed: int) -> None:
        origins = np.flatnonzero(batch.states["status"][rows] == PLAYING)
        lines, masks = np.zeros((len(origins), 0), np.int64), batch.latest.action_mask[rows[origins]]
        for _ in range(self._depth):
            parents, additions = masks.nonzero()
            if not len(parents):
                return
            origins, lines = origins[parents], np.column_stack([lines[parents], additions])
            worlds, wins, goes_on = self.play(batch, rows[origins], lines, seed)
            masks = worlds.latest.action_mask[: len(lines)] * goes_on[:, None]
            if len(won := np.flatnonzero(wins)):
                again = won.repeat(_WORLDS)
                sure = won[self.play(batch, rows[origins[again]], lines[again], seed)[1].reshape(-1, _WORLDS).all(1)]
                actions[origins[sure]] = lines[sure, 0]
                masks[actions[origins] != NO_CHOICE] = 0

    def play(self, batch: Batch, rows: Longs, lines: Longs, seed: int) -> tuple[Batch, Flags, Flags]:
        """Plays a line in a sampled world of each of these games, for as long as it is legal and the turn lasts.

        Returns:
            A batch whose first games are those worlds; where the seat has won alone; and where its turn goes on.
        """
        worlds, places = self._scratch.batch_for(batch.game, len(rows)), np.arange(len(rows))
        seats, states, goes_on = batch.latest.current_player[rows], worlds.states[: len(rows)], places >= 0
        worlds.copy_games(batch, rows, places, seen_by=seats, seed=seed)
        for actions in lines.T:
            goes_on &= worlds.latest.action_mask[places, actions] != 0
            worlds.step(actions[goes_on], places[goes_on])
            goes_on &= (states["status"] == PLAYING) & (states["decider"] == seats)
            goes_on &= states["turns"] == batch.states["turns"][rows]
        return worlds, (states["status"] != PLAYING) & (states["shares"][places, seats] == 1), goes_on
