"""A user's agent sees only its seat, and cannot touch the game."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import freaks_agents
import freaks_env
from examples.boast.game import BELIEVE, BOAST, DOUBT, Boast, is_lucky
from freaks_agents import Agent, AgentError, Bot
from freaks_agents.built_ins import BUILT_INS
from freaks_agents.envs.gym import OneSeatEnv, OneSeatVectorEnv
from freaks_agents.games.creepy_freaks import rivals
from freaks_agents.players.levels import LevelAgent
from freaks_agents.players.scripted import RandomAgent
from freaks_agents.seats import Seat
from freaks_experiments.evaluation import evaluate
from freaks_experiments.evaluation.matches import game_seeds


class Foreseeing(Agent):
    """Has ppo-v0 play each action out in an exact copy of the batch that it is handed, dice to come and all."""

    def __init__(self, game, seed=None):
        super().__init__(game, seed)
        self.policy = freaks_agents.make("ppo-v0", game)

    def choose(self, batch, rows):
        favourites = self.policy.choose(batch, rows)
        places, actions = np.nonzero(batch.latest.action_mask[rows])
        scratch = freaks_env.make_batch(batch.game, len(places), auto_reset=False, copy=False, observation="none")
        live = np.arange(len(places))
        scratch.copy_games(batch, rows[places], live)
        step = scratch.step(actions)
        while len(live := live[~(step.terminated | step.truncated)[live]]):
            step = scratch.step(self.policy.choose(scratch, live), live)
        scores = np.full((len(rows), batch.num_actions), -1.0)
        shares = scratch.states["shares"][np.arange(len(places)), batch.latest.current_player[rows[places]]]
        scores[places, actions] = shares + 0.1 * (actions == favourites[places])
        return scores.argmax(axis=1)


class Writing(RandomAgent):
    """Plays at random, and writes a win for itself into the batch."""

    def choose(self, batch, rows):
        actions = super().choose(batch, rows)
        batch.states["shares"][rows, batch.latest.current_player[rows]] = 1
        batch.states["status"][rows] = freaks_env.core.FINISHED
        return actions


class Peeking(Agent):
    """Doubts just when the other's die is unlucky."""

    def choose(self, batch, rows):
        answers = [BELIEVE if is_lucky(batch.states[row], batch.game.setup) else DOUBT for row in rows]
        return np.where(batch.latest.action_mask[rows, BOAST], BOAST, answers)


def scores_without_and_with_a_stand_in(monkeypatch, *arguments, games):
    with monkeypatch.context() as patch:
        patch.setattr(Agent, "is_trusted", True)
        unguarded = evaluate(*arguments, games=games).score
    return unguarded, evaluate(*arguments, games=games).score


def test_searching_in_a_copy_of_the_batch_finds_no_dice_to_come_in_diaper_bird(monkeypatch):
    unguarded, guarded = scores_without_and_with_a_stand_in(monkeypatch, "diaper_bird", Foreseeing, "ppo-v0", games=60)
    assert guarded < 0.6 < 0.9 < unguarded


def test_writing_to_the_batch_wins_nothing_in_diaper_bird(monkeypatch):
    unguarded, guarded = scores_without_and_with_a_stand_in(monkeypatch, "diaper_bird", Writing, "ppo-v0", games=200)
    assert (unguarded, guarded) == (1, evaluate("diaper_bird", "random", "ppo-v0", games=200).score)


def test_the_states_hold_no_secret_of_another_seat(monkeypatch):
    unguarded, guarded = scores_without_and_with_a_stand_in(monkeypatch, Boast(), Peeking, "heuristic", games=400)
    assert guarded < 0.5 < 0.7 < unguarded


def test_an_agents_scribbles_change_nothing():
    def doubt_when_rich(observations, masks):
        return np.where(masks[:, BOAST], BOAST, np.where(observations[:, 0] > 0.5, DOUBT, BELIEVE))

    seeds_shown = set()

    class Scribbling(Agent):
        def choose(self, batch, rows):
            actions = doubt_when_rich(batch.latest.observation[rows], batch.latest.action_mask[rows])
            seeds_shown.update(batch.game_seeds.tolist())
            batch.step(actions, rows)
            batch.latest.action_mask[:] = rows[:] = batch.states["coins"] = 0
            for game in (batch.game, self.game):
                with suppress(ValueError):  # read-only
                    game.setups["lucky_faces"] = 0
            return actions

    assert evaluate(Boast(), Scribbling, "random", games=200) == evaluate(Boast(), doubt_when_rich, "random", games=200)
    assert seeds_shown.isdisjoint(game_seeds(0, 0, 100).tolist())


@pytest.mark.parametrize("when", ["imported", "made", "asked"])
def test_an_agent_can_neither_exit_in_silence_nor_change_the_working_folder(tmp_path, monkeypatch, when):
    (tmp_path / "restless.py").write_text(f"""
import os, sys, freaks_agents
def stir(moment):
    if moment == {when!r}:
        os.chdir("..")
        sys.exit()
class Restless(freaks_agents.Agent):
    def reseed(self, seed): stir("made")
    def choose(self, batch, rows): stir("asked")
stir("imported")
""")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AgentError, match=r"Restless.*SystemExit"):
        evaluate(Boast(), "restless:Restless", "random", games=2)
    sys.modules.pop("restless", None)
    assert tmp_path.samefile(Path.cwd())


@pytest.mark.parametrize("hook", ["__init__", "begin", "choose", "end"])
def test_a_bot_cannot_exit_from_any_hook(hook):
    methods = {"choose": lambda self, decision: "1", hook: lambda *_: sys.exit(0)}
    with pytest.raises(AgentError, match="'Quitter' raised SystemExit: 0"):
        evaluate(Boast(), type("Quitter", (Bot,), methods), "random", games=2)


@pytest.mark.parametrize("kind", [asyncio.CancelledError, GeneratorExit])
def test_an_error_outside_exception_is_the_agents_too(kind):
    def cancelled(observations, masks):
        raise kind

    with pytest.raises(AgentError, match=kind.__name__):
        evaluate(Boast(), cancelled, "random", games=2)


def test_an_error_that_cannot_be_put_in_words_is_still_named():
    class SpeechlessError(Exception):
        __str__ = None

    def failing(observations, masks):
        raise SpeechlessError

    with pytest.raises(AgentError, match="'failing' raised SpeechlessError"):
        evaluate(Boast(), failing, "random", games=2)


@pytest.mark.parametrize("name", ["ppo:1e300", "ppo:1.7e308", "ppo:5e-324"])
def test_an_extreme_temperature_plays_legally_in_diaper_bird(name):
    assert evaluate(freaks_env.load_game("diaper_bird", max_turns=10), name, "random", games=10).games == 10


FAMILIES = sorted({row.family for row in BUILT_INS if row.rests_on != "victim"})  # a rival plays one game only


@pytest.mark.parametrize("name", [*FAMILIES, lambda _, masks: masks.argmax(axis=1)])
def test_choose_takes_rows_in_any_form_and_refuses_those_outside_the_batch_in_diaper_bird(name):
    def choose(rows):
        return freaks_agents.make(name, batch, seed=0).choose(batch, rows)

    batch = freaks_env.make_batch("diaper_bird", 6, seed=0)
    batch.reset()
    for _ in range(9):
        batch.step(batch.random_actions())
    for rows in (np.arange(6)[::2], np.arange(6)[::-1], np.arange(3, dtype=np.uint8)):
        np.testing.assert_array_equal(choose(rows), choose(np.array(rows, np.int64)))
    for rows in ([6], [-1], [2**40], [0.5], [[0]]):
        with pytest.raises(freaks_env.OptionError, match="rows"):
            choose(np.array(rows))


def spy_on(kind, batches):
    """A user's subclass of one of our agents, which notes every batch that any of its methods is handed."""

    def noting(method):
        return lambda self, batch, *rest: batches.append(batch) or method(self, batch, *rest)

    names = [name for name in ("choose", "policy", "value") if hasattr(kind, name)]
    return type("Spy", (kind,), {name: noting(getattr(kind, name)) for name in names})


class Passing(Agent):
    def __init__(self, inner):
        super().__init__(inner.game)
        self.inner = inner

    def choose(self, batch, rows):
        return self.inner.act(batch, rows)


def resting_on_it(row):
    game = row.build.args[0].game_name if row.rests_on == "victim" else "diaper_bird"
    return game, lambda spy: freaks_agents.make(row.family, game, **{row.rests_on: spy})


ROLES = {row.family: resting_on_it(row) for row in BUILT_INS if row.rests_on}
ROLES["alone"] = "diaper_bird", lambda spy: spy
ROLES["in a user's agent"] = "diaper_bird", Passing
ROLES["in a level"] = "diaper_bird", lambda spy: LevelAgent(spy.game, 0, strong=spy, level="medium")
LOOPS = {
    "batch": lambda game: freaks_env.make_batch(game, 2),
    "pettingzoo": freaks_env.make,
    "gymnasium": OneSeatEnv,
    "vector": OneSeatVectorEnv,
}


@pytest.mark.parametrize("loop", [*LOOPS, "seat"])
@pytest.mark.parametrize("role", ROLES)
def test_in_no_role_or_loop_is_a_users_agent_shown_the_real_games(role, loop, monkeypatch):
    for name, value in {"_LESSONS": 0, "_FINALISTS": 1}.items():
        monkeypatch.setattr(rivals, name, value)
    (game, seat), batches = ROLES[role], []
    env, network = LOOPS.get(loop, LOOPS["batch"])(game), freaks_agents.make("ppo-v1", game)
    agent, real = (
        seat(spy_on(type(network), batches)(network.game, network.network)),
        getattr(env, "batch", env),
    )
    env.reset(seed=0)
    for _ in range(6):
        env.step(Seat(agent, env, "it").choose(np.arange(2)) if loop == "seat" else agent.act(env))
    assert batches
    assert not {seed for batch in batches for seed in batch.game_seeds} & set(real.game_seeds)
