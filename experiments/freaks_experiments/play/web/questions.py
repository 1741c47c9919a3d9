"""An agent's move in a game that the client keeps, and sends as a position or as a replay."""

from typing import Any

import freaks_agents
from freaks_agents import AgentError
from freaks_agents.seats import Seat
from freaks_env import FreaksEnv, FreaksError, OptionError, make
from freaks_env.core import PLAYING, AnyGame, Legal, count_allowed, new_records, nth_allowed
from freaks_env.positions import Start
from freaks_experiments.play.web.catalogue import load_setup, posted_replay
from freaks_experiments.play.web.moves import move_of, only_move
from freaks_experiments.play.web.refusals import RefusalError, withholding
from freaks_experiments.play.web.requests import GameSetup, Question
from freaks_experiments.play.web.responses import Move
from freaks_experiments.play.web.roster import Roster
from freaks_experiments.play.web.table import checked_timeline
from freaks_experiments.replays import is_over


def answer(question: Question, roster: Roster) -> Move:
    """The move of the agent that the question names, for whoever must decide."""
    name = roster.resolve(question.agent)
    if question.replay is not None and question.position is None and question.content is None:
        env = checked_timeline(posted_replay(question.replay)).env
        if is_over(env) or env.draw:
            cause = f"a draw is due ({env.draw.question})" if env.draw else "the game is over"
            raise OptionError(f"replay: {cause}, so there is no move to make")
    elif question.position is not None and question.replay is None:
        game = load_setup(GameSetup(position=question.position, content=question.content))
        state = Start(game, question.position, "position").states(question.seed).copy()[0]
        if (action := _forced_action(game, state)) is not None:
            return only_move(game, state, question.agent, action)
        env = make(game, record_events=True)
        env.reset(seed=question.seed, options={"position": question.position})
    else:
        raise OptionError("give either a position, with any content of its own, or a replay")
    return move_of(env, question.agent, [_ask(name, env, question, roster)])


def _forced_action(game: AnyGame, state: Any) -> int | None:
    """An environment would play on from here with its own dice, and so answer for a position that the client lacks."""
    if state.status != PLAYING:
        raise OptionError("position, result: the game is over, so there is no move to make")
    legal: Any = new_records(Legal, 1)[0]
    game.rules.list_actions(state, game.setup, legal)
    if not count_allowed(legal):
        raise OptionError(f"position: there is no move to make in the phase '{game.phase_name(state)}'; play on first")
    return int(nth_allowed(legal, 0)) if count_allowed(legal) == 1 else None


def _ask(name: str, env: FreaksEnv, question: Question, roster: Roster) -> int:
    try:
        seat = Seat(freaks_agents.make(name, env, question.seed), env, name)
    except FreaksError as error:
        raise AgentError(roster.why_unfit(name, error)) from None
    try:
        return seat.choose_one()
    except AgentError as error:
        raise RefusalError("agent_failed", withholding(error, f"the agent '{question.agent}' failed")) from None
