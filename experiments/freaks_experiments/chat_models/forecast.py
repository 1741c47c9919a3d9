"""Tells the user what a run with a chat model is likely to cost, before any of it is paid."""

import logging
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

import freaks_agents
from freaks_agents.chat.agent import ChatAgent, log_of, repeats_in
from freaks_agents.chat.endpoint import LETTERS_PER_TOKEN
from freaks_agents.chat.log import ChatLog
from freaks_agents.factory import AgentSpec
from freaks_agents.games import heuristic_of
from freaks_agents.names import chat_name_of
from freaks_env import load_game, make_batch
from freaks_env.choices import list_choices, numbered
from freaks_env.core import AnyGame, Doubles

_SAMPLE_GAMES = 16
_CALLS_BETWEEN_TEXTS = 50
_LETTERS_OF_EVENTS = 300  # about
_LONG_RUN = 1000  # calls; a program hears of these unless it has silenced warnings
_LOG = logging.getLogger("freaks_experiments")


def tell_likely_calls(agent: AgentSpec, matches: Sequence[tuple[AnyGame, AgentSpec, int]], singles: int = 0) -> None:
    """Gives notice of a chat model's likely calls and tokens. Any other agent is passed over.

    Args:
        agent: As it has been entered in the run.
        matches: Each game that it is to play, with its opponent there, and how many seats it takes in all.
        singles: How many decisions it is to make besides, as in puzzles or training, in the first of those games.
    """
    if (name := chat_name_of(agent)) is None or not matches:
        return
    calls, tokens = np.zeros(2), np.zeros(2)
    for at, (game, opponent, seats) in enumerate(matches):
        made = ChatAgent(game, name)
        strong = "heuristic" if heuristic_of(game) else "random"
        # How long a game lasts depends on how well the model plays, so we try a good and a bad player in its seat.
        samples = np.array(
            [_sample(game, each, "random" if opponent == "random" else strong) for each in (strong, "random")]
        )
        more = samples[:, 0] * seats + singles * (at == 0)
        calls += more
        tokens += more * (samples[:, 1] + len(made.prompt.system + made.prompt.closing)) / LETTERS_PER_TOKEN
    whose = [name.place.run, made.digest]
    held = sum(
        line["kind"] == "reply" and [line["run"], line["agent"]] == whose for line in ChatLog(log_of(name)).read_on()
    )
    _LOG.log(
        logging.WARNING if calls.max() >= _LONG_RUN else logging.INFO,
        f"{name.place.player}: this run is likely to take {_about(calls)} calls to {made.settings['address']}, with "
        f"{_about(tokens)} tokens of prompts, and more if replies must be asked for again. "
        + (f"{held:,} are in {log_of(name)} already. " if held else "")
        + "To cap them, add ,max_calls=N or ,max_total_tokens=N to its name",
    )


def _about(estimates: Doubles) -> str:
    return " to ".join(dict.fromkeys(f"{float(f'{each:.2g}'):,.0f}" for each in sorted(estimates)))


@lru_cache(maxsize=64)
def _sample(game: AnyGame, player: str, opponent: str) -> tuple[float, float]:
    """The calls that a model would get in a game if it played as this agent does, and the letters of a decision."""
    batch = make_batch(load_game(game, observation="none"), _SAMPLE_GAMES, seed=0, auto_reset=False, copy=False)
    agents = [freaks_agents.make(each, batch, seed=0) for each in (player, opponent)]
    repeats_of = repeats_in(game)
    step, live, calls, letters = batch.reset(), np.arange(_SAMPLE_GAMES), 0, []
    while len(live):
        is_own, actions = step.current_player[live] == live % game.num_players, np.zeros(len(live), np.int64)
        for agent, own in zip(agents, (is_own, ~is_own), strict=True):
            actions[own] = agent.act(batch, live[own])
        for row in live[is_own & (step.action_mask[live].sum(axis=1) > 1)]:
            state = batch.states[row]
            if repeats_of(state)[0] == 0:  # the last of the decisions that one answer serves
                if calls % _CALLS_BETWEEN_TEXTS == 0:
                    choices = numbered(list_choices(game, state, step.action_mask[row]))
                    letters.append(len(game.show(state, int(state.decider)) + choices) + _LETTERS_OF_EVENTS)
                calls += 1
        step = batch.step(actions, live)
        live = live[~(step.terminated | step.truncated)[live]]
    return calls / _SAMPLE_GAMES, float(np.mean(letters or [0]))
