"""Choices, forms and agents' moves, as responses give them."""

import copy
from itertools import pairwise
from typing import Any

from freaks_env import FreaksEnv, IllegalActionError
from freaks_env.core import AnyGame
from freaks_env.core import Form as GameForm
from freaks_env.core import FormGroup as GameFormGroup
from freaks_env.positions import export_position
from freaks_env.wording import Wording
from freaks_experiments.play.live_game import LEFT_TO_THE_COMPUTER
from freaks_experiments.play.offers import beginnings, offers
from freaks_experiments.play.timeline import Timeline, listed_outcomes
from freaks_experiments.play.web.responses import Choice, Form, FormGroup, FormItem, Move, Outlook


def choices_of(env: FreaksEnv, say: Wording) -> list[Choice]:
    """The legal actions, or the outcomes of the draw that is due."""
    if draw := env.draw:
        outcomes = listed_outcomes(env.game, draw) | {LEFT_TO_THE_COMPUTER: "let the computer draw"}
        return [Choice(action=outcome, label=say(label), preview="") for outcome, label in outcomes.items()]
    return [Choice(**offer._asdict()) for offer in offers(env, say)]


def choices_instead(timeline: Timeline, say: Wording) -> list[Choice]:
    """Part of the way through a choice: how else its last step could have gone, if this one is of another kind."""
    asked = timeline.moments[-1].began
    if asked is None or asked.state.phase == timeline.env.position.phase:
        return []
    return [Choice(**each._asdict()) for each in beginnings(timeline.game, asked.state, asked.actions, say)]


def outlook_of(timeline: Timeline, actions: list[int], say: Wording) -> Outlook:
    """What the steps of one choice would do. Nothing is played."""
    try:
        env = timeline.before_last_of(actions)
    except IllegalActionError as error:
        return Outlook(preview="", refusal=str(error))
    return Outlook(preview=_choice(env, actions[-1], say).preview, refusal=None)


def _choice(env: FreaksEnv, action: int, say: Wording) -> Choice:
    return Choice(**offers(env, say, [action])[0]._asdict())


def position_of(env: FreaksEnv, viewer: int | None) -> dict[str, Any] | None:
    """What a viewer knows, as data, if it can be written."""
    return None if env.draw or not env.game.position_type else env.batch.export_position(0, viewer)


def move_of(env: FreaksEnv, agent: str, steps: list[int]) -> Move:
    """An agent's answer to the decision that is due, and any further steps of that choice, in the decider's words."""
    seat = env.seat_of(env.agent_selection)
    say, ahead, then = Wording(seat), copy.deepcopy(env), []
    for action, following in pairwise(steps):
        ahead.step(action)
        then.append(_choice(ahead, following, say))
    label = say(env.choices()[steps[0]])
    choices, position = choices_of(env, say), position_of(env, seat)
    return Move(agent=agent, seat=seat, action=steps[0], label=label, choices=choices, then=then, position=position)


def only_move(game: AnyGame, state: Any, agent: str, action: int) -> Move:
    """The answer in a position with one legal action, which an environment would play without asking."""
    seat = int(state.decider)
    label, position = Wording(seat)(game.describe_action(state, action)), export_position(game, state, seat)
    choices = [Choice(action=action, label=label, preview="")]
    return Move(agent=agent, seat=seat, action=action, label=label, choices=choices, then=[], position=position)


def form_of(opening: int, form: GameForm, say: Wording) -> Form:
    """A game's form, in the reader's words."""

    def worded(group: GameFormGroup) -> FormGroup:
        items = [FormItem(action=item.action, label=say(item.label), note=say(item.note)) for item in group.items]
        return FormGroup(title=say(group.title), items=items)

    groups, ending = [worded(group) for group in form.groups], worded(form.ending)
    return Form(
        opening=opening, title=say(form.title), groups=groups, ending=ending, default_ending=form.default_ending
    )
