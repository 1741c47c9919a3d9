import json

import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_agents import AgentError
from freaks_env._engine import runner
from freaks_experiments.evaluation import evaluate
from freaks_experiments.evaluation.matches import game_seeds
from tests import toy
from tests.experiments import measuring as bots
from tests.experiments.measuring import run_command


@pytest.fixture(autouse=True)
def _boast():
    with toy.registered():
        yield


def test_the_score_is_what_plain_aec_games_on_the_same_seeds_give():
    env = freaks_env.make("boast", num_players=3, max_turns=19)
    agent, opponent = (freaks_agents.make(each, env) for each in (bots.trusting, bots.doubting))
    shares, truncated = np.zeros((20, 3)), 0
    for row, seed in enumerate(game_seeds(5, 0, 20)):
        for seat, name in enumerate(env.possible_agents):
            env.reset(seed=seed)
            while not (env.terminations[name] or env.truncations[name]):
                env.step((agent if env.agent_selection == name else opponent).act(env))
            shares[row, seat] = (2 * env.rewards[name] + 1) / 3
            truncated += env.truncations[name]
    result = evaluate(env.unwrapped.game, agent, opponent, games=58, seed=5)
    assert (result.games, result.truncated_games) == (60, truncated)
    assert 0 < truncated < 60
    assert result.score == pytest.approx(shares.mean())
    assert result.seat_scores == pytest.approx(shares.mean(axis=0))


def test_a_fixed_policy_scores_exactly_even_against_itself():
    result = evaluate(freaks_env.load_game("boast", num_players=4), bots.doubting, bots.doubting, games=2400)
    assert result.score == pytest.approx(0.25)
    assert 0 < result.ci_high - result.ci_low < 0.01


def test_the_seed_fixes_the_result_and_global_random_state_is_left_alone():
    np.random.seed(1)
    expected = np.random.random()
    np.random.seed(1)
    first, again, other = (evaluate("boast", bots.noisy, "random", games=200, seed=seed) for seed in (3, 3, 4))
    assert first == again != other
    assert np.random.random() == expected


def test_seeds_are_one_list_however_it_is_cut_and_are_no_batchs():
    seeds = game_seeds(0, 0, 2000)
    assert game_seeds(0, 1500, 500).tolist() == seeds[1500:].tolist()
    batch = freaks_env.make_batch("boast", 2000, seed=0)
    batch.reset()
    assert len({*seeds, *batch.game_seeds, *game_seeds(1, 0, 2000)}) == 6000


def test_progress_rises_to_the_total():
    calls = []
    evaluate("boast", "random", "random", games=2100, progress=lambda *call: calls.append(call))
    assert calls == sorted(calls)
    assert calls[-1] == (2100, 2100)


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (bots.broken, "'broken' raised KeyError"),
        (bots.illegal, "'illegal' played the illegal action"),
        (bots.misshapen, "integers"),
    ],
)
def test_a_faulty_agent_is_named(agent, message):
    with pytest.raises(AgentError, match=message):
        evaluate("boast", "random", agent, games=10)


def test_the_games_own_way_with_illegal_actions_is_kept():
    assert evaluate(freaks_env.load_game("boast", on_illegal="forfeit"), bots.illegal, "random", games=10).score == 0


def test_the_command_prints_json(capsys):
    arguments = ("creepy_freaks", "heuristic", "random", "--games", 9, "--option", "num_players=4", "--json")
    status, out, _ = run_command(capsys, "evaluate", *arguments)
    result = json.loads(out)
    assert (status, result["games"], result["truncated_games"]) == (0, 12, 0)
    assert 0.25 < result["ci_low"] < result["score"] <= result["ci_high"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("heuristik", "random"), "did you mean 'heuristic'"), (("random", "random", "--games", 0), "games is")],
)
def test_the_command_refuses_in_one_line(capsys, arguments, message):
    status, out, error = run_command(capsys, "evaluate", "boast", *arguments)
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert message in error


def test_an_evaluation_of_fast_built_in_agents_repeats_the_first_releases():
    result = evaluate(freaks_env.load_game("diaper_bird-v0", num_players=4), "ppo-v0", "heuristic-v0", games=3500)
    assert [round(875 * each) for each in result.seat_scores] == [262, 258, 261, 243]


def test_scripted_and_searching_agents_pay_for_no_observation(monkeypatch):
    kinds, linked = set(), runner._observers
    monkeypatch.setattr(runner, "_observers", lambda game, kind: kinds.add(kind) or linked(game, kind))
    evaluate("boast", "search:2", "heuristic", games=4)
    evaluate("boast", "random", "heuristic", games=4)
    assert kinds <= {"none"}
    evaluate("boast", bots.noisy, "heuristic", games=4)
    assert "features" in kinds
