"""HorrorClix: a beginner does not work out the odds."""

import numpy as np

from freaks_env.core import NO_CHOICE, Legal, Table, any_of, below, is_allowed, random_action, rule
from freaks_env.games.horrorclix.actions import AIM, CHALLENGE, GUESS, PASS
from freaks_env.games.horrorclix.state import Phase, Setup, State

SLIP_RATES = {"easy": 0.9, "medium": 0.45}

_FAMILIAR_LETTERS = np.array([ord(letter) - ord("A") for letter in "EAOIUSTRNLDMCHPBGYFWKVXZJQ"])
_TEMPTING_AIMS = np.array([0, 20, 40])  # the bull, treble 20 and single 20


@rule
def slip(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    """Any monster, property, challenge and word; the obvious aims; vowels first; and no attack."""
    if state.phase == Phase.AIM:
        return AIM + int(_TEMPTING_AIMS[below(table, len(_TEMPTING_AIMS))])
    if state.phase == Phase.GUESS:
        for letter in _FAMILIAR_LETTERS:
            if is_allowed(legal, GUESS + letter):
                return GUESS + int(letter)
    if state.phase == Phase.CHALLENGE:
        return CHALLENGE + any_of(table, setup.challenges)
    if state.phase == Phase.ATTACK:
        return PASS
    action = random_action(table, legal)
    return NO_CHOICE if action == PASS else action
