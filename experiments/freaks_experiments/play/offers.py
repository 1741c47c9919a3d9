"""The choices that a person is offered, each with all that it would do."""

from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np

from freaks_env import FreaksEnv
from freaks_env.choices import list_choices
from freaks_env.core import PLAYING, AnyGame
from freaks_env.trying import forced_steps, try_actions
from freaks_env.wording import Wording
from freaks_experiments.replays import legal_actions


class Offer(NamedTuple):
    """A legal action, in words for the person who must decide.

    Attributes:
        action: Its number.
        label: What it does here.
        forced: The later steps of the same choice that have no alternative. The game plays them unasked.
        preview: What would follow from them all, or "".
    """

    action: int
    label: str
    forced: list[str]
    preview: str

    @property
    def in_full(self) -> str:
        """The label with the forced steps."""
        return ", then ".join([self.label, *self.forced])


def offers(env: FreaksEnv, say: Wording, only: Container[int] | None = None) -> list[Offer]:
    """Each legal action at a decision, or `only` some, in rising order."""
    actions = [action for action in legal_actions(env) if only is None or action in only]
    return _offers(env.game, env.position, actions, say)


def beginnings(game: AnyGame, state: Any, actions: list[int], say: Wording) -> list[Offer]:
    """Those of a position's legal actions that only begin a choice of several steps."""
    tried = zip(actions, try_actions(game, state, actions), strict=True)
    return _offers(game, state, [action for action, each in tried if game.continues_choice(state, each.state)], say)


def _offers(game: AnyGame, state: Any, actions: list[int], say: Wording) -> list[Offer]:
    labels = list_choices(game, state, np.bincount(actions) if actions else [])
    if state.status != PLAYING:  # a game can end before anyone is asked
        return [Offer(action, label, [], "") for action, label in labels.items()]
    found = []
    for (action, label), tried in zip(labels.items(), try_actions(game, state, list(labels)), strict=True):
        steps = forced_steps(game, state, tried)
        preview = " ".join(filter(None, (game.preview_action(*step) for step in [(state, action), *steps])))
        found.append(Offer(action, say(label), [say(game.describe_action(*step)) for step in steps], say(preview)))
    return found
