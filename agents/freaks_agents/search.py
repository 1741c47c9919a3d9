"""A determinised Monte Carlo search player, for any game.

It deals a world that fits what the decider knows, tries each candidate action in that world with the same
dice, and lets the heuristic play on for every seat. The worse half of the candidates is dropped after each
round (sequential halving). The survivor is played only if it clearly beat the heuristic's own choice.
"""

import math
import sys
from functools import cache
from typing import Annotated

import numpy as np

from freaks_agents.scripted import CompiledAgent, Script, find_script, random_script
from freaks_env import Batch
from freaks_env.checks import whole_number
from freaks_env.core import (
    MAX_ACTIONS,
    PLAYING,
    AnyGame,
    Doubles,
    Kernel,
    Legal,
    Longs,
    Record,
    Records,
    below,
    clear,
    count_allowed,
    derive_seed,
    new_records,
    nth_allowed,
    rule,
    share_estimator,
)

DEFAULT_BUDGET = 200
_MAX_BUDGET = 10_000_000
_ROWS_A_CALL = 16  # few enough for Ctrl-C to be heard
# A heuristic's module may set its own, as SEARCH_HORIZON and SEARCH_CAUTION.
_HORIZON = 30  # rounds
_CAUTION = 1.0


class Contest(Record):
    """The candidates still in, best first, and how each has done against the heuristic's choice."""

    budget: int  # playouts for each decision
    horizon: int  # turns after which a playout is judged by the standings
    caution: float  # standard errors by which the heuristic's choice must be beaten
    candidates: int
    worlds: int
    action: Annotated[Longs, MAX_ACTIONS]
    gain: Annotated[Doubles, MAX_ACTIONS]  # by action, summed over the worlds
    squared_gain: Annotated[Doubles, MAX_ACTIONS]
    legal: Legal


@rule
def _open_contest(contest: Contest, legal: Legal, favourite: int) -> int:
    """Enters every legal action but the favourite, and returns the number of rounds to hold."""
    contest.candidates = contest.worlds = 0
    for index in range(count_allowed(legal)):
        action = nth_allowed(legal, index)
        contest.gain[action] = contest.squared_gain[action] = 0
        if action != favourite:
            contest.action[contest.candidates] = action
            contest.candidates += 1
    return 1 + int(math.log2(contest.candidates))


@rule
def _book(contest: Contest, action: int, gain: float) -> None:
    """A rule of its own: in a kernel with nested functions, Numba drops these writes as dead code."""
    contest.gain[action] += gain
    contest.squared_gain[action] += gain * gain


@rule
def _drop_worse_half(contest: Contest) -> None:
    for end in range(1, contest.candidates):
        at = end
        while at and contest.gain[contest.action[at]] > contest.gain[contest.action[at - 1]]:
            contest.action[at], contest.action[at - 1] = contest.action[at - 1], contest.action[at]
            at -= 1
    contest.candidates = (contest.candidates + 1) // 2


@rule
def _verdict(contest: Contest, favourite: int) -> int:
    best = contest.action[0]
    mean = contest.gain[best] / contest.worlds
    variance = max(0.0, contest.squared_gain[best] / contest.worlds - mean * mean)
    return int(best) if mean > contest.caution * math.sqrt(variance / contest.worlds) else favourite


@cache
def _search_kernel(game: type[AnyGame], script: Script) -> Kernel:
    list_actions, apply, redraw_secrets = game.rules.list_actions, game.rules.apply, game.rules.redraw_secrets
    likely_share = share_estimator(game.rules)

    def search(
        states: Records,
        setups: Records,
        legals: Records,
        tables: Records,
        worlds: Records,
        contests: Records,
        rows: Longs,
        actions: Longs,
    ) -> None:
        setup, contest, dealer, dice, whims = setups[0], contests[0], tables[0], tables[1], tables[2]

        def play_out(action: int, seat: int, seed: int) -> float:
            worlds[1] = worlds[0]
            state, legal = worlds[1], contest.legal
            dice.stream, whims.stream, last_turn = seed, derive_seed(seed, 0, 0), state.turns + contest.horizon
            while True:
                apply(state, setup, dice, action)
                if state.status != PLAYING or state.is_out[seat] or state.turns >= last_turn:
                    return likely_share(state, setup, seat)
                clear(legal)
                list_actions(state, setup, legal)
                action = script(state, setup, whims, legal) if count_allowed(legal) > 1 else nth_allowed(legal, 0)

        def deal_world(row: int) -> None:
            """The true state is read here alone, and its secrets are replaced at once."""
            worlds[0] = states[row]
            redraw_secrets(worlds[0], setup, dealer, worlds[0].decider)

        def try_candidates(favourite: int) -> None:
            seed, benchmark = derive_seed(dealer.stream, below(dealer, 2), 0), 0.0
            for entry in range(-1, contest.candidates):
                action = favourite if entry < 0 else contest.action[entry]
                share = play_out(action, worlds[0].decider, seed)
                benchmark = share if entry < 0 else benchmark
                _book(contest, action, share - benchmark)
            contest.worlds += 1

        for index in range(len(rows)):
            row = rows[index]
            if count_allowed(legals[row]) < 2:
                actions[index] = max(0, nth_allowed(legals[row], 0))
                continue
            deal_world(row)
            favourite = script(worlds[0], setup, dealer, legals[row])
            rounds = _open_contest(contest, legals[row], favourite)
            for _ in range(rounds):
                for _ in range(max(1, contest.budget // (rounds * (contest.candidates + 1)))):
                    deal_world(row)
                    try_candidates(favourite)
                _drop_worse_half(contest)
            actions[index] = _verdict(contest, favourite)

    return Kernel(search)


class SearchAgent(CompiledAgent):
    """Spends about `budget` playouts on each decision, and at least one on each legal action."""

    dice_needed = 3  # to deal worlds, for the game's own rolls, and for the heuristic's

    def __init__(self, game: AnyGame, seed: int | None = None, *, budget: int = DEFAULT_BUDGET) -> None:
        super().__init__(game, seed)
        self._script = find_script(game) or random_script
        tuning = sys.modules[self._script.__module__]
        self._worlds = new_records(game.state_type, 2)
        self._contests = new_records(Contest, 1)
        self._contests["budget"] = whole_number("the search budget", budget, 1, _MAX_BUDGET)
        self._contests["horizon"] = getattr(tuning, "SEARCH_HORIZON", _HORIZON) * game.num_players
        self._contests["caution"] = getattr(tuning, "SEARCH_CAUTION", _CAUTION)

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        actions = np.zeros(len(rows), np.int64)
        kernel = _search_kernel(type(self.game), self._script)
        scratch = (self._tables, self._worlds, self._contests)
        for start in range(0, len(rows), _ROWS_A_CALL):
            part = slice(start, start + _ROWS_A_CALL)
            kernel(batch.states, batch.game.setups, batch.legal, *scratch, rows[part], actions[part])
        return actions
