"""A `Bot` with an `async def choose`."""

import asyncio
import random
import sys

import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_agents import AgentError, AgentUnavailableError, Bot
from freaks_experiments.evaluation import evaluate
from freaks_experiments.evaluation.blocks import games_per_block, shared_block
from freaks_experiments.evaluation.matches import Player, game_seeds, play

GAME = freaks_env.load_game("diaper_bird", max_turns=10)


class Dawdler(Bot):
    """Its replies come in any order, and it draws from each kind of generator that we seed."""

    def __init__(self, notes, longest_wait, company=0):
        self.notes, self.longest_wait, self.company = notes, longest_wait, company

    async def begin(self):
        self.has_begun = True

    async def choose(self, decision):
        self.notes["waiting"] += 1
        self.notes["most"] = max(self.notes["most"], self.notes["waiting"])
        try:
            async with asyncio.timeout(30):
                while self.notes["most"] < self.company:
                    await asyncio.sleep(0.01)
            await asyncio.sleep(self.longest_wait * random.SystemRandom().random())
        finally:
            self.notes["waiting"] -= 1
        assert self.has_begun
        drawn = decision.sample_world().batch.random_actions()[0] + freaks_env.checks.checked_seed(None) % 5
        return str(1 + (drawn + self.rng.integers(9)) % len(decision.choices))

    async def end(self, result):
        self.notes["ended"] += 1


def notes():
    return {"waiting": 0, "most": 0, "ended": 0}


def played(bot, **keywords):
    players = [Player("bot", freaks_agents.make(bot, GAME, 1)), Player("other", freaks_agents.make("random", GAME, 2))]
    return play(GAME, players, np.array([[0, 1], [1, 0]]), game_seeds(0, 0, 6), record=True, **keywords)


def test_many_are_awaited_at_once_and_their_order_changes_nothing():
    seen = notes()
    first, second = played(Dawdler(seen, 0.01, company=12)), played(Dawdler(notes(), 0))
    assert first.actions.tolist() == second.actions.tolist()
    assert (seen["most"], seen["ended"]) == (12, 12)
    env = freaks_env.make(GAME)
    env.reset(seed=int(game_seeds(0, 0, 1)[0]))
    for action in first.actions[: first.decisions[0]]:
        env.step(action)
    assert env.position.shares[:2].tolist() == first.shares[0].tolist()


def test_it_plays_where_a_loop_is_running_as_in_a_notebook():
    async def cell():
        env = freaks_env.make(GAME)
        env.reset(seed=0)
        env.step(freaks_agents.make(Dawdler(notes(), 0), env).act(env))
        return evaluate(GAME, Dawdler(notes(), 0), "random", games=2)

    assert asyncio.run(cell()) == evaluate(GAME, Dawdler(notes(), 0), "random", games=2)


def test_a_slow_opponent_does_not_thin_out_its_calls():
    assert shared_block(map(games_per_block, (Dawdler, "search"))) == games_per_block("chat-model:m") > 250


class Failing(Dawdler):
    def __init__(self, notes, fail):
        super().__init__(notes, 1000)
        self.fail = fail

    async def choose(self, decision):
        self.notes["ended"] += 1
        return self.fail() if self.notes["ended"] == 1 else await super().choose(decision)


def unavailable():
    raise AgentUnavailableError("the line is down")


@pytest.mark.parametrize(
    ("fail", "cause"),
    [(lambda: 1 / 0, "ZeroDivisionError"), (sys.exit, "SystemExit"), (lambda: "what?", "no clear choice")],
)
def test_a_fault_is_blamed_and_leaves_nothing_running(fail, cause):
    seen = notes()
    with pytest.raises(AgentError, match=f"'bot' raised .*{cause}"):
        played(Failing(seen, fail))
    assert seen["waiting"] == 0


def test_in_a_tournament_a_fault_costs_one_game():
    class Once(Bot):
        async def choose(self, decision):
            return faults.pop() if faults else next(iter(decision.choices))

    faults = ["what?"]
    assert (played(Once, forfeits=True).forfeited_by >= 0).sum() == 1


class Down(Bot):
    def choose(self, decision):
        unavailable()


@pytest.mark.parametrize(
    "agent",
    [Down, Failing(notes(), unavailable), lambda observations, masks: unavailable()],
    ids=["bot", "async", "function"],
)
def test_an_agent_that_is_unavailable_forfeits_nothing(agent):
    with pytest.raises(AgentUnavailableError, match=r"^the line is down$"):
        played(agent, forfeits=True)
