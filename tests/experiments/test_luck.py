"""Scores with the luck removed, and the comparison that stops early."""

import json

import numpy as np
import pytest
from scipy.special import ndtr, softmax

import freaks_agents
import freaks_env
from freaks_agents import AgentError
from freaks_experiments.evaluation import compare, evaluate
from freaks_experiments.evaluation.blocks import is_slow
from freaks_experiments.evaluation.luck import Analyst
from freaks_experiments.evaluation.match import Match
from freaks_experiments.evaluation.scores import LuckWeights
from tests.experiments import measuring as bots
from tools.measure_luck import Pool, compared, coverage

pytestmark = pytest.mark.usefixtures("freaks")  # for Boast


class Crank(freaks_agents.Agent):
    """A judge with strong and senseless opinions."""

    def choose(self, batch, rows):
        raise NotImplementedError

    def value(self, batch, rows):
        seen = batch.current_observations("features", rows)
        weights = np.random.default_rng(0).normal(0, 4 / seen.shape[1] ** 0.5, (seen.shape[1], batch.num_players))
        return softmax(seen @ weights, axis=1)


class Slow(freaks_agents.Bot):
    is_slow = True

    def choose(self, decision):
        return min(decision.choices)


@pytest.mark.parametrize(
    ("game", "options", "seeds"),
    [
        ("boast", {"max_turns": 4, "num_players": 3}, 400),
        ("creepy_freaks", {"max_turns": 5}, 20),
        ("diaper_bird", {"max_turns": 8}, 100),
        ("creature_features", {"max_turns": 6, "deal_titles": True}, 60),
        ("horrorclix", {"max_turns": 12, "challenges": ["hangman"]}, 60),
    ],
)
def test_luck_has_a_mean_of_zero_whatever_the_judge(game, options, seeds):
    game = freaks_env.load_game(game, **options)
    with Match("", game, ["heuristic", "random"], [(0, 1)], 0, remove_luck=True, judge=Crank) as match:
        luck = match.own(next(match.play([range(seeds)], 1, lambda _: None))[1].luck).mean(axis=(1, 2))
    assert (luck.std(axis=0) > 0).all()
    assert (abs(luck.mean(axis=0)) < 3 * luck.std(axis=0) / seeds**0.5).all()


def test_other_draws_keep_every_secret_and_shuffle_what_nobody_has_seen():
    game = freaks_env.load_game("creature_features", observation="none", deal_titles=True)
    batch, worlds = (freaks_env.make_batch(game, 64, seed=0) for _ in range(2))
    agent, rows = freaks_agents.make("heuristic", game, seed=0), np.arange(64)
    batch.reset()
    for _ in range(25):
        batch.step(agent.act(batch))
    Analyst(game).redraw(worlds, batch, rows)
    worlds.check_invariants()
    assert batch.states["stars_seen_by"].any()
    for seat in range(2):
        assert (worlds.observe(seat, kind="raw") == batch.observe(seat, kind="raw")).all()
    assert all((worlds.states[pile] != batch.states[pile]).any() for pile in ("stars", "piles"))
    Analyst(freaks_env.load_game(game, positions=batch.export_position(0))).redraw(worlds, batch, rows)
    assert (worlds.states["piles"] == batch.states["piles"]).all(), "a position may fix their order"


def test_the_plain_result_stands_beside_a_narrower_one():
    result = evaluate("diaper_bird", "ppo-v1", "ppo-v0", games=120, remove_luck=True)
    plain = evaluate("diaper_bird", "ppo-v1", "ppo-v0", games=120)
    assert (result.plain, plain.plain) == (plain, None)
    assert plain.ci_low < result.score < plain.ci_high
    assert result.ci_high - result.ci_low < 0.75 * (plain.ci_high - plain.ci_low)
    assert np.mean([each.value for each in result.order_scores]) == pytest.approx(result.score)


def test_a_seed_has_no_say_in_its_own_weights_and_a_useless_judge_loses_its_own():
    rng = np.random.default_rng(0)
    results, luck = rng.random(2000), rng.normal(size=(2000, 2))
    weights, pieces = LuckWeights().take(results, luck), LuckWeights()
    assert weights[0] == pytest.approx([1, 0])
    assert abs(weights[-1]).max() < 0.03
    pieces.take(results[:50], luck[:50])
    assert pieces.take(np.ones(1), np.ones((1, 2)))[0] == pytest.approx(weights[50])


def simulated_pool(skill=0.0):
    """Two games a seed, each won by a walk whose first three steps are luck that the judge sees."""
    steps = np.random.default_rng(0).normal(size=(4000, 2, 2)) * [3**0.5, 1]
    value = ndtr(skill + steps[..., 0])
    luck = np.stack([value, value * (1 - value)], axis=-1).mean(axis=1)
    return Pool((skill + steps.sum(axis=2) > 0).mean(axis=1), luck)


@pytest.mark.parametrize(("skill", "seeds"), [(0, 10), (1, 100), (4.5, 100)])
def test_intervals_without_luck_hold_the_truth(skill, seeds):
    assert coverage(simulated_pool(skill), seeds, trials=200) >= 0.92


@pytest.mark.parametrize("removes_luck", [False, True])
@pytest.mark.parametrize(("difference", "wrong"), [(0, ("better", "worse")), (0.15, ("level", "worse"))])
def test_stopping_early_seldom_gives_a_wrong_verdict(difference, wrong, removes_luck):
    pool, rng = simulated_pool(0.5), np.random.default_rng(0)
    assert sum(compared(pool, difference, 0.15, removes_luck, rng).verdict() in wrong for _ in range(40)) <= 3


def test_the_magic_card_counts_by_its_odds():
    results = [
        evaluate(freaks_env.load_game("horrorclix", magic_card=each), "heuristic", "random", games=40)
        for each in (True, False)
    ]
    assert results[0] == results[1]


def test_scores_by_order_follow_who_began_and_games_have_a_length():
    result = evaluate(freaks_env.load_game("diaper_bird", max_turns=11), "heuristic", "heuristic", games=2000)
    first, second = result.order_scores
    assert second.ci_high < 0.5 < first.ci_low
    assert 10 < result.mean_turns <= 11


@pytest.mark.parametrize(
    ("agents", "verdict"),
    [(("heuristic", "random"), "better"), (("random", "heuristic"), "worse"), (("heuristic", "heuristic"), "level")],
)
@pytest.mark.parametrize(("players", "against"), [(2, None), (3, None), (2, "random")])
def test_a_comparison_stops_once_it_knows(agents, verdict, players, against):
    result = compare(freaks_env.load_game("diaper_bird", num_players=players), *agents, against=against, margin=0.2)
    assert result.verdict == verdict
    assert result.games < (1000 if verdict == "level" else 250)
    assert result.ci_low <= result.difference == pytest.approx(result.scores[0] - result.scores[1])


def test_a_comparison_plays_an_evaluations_games_and_says_when_they_ran_out():
    result = compare("boast", bots.trusting, bots.doubting, games=12, remove_luck=True)
    score = evaluate("boast", bots.trusting, bots.doubting, games=12, remove_luck=True)
    assert (result.verdict, result.games) == ("undecided", 12)
    assert (result.scores[0], result.plain_difference) == pytest.approx((score.score, 2 * score.plain.score - 1))


@pytest.mark.parametrize(("command", "key"), [("evaluate", "plain"), ("compare", "plain_difference")])
@pytest.mark.parametrize(
    ("arguments", "is_removed"),
    [
        ("heuristic --games 8", False),
        ("heuristic --games 8 --remove-luck", True),
        ("search:2 --games 8", True),
        ("search:2 --games 8 --keep-luck", False),
        (f"{bots.__name__}:trusting --games 8", True),
        (f"{bots.__name__}:trusting --games 502 --option max_turns=1", False),
    ],
)
def test_the_commands_remove_luck_where_it_repays(freaks, command, key, arguments, is_removed):
    ran = freaks(f"{command} boast random {arguments} --jobs 0 --json")
    assert (json.loads(ran.out)[key] is not None) == is_removed


@pytest.mark.parametrize(
    ("line", "seats"),
    [
        ("evaluate boast MODEL random", 12),
        ("evaluate boast random MODEL", 24),
        ("evaluate boast MODEL MODEL", 36),
        ("compare boast MODEL random", 18),
        ("compare boast random MODEL --against heuristic", 6),
        ("compare boast random heuristic --against MODEL", 24),
    ],
)
def test_a_models_calls_are_forecast_for_the_seats_that_it_takes(chat_server, freaks, monkeypatch, line, seats):
    told = []
    monkeypatch.setattr(
        "freaks_experiments.chat_models.runs.tell_likely_calls", lambda _, each, *rest: told.extend(each)
    )
    freaks(line.replace("MODEL", "chat-model:m,max_calls=0") + " --games 12 --option num_players=3")
    assert [taken for *_, taken in told] == [seats]


def test_a_bot_can_say_that_it_is_slow():
    assert (is_slow(Slow), is_slow(Slow()), is_slow(bots.trusting)) == (True, True, False)


def test_bad_arguments_are_refused_before_any_game():
    with pytest.raises(AgentError, match="cannot judge"):
        evaluate("boast", bots.broken, "random", remove_luck=True, judge="heuristic")
    with pytest.raises(freaks_env.OptionError, match="a judge is for removing luck"):
        evaluate("boast", bots.broken, "random", judge=Crank)
    for margin in (0, -1, float("nan"), 2, True, "0.1"):
        with pytest.raises(freaks_env.OptionError, match="margin"):
            compare("boast", bots.broken, "random", margin=margin)
