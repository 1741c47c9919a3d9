"""`OneSeat`'s book-keeping, compiled: threads that train take turns at Python, so a step should need little of it."""

from typing import NamedTuple, Self

import numpy as np

from freaks_env import Step
from freaks_env.compiled import AnyGameKernel, call_for_float, copy_record
from freaks_env.core import Doubles, Flags, Floats, Kernel, Longs, Records, reward_for

BY_LEARNER = -1  # in a line-up, in place of an opponent's index


class Outcome(NamedTuple):
    """What lay between the learner's decision and its next. Each field has shape `(num_envs,)`.

    Attributes:
        rewards: Summed over all that was played in between, for the seat in `OneSeat.seats`.
        terminated: The game ended, or the learner is out of it. All has then been paid.
        truncated: It ended by reaching `max_turns`, and was judged as it stood. `terminated` is then true too.
    """

    rewards: Floats
    terminated: Flags
    truncated: Flags

    @classmethod
    def zeros(cls, shape: int | tuple[int, ...]) -> Self:
        """No rewards and no endings, in arrays of this shape."""
        return cls(np.zeros(shape, np.float32), np.zeros(shape, np.bool_), np.zeros(shape, np.bool_))


class Ledger(NamedTuple):
    """Each game's episode. `OneSeat` describes the fields that it shows under the same names.

    Attributes:
        lineups: For each seat, its opponent's index or `BY_LEARNER`.
        earned: The rewards of the learner's own seat so far.
        reported: How much of that has been in an `Outcome`. None is before its first decision.
        length: The learner's decisions so far.
    """

    seats: Longs
    lineups: Longs
    earned: Doubles
    reported: Doubles
    length: Longs
    final_states: Records
    final_seats: Longs
    final_return: Doubles
    final_returns: Doubles
    final_length: Longs


@Kernel
def sort_by_player(lineups: Longs, deciders: Longs, rows: Longs, order: Longs, ends: Longs) -> None:
    """Lists in `order` the rows where the learner decides, and then each opponent's. `ends` gets each list's end."""
    count = 0
    for place in range(len(ends)):
        for index in range(len(rows)):
            if lineups[rows[index], deciders[rows[index]]] == BY_LEARNER + place:
                order[count], count = rows[index], count + 1
        ends[place] = count


@AnyGameKernel
def book_step(
    links: Records,
    states: Records,
    setups: Records,
    step: Step,
    ledger: Ledger,
    rows: Longs,
    outcome: Outcome,
    ended: Longs,
) -> int:
    """Adds the step just played in these games to `outcome`. Lists in `ended` those to restart, and counts them."""
    count, setup = 0, setups[0]
    for index in range(len(rows)):
        row, is_out = rows[index], True
        state, own = states[row], ledger.seats[row]
        for seat in range(setup.num_players):
            is_out = is_out and (ledger.lineups[row, seat] != BY_LEARNER or state.is_out[seat] != 0)
        ledger.earned[row] += step.rewards[row, own]
        if step.terminated[row] or is_out:
            ended[count], count = row, count + 1
            if ledger.length[row]:
                for seat in range(setup.num_players):
                    share = 0.0 if state.is_out[seat] else call_for_float(links[0].likely_share, (state, setup, seat))
                    ledger.final_returns[row, seat] = reward_for(setup, share)
                copy_record(ledger.final_states, row, states, row)
                ledger.final_seats[row], ledger.final_length[row] = own, ledger.length[row]
                ledger.final_return[row] = ledger.earned[row] = ledger.final_returns[row, own]
                outcome.terminated[row], outcome.truncated[row] = True, step.truncated[row] and not is_out
        if ledger.length[row]:
            outcome.rewards[row] += ledger.earned[row] - ledger.reported[row]
            ledger.reported[row] = ledger.earned[row]
    return count
