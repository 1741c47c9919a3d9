"""A policy of Creepy Freaks with a prepared mix of set-ups, which no one fixed set-up beats by much."""

from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from freaks_agents.networks.network import PPOAgent, Temperature
from freaks_agents.networks.protocol import Network
from freaks_env import Batch
from freaks_env.core import PLAYING, AnyGame, Floats, Longs
from freaks_env.games.creepy_freaks.actions import COPY_TYPE, PLACE
from freaks_env.games.creepy_freaks.game import CreepyFreaks
from freaks_env.games.creepy_freaks.state import Phase

_LEAST_ODDS = 1e-12  # of a file that the mix never uses
_Mix = dict[Annotated[str, Field(pattern="^[1-8]+$")], Annotated[float, Field(gt=0, le=1)]]


class SetUps(BaseModel):
    """How to set up in a two-player game in which both sides have one team."""

    team: list[str] = Field(min_length=1, max_length=8, description="its figures' names, in order")
    odds: tuple[_Mix, _Mix] = Field(
        description='for each seat, those of each set-up: "1368" gives each figure its file'
    )

    @model_validator(mode="after")
    def _places_the_team(self) -> Self:
        for mix in self.odds:
            if not 0 < len(mix) <= 2000 or any(not len(files) == len(set(files)) == len(self.team) for files in mix):
                raise ValueError("each seat has 1 to 2,000 set-ups, and each gives every figure a file of its own")
        return self


class PreparedAgent(PPOAgent, trusted=True):
    """A `PPOAgent` whose policy for placing is a mix of whole set-ups, wherever that was made for the teams.

    It keeps no memory: each file is drawn from the set-ups that agree with the figures that it has placed.

    Args:
        game: As for `NetworkAgent`, as are `network`, `seed` and `temperature`.
        set_ups: The mix.

    Attributes:
        set_ups: As given.
    """

    def __init__(
        self,
        game: AnyGame,
        network: Network,
        seed: int | None = None,
        *,
        temperature: Temperature = 0.0,
        set_ups: SetUps,
    ) -> None:
        super().__init__(game, network, seed, temperature=temperature)
        self.set_ups = set_ups
        self._files = [np.array([[int(file) - 1 for file in files] for files in mix]) for mix in set_ups.odds]
        self._odds = [np.array(list(mix.values())) for mix in set_ups.odds]

    def _evaluate_in_pieces(self, batch: Batch, rows: Longs) -> Iterator[tuple[Longs, Floats, Floats]]:
        for piece, logits, values in super()._evaluate_in_pieces(batch, rows):
            if len(placing := np.flatnonzero(batch.states["phase"][piece] == Phase.PLACE.value)):
                self._follow_the_mix(batch, piece, placing, logits[:, PLACE:COPY_TYPE])
            yield piece, logits, values

    def _follow_the_mix(self, batch: Batch, rows: Longs, placing: Longs, logits: Floats) -> None:
        game, size, states = batch.game, len(self.set_ups.team), batch.states[rows[placing]]
        if not isinstance(game, CreepyFreaks) or (game.num_players, game.options.team_size) != (2, size):
            return
        kinds = {figure.name: kind for kind, figure in enumerate(game.pack.figures)}
        is_the_team = (states["kind"][:, : 2 * size] == [kinds.get(name, -1) for name in self.set_ups.team] * 2).all(1)
        for seat, (files, odds) in enumerate(zip(self._files, self._odds, strict=True)):
            is_own = is_the_team & (states["decider"] == seat) & (states["status"] == PLAYING)
            squares, at = states["square"][is_own, None, seat * size : (seat + 1) * size], placing[is_own]
            agrees = ((squares < 0) | (game.setup.seen_as[game.setup.edge[seat], squares] == files)).all(axis=2)
            wanted = files.T[states["chosen"][is_own] % size]
            by_file = np.einsum("gs,gsf->gf", agrees * odds, wanted[..., None] == np.arange(logits.shape[1]))
            is_followed = by_file.any(axis=1, keepdims=True) & (logits[at] != -np.inf)
            logits[at] = np.where(is_followed, np.log(by_file.clip(_LEAST_ODDS)), logits[at])
