"""Creepy Freaks: a rival who has found a way to set up that the victim plays badly against."""

import numpy as np

from freaks_agents.players.rivals import Rival
from freaks_env import Batch
from freaks_env.core import PLAYING, Doubles, Flags, Longs
from freaks_env.games.creepy_freaks.actions import PICK, PLACE
from freaks_env.games.creepy_freaks.state import Phase

_FILES = 8
_LESSONS = 16
_LEARNING_RATE = 24.0
_FINALISTS = 128
_GAMES_PER_ROUND = 2048
_TRIAL_TURNS = 200  # a practice game that lasts longer counts as an even share


class Opener(Rival, trusted=True):
    """Sets up in one fixed way, and then plays as the victim would: "opener@./run".

    Before its first game it practises against the victim, for about 47,000 games. It learns which files suit each
    figure, draws openings from that, and drops the worse half of them after each further round of games.
    """

    game_name = "creepy_freaks"
    # A row for each figure: its liking for each file, and last how soon it is placed. The highest legal one is played.
    _opening: Doubles | None

    def reseed(self, seed: int | None) -> None:
        """It will practise afresh, so that a seed always gives the same opening."""
        super().reseed(seed)
        self._opening = None

    def reseed_draws(self, seed: int) -> None:
        """Practises first, so that its opening follows from its own seed and not from this one."""
        self._practised()
        super().reseed_draws(seed)

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """The rival's action for each of these games, or 0 for one that is over."""
        rows = batch.checked_rows(rows)
        opening = self._practised()
        return self._play(batch, rows, opening[None], np.zeros(len(rows), np.int64), np.ones(len(rows), np.bool_))

    def _practised(self) -> Doubles:
        if self._opening is None:
            self._opening = self._practise()
        return self._opening

    def _play(self, batch: Batch, rows: Longs, openings: Doubles, which: Longs, is_own: Flags) -> Longs:
        actions, phases = self.victim.act(batch, rows), batch.states["phase"][rows]
        picking, placing = is_own & (phases == Phase.PICK_TO_PLACE), is_own & (phases == Phase.PLACE)
        masks, members = batch.latest.action_mask, batch.states["chosen"][rows[placing]] % openings.shape[1]
        actions[picking] = PICK + _best(openings[which[picking], :, _FILES], masks[rows[picking], PICK:] == 1)
        open_files = masks[rows[placing], PLACE : PLACE + _FILES] == 1
        actions[placing] = PLACE + _best(openings[which[placing], members, :_FILES], open_files)
        return actions

    def _practise(self) -> Doubles:
        from scipy.special import softmax

        liking = np.zeros((self.game.num_actions - PICK, _FILES + 1))
        for _ in range(_LESSONS):  # REINFORCE
            openings = liking + self.rng.gumbel(size=(_GAMES_PER_ROUND, *liking.shape))
            shares, chosen = self._shares(openings), np.eye(_FILES)[openings[..., :_FILES].argmax(axis=2)]
            gradient = np.tensordot(shares - shares.mean(), chosen - softmax(liking[:, :_FILES], axis=1), axes=1)
            liking[:, :_FILES] += _LEARNING_RATE * gradient / _GAMES_PER_ROUND
        openings, totals = liking + self.rng.gumbel(size=(_FINALISTS, *liking.shape)), np.zeros(_FINALISTS)
        while len(openings) > 1:
            shares = self._shares(np.repeat(openings, _GAMES_PER_ROUND // len(openings), axis=0))
            totals += shares.reshape(len(openings), -1).sum(axis=1)
            better = np.argsort(-totals, kind="stable")[: len(openings) // 2]
            openings, totals = openings[better], totals[better]
        opening: Doubles = openings[0]
        return opening

    def _shares(self, openings: Doubles) -> Doubles:
        """Plays one new game with each opening, from each seat in turn."""
        batch, every = self._scratch.batch_for(self.game, len(openings)), np.arange(len(openings))
        batch.reset(self._new_seed())
        states, seats, live = batch.states, every % batch.num_players, every
        while len(live):
            is_own = batch.latest.current_player[live] == seats[live]
            batch.step(self._play(batch, live, openings, live, is_own), live)
            live = live[(states["status"][live] == PLAYING) & (states["turns"][live] < _TRIAL_TURNS)]
        return np.where(states["status"][every] == PLAYING, 1 / batch.num_players, states["shares"][every, seats])


RIVALS = {"opener": Opener}


def _best(likings: Doubles, is_legal: Flags) -> Longs:
    best: Longs = np.where(is_legal, likings, -np.inf).argmax(axis=1)
    return best
