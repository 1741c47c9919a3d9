"""Creature Features: the luck that lies in the piles."""

from freaks_env.core import Kernel, Records, shuffle


@Kernel
def shuffle_unseen(states: Records, tables: Records) -> None:
    """Shuffles the cards that no player has seen. They lie on top, since a card that was drawn goes under its pile."""
    for row in range(len(states)):
        state, unseen_stars = states[row], 0
        while unseen_stars < state.star_count and not state.stars_seen_by[unseen_stars]:
            unseen_stars += 1
        shuffle(tables[0], state.stars, unseen_stars)
        for pile in range(2):
            shuffle(tables[0], state.piles[pile], state.unseen[pile])
