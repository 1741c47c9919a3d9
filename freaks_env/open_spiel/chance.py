"""A draw as OpenSpiel's chance nodes."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from freaks_env.core import Doubles
from freaks_env.core.draws import MAX_WEIGHTED_OUTCOMES
from freaks_env.errors import IllegalActionError

MAX_CHANCE_OUTCOMES = MAX_WEIGHTED_OUTCOMES


class ChanceNode(NamedTuple):
    """The outcomes of a draw that are still open.

    OpenSpiel must know beforehand how many outcomes a node can have, and a pack may hold any number of words or cards.
    So a wide draw takes several nodes, each of which picks one block of what is left.

    Attributes:
        odds: The probability of each outcome, counted from `lowest`.
        lowest: The first outcome that is still open.
    """

    odds: Doubles
    lowest: int = 0

    @property
    def block_size(self) -> int:
        """How many of the draw's outcomes each of this node's stands for."""
        size = 1
        while size * MAX_CHANCE_OUTCOMES < len(self.odds):
            size *= MAX_CHANCE_OUTCOMES
        return size

    def outcomes(self) -> list[tuple[int, float]]:
        """Each block that can come, with its probability."""
        odds = np.add.reduceat(self.odds, np.arange(0, len(self.odds), self.block_size))
        return [(block, chance) for block, chance in enumerate((odds / odds.sum()).tolist()) if chance]

    def narrowed_to(self, block: int) -> Self:
        """What is left open after one of this node's outcomes. Raises `IllegalActionError` if that cannot come."""
        size = self.block_size
        odds = self.odds[block * size : (block + 1) * size]
        if block < 0 or not odds.any():
            raise IllegalActionError(f"{block} is no outcome of this chance node: see chance_outcomes()")
        return type(self)(odds, self.lowest + block * size)

    def describe(self, words: Callable[[int], str]) -> str:
        """These outcomes in words, given the words for one."""
        return (
            words(self.lowest) if len(self.odds) == 1 else f"one of {self.lowest} to {self.lowest + len(self.odds) - 1}"
        )
