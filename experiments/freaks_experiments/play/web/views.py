"""What a seat is shown of a table. All that a response says of a position is put together here."""

from bisect import bisect_left, bisect_right
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any

from freaks_agents.players.judge import Judge
from freaks_env import Draw as GameDraw
from freaks_env import FreaksEnv, OptionError
from freaks_env.core import player_name
from freaks_env.drawing import SEAT_COLOURS, Scene
from freaks_env.wording import Wording
from freaks_experiments.play.timeline import Line, Timeline
from freaks_experiments.play.web.judging import chances_of, judge_of, likeliest_of
from freaks_experiments.play.web.limits import MAX_LOG_LINES
from freaks_experiments.play.web.moves import choices_instead, choices_of, form_of, position_of
from freaks_experiments.play.web.requests import Display
from freaks_experiments.play.web.responses import Draw, LogLine, Player, Recap, View
from freaks_experiments.play.web.table import ServedTable
from freaks_experiments.replays import is_over
from freaks_experiments.reports.printable import printable

_SETTING_UP = "The game is being set up."
_LINES_KEPT = 32 * MAX_LOG_LINES
_NO_DECISION: dict[str, Any] = {"likeliest": [], "played": None, "played_label": None, "reasoning": None}


def wording_for(table: ServedTable, viewer: int | None, display: Display) -> Wording:
    """How a viewer's sentences are worded."""
    is_alone = table.people == [viewer] and table.status != "recording"
    return _wording(viewer, display.you == "always" or is_alone)


@cache
def _wording(viewer: int | None, says_you: bool) -> Wording:
    """The same object each time, since what is kept of pictures and logs is looked up by it."""
    return Wording(viewer, says_you=says_you)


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
        game, state, say, draw = (
            env.game,
            env.position,
            wording_for(table, viewer, display),
            timeline.moments[step].draw,
        )
        decider = None if is_over(env) else timeline.moments[step].decider
        may_act = is_latest and table.is_on and viewer in table.people
        choices = choices_of(env, say) if may_act and viewer == decider else []
        forms = game.forms(state) if choices and not draw else {}
        can_go_back = bool(choices) and table.live.can_go_back
        judge, network = judge_of(table, display.judge, viewer)
        judged = timeline.latest_decision(step) if draw and network else env
        is_seen = draw.is_visible_to(viewer) if draw else viewer in (None, decider)
        sees_decision = decider is not None and is_seen and not may_act
        prompt = say(draw.question if draw else game.prompt(state, viewer))
        last_to_move = timeline.last_to_move
        return View(
            id=table.id,
            revision=table.revision,
            origin=table.origin,
            game=game.name,
            title=game.title,
            players=_players(table, env),
            status=table.status,
            why_only_watched=table.why_only_watched,
            can_resume=table.can_resume,
            seat=viewer,
            viewers=table.viewers,
            has_replay=table.has_replay,
            has_secrets=table.keeps_secrets and timeline.has_secrets,
            step=step,
            steps=timeline.steps,
            decider=decider,
            draw=_draw(draw) if draw else None,
            position=None if display.brief else position_of(env, viewer),
            prompt=prompt,
            recap=_recap(table, step, say, display),
            notes=[] if draw else [say(note) for note in game.notes(state, viewer)],
            svg=None if display.layout == "none" else _svg(env, decider, say, display.layout == "narrow"),
            text="" if display.brief else say(env.view(None if viewer is None else player_name(viewer))),
            choices=choices,
            forms=[form_of(each.action, forms[each.action], say) for each in choices if each.action in forms],
            can_go_back=can_go_back,
            last_step=env.actions[-1] if can_go_back else None,
            instead=choices_instead(timeline, say) if can_go_back else [],
            can_undo=is_latest and table.can_undo(viewer),
            undo_seat=last_to_move if is_latest and table.can_undo(last_to_move) else None,
            **_log(timeline, step, say, display.log_from, prompt if decider is None else None),
            result=state.shares[: game.num_players].tolist() if decider is None else None,
            forfeit=printable(forfeit) if (forfeit := table.forfeit) and is_latest else None,
            judge=judge,
            judges=list(table.networks),
            chances=chances_of(network, judged, viewer) if network and judged else None,
            **(_decision(table, step, env, None if draw else network, say) if sees_decision else _NO_DECISION),
        )


def check_display(table: ServedTable, display: Display) -> None:
    """Raises what `view_of` would, so that a request is refused before it changes the game."""
    judge_of(table, display.judge, None)


def _draw(draw: GameDraw) -> Draw:
    return Draw(kind=draw.kind, seat=draw.player, is_secret=draw.is_secret, sets_up=draw.sets_up)


def _svg(env: FreaksEnv, decider: int | None, say: Wording, narrow: bool) -> str:
    if (draw := env.draw) and draw.sets_up:
        scene = Scene(360, 240) if narrow else Scene(900, 600)
        scene.text((scene.size[0] / 2, scene.size[1] / 2), _SETTING_UP, 20, anchor="mm")
    else:
        scene = env.game.scene(env.batch.shown_state(0), say, narrow)
    if draw or decider is None or say.viewer not in (None, decider):  # at a draw, the choices are not actions
        scene.targets.clear()
    return scene.svg()


def _recap(table: ServedTable, step: int, say: Wording, display: Display) -> Recap | None:
    if (recap := table.timeline.moments[step].recap) is None:
        return None
    svg = None
    if display.layout != "none":
        scene = table.timeline.game.recap_scene(recap.before, recap.events, say, display.layout == "narrow")
        scene.targets.clear()
        svg = scene.svg()
    return Recap(text=say(recap.words), svg=svg, names_a_person=table.recap_names_a_person(step))


def _players(table: ServedTable, env: FreaksEnv) -> list[Player]:
    say, is_out = Wording(None), env.position.is_out.tolist()
    return [
        Player(
            name=say.name(seat),
            agent=table.labels[seat] if table.labels else None,
            colour=SEAT_COLOURS[seat],
            is_out=bool(is_out[seat]),
        )
        for seat in range(env.game.num_players)
    ]


def _log(timeline: Timeline, step: int, say: Wording, first_step: int | None, ending: str | None) -> dict[str, Any]:
    """The fields of a view that hold its log."""
    lines = timeline.log(say)
    lines = lines[: bisect_right(lines, step, key=attrgetter("step"))]
    if ending:
        lines.append(Line(step, None, f"{ending}.", is_event=False))
    if first_step is None:
        start = max(len(lines) - MAX_LOG_LINES, 0)
    else:
        start = bisect_left(lines, first_step, key=attrgetter("step"))
    return {"log": [*map(_log_line, lines[start:])], "log_omitted": start}


@lru_cache(_LINES_KEPT)  # each is sent again with every move
def _log_line(line: Line) -> LogLine:
    return LogLine(**line._asdict())


def _decision(table: ServedTable, step: int, env: FreaksEnv, network: Judge | None, say: Wording) -> dict[str, Any]:
    """The fields of a view that tell what was chosen at a step and why, and what the network would have chosen."""
    labels = {action: say(words) for action, words in env.choices().items()}
    played = table.timeline.env.actions[step] if step < table.timeline.steps else None
    return {
        "likeliest": likeliest_of(network, env, labels, played) if network else [],
        "played": played,
        "played_label": None if played is None else labels.get(played, "no legal action"),
        "reasoning": table.reasoning_at(step),
    }
