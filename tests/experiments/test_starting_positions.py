"""Whatever plays games can start them from given positions."""

import json
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import freaks_env
from freaks_env import OptionError, PositionError
from freaks_experiments.tournament import TournamentConfig, read_game, run_tournament
from freaks_experiments.training import load_config, read_curve, resume, train

GAME = "creepy_freaks"


def endgame(turns, square="d5", **fields):
    """The first player has one more figure, and wins unless they lose it in the turns that are left."""
    names = ("Flashlight Fran", "Sock Lurker", "Drip Goblin")
    teams = [zip(names, squares, strict=False) for squares in (("a1", "b1", square), ("g8", "h8"))]
    players = [{"figures": [{"name": name, "square": at} for name, at in team]} for team in teams]
    return {"options": {"max_turns": 12}, "turns": turns, "players": players, **fields}


@pytest.fixture(autouse=True)
def _with_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ends.json").write_text(json.dumps([endgame(9), endgame(10, die=3)]))


@pytest.mark.parametrize("chance", ["sampled", "explicit"])
def test_every_episode_of_a_batch_starts_from_one_and_replays_from_its_seed(chance):
    batch = freaks_env.make_batch(GAME, 16, seed=0, positions="ends.json", record_events=True, chance=chance)
    batch.reset()
    starts, ended = set(), 0
    for _ in range(40):
        batch = pickle.loads(pickle.dumps(batch)) if ended % 7 == 1 else batch
        step = batch.step(batch.random_actions())
        for row in np.flatnonzero(step.terminated):
            env, ended = freaks_env.make(batch.game), ended + 1
            env.reset(seed=batch.game_seeds[row])
            assert env.export_position() == batch.export_position(row)
            assert (step.rewards[row].tolist(), batch.events[row][0].kind) == ([1, -1], "move")
            starts.add((env.position.turns, env.position.die))
    assert starts == {(10, 3), *((9, die) for die in range(1, 7))}


def test_a_batch_is_reset_to_a_position_for_each_row():
    batch = freaks_env.make_batch(GAME, 2, max_turns=12)
    batch.reset(positions=[endgame(4), endgame(7)])
    assert batch.states["turns"].tolist() == [4, 7]
    with pytest.raises(PositionError, match=r"the position #2: players #1, figures #3, square: two figures are on a1"):
        batch.reset(positions=[endgame(1), endgame(1, "a1")])
    assert batch.states["turns"].tolist() == [4, 7]


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ("x", "is a JSON object"),
        (endgame(1, game="diaper_bird"), "game: is 'diaper_bird'"),
        (endgame(1, options={"max_turns": 5}), "max_turns is 5, and this game has 12"),
        (endgame(1, options={"colour": 5}), "unknown name 'colour'"),
        (endgame(1, options={"content": "pack.toml"}), "options cannot hold content"),
        (endgame(1, format_version=2), "upgrade freaks-env"),
        (endgame(12), "turns: is 12"),
    ],
)
def test_a_position_that_does_not_fit_is_refused_and_the_episode_goes_on(position, cause):
    env = freaks_env.make(GAME, max_turns=12)
    env.reset(seed=0)
    before = env.export_position()
    with pytest.raises(PositionError, match=cause):
        env.reset(options={"position": position})
    assert env.export_position() == before


def test_a_reset_never_ignores_a_request_for_another_game():
    for env in (freaks_env.make(GAME), gymnasium.make(f"freaks_agents:freaks/{GAME}-v0")):
        with pytest.raises(OptionError, match="cannot change num_players"):
            env.reset(options={"num_players": 4})
    with pytest.raises(OptionError, match="give positions= when it is made"):
        env.reset(options={"position": endgame(1)})


def test_a_position_written_by_hand_into_the_record_is_checked():
    (env := freaks_env.make(GAME)).reset(seed=0)
    env.position["square"][0] = 27
    with pytest.raises(PositionError, match="not on its square"):
        env.play_on()


def test_an_evaluation_plays_each_position_from_both_sides(freaks):
    found = json.loads(freaks(f"evaluate {GAME} ppo random --option positions=ends.json --games 20 --json").out)
    assert (found["seat_scores"], found["positions"], found["truncated_games"]) == ([1, 0], 2, 20)


def test_a_tournament_keeps_its_positions():
    config = TournamentConfig(
        contests=[{"game": GAME, "options": {"positions": "ends.json"}}], agents=["random", "heuristic"], games=4
    )
    (contest,) = run_tournament(config, "cup").contests
    assert (contest.positions, len(read_game("cup", 0).actions) <= 6) == (2, True)
    assert "from 2 given positions" in Path("cup/report.md").read_text()


def test_a_run_keeps_its_positions():
    small = {"steps": 128, "num_envs": 8, "rollout_steps": 8, "batch_size": 64, "hidden_sizes": [2], "threads": 1}
    config = load_config(game=GAME, options={"positions": "ends.json"}, checkpoints=1, eval_games=4, **small)
    run = train(config, "run")
    Path("ends.json").unlink()
    assert read_curve(resume(run))[-1]["truncated_games"] == 4
    assert load_config("run/config.toml").load_game().positions == [endgame(9), endgame(10, die=3)]
    assert "positions" not in json.loads(Path("run/best/agent.json").read_text())["options"]
