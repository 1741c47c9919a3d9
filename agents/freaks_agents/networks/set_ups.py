"""A policy of Creepy Freaks with a prepared mix of set-ups, which no one fixed set-up beats by much."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from freaks_agents.networks.network import PPOAgent, Temperature
from freaks_agents.networks.protocol import Network
from freaks_env import Batch
from freaks_env.core import PLAYING, AnyGame, Doubles, Floats, Kernel, Longs, Records, inline_rule
from freaks_env.games.creepy_freaks.actions import COPY_TYPE, PLACE
from freaks_env.games.creepy_freaks.game import CreepyFreaks
from freaks_env.games.creepy_freaks.state import Phase, Setup, State

_LEAST_ODDS = 1e-12  # of a file that the mix never uses
_Odds = dict[Annotated[str, Field(pattern="^[1-8]+$")], Annotated[float, Field(gt=0, le=1)]]


class SetUps(BaseModel):
    """How to set up in a two-player game in which both sides have one team."""

    team: list[str] = Field(min_length=1, max_length=8, description="its figures' names, in order")
    odds: tuple[_Odds, _Odds] = Field(
        description='for each seat, those of each set-up: "1368" gives each figure its file'
    )

    @model_validator(mode="after")
    def _places_the_team(self) -> Self:
        for mix in self.odds:
            if not 0 < len(mix) <= 2000 or any(not len(files) == len(set(files)) == len(self.team) for files in mix):
                raise ValueError("each seat has 1 to 2,000 set-ups, and each gives every figure a file of its own")
        return self


class _Mix(NamedTuple):
    """Both seats' set-ups, with a row for each."""

    seats: Longs
    files: Longs
    odds: Doubles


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
        self._mix = _Mix(
            np.array([seat for seat, mix in enumerate(set_ups.odds) for _ in mix], np.int64),
            np.array([[int(file) - 1 for file in files] for mix in set_ups.odds for files in mix], np.int64),
            np.array([odds for mix in set_ups.odds for odds in mix.values()]),
        )

    def _evaluate_in_pieces(self, batch: Batch, rows: Longs) -> Iterator[tuple[Longs, Floats, Floats]]:
        game = batch.game
        team = _kinds_of(game, tuple(self.set_ups.team)) if isinstance(game, CreepyFreaks) else None
        for piece, logits, values in super()._evaluate_in_pieces(batch, rows):
            if team is not None:
                logits = np.ascontiguousarray(logits, np.float32)
                _follow_the_mix(self._mix, team, batch.states, game.setups, np.ascontiguousarray(piece), logits)
            yield piece, logits, values


@lru_cache(maxsize=16)
def _kinds_of(game: CreepyFreaks, team: tuple[str, ...]) -> Longs | None:
    """The team's figures in this game's pack, or None at a table that the mix was not made for."""
    if (game.num_players, game.options.team_size) != (2, len(team)):
        return None
    kinds = {figure.name: kind for kind, figure in enumerate(game.pack.figures)}
    return np.array([kinds.get(name, -1) for name in team], np.int64)


@inline_rule
def _both_have(team: Longs, state: State) -> bool:
    for figure in range(2 * len(team)):
        if state.kind[figure] != team[figure % len(team)]:
            return False
    return True


@inline_rule
def _odds_of_file(mix: _Mix, state: State, setup: Setup, file: int) -> float:
    """Of the set-ups that agree with the decider's figures so far, and put the chosen one on this file."""
    size, seat, total = mix.files.shape[1], state.decider, 0.0
    for index in range(len(mix.odds)):
        agrees = mix.seats[index] == seat and mix.files[index, state.chosen % size] == file
        for member in range(size if agrees else 0):
            square = state.square[seat * size + member]
            agrees &= square < 0 or setup.seen_as[setup.edge[seat], square] == mix.files[index, member]
        total += mix.odds[index] if agrees else 0.0
    return total


@Kernel
def _follow_the_mix(mix: _Mix, team: Longs, states: Records, setups: Records, rows: Longs, logits: Floats) -> None:
    for index in range(len(rows)):
        state, is_in_the_mix = states[rows[index]], False
        if state.status == PLAYING and state.phase == Phase.PLACE and _both_have(team, state):
            for action in range(PLACE, COPY_TYPE):
                is_in_the_mix = is_in_the_mix or _odds_of_file(mix, state, setups[0], action - PLACE) > 0
        for action in range(PLACE, COPY_TYPE if is_in_the_mix else PLACE):
            if logits[index, action] != -math.inf:
                logits[index, action] = math.log(max(_odds_of_file(mix, state, setups[0], action - PLACE), _LEAST_ODDS))
