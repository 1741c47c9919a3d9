"""Finds the line-ups whose winner is so plain that more of their games would tell next to nothing."""

from collections import defaultdict

import numpy as np

from freaks_experiments.tournament.plan import Members, Plan, is_solo
from freaks_experiments.tournament.store import Store

FOREGONE_ODDS = 9  # beyond these, a game says about a third as much of a rating as an even one


def lopsidedness(score: float, seats: int) -> float:
    """The odds between a seat of the lone agent and one of the other's, whichever is ahead: 1 in an even line-up."""
    less, more = sorted((score, (1 - score) / (seats - 1)))
    return more / less if less > 0 else np.inf


def foregone(plan: Plan, store: Store) -> set[tuple[int, Members]]:
    """Each such line-up with its contest, by the stored games. An agent that is being rated keeps its closest."""
    if not plan.drop_foregone:
        return set()
    totals = defaultdict[tuple[int, Members], np.ndarray](lambda: np.zeros(2))
    for block in plan.blocks():
        if is_solo(block.members):
            rows = store.rows(block.first_game, block.games, block.members)
            totals[block.contest, block.members] += (
                rows.expected_shares[rows.seated == block.members[0]].sum(),
                block.games,
            )
    odds = {key: lopsidedness(won / games, len(key[1])) for key, (won, games) in totals.items()}
    closest = {
        min((key for key in odds if key[0] == index and agent in key[1]), key=odds.__getitem__, default=None)
        for index, contest in enumerate(plan.contests)
        for agent in set(range(len(contest.entries))) - set(contest.baselines)
    }
    # After clean sweeps alone, none is closer than another, and a rating would only grow with the games.
    return {key for key, each in odds.items() if each > FOREGONE_ODDS and (key not in closest or each == np.inf)}
