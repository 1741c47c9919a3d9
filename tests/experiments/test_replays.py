import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import freaks_env
from freaks_experiments.replays import Replay
from tests.playing import same_position, started
from tools.mixed_player import MixedPlayer


def played(game="creepy_freaks", **options):
    env = started(game, seed=5, **{"max_turns": 6, **options})
    player = MixedPlayer(env)
    for _ in env.agent_iter():
        env.step(player.act(env))
    return env


def test_a_replay_carries_its_pack_and_options(tmp_path):
    pack = tmp_path / "pack.toml"
    default = freaks_env.load_game("creepy_freaks").default_pack_path().read_text(encoding="utf-8")
    pack.write_text(default.replace("Flashlight Fran", "Lámpara Lou"), encoding="utf-8")
    env = played(content=pack, num_players=4)
    Replay.from_env(env).write(tmp_path / "game.json")
    pack.unlink()
    again = Replay.read(tmp_path / "game.json").play_out()
    assert same_position(again.position, env.position)
    assert again.transcript() == env.transcript()
    assert "Lámpara Lou" in again.transcript()[0]


def test_a_file_of_version_1_still_reads(freaks):
    header = '"format": "freaks-replay", "format_version": 1, "game": "creepy_freaks-v0"'
    Path("game.json").write_text(f'{{{header}, "seed": 7, "actions": [69, 51]}}', encoding="utf-16")
    assert "player_0 places Flashlight Fran (0A) on c1." in freaks("replay game.json").out


def test_a_seat_sees_neither_the_secrets_nor_the_choices_of_others(freaks):
    env = played("boast")
    Replay.from_env(env).write("game.json")
    everything, own = freaks("replay game.json").out, freaks("replay game.json --seat 1 --positions").out
    assert [line for line in everything.splitlines() if line.endswith(".")] == env.transcript()
    assert [line for line in own.splitlines() if line.endswith(".")] == env.transcript("player_1")
    assert everything.count("\n> ") == len(env.actions)
    assert "> player_0" not in own
    assert own.count("coins:") == own.count("> player_1") + 1


def test_a_gif_shows_the_game_from_first_to_last(freaks):
    env = played()
    Replay.from_env(env).write("game.json")
    ran = freaks("replay game.json --gif game.gif --max-frames 4 --seconds 0.5")
    assert f"4 of the game's {len(env.actions) + 1} positions" in ran.out
    with Image.open("game.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (4, 500)
        for frame, expected in ((0, started("creepy_freaks", seed=5).picture()), (3, env.picture())):
            gif.seek(frame)
            assert np.abs(np.asarray(gif.convert("RGB"), int) - np.asarray(expected)).max() < 40


def test_a_forfeited_tournament_game_replays_and_exports(freaks):
    Path("sulking_bot.py").write_text("def act(observations, masks):\n    raise RuntimeError('no')\n")
    freaks("tournament creepy_freaks random sulk=sulking_bot:act --games 2 --out results")
    told = freaks("replay results 1").out
    assert "no legal action" in told
    assert "Forfeited: sulk" in told
    freaks("replay results 1 --save game.json")
    assert freaks("replay game.json").out == told


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 3}, "upgrade freaks-env"),
        ({"format": "freaks-agent"}, "is not a freaks-env replay file"),
        ({"game": "creepy_freaks-v9"}, "no version 9"),
        ({"options": {"content": "pack.toml"}}, "unknown name 'content'"),
        ({"content": "pack.toml"}, "content: Input should be a valid dictionary"),
        ({"content": {}}, "the content pack"),
        ({"seed": -1}, "seed"),
        ({"players": ["human"]}, "1 names for 2 seats"),
        ({"actions": [69, 69]}, "actions #2: action 69"),
        ({"actions": [69, 1.5]}, "actions #2"),
        ({"actions": [10**30]}, "actions #1"),
        ({"options": {"max_turns": 1}}, "the game is over after"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(freaks, change, cause):
    Path("game.json").write_text(json.dumps(json.loads(Replay.from_env(played()).to_json()) | change))
    ran = freaks("replay game.json")
    assert (ran.status, ran.out) == (1, "")
    assert "game.json: " in ran.err
    assert cause in ran.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("game.json --gif mine.gif", "exists already"),
        ("game.json --gif new.gif --save mine.gif", "exists already"),
        ("game.json --gif game.json --overwrite", "a file of its own"),
        ("game.json --gif new.gif --seconds nan", "a frame lasts"),
        ("game.json --gif new.gif --max-frames 1", "max_frames"),
        ("game.json --seat 2", "seat is a whole number"),
        ("game.json 3", "is a file"),
        (".", "add its number"),
        (". 0", "is not a tournament's folder"),
    ],
)
def test_bad_arguments_change_no_file(freaks, line, cause):
    Replay.from_env(played()).write("game.json")
    Path("mine.gif").write_text("mine")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in freaks(f"replay {line}").err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(("version", "player"), [(1, "search-v0:8"), (2, "search:8")])
def test_a_bare_name_in_a_file_of_version_1_is_v0(tmp_path, version, player):
    stored = json.loads(Replay.from_env(played(), ["human", "search:8"]).to_json())
    assert (stored["format_version"], stored["players"]) == (2, ["human", "search-v0:8"])
    (tmp_path / "old.json").write_text(
        json.dumps(stored | {"format_version": version, "players": ["human", "search:8"]})
    )
    assert Replay.read(tmp_path / "old.json").players == ("human", player)


def test_names_and_causes_stay_text(freaks):
    Replay.from_env(played(), ["\x1b[2J", "a\nb"]).model_copy(update={"forfeit": "\x9b1m"}).write("game.json")
    told = freaks("replay game.json").out
    assert all(line in told for line in (r"player_0 is \x1b[2J", r"player_1 is a\nb", r"Forfeited: \x9b1m"))


@pytest.mark.parametrize("field", ["actions", "players"])
def test_a_million_bad_entries_are_refused_at_the_first(freaks, field):
    Path("game.json").write_text(json.dumps(json.loads(Replay.from_env(played()).to_json()) | {field: [[]] * 10**6}))
    error = freaks("replay game.json").err
    assert f"{field} #1:" in error
    assert "#2" not in error


def test_a_game_that_its_seed_does_not_give_is_no_replay():
    env = started("creepy_freaks")
    sampled = env.determinize("player_0", seed=0)
    env.batch.script_dice([3])
    for each in (env, sampled):
        with pytest.raises(freaks_env.OptionError, match="cannot be replayed"):
            Replay.from_env(each)
