"""Search takes any agent that has a `value`."""

import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_agents import Agent, AgentError, Bot
from freaks_agents.players.judge import Judge
from freaks_experiments.evaluation import evaluate
from freaks_experiments.identity import agent_digest
from freaks_experiments.play.seating import names_code
from freaks_experiments.training import load_config
from freaks_experiments.workers.bundles import portable
from tests.agents.test_expert import midgame
from tests.nim import Nim


class Unsure(Agent):
    """Always takes one counter, and has no idea who is winning."""

    def choose(self, batch, rows):
        return batch.latest.action_mask[rows].argmax(axis=1)

    def value(self, batch, rows):
        return np.full((len(rows), 2), 0.5)


class WithPolicy(Unsure):
    def policy(self, batch, rows):
        return np.ones((len(rows), batch.num_actions))


class UnsureBot(Bot):
    def choose(self, decision):
        return int(decision.action_mask.argmax())

    def value(self, decision):
        return [0.5, 0.5]


class BotWithPolicy(UnsureBot):
    def policy(self, decision):
        return decision.action_mask


@pytest.mark.parametrize("kind", [Unsure, WithPolicy, UnsureBot, BotWithPolicy])
def test_the_expert_improves_on_it(kind):
    name, batch = f"expert:24@{__name__}:{kind.__name__}", freaks_env.make_batch(Nim(), 1, seed=0)
    batch.reset()
    batch.states["counters"] = 2
    batch.play_on()
    for agent in (name, portable(name, batch.game, remote=True).unpack()):
        assert (freaks_agents.make(agent, batch, seed=0).act(batch) + 1).tolist() == [2]
    assert evaluate(Nim(), name, kind, games=4).score > 0.5
    assert names_code(name)
    assert agent_digest(name, batch.game) == agent_digest(kind, batch.game)


def test_a_run_pins_the_expert_and_leaves_what_it_rests_on_as_typed():
    config = load_config(game="diaper_bird", opponents=["expert@My_Bots:Mine", "expert@./Run"]).pinned()
    assert [config.agent(name).partition("@")[::2] for name in config.opponents] == [
        (config.agent_versions["expert"], tail) for tail in ("My_Bots:Mine", "./Run")
    ]


def test_its_value_is_shown_no_secret():
    class Peeking(Unsure):
        def value(self, batch, rows):
            shown.append(batch.states[rows].tolist())
            return super().value(batch, rows)

    batch, shown = midgame("horrorclix"), []
    for each in (batch, batch.determinize(batch.latest.current_player, seed=1)):
        Judge(Peeking(batch.game)).value(each, np.arange(32))
    np.testing.assert_equal(*shown)


@pytest.mark.parametrize(
    ("method", "answer", "message"),
    [
        ("value", lambda count: np.zeros(count), "should give 2 numbers"),
        ("value", lambda count: np.full((count, 2), np.nan), "not finite"),
        ("value", lambda count: np.full((count, 2), -1), "from 0 to 1"),
        ("value", lambda count: 1 / 0, "raised ZeroDivisionError"),
        ("policy", lambda count: np.zeros((count, 3)), "some to a legal action"),
        ("policy", lambda count: -np.ones((count, 3)), "probabilities"),
    ],
)
def test_a_wrong_answer_is_named(method, answer, message):
    kind = type("Wrong", (Unsure,), {method: lambda self, batch, rows: answer(len(rows))})
    (env := freaks_env.make(Nim())).reset(seed=0)
    with pytest.raises(AgentError, match=f"Wrong.{method} .*{message}"):
        freaks_agents.make("expert", env, network=kind).act(env)
