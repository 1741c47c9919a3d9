"""Reviews of games and of agents, and the puzzles."""

import json
from pathlib import Path

import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_experiments.evaluation.puzzles import load_puzzles, score_puzzles
from freaks_experiments.evaluation.review import History, review
from freaks_experiments.replays import Replay
from tests.experiments import measuring as bots

GAMES = ["creepy_freaks", "diaper_bird", "creature_features", "horrorclix"]


def played(game, players=("random", "ppo-v1"), steps=10_000, position=None, **options):
    env, rng = freaks_env.make(game, **options), np.random.default_rng(0)
    env.reset(seed=1, options={"position": position})
    agents = [freaks_agents.make(name, env, seed=0) for name in players]
    for _ in range(steps):
        if env.draw:
            env.step(rng.choice(list(env.draw.odds), p=list(env.draw.odds.values())))
        elif (action := agents[env.seat_of(env.agent_selection)].act(env)) is not None:
            env.step(action)
        else:
            break
    return Replay.from_env(env, players)


@pytest.mark.parametrize("chance", ["sampled", "explicit"])
def test_a_review_blames_the_bad_player_and_adds_up(chance):
    replay = played("diaper_bird", chance=chance)
    found = review(replay)
    assert found.loss[0] > 3 * found.loss[1]
    assert found.result == (0, 1)
    assert abs(found.rest[0]) < 0.25
    assert found.start[0] + found.luck[0] - found.loss[0] + found.loss[1] + found.rest[0] == pytest.approx(0)
    assert all(sum(each.luck) == pytest.approx(0, abs=1e-6) and each.words for each in found.draws)
    assert all(replay.actions[each.step] == each.actions[0] for each in found.decisions)


@pytest.mark.parametrize("game", GAMES)
def test_the_better_choice_can_be_played_in_an_unfinished_game(game):
    replay = played(game, ("random", "random"), steps=24)
    found = review(replay, seat=0)
    assert {each.seat for each in found.decisions} == {0}
    assert found.worst()
    for choice in found.worst():
        env = replay.model_copy(update={"actions": replay.actions[: choice.step]}).play_out()
        assert choice.better.startswith(env.choices()[choice.better_actions[0]])
        assert choice.better_actions != choice.actions
        for action in choice.better_actions:
            assert env.agent_selection == "player_0"
            env.step(action)
    if game == "creepy_freaks":
        assert max(len(each.actions) for each in found.decisions) >= 2, "a figure and its move are one choice"


def test_a_decision_is_judged_by_what_its_seat_knew():
    env = freaks_env.make("creature_features")
    puzzle = next(each for each in load_puzzles("creature_features") if each.kind == "buy_title")
    judged, worst = [], min(puzzle.values, key=puzzle.values.get)
    for seed in (1, 2):  # which fills in the secrets, and gives other dice
        env.reset(seed=seed, options={"position": puzzle.position})
        env.step(worst)
        judged.append(History(Replay.from_env(env), None).choices([0, 1]))
    assert judged[0] == judged[1]
    assert judged[0][0].loss > 0


def test_the_magic_card_is_a_draw_of_its_own():
    draws, _, result = History(played("horrorclix", ("heuristic",) * 2, challenges=["titles"]), None).draws(None)
    assert "magic card" in draws[-1].words
    assert 0.2 < draws[-1].luck[result.argmax()] < 0.8


def test_the_command_reviews_a_game_and_an_agent(freaks):
    assert (
        freaks(f"tournament boast random heuristic {bots.bot(bots.illegal)} --games 4 --jobs 0 --out cup").status == 0
    )
    for number in (0, 11):  # the last was forfeited
        assert json.loads(freaks(f"review cup {number} --json").out)["judge"] == "the standings"
    assert freaks("tournament diaper_bird random ppo --games 2 --option max_turns=12 --jobs 0 --out birds").status == 0
    assert "better: " in freaks("review birds 0").out
    found = json.loads(freaks("review birds --agent random --save-worst worst --json").out)
    assert sum(each["loss"] for each in found["kinds"]) * found["games"] >= found["worst"][0]["loss"] > 0
    env = freaks_env.make("diaper_bird", positions="worst/worst-1.json")
    env.reset(seed=0)
    assert found["worst"][0]["words"].startswith(env.choices()[found["worst"][0]["actions"][0]])
    before = Path("worst/worst-1.json").read_bytes()
    for line, cause in [
        ("birds 0 --save-worst worst", "exists already"),
        ("birds", "--agent NAME"),
        ("birds 0 --agent ppo", "not both"),
        ("birds --agent randon", "did you mean 'random'"),
        ("worst --agent ppo", "not a tournament"),
        ("birds 0 --seat 2", "seat"),
    ]:
        ran = freaks(f"review {line}")
        assert (ran.status, cause in ran.err) == (1, True), ran.err
    assert Path("worst/worst-1.json").read_bytes() == before


@pytest.mark.parametrize("game", GAMES)
def test_every_legal_action_of_every_puzzle_has_a_value(game):
    puzzles = load_puzzles(game)
    batch = freaks_env.make_batch(game, len(puzzles), observation="none")
    masks = batch.reset(seed=0, positions=[each.position for each in puzzles]).action_mask
    assert 100 <= len(puzzles) <= 500
    assert [list(each.values) for each in puzzles] == [np.flatnonzero(mask).tolist() for mask in masks]


@pytest.mark.parametrize("game", GAMES[:3])
def test_puzzles_tell_weak_from_strong(game):
    names = ["easy-v0", "ppo-v1"] if game == "creature_features" else ["easy-v0", "heuristic-v0", "ppo-v1"]
    scores = [score_puzzles(game, name) for name in names]
    assert scores[0].ci_low > scores[1].ci_high
    assert scores[-2].loss > scores[-1].loss


def test_a_bot_that_reads_words_can_be_right_or_wrong_in_every_puzzle():
    puzzles = load_puzzles("diaper_bird")[:20]

    def knowing(pick):
        answers = iter(puzzles)

        class Reader(freaks_agents.Bot):
            def choose(self, decision):
                assert "Your choices" in decision.text
                values = next(answers).values
                return decision.choices[pick(values, key=values.get)]

        return score_puzzles("diaper_bird", Reader, puzzles=20)

    best, worst = knowing(max), knowing(min)
    assert (best.loss, best.solved, best.decisions) == (0, 1, 20)
    assert best.ci_high < best.random_loss < worst.loss
    forfeiting = freaks_env.load_game("diaper_bird", on_illegal="forfeit")
    assert score_puzzles(forfeiting, bots.illegal, puzzles=20).loss == worst.loss


def test_the_puzzles_command(freaks):
    found = json.loads(freaks("puzzles diaper_bird random --puzzles 50 --json").out)
    assert found["ci_low"] < found["loss"] < found["ci_high"]
    assert (found["decisions"], found["version"]) == (50, "puzzles-v0")
    for line, cause in [
        ("boast random", "no puzzles"),
        ("diaper_bird random --option num_players=3", "num_players"),
        ("diaper_bird random --puzzles 0", "puzzles"),
        (f"diaper_bird {bots.__name__}:illegal --puzzles 5", "illegal action"),
    ]:
        ran = freaks(f"puzzles {line}")
        assert (ran.status, cause in ran.err) == (1, True), ran.err
