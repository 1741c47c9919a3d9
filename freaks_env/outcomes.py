"""For compiled searches: plays a step to the next decision, with the dice or in every way that it can go."""

from typing import NamedTuple

import numpy as np

from freaks_env._engine.explicit import supply
from freaks_env._engine.stepping import is_a_choice, write_mask
from freaks_env._engine.successors import TOO_MANY, Branch, add_branches, play_to_decision
from freaks_env.compiled import Links, copy_record
from freaks_env.core import AnyGame, BaseSetup, Doubles, Ints, Legal, Records, Table, new_records, rule

__all__ = ["MOST_ENDS", "Ends", "is_a_choice", "list_ends", "new_ends", "play_to_decision", "write_mask"]

MOST_ENDS = 64
_MOST_DRAWS = 8


class Ends(NamedTuple):
    """The ways in which one step can end.

    Attributes:
        states: A position for each. At `MOST_ENDS`, the caller puts the one that the step starts from.
        legal: The actions that are allowed in each.
        odds: The probability of each.
        waiting: Scratch space.
        path: Likewise.
    """

    states: Records
    legal: Records
    odds: Doubles
    waiting: Records
    path: Ints


def new_ends(game: AnyGame) -> Ends:
    """Room for `list_ends` to work in."""
    states, legal = new_records(game.state_type, MOST_ENDS + 1), new_records(Legal, MOST_ENDS)
    return Ends(states, legal, np.zeros(MOST_ENDS), new_records(Branch, MOST_ENDS), np.zeros(_MOST_DRAWS, np.int32))


@rule
def list_ends(links: Links, ends: Ends, setup: BaseSetup, table: Table, action: int, most: int) -> int:
    """Follows every outcome of an action, depth first. Returns how many ends it has, or 0 if more than so many."""
    waiting, count, depth, probability, most = 0, 0, 0, 1.0, min(most, MOST_ENDS)
    while True:
        copy_record(ends.states, count, ends.states, MOST_ENDS)
        supply(table, ends.path, depth)
        has_ended = play_to_decision(links, ends.states[count], setup, table, ends.legal[count], action)
        table.scripted = table.has_stopped[0] = 0
        if has_ended:
            ends.odds[count], count = probability, count + 1
        else:
            waiting = add_branches(ends.waiting, waiting, most - count, table.draw, depth, probability)
            if waiting == TOO_MANY or depth == _MOST_DRAWS:
                return 0
        if waiting == 0:
            return count
        waiting -= 1
        branch = ends.waiting[waiting]
        ends.path[branch.depth], depth, probability = branch.outcome, branch.depth + 1, branch.probability
