"""Playing one action on a copy of a position, to tell a person what it would do.

An environment plays on through every step that has one legal action. These functions stop after the action itself.
Any dice that it rolls are not the game's, but it may turn up a secret: tell only what the decider could know.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from freaks_env.compiled import AnyGameKernel, call, link
from freaks_env.core import PLAYING, AnyGame, Legal, Longs, Table, count_allowed, new_records, nth_allowed
from freaks_env.core.legal import NO_CHOICE, clear
from freaks_env.core.records import Records


class Tried(NamedTuple):
    """Where one action leads.

    Attributes:
        state: The position just after it.
        forced: The action that an environment would then play without asking, or `NO_CHOICE`.
    """

    state: Any
    forced: int


@AnyGameKernel
def _apply_each(
    links: Records, states: Records, setups: Records, tables: Records, legal: Records, actions: Longs
) -> None:
    for row in range(len(actions)):
        call(links[0].apply, (states[row], setups[0], tables[0], actions[row]))
        clear(legal[0])
        if states[row].status == PLAYING:
            call(links[0].list_actions, (states[row], setups[0], legal[0]))
        is_forced = count_allowed(legal[0]) == 1 and not legal[0].must_ask
        actions[row] = nth_allowed(legal[0], 0) if is_forced else NO_CHOICE


def try_actions(game: AnyGame, state: Any, actions: Sequence[int]) -> list[Tried]:
    """Plays each of some legal actions on a copy of its own. Nothing checks that they are legal."""
    states, forced = np.frombuffer(bytearray(state.tobytes() * len(actions)), state.dtype), np.array(actions, np.int64)
    links = link(game, "list_actions", "apply")
    _apply_each(links, states, game.setups, new_records(Table, 1), new_records(Legal, 1), forced)
    return list(map(Tried, states, forced.tolist()))


def after(game: AnyGame, state: Any, action: int) -> Any:
    """The position just after one legal action."""
    return try_actions(game, state, [action])[0].state


def forced_steps(game: AnyGame, state: Any, tried: Tried) -> list[Tried]:
    """The rest of a choice that `tried` began in `state`, as far as it has only one way to go on.

    Each is a position with the action that is played there unasked. None rests on a die or a secret.
    """
    steps = []
    while tried.forced != NO_CHOICE and game.continues_choice(state, tried.state):
        steps.append(tried)
        state, (tried,) = tried.state, try_actions(game, tried.state, [tried.forced])
    return steps
