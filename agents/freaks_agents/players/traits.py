"""The numbers that make one probe differ from another of its style, and stay the same for a whole game."""

from freaks_env.core import derive_seed, inline_rule


@inline_rule
def trait(personality: int, index: int, low: float, high: float) -> float:
    """A number from `low` up to `high`, fixed by a seat's personality. Each `index` gives an unrelated one."""
    return low + (high - low) * (derive_seed(personality, index, 0) >> 10) / 2.0**53
