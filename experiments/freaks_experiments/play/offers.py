"""The choices that a person is offered, each with all that it would do."""

from collections.abc import Container
from typing import NamedTuple

from freaks_env import FreaksEnv
from freaks_env.core import PLAYING
from freaks_env.trying import forced_steps, try_actions
from freaks_env.wording import Wording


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
    game, state = env.game, env.position
    labels = {action: label for action, label in env.choices().items() if only is None or action in only}
    if state.status != PLAYING:  # a game can end before anyone is asked
        return [Offer(action, label, [], "") for action, label in labels.items()]
    found = []
    for (action, label), tried in zip(labels.items(), try_actions(game, state, list(labels)), strict=True):
        steps = forced_steps(game, state, tried)
        preview = " ".join(filter(None, (game.preview_action(*step) for step in [(state, action), *steps])))
        found.append(Offer(action, say(label), [say(game.describe_action(*step)) for step in steps], say(preview)))
    return found


def other_beginnings(env: FreaksEnv, say: Wording) -> list[Offer]:
    """Those of the `offers` that only begin a choice of several steps, so that one may stand in for another."""
    game, state, found = env.game, env.position, offers(env, say)
    tried = try_actions(game, state, [offer.action for offer in found])
    return [offer for offer, each in zip(found, tried, strict=True) if game.continues_choice(state, each.state)]
