"""What a seat is shown of a table. All that a response says of a position is put together here."""

import copy
from bisect import bisect_right
from collections.abc import Callable
from itertools import islice, pairwise
from typing import Any

import numpy as np

from freaks_agents import AgentError
from freaks_agents.players.judge import Judge
from freaks_env import Draw as GameDraw
from freaks_env import FreaksEnv, OptionError
from freaks_env.core import PLAYING, AnyGame, player_name
from freaks_env.core import Form as GameForm
from freaks_env.core import FormGroup as GameFormGroup
from freaks_env.drawing import SEAT_COLOURS, Scene
from freaks_env.errors import suggest
from freaks_env.positions import export_position
from freaks_env.wording import Wording
from freaks_experiments.play.chances import estimate_chances, policy_at
from freaks_experiments.play.live_game import LEFT_TO_THE_COMPUTER
from freaks_experiments.play.timeline import Timeline, listed_outcomes
from freaks_experiments.play.web.limits import MAX_CURVE_POINTS, MAX_LOG_LINES
from freaks_experiments.play.web.refusals import RefusalError, withholding
from freaks_experiments.play.web.requests import Display
from freaks_experiments.play.web.responses import (
    Choice,
    Curve,
    Draw,
    Form,
    FormGroup,
    FormItem,
    Likely,
    LogLine,
    Move,
    Player,
    View,
)
from freaks_experiments.play.web.table import ServedTable
from freaks_experiments.replays import is_over
from freaks_experiments.reports.printable import printable

_LIKELIEST = 5
_DIGITS = 4
_SETTING_UP = "The game is being set up."


def view_of(table: ServedTable, seat: int | None, step: int | None, display: Display) -> View:
    """One position as a seat knows it.

    Args:
        table: The game.
        seat: As the request gave it. It is refused if its view is secret.
        step: None is the latest.
        display: What to include.
    """
    with table.lock:
        timeline, viewer = table.timeline, table.viewer(seat)
        step = timeline.steps if step is None else step
        if step > timeline.steps:
            raise OptionError(f"this game has steps 0 to {timeline.steps}; got {step}")
        is_latest = step == timeline.steps
        env = timeline.env if is_latest else timeline.at(step)
        game, state, say, draw = env.game, env.position, Wording(viewer), timeline.moments[step].draw
        decider = None if is_over(env) else timeline.moments[step].decider
        may_act = is_latest and table.is_on and viewer in table.people
        choices = _choices(env, say) if may_act and viewer == decider else []
        forms = game.forms(state) if choices and not draw else {}
        judge, network = _judge(table, display.judge)
        judged = timeline.latest_decision(step) if draw and network else env
        is_seen = draw.is_visible_to(viewer) if draw else viewer in (None, decider)
        sees_decision = decider is not None and is_seen and not may_act
        return View(
            id=table.id,
            revision=table.revision,
            game=game.name,
            title=game.title,
            players=_players(table, env),
            status=table.status,
            seat=viewer,
            viewers=table.viewers,
            has_replay=table.has_replay,
            has_secrets=table.keeps_secrets and timeline.has_secrets,
            step=step,
            steps=timeline.steps,
            decider=decider,
            draw=_draw(draw) if draw else None,
            position=_position(env, viewer),
            prompt=say(draw.question if draw else game.prompt(state, viewer)),
            notes=[] if draw else [say(note) for note in game.notes(state, viewer)],
            svg=None if display.layout == "none" else _svg(env, draw, viewer, display.layout == "narrow"),
            text=say(env.view(None if viewer is None else player_name(viewer))),
            choices=choices,
            forms=[_form(each.action, forms[each.action], say) for each in choices if each.action in forms],
            can_go_back=bool(choices) and table.live.can_go_back,
            can_undo=is_latest and table.can_undo(viewer),
            log=_log(timeline, step, viewer, display.log_from),
            result=state.shares[: game.num_players].tolist() if decider is None else None,
            forfeit=printable(forfeit) if (forfeit := table.forfeit) and is_latest else None,
            judge=judge,
            judges=list(table.networks),
            chances=_chances(network, judged, viewer) if network and judged else None,
            **(_decision(timeline, step, env, None if draw else network, say) if sees_decision else _NO_DECISION),
        )


def _draw(draw: GameDraw) -> Draw:
    return Draw(kind=draw.kind, seat=draw.player, is_secret=draw.is_secret, sets_up=draw.sets_up)


def _position(env: FreaksEnv, viewer: int | None) -> dict[str, Any] | None:
    return None if env.draw or not env.game.position_type else env.batch.export_position(0, viewer)


def _svg(env: FreaksEnv, draw: GameDraw | None, viewer: int | None, narrow: bool) -> str:
    if draw is None:
        return env.game.svg(env.position, viewer, narrow=narrow)
    if draw.sets_up:
        scene = Scene(360, 240) if narrow else Scene(900, 600)
        scene.text((scene.size[0] / 2, scene.size[1] / 2), _SETTING_UP, 20, anchor="mm")
    else:
        scene = env.game.scene(env.batch.shown_state(0), Wording(viewer), narrow)
        scene.targets.clear()  # they name actions, and the choices are outcomes
    return scene.svg()


def check_display(table: ServedTable, display: Display) -> None:
    """Raises what `view_of` would, so that a request is refused before it changes the game."""
    _judge(table, display.judge)


def curve_of(table: ServedTable, seat: int | None, judge: str | None) -> Curve:
    """The `chances` of a seat's views, over the whole game."""
    with table.lock:
        viewer, (name, network) = table.viewer(seat), _judge(table, judge)
        env, actions = table.timeline.at(0), list(table.timeline.env.actions)
        whole = [step for step, moment in enumerate(table.timeline.moments) if moment.draw is None]
    if network is None:
        return Curve(judge=None, steps=[], chances=[])
    steps = [whole[round(at)] for at in np.linspace(0, len(whole) - 1, min(len(whole), MAX_CURVE_POINTS))]
    env.batch.record_events, chances = False, []
    for step in steps:
        for action in actions[len(env.actions) : step]:
            env.step(action)
        if (shares := _chances(network, env, viewer)) is None:
            return Curve(judge=None, steps=[], chances=[])
        chances.append(shares)
    return Curve(judge=name, steps=steps, chances=chances)


def move_of(env: FreaksEnv, agent: str, steps: list[int]) -> Move:
    """An agent's answer to the decision that is due, and any further steps of that choice, in the decider's words."""
    seat = env.seat_of(env.agent_selection)
    say, ahead, then = Wording(seat), copy.deepcopy(env), []
    for action, following in pairwise(steps):
        ahead.step(action)
        then.append(_choice(ahead, following, ahead.choices()[following], say))
    label = say(env.choices()[steps[0]])
    choices, position = _choices(env, say), _position(env, seat)
    return Move(agent=agent, seat=seat, action=steps[0], label=label, choices=choices, then=then, position=position)


def only_move(game: AnyGame, state: Any, agent: str, action: int) -> Move:
    """The answer in a position with one legal action, which an environment would play without asking."""
    seat = int(state.decider)
    label, position = Wording(seat)(game.describe_action(state, action)), export_position(game, state, seat)
    choices = [Choice(action=action, label=label, preview="")]
    return Move(agent=agent, seat=seat, action=action, label=label, choices=choices, then=[], position=position)


def _choices(env: FreaksEnv, say: Wording) -> list[Choice]:
    if draw := env.draw:
        outcomes = listed_outcomes(env.game, draw) | {LEFT_TO_THE_COMPUTER: "let the computer draw"}
        return [Choice(action=outcome, label=say(label), preview="") for outcome, label in outcomes.items()]
    return [_choice(env, action, words, say) for action, words in env.choices().items()]


def _choice(env: FreaksEnv, action: int, words: str, say: Wording) -> Choice:
    is_real = env.position.status == PLAYING  # a game can end before anyone is asked
    preview = env.game.preview_action(env.position, action) if is_real else ""
    return Choice(action=action, label=say(words), preview=say(preview))


def _players(table: ServedTable, env: FreaksEnv) -> list[Player]:
    names, say = table.timeline.players, Wording(None)
    return [
        Player(
            name=say.name(seat),
            agent=table.roster.label(names[seat]) if names else None,
            colour=SEAT_COLOURS[seat],
            is_out=bool(env.position.is_out[seat]),
        )
        for seat in range(env.game.num_players)
    ]


def _form(opening: int, form: GameForm, say: Wording) -> Form:
    def worded(group: GameFormGroup) -> FormGroup:
        items = [FormItem(action=item.action, label=say(item.label), note=say(item.note)) for item in group.items]
        return FormGroup(title=say(group.title), items=items)

    groups, ending = [worded(group) for group in form.groups], worded(form.ending)
    return Form(
        opening=opening, title=say(form.title), groups=groups, ending=ending, default_ending=form.default_ending
    )


def _log(timeline: Timeline, step: int, viewer: int | None, first_step: int | None) -> list[LogLine]:
    moments, events, say = timeline.moments, timeline.env.events, Wording(viewer)
    start = moments[min(first_step - 1, step)].events if first_step else 0
    latest_first = (at for at in reversed(range(start, moments[step].events)) if events[at].is_visible_to(viewer))
    shown = list(islice(latest_first, MAX_LOG_LINES if first_step is None else None))
    return [
        LogLine(
            step=bisect_right(moments, at, key=lambda moment: moment.events),
            seat=events[at].player,
            text=say(timeline.game.describe_event(events[at])),
        )
        for at in reversed(shown)
    ]


def hint_of(table: ServedTable, judge: str | None) -> tuple[str, list[int]]:
    """Who advises, and the steps of its choice: the judge, or where none fits, the game's default agent."""
    name, network = _judge(table, judge)
    adviser = (name, network.agent) if name and network else None
    try:
        return table.live.hint(adviser)[0], table.live.hint_steps(adviser)
    except AgentError as error:
        raise RefusalError("agent_failed", withholding(error, "the adviser failed")) from None


def _chances(network: Judge, env: FreaksEnv, viewer: int | None) -> list[float] | None:
    shares = _unless_it_fails(estimate_chances, network, env, viewer)
    return shares and _rounded(shares)


def _unless_it_fails(ask: Callable[..., list[float] | None], *arguments: Any) -> list[float] | None:
    """A judge's fault must not stop the game from being shown."""
    try:
        return ask(*arguments)
    except AgentError as error:
        withholding(error, "the judge failed")
        return None


def _judge(table: ServedTable, name: str | None) -> tuple[str | None, Judge | None]:
    if name is None:
        return next(iter(table.networks.items()), (None, None))
    if name not in table.networks:
        advice = suggest(name, table.networks) if table.networks else "none does"
        raise OptionError(f"the judge {name!r:.80} is no network that fits this game; {advice}")
    return name, table.networks[name]


_NO_DECISION: dict[str, Any] = {"likeliest": [], "played": None, "played_label": None}


def _decision(timeline: Timeline, step: int, env: FreaksEnv, network: Judge | None, say: Wording) -> dict[str, Any]:
    """The fields of a view that tell what was chosen at a step, and what the network would have chosen."""
    labels = {action: say(words) for action, words in env.choices().items()}
    played = timeline.env.actions[step] if step < timeline.steps else None
    likeliest = []
    if network is not None and (policy := _unless_it_fails(policy_at, network, env)):
        ranked = sorted(labels, key=lambda action: -policy[action])
        likeliest = [
            Likely(action=action, label=labels[action], probability=round(policy[action], _DIGITS))
            for rank, action in enumerate(ranked)
            if rank < _LIKELIEST or action == played
        ]
    label = None if played is None else labels.get(played, "no legal action")
    return {"likeliest": likeliest, "played": played, "played_label": label}


def _rounded(shares: list[float]) -> list[float]:
    return [round(share, _DIGITS) for share in shares]
