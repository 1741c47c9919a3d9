"""The terminal and replays, for games that start from a position or whose draws a person enters."""

import json
import re
from itertools import cycle, repeat
from pathlib import Path

import pytest
from PIL import Image

import freaks_env
from freaks_env.positions import position_schema
from freaks_experiments.play.terminal.outcomes import ask_outcome
from freaks_experiments.replays import Replay, is_over
from freaks_experiments.tournament import TournamentConfig, run_tournament
from tests.playing import same_position

PUZZLES = [
    {"game": "diaper_bird", "players": [{"columns": [[f"{colour} top"]]}, {}], "drawing": {"hand": ["diaper"]}}
    for colour in ("red", "green", "blue")
]
BIRD = "play diaper_bird --chance explicit --opponent heuristic --seed 1"


def test_a_game_from_a_file_of_positions_records_only_its_own(freaks):
    Path("puzzles.json").write_text(json.dumps(PUZZLES))
    for seed in range(4):
        freaks(f"play --position puzzles.json --opponent random --seed {seed} --save {seed}.json", ["1"] * 3)
        replay, env = Replay.read(f"{seed}.json"), freaks_env.make("diaper_bird", positions=PUZZLES)
        env.reset(seed=seed)
        for action in replay.actions:
            env.step(action)
        assert replay.position in PUZZLES
        assert same_position(replay.play_out().position, env.position)
    freaks("play diaper_bird --option positions=puzzles.json --opponent random --seed 3 --save same.json", ["1"] * 3)
    assert Replay.read("same.json") == replay
    assert freaks("play --position puzzles.json --save puzzles.json --overwrite").status == 1
    assert json.loads(Path("puzzles.json").read_text()) == PUZZLES
    assert "It starts from this position" in freaks("replay 3.json").out


def test_a_tournaments_game_begins_at_its_position(freaks):
    contest = {"game": "diaper_bird", "options": {"positions": PUZZLES}}
    run_tournament(TournamentConfig(agents=["random", "heuristic"], games=8, contests=[contest]), "cup")
    replays = [Replay.from_tournament("cup", number) for number in range(8)]
    assert all(is_over(replay.play_out()) for replay in replays)
    assert len({PUZZLES.index(replay.position) for replay in replays}) > 1


def test_any_decision_of_a_replay_is_written_as_a_position(freaks):
    freaks(f"{BIRD} --save game.json", ["0", "red top", "middle", "diaper"])
    assert freaks("replay game.json --step 4 --save-position puzzle.json").status == 0
    assert json.loads(Path("puzzle.json").read_text())["drawing"] == {"hand": ["diaper"]}
    assert "a draw is due" in freaks("replay game.json --step 1 --save-position other.json").err
    assert "step is a whole number" in freaks("replay game.json --step 5 --save-position other.json").err
    assert "play the diaper" in freaks("play --position puzzle.json --opponent random").out


def test_describe_prints_the_schema_of_positions(freaks):
    schema = position_schema(freaks_env.load_game("diaper_bird"))
    assert json.loads(freaks("describe diaper_bird --schema").out) == schema
    assert json.loads(freaks("describe diaper_bird --json").out)["position_schema"] == schema


@pytest.mark.parametrize("game", freaks_env.list_games())
def test_every_game_is_played_with_explicit_chance_and_replayed(freaks, game):
    ran = freaks(f"play {game} --chance explicit --seed 1 --opponent heuristic --option max_turns=8", cycle("*1"))
    replay = Replay.read(f"{game}.json")
    assert (ran.status, is_over(replay.play_out())) == (0, True)
    assert not re.search(r"player_|(does|is) you\b", ran.out)
    assert "? " in freaks(f"replay {game}.json --seat 0").out
    assert freaks(f"replay {game}.json --gif game.gif --max-frames 3").status == 0
    with Image.open("game.gif") as gif:
        assert gif.n_frames == 3


def test_a_number_is_what_the_die_shows_and_a_slip_is_undone(freaks):
    line = "play creepy_freaks --chance explicit --opponent random --option placement=random --seed 1"
    set_up = freaks(f"{line} --save count.json", repeat("*", 40)).out.partition("What do you roll?")[0].count("> *")
    ran = freaks(f"{line} --save game.json", [*"*" * set_up, "7", "0", "3", "undo", "4"])
    assert Replay.read("game.json").play_out().position.die == 4
    assert (ran.out.count("That is no outcome"), ran.out.count("Taken back")) == (2, 1)


def test_a_resumed_game_goes_on_as_if_unbroken(freaks):
    answers = ["1", "*", "*", "bird", "1", "*", "1", "*", "1", "*", "1"]
    freaks(f"{BIRD} --save whole.json", answers)
    freaks(f"{BIRD} --save parts.json", answers[:2])
    freaks("play --resume parts.json", answers[2:])
    assert Replay.read("parts.json") == Replay.read("whole.json")


def test_a_slip_that_ends_the_game_is_undone(freaks):
    columns = [[f"{colour} top", "middle", f"{colour} bottom"] for colour in ("red", "green")]
    columns += [["blue top", "blue bottom"], ["bird", "middle"], ["bird", "middle"]]
    Path("end.json").write_text(json.dumps({"game": "diaper_bird", "players": [{"columns": columns}, {}]}))
    ran = freaks("play --position end.json --chance explicit --opponent random", ["draw", "", "middle", "undo", "bird"])
    assert "Taken back" in ran.out
    assert not is_over(Replay.read("diaper_bird.json").play_out())


def test_secrets_are_entered_behind_a_hand_over_and_an_agents_are_left_to_the_computer(freaks):
    line = "play horrorclix --chance explicit --opponent human --opponent random --seed 1 --save game.json"
    ran = freaks(line, repeat("*", 30))
    for seat in (0, 1):
        before = ran.out.split("How well do you know films?")[seat]
        assert re.findall(r"Pass the keyboard to Player (\d)", before)[-1] == str(seat)
    asked = ran.out.partition("How well does Player 2 know films?")[2].splitlines()
    assert "leaves it to the computer" in asked[1]
    assert not asked[3].startswith("Drawn")
    assert "-" * 80 not in ran.out.partition("How well does Player 2")[0]  # no position while it is set up
    assert "How well does player_1" not in freaks("replay game.json --seat 0").out


@pytest.mark.parametrize(
    ("answers", "meant"),
    [
        (["4"], "4"),
        (["4c"], "the 4 of clubs"),
        (["20", "D 20"], "double 20"),
        (["d2"], "double 2"),
        (["-4", "4.5", "save"], "SAVE"),
        (["/undo", "undo"], "UNDO"),
        (["the"], "THE"),
        (["mummy"], "The Mummy (star of The Mummy)"),
    ],
)
def test_an_outcome_is_named_by_the_start_of_its_words(monkeypatch, answers, meant):
    outcomes = ["3", "4", "the 4 of clubs", "double 2", "double 20", "single 20", "SAVE", "UNDO", "THE", "THEM"]
    outcomes += ["The Mummy (star of The Mummy)", "The Princess (star of The Mummy)"]
    typed = iter(answers)
    monkeypatch.setattr("builtins.input", lambda _: next(typed))
    assert outcomes[ask_outcome("> ", dict(enumerate(outcomes)), {"undo": str}, is_for_computer=False)] == meant
    assert list(typed) == []
