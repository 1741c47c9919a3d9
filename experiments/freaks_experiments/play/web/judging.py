"""What agents make of a table's game: chances, likely choices, hints and the review."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from freaks_agents import AgentError
from freaks_agents.players.judge import Judge
from freaks_env import FreaksEnv, OptionError
from freaks_env.errors import suggest
from freaks_env.wording import Wording
from freaks_experiments.evaluation.review import Choice, review
from freaks_experiments.evaluation.review import Review as Found
from freaks_experiments.play.chances import estimate_chances, policy_at
from freaks_experiments.play.hints import Adviser
from freaks_experiments.play.verdicts import luck_in_words, mistake_in_words, worst_moves
from freaks_experiments.play.web.limits import MAX_CURVE_POINTS
from freaks_experiments.play.web.refusals import RefusalError, withholding
from freaks_experiments.play.web.responses import Curve, Likely, Review, ReviewedChoice, ReviewedDraw, ReviewedSeat
from freaks_experiments.play.web.table import ServedTable
from freaks_experiments.replays import Replay

_LIKELIEST = 5
_DIGITS = 4
_REVIEWS_KEPT = 16


def judge_of(table: ServedTable, name: str | None, viewer: int | None) -> tuple[str | None, Judge | None]:
    """The network that a request names. By default it is the viewed seat's own, or else the table's first."""
    if name is None:
        own = table.agents[viewer] if table.agents and viewer is not None else None
        name = own if own in table.networks else next(iter(table.networks), None)
    elif name not in table.networks:
        advice = suggest(name, table.networks) if table.networks else "none does"
        raise OptionError(f"the judge {name!r:.80} is no network that fits this game; {advice}")
    return name, None if name is None else table.networks[name]


def chances_of(network: Judge, env: FreaksEnv, viewer: int | None) -> list[float] | None:
    """As in a view."""
    shares = _unless_it_fails(estimate_chances, network, env, viewer)
    return shares and [round(share, _DIGITS) for share in shares]


def likeliest_of(network: Judge, env: FreaksEnv, labels: dict[int, str], played: int | None) -> list[Likely]:
    """The network's first few choices, and the one that was played."""
    if not (policy := _unless_it_fails(policy_at, network, env)):
        return []
    return [
        Likely(action=action, label=labels[action], probability=round(policy[action], _DIGITS))
        for rank, action in enumerate(sorted(labels, key=lambda action: -policy[action]))
        if rank < _LIKELIEST or action == played
    ]


def _unless_it_fails(ask: Callable[..., list[float] | None], *arguments: Any) -> list[float] | None:
    """A judge's fault must not stop the game from being shown."""
    try:
        return ask(*arguments)
    except AgentError as error:
        withholding(error, "the judge failed")
        return None


def curve_of(table: ServedTable, seat: int | None, judge: str | None) -> Curve:
    """The `chances` of a seat's views, over the whole game."""
    with table.lock:
        viewer = table.viewer(seat)
        name, network = judge_of(table, judge, viewer)
        env, actions = table.timeline.at(0), list(table.timeline.env.actions)
        whole = [step for step, moment in enumerate(table.timeline.moments) if moment.draw is None]
    if network is None:
        return Curve(judge=None, steps=[], chances=[])
    steps = [whole[round(at)] for at in np.linspace(0, len(whole) - 1, min(len(whole), MAX_CURVE_POINTS))]
    env.batch.record_events, chances = False, []
    for step in steps:
        for action in actions[len(env.actions) : step]:
            env.step(action)
        if (shares := chances_of(network, env, viewer)) is None:
            return Curve(judge=None, steps=[], chances=[])
        chances.append(shares)
    return Curve(judge=name, steps=steps, chances=chances)


def hint_of(table: ServedTable, judge: str | None) -> tuple[str, list[int]]:
    """Who advises, and the steps of its choice: the expert, unless the request names a judge."""
    name, network = judge_of(table, judge, None)
    try:
        if judge is None or name is None or network is None:
            adviser, steps = table.live.hint()
            return table.roster.label(adviser), steps
        return name, Adviser(name, network.agent, network).steps(table.live.env)
    except AgentError as error:
        raise RefusalError("agent_failed", withholding(error, "the adviser failed")) from None


def review_of(table: ServedTable, say: Wording) -> Review:
    """The review of the game as it stands. It rests on every secret."""
    with table.lock:
        if table.keeps_secrets:
            raise RefusalError("secret", "a review tells of secrets, so it waits until the game ends")
        text = table.timeline.replay().model_copy(update={"players": ()}).to_json()
    found = _review(text)

    def worded(choice: Choice) -> ReviewedChoice:
        better, text = say(choice.better or ""), say(mistake_in_words(choice))
        return ReviewedChoice(step=choice.step, seat=choice.seat, loss=choice.loss, better=better, text=text)

    seats = [
        ReviewedSeat(
            loss=loss,
            luck=found.luck[seat],
            luck_text=say(luck_in_words(found, seat)),
            worst=[*map(worded, worst_moves(found, seat))],
        )
        for seat, loss in enumerate(found.loss)
    ]
    draws = [ReviewedDraw(step=each.step + 1, luck=[*each.luck], text=say(each.words)) for each in found.draws]
    decisions = [worded(each) for each in found.decisions if each.better]
    return Review(judge=found.judge, seats=seats, decisions=decisions, draws=draws)


@lru_cache(_REVIEWS_KEPT)
def _review(replay: str) -> Found:
    return review(Replay.from_json(replay))
