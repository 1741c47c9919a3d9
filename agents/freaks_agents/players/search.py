"""A determinized Monte Carlo search player, for any game.

It samples a world that fits what the decider knows, tries each candidate action in that world with the same
dice, and lets the heuristic play out the rollout for every seat. The worse half of the candidates is dropped after
each round (sequential halving). The survivor is played only if it clearly beat the heuristic's own choice.
"""

import math
from typing import Annotated

import numpy as np

from freaks_agents.games import heuristic_of, tuning_of
from freaks_agents.players.scripted import CompiledAgent, random_script
from freaks_env import Batch
from freaks_env.checks import whole_number
from freaks_env.compiled import AnyGameKernel, Links, call, call_for_float, call_for_int, copy_record, link
from freaks_env.core import (
    MAX_ACTIONS,
    PLAYING,
    AnyGame,
    BaseSetup,
    Doubles,
    Legal,
    Longs,
    Record,
    Records,
    Table,
    below,
    clear,
    count_allowed,
    derive_seed,
    new_records,
    nth_allowed,
    rule,
)

DEFAULT_BUDGET = 200
_MAX_BUDGET = 10_000_000
_ROWS_A_CALL = 16  # few enough for Ctrl-C to be heard

_SAMPLE, _ROLLOUT = range(2)  # the scratch states
_SAMPLING_DICE, _GAME_DICE, _SCRIPT_DICE = range(3)


class Search(Record):
    """The candidates still in, best first, and how each has done against the heuristic's choice."""

    budget: int  # rollouts for each decision
    horizon: int  # turns after which a rollout is judged by the standings
    caution: float  # standard errors by which the heuristic's choice must be beaten
    candidates: int
    worlds: int
    action: Annotated[Longs, MAX_ACTIONS]
    gain: Annotated[Doubles, MAX_ACTIONS]  # by action, summed over the worlds
    squared_gain: Annotated[Doubles, MAX_ACTIONS]
    legal: Legal


@rule
def _list_candidates(search: Search, legal: Legal, favourite: int) -> int:
    """Enters every legal action but the favourite, and returns the number of rounds to hold."""
    search.candidates = search.worlds = 0
    for index in range(count_allowed(legal)):
        action = nth_allowed(legal, index)
        search.gain[action] = search.squared_gain[action] = 0
        if action != favourite:
            search.action[search.candidates] = action
            search.candidates += 1
    return 1 + int(math.log2(search.candidates))


@rule
def _drop_worse_half(search: Search) -> None:
    for end in range(1, search.candidates):
        at = end
        while at and search.gain[search.action[at]] > search.gain[search.action[at - 1]]:
            search.action[at], search.action[at - 1] = search.action[at - 1], search.action[at]
            at -= 1
    search.candidates = (search.candidates + 1) // 2


@rule
def _verdict(search: Search, favourite: int) -> int:
    best = search.action[0]
    mean = search.gain[best] / search.worlds
    variance = max(0.0, search.squared_gain[best] / search.worlds - mean * mean)
    return int(best) if mean > search.caution * math.sqrt(variance / search.worlds) else favourite


@rule
def _roll_out(
    links: Links, worlds: Records, setup: BaseSetup, tables: Records, search: Search, action: int, seed: int
) -> float:
    """The decider's share after playing the action in a copy of the sampled world, and then the script."""
    copy_record(worlds, _ROLLOUT, worlds, _SAMPLE)
    state, legal, game_dice, script_dice = worlds[_ROLLOUT], search.legal, tables[_GAME_DICE], tables[_SCRIPT_DICE]
    seat, last_turn = state.decider, state.turns + search.horizon
    game_dice.stream, script_dice.stream = seed, derive_seed(seed, 0, 0)
    while True:
        call(links.apply, (state, setup, game_dice, action))
        if state.status != PLAYING or state.is_out[seat] or state.turns >= last_turn:
            return call_for_float(links.likely_share, (state, setup, seat))
        clear(legal)
        call(links.list_actions, (state, setup, legal))
        if count_allowed(legal) > 1:
            action = call_for_int(links.script, (state, setup, script_dice, legal))
        else:
            action = nth_allowed(legal, 0)


@rule
def _sample_world(links: Links, worlds: Records, setup: BaseSetup, dice: Table, states: Records, row: int) -> None:
    """The true state is read here alone, and its secrets are replaced at once."""
    copy_record(worlds, _SAMPLE, states, row)
    call(links.redraw_secrets, (worlds[_SAMPLE], setup, dice, worlds[_SAMPLE].decider))


@rule
def _try_candidates(
    links: Links, worlds: Records, setup: BaseSetup, tables: Records, search: Search, favourite: int
) -> None:
    seed = derive_seed(tables[_SAMPLING_DICE].stream, below(tables[_SAMPLING_DICE], 2), 0)
    baseline = _roll_out(links, worlds, setup, tables, search, favourite, seed)
    for entry in range(search.candidates):
        action = search.action[entry]
        gain = _roll_out(links, worlds, setup, tables, search, action, seed) - baseline
        search.gain[action] += gain
        search.squared_gain[action] += gain * gain
    search.worlds += 1


@AnyGameKernel
def _search_rows(
    links: Records,
    states: Records,
    setups: Records,
    legals: Records,
    tables: Records,
    worlds: Records,
    searches: Records,
    actions: Longs,
) -> None:
    setup, search, dice = setups[0], searches[0], tables[_SAMPLING_DICE]
    for row in range(len(states)):
        legal = legals[row]
        if count_allowed(legal) < 2:
            actions[row] = max(0, nth_allowed(legal, 0))
            continue
        _sample_world(links[0], worlds, setup, dice, states, row)
        favourite = call_for_int(links[0].script, (worlds[_SAMPLE], setup, dice, legal))
        rounds = _list_candidates(search, legal, favourite)
        for _ in range(rounds):
            for _ in range(max(1, search.budget // (rounds * (search.candidates + 1)))):
                _sample_world(links[0], worlds, setup, dice, states, row)
                _try_candidates(links[0], worlds, setup, tables, search, favourite)
            _drop_worse_half(search)
        actions[row] = _verdict(search, favourite)


class SearchAgent(CompiledAgent, trusted=True):
    """Monte Carlo search over determinizations, with heuristic rollouts: `freaks_agents.make("search", env)`.

    Args:
        game: Any loaded game. Where it has no heuristic, the rollouts are random.
        seed: Fixes the samples and the rollouts.
        budget: About how many rollouts to spend on each decision. Each legal action gets at least one.
    """

    dice_needed = 3
    is_slow = True

    def __init__(self, game: AnyGame, seed: int | None = None, *, budget: int = DEFAULT_BUDGET) -> None:
        super().__init__(game, seed)
        self._script = heuristic_of(game) or random_script
        self._tuning = tuning_of(game)
        self._worlds = new_records(game.state_type, 2)
        self._searches = new_records(Search, 1)
        self._searches["budget"] = whole_number("the search budget", budget, 1, _MAX_BUDGET)
        self._searches["horizon"] = self._tuning.search_horizon * game.num_players
        self._searches["caution"] = self._tuning.search_caution

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """The search's action for each of these games, or 0 for one that is over."""
        rows = self._safe_rows(batch, rows)
        links = link(self.game, "list_actions", "apply", "redraw_secrets", "likely_share", script=self._script)
        actions, scratch = np.zeros(len(rows), np.int64), (self._dice, self._worlds, self._searches)
        for start in range(0, len(rows), _ROWS_A_CALL):
            part = slice(start, start + _ROWS_A_CALL)
            states, legal = batch.states[rows[part]], batch.legal[rows[part]]
            for field in self._tuning.overlooked:
                states[field] = 0
            _search_rows(links, states, batch.game.setups, legal, *scratch, actions[part])
        return actions
