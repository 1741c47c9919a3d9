"""The `probe` player: the heuristic with odd habits, to show a learner what self-play never would."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from freaks_agents.errors import AgentError
from freaks_agents.games import find
from freaks_agents.players.scratch import ScratchBatch
from freaks_agents.players.scripted import HeuristicAgent
from freaks_agents.stand_in import StandIn
from freaks_env import Batch
from freaks_env.checks import MAX_SEED, whole_number
from freaks_env.core import AnyGame, Kernel, Longs, Records, count_allowed, derive_seed

_ANY_STYLE = -1


@cache
def _kernel_for(deviate: Callable[..., int], style_count: int) -> Kernel:
    def deviate_in_rows(
        states: Records,
        setups: Records,
        legal: Records,
        tables: Records,
        game_numbers: Longs,
        seed: int,
        style: int,
        rows: Longs,
        actions: Longs,
    ) -> None:
        stream = tables[0].stream
        for index in range(len(rows)):
            row = rows[index]
            if count_allowed(legal[row]) > 1:
                personality = derive_seed(seed, game_numbers[row], states[row].decider)
                own_style = personality % style_count if style == _ANY_STYLE else style
                tables[0].stream = derive_seed(stream, index, 0)  # a script may set it, to draw one plan again
                actions[index] = deviate(
                    states[row], setups[0], tables[0], legal[row], own_style, personality, actions[index]
                )
        tables[0].stream = derive_seed(stream, 0, 1)

    return Kernel(deviate_in_rows)


class ProbeAgent(HeuristicAgent, trusted=True):
    """Plays as the heuristic does, but for one odd habit: `freaks_agents.make("probe", env)`. It reads no secret.

    How strong the habit is differs from game to game and from seat to seat.

    Args:
        game: A game that has probes: see `freaks_agents.games`.
        seed: Fixes the styles and the choices.
        style: The number of one of `styles`. By default it draws one for each game and seat.

    Attributes:
        styles: The name of each of the game's styles, by its number.
    """

    def __init__(self, game: AnyGame, seed: int | None = None, *, style: int | None = None) -> None:
        styles = find(game, "probes", "Style")
        if styles is None:
            raise AgentError(f"{game.versioned_name()} has no probing scripts")
        super().__init__(game, seed)
        self.styles: list[str] = [each.name.lower() for each in styles]
        self._style = _ANY_STYLE if style is None else whole_number("the probe's style", style, 0, len(self.styles) - 1)
        self._deviate: Callable[..., int] = find(game, "probes", "deviate")

    def reseed(self, seed: int | None) -> None:
        """Draws new styles too, for games in progress as well."""
        super().reseed(seed)
        self._personality_seed = int(self.rng.integers(MAX_SEED))
        self._ids_spent.clear()

    def reseed_draws(self, seed: int) -> None:
        """Keeps its styles."""
        super().reseed(seed)

    @cached_property
    def _ids_spent(self) -> dict[int, Longs]:
        """How far each row's ids had run when the seed was first used. By size, so that a batch's copies agree."""
        return {}

    def _game_numbers(self, batch: Batch) -> Longs:
        """The games' ids as a new batch would give them, since no seed restarts a batch's own."""
        ids = batch.real_ids if isinstance(batch, StandIn) else batch.game_ids
        if isinstance(batch, ScratchBatch):
            return ids
        if len(ids) not in self._ids_spent:
            self._ids_spent[len(ids)] = ids - np.arange(len(ids))
        return ids - self._ids_spent[len(ids)]

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """The probe's action for each of these games, or 0 for one that is over."""
        actions = super().choose(batch, rows)
        games = batch.states, batch.game.setups, batch.legal, self._dice, self._game_numbers(batch)
        kernel = _kernel_for(self._deviate, len(self.styles))
        kernel(*games, self._personality_seed, self._style, batch.checked_rows(rows), actions)
        return actions
