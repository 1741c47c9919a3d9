"""freaks list, describe and content."""

import json
import re
import tomllib
from pathlib import Path

import pytest
import tomli_w

import freaks_env
from freaks_experiments.reports.descriptions import folded

every_game = pytest.mark.parametrize("game", freaks_env.list_games())


def unfolded(text):
    if run := re.fullmatch(r"(.*)\{(\w+) … (\w+)\}", text):
        read, write = (int, str) if run[2].isdecimal() else (ord, chr)
        return [run[1] + write(each) for each in range(read(run[2]), read(run[3]) + 1)]
    listed = re.fullmatch(r"(.*)\{(.*)\}", text)
    return [listed[1] + each for each in listed[2].split(" / ")] if listed else [text]


def test_list_gives_every_game_and_its_player_counts(freaks):
    games = {each["game"]: each for each in json.loads(freaks("list --json").out)["games"]}
    assert list(games) == freaks_env.list_games(versioned=True)
    assert games["creepy_freaks-v0"]["num_players"] == [2, 4]
    assert re.search(r"diaper_bird-v0 +Diaper Bird +2 to 6", freaks("list").out)


@every_game
def test_describe_follows_the_options(freaks, game):
    loaded = freaks_env.load_game(game, num_players=4)
    shown = freaks(f"describe {game} --option num_players=4").out
    assert f"{loaded.layout.size} floats with 4 players" in shown
    assert all(f" {name} " in shown for name in [*loaded.layout, *loaded.options_type.model_fields])
    assert json.loads(freaks(f"describe {game} --option num_players=4 --json").out)["actions"] == [*loaded.action_names]


@every_game
def test_folding_shortens_the_actions_and_loses_none(game):
    names = freaks_env.load_game(game, num_players=4).action_names
    rows = list(folded(names))
    assert len(rows) < len(names) / 2
    assert [pair for numbers, text in rows for pair in zip(numbers, unfolded(text), strict=True)] == [*enumerate(names)]


@every_game
def test_the_written_pack_is_the_default_and_passes_its_check(freaks, game):
    freaks(f"content {game}")
    assert freaks_env.load_game(game, content=f"{game}.toml").spec()["content"] is None
    assert freaks(f"content {game} --out -").out == Path(f"{game}.toml").read_text(encoding="utf-8")
    checked = freaks(f"content {game} --check {game}.toml")
    assert (checked.status, checked.out.count("\n")) == (0, 1)


def test_an_edited_pack_is_never_replaced_unasked(freaks):
    Path("boast.toml").write_text("mine")
    assert "exists already" in freaks("content boast").err
    assert Path("boast.toml").read_text() == "mine"
    assert freaks("content boast --overwrite").status == 0
    assert "lucky_faces" in Path("boast.toml").read_text()


def test_a_check_says_which_player_counts_a_pack_serves(freaks):
    def check(middles, more=""):
        pack = tomllib.loads(freaks("content diaper_bird --out -").out) | {"middles": middles}
        Path("deck.toml").write_text(tomli_w.dumps(pack))
        return freaks(f"content diaper_bird --check deck.toml {more}")

    some = check(15)
    assert "for 2, 3 players" in some.out
    assert re.findall(r"Not for (\d)", some.out) == ["4", "5", "6"]
    assert (some.status, check(15, "--option num_players=4").status, check(3).status) == (0, 1, 1)
    assert "deck.toml: middles" in check("many").err
