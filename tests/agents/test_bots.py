"""Agents with memory, in matches, in a user's own loops and on the Gymnasium environments."""

import copy
import math
from collections import Counter

import numpy as np
import pytest

import freaks_agents
import freaks_env
from examples.boast.game import BELIEVE, BOAST, DOUBT, Boast
from freaks_agents import Agent, AgentError, Bot
from freaks_agents.seats import Seat
from freaks_env.core import player_name
from freaks_experiments.evaluation import evaluate
from freaks_experiments.evaluation.matches import Player, game_seeds, play

THREE = Boast(num_players=3, coins=3)


class Diarist(Bot):
    """Plays at random, and writes down all that it is told."""

    def __init__(self, diaries):
        self.diaries, self.events, self.decisions, self.results = diaries, [], [], []

    def begin(self):
        self.diaries.append(self)

    def choose(self, decision):
        self.events += decision.events
        self.decisions.append(decision)
        return self.rng.choice(list(decision.choices))

    def end(self, result):
        self.events += result.events
        self.results.append(result)


class Counting(Agent):
    """Doubts at every third decision of a game and seat."""

    def __init__(self, game, seed=None):
        super().__init__(game, seed)
        self.counts, self.ended = {}, []

    def begin_games(self, game_ids, seats):
        for key in zip(game_ids.tolist(), seats.tolist(), strict=True):
            assert key not in self.counts
            self.counts[key] = 0

    def choose(self, batch, rows):
        keys = list(zip(batch.game_ids[rows].tolist(), batch.latest.current_player[rows].tolist(), strict=True))
        for key in keys:
            self.counts[key] += 1
        answers = [BELIEVE if self.counts[key] % 3 else DOUBT for key in keys]
        return np.where(batch.latest.action_mask[rows, BOAST], BOAST, answers)

    def end_games(self, game_ids, seats, shares):
        for key, own in zip(zip(game_ids.tolist(), seats.tolist(), strict=True), shares, strict=True):
            self.ended.append((self.counts.pop(key), own[key[1]]))


def matches(*agents, seatings=((0, 1, 1), (1, 0, 1)), **arguments):
    players = [Player("it", freaks_agents.make(each, THREE, seed=1)) for each in agents]
    return play(THREE, players, np.array(seatings), game_seeds(0, 0, 8), record=True, **arguments)


def story(seed, actions, seat, game=THREE):
    """What a seat saw of a game, by a plain environment: its events, and its view at each decision."""
    env, views = freaks_env.make(game, record_events=True), []
    env.reset(seed=int(seed))
    for action in actions:
        if env.agent_selection == player_name(seat):
            views.append((env.view(env.agent_selection), env.last()[0]["observation"].tolist(), env.choices()))
        env.step(int(action))
    return [event for event in env.events if event.is_visible_to(seat)], views


def assert_told_truly(bot, seed, actions):
    events, views = story(seed, actions, bot.seat, bot.game)
    assert bot.events == events
    for decision, (view, observation, choices) in zip(bot.decisions, views, strict=True):  # read long afterwards
        assert (decision.observation.tolist(), decision.choices) == (observation, choices)
        assert all(part in decision.text for part in (view, *map(bot.game.describe_event, decision.events)))


@pytest.mark.parametrize("name", ["boast", *freaks_env.list_games()])
def test_a_bot_in_every_seat_is_told_what_that_seat_saw_and_the_result(name):
    game, diaries = THREE if name == "boast" else freaks_env.load_game(name, max_turns=14), []
    player = Player("it", freaks_agents.make(Diarist(diaries), game, seed=1))
    played = play(game, [player], np.zeros((1, game.num_players), np.int64), np.array([5]), record=True)
    assert sorted(bot.seat for bot in diaries) == list(range(game.num_players))
    for bot in diaries:
        assert_told_truly(bot, 5, played.actions)
        assert [each[:2] for each in bot.results] == [(played.shares[0, bot.seat], tuple(played.shares[0]))]


def test_games_side_by_side_keep_their_own_bots():
    diaries = []
    played = matches("random", Diarist(diaries))
    games = np.split(played.actions, np.cumsum(played.decisions)[:-1])
    seeds = np.repeat(game_seeds(0, 0, 8), 2)
    seen = [(seat, story(seeds[row], games[row], seat)[0]) for row, seat in np.argwhere(played.seated == 1).tolist()]
    assert sorted(map(repr, seen)) == sorted(repr((bot.seat, bot.events)) for bot in diaries)


@pytest.mark.parametrize(
    "make", [lambda: Diarist([]), lambda: Counting(THREE), lambda: Counting, lambda: f"{__name__}:Counting"]
)
def test_a_rerun_gives_the_same_results_with_one_agent_in_several_seats(make):
    agent = make()
    first, again, other = (evaluate(THREE, agent, agent, games=60, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_batched_agent_begins_and_ends_each_game_and_seat_once():
    agent = Counting(THREE)
    played = matches("random", agent)
    assert (agent.has_memory, agent.counts) == (True, {})
    assert sorted(share for _, share in agent.ended) == sorted(played.shares[played.seated == 1])


def test_a_bot_that_fails_loses_only_its_own_game_and_sees_nothing_twice():
    class Fragile(Diarist):
        def choose(self, decision):
            action = super().choose(decision)
            if len(self.decisions) == 2 and self.rng.random() < 0.5:
                self.failed = True
                raise SystemExit(4) if self.seat else KeyError("lost")
            return action

    diaries = []
    played = matches(Fragile(diaries), "random", forfeits=True)
    failed = [bot for bot in diaries if hasattr(bot, "failed")]
    assert 0 < len(failed) == len(played.causes) < len(diaries) == 16
    assert set(played.causes.values()) == {"raised SystemExit: 4", "raised KeyError: 'lost'"}
    assert {(len(bot.decisions), bot.results[0].share) for bot in failed} == {(2, 0)}


@pytest.mark.parametrize("sign", ["a hook", "its word", None])
def test_only_an_agent_without_memory_is_asked_again_after_a_failure(sign):
    shown = Counter()

    class Failing(Agent):
        has_memory = sign == "its word"
        if sign == "a hook":

            def begin_games(self, game_ids, seats):
                pass

        def choose(self, batch, rows):
            shown.update(rows.tolist())
            raise KeyError

    assert len(matches(Failing, "random", forfeits=True).causes) == 16
    assert (max(shown.values()) == 1) == (sign is not None)


def test_a_failure_on_hearing_the_result_is_an_error_or_in_a_tournament_a_warning():
    class Sore(Diarist):
        def end(self, result):
            raise KeyError("unfair")

    with pytest.raises(AgentError, match="'it' raised KeyError: 'unfair', when told the results"):
        matches(Sore([]), "random")
    with pytest.warns(UserWarning, match="they stand"):
        assert not matches(Sore([]), "random", forfeits=True).causes


@pytest.mark.parametrize(
    ("answer", "cause"),
    [("I think I'll BOAST!", None), ("sulk", "names no clear choice"), (None, "is not the number of an action")],
)
def test_a_bot_may_answer_in_words(answer, cause):
    class Talker(Bot):
        def choose(self, decision):
            return answer if BOAST in decision.choices else "2"

    played = matches(Talker, Talker, forfeits=True)
    assert all(cause in each for each in played.causes.values())
    assert set(played.actions.tolist()) == ({-1} if cause else {BOAST, DOUBT})


def test_a_sampled_world_redraws_the_secrets_and_only_during_the_decision():
    dice, kept = set(), []

    class Searcher(Bot):
        def choose(self, decision):
            if DOUBT in decision.choices and not kept:
                worlds = [decision.sample_world() for _ in range(40)]
                dice.update(int(world.position.die) for world in worlds)
                assert all((world.last()[0]["observation"] == decision.observation).all() for world in worlds)
                assert decision.sample_world(3).position.die == decision.sample_world(3).position.die
                worlds[0].step(DOUBT)
                kept.append(decision)
            return next(iter(decision.choices))

    matches(Searcher, "random")
    assert dice == {1, 2, 3, 4, 5, 6}
    with pytest.raises(AgentError, match="only during"):
        kept[0].sample_world()


def test_a_bot_that_reads_no_text_or_events_pays_for_neither(monkeypatch):
    class Trivial(Bot):
        def choose(self, decision):
            return decision.action_mask.argmax()

    for name in ("decode_event", "show", "describe_action"):
        monkeypatch.setattr(Boast, name, None)
    assert evaluate(THREE, Trivial, Trivial, games=6).score == pytest.approx(1 / 3)


def test_an_own_pettingzoo_loop_needs_no_setting_and_may_bring_the_bot_in_late():
    env, diaries = freaks_env.make(THREE), []
    env.reset(seed=4)
    agent = freaks_agents.make(Diarist(diaries), THREE, seed=0)
    for seed in (4, 5):
        for _ in env.agent_iter():
            env.step(None if env.last()[2] else agent.act(env))
        assert [len(bot.results) for bot in diaries] == [1, 1, 1]
        while diaries:
            assert_told_truly(diaries.pop(), seed, env.actions)
        env.reset(seed=seed + 1)


def test_an_own_batch_loop_tells_each_game_apart_as_they_restart_by_themselves():
    batch, diaries, games, finished = freaks_env.make_batch(THREE, 3, seed=0), [], [[], [], []], []
    agent, other = freaks_agents.make(Diarist(diaries), batch, seed=0), freaks_agents.make("random", batch, seed=0)
    step = batch.reset()
    for _ in range(60):
        actions, seeds, own = other.act(batch), batch.game_seeds, np.flatnonzero(step.current_player == 0)
        actions[own] = agent.act(batch, own)
        step = batch.step(actions)
        for row, game in enumerate(games):
            game.append(actions[row])
            if step.terminated[row]:
                finished.append(story(seeds[row], game, 0)[0])
                game.clear()
    assert len(finished) > 6
    assert sorted(map(repr, finished)) == sorted(repr(bot.events) for bot in diaries if bot.results)


def test_one_agent_keeps_the_games_of_several_environments_apart():
    agent, envs = Counting(THREE), [freaks_env.make(THREE) for _ in range(2)]
    for env in envs:
        env.reset(seed=0)
        env.step(agent.act(env))
    assert list(agent.counts.values()) == [1, 1]


def test_an_abandoned_game_has_no_result_except_for_those_who_were_out():
    batch, diaries, rows = freaks_env.make_batch(THREE, 1, seed=0), [], np.array([0])
    seated = Seat(freaks_agents.make(Diarist(diaries), THREE, seed=0), batch, "it")
    batch.reset()
    while not (is_out := batch.states["is_out"][0, :3].tolist()).count(1):
        batch.step(seated.choose(rows))
    batch.restart(rows)
    np.testing.assert_equal(
        [bot.results[0].shares for bot in diaries], [tuple(0 if out else math.nan for out in is_out)] * 3
    )


def test_a_copy_of_a_seat_carries_on_with_its_own_games():
    batch, rows = freaks_env.make_batch(THREE, 2, seed=0), np.arange(2)
    batch.reset()
    seated = Seat(Counting(THREE), batch, "it")
    batch.step(seated.choose(rows))
    tables = [(batch, seated), copy.deepcopy((batch, seated))]
    for own_batch, own_seated in tables:
        for _ in range(40):
            own_batch.step(own_seated.choose(rows))
    assert tables[0][1].agent.ended == tables[1][1].agent.ended != []


def test_agents_made_for_different_observations_sit_at_one_table():
    game, sizes = freaks_env.load_game("diaper_bird", num_players=3, max_turns=6, observation="none"), {}

    def function(observations, masks):
        sizes["function"] = observations.shape[1]
        return masks.argmax(axis=1)

    class Batched(Agent):
        observation_kind = "features"

        def choose(self, batch, rows):
            sizes["agent"] = batch.latest.observation.shape[1]
            return batch.latest.action_mask[rows].argmax(axis=1)

    class Single(Bot):
        observation_kind = "raw"

        def choose(self, decision):
            sizes["bot"] = len(decision.observation)
            assert self.game.layout.size == len(decision.sample_world().last()[0]["observation"]) == sizes["bot"]
            return decision.action_mask.argmax()

    function.observation_kind = "raw"
    agents = [freaks_agents.make(each, game) for each in (function, Batched, Single)]
    raw, features = (game.layout_of(kind).size for kind in ("raw", "features"))
    play(game, [Player("it", each) for each in agents], np.array([[0, 1, 2]]), np.array([0]))
    assert sizes == {"function": raw, "agent": features, "bot": raw}
    sizes.clear()
    env = freaks_env.make(game)
    env.reset(seed=0)
    assert len({agent.act(env) for agent in agents}) == 1
    assert sizes == {"function": raw, "agent": features, "bot": raw}


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (Bot, "needs a method choose"),
        (Diarist, "missing a required argument: 'diaries'"),
        (Agent, "cannot make the agent Agent: TypeError"),
        (3, "unknown agent 3"),
    ],
)
def test_a_class_that_cannot_be_made_is_refused_at_once(agent, cause):
    with pytest.raises(AgentError, match=cause):
        freaks_agents.make(agent, THREE)
