"""The stand-in figures, users' packs, and the options."""

import re

import numpy as np
import pytest

from freaks_env import ContentError, OptionError, load_game, make_batch
from freaks_env.games.creepy_freaks.state import DIRECTIONS, MAX_DIAL, MAX_KINDS, ORDINARY_TYPES, SCARE_TYPES
from tests.games.creepy_freaks.positions import FIGURES, GAME, PACK, printed
from tests.playing import started
from tests.referees.creepy_freaks import BARS, referee
from tests.referees.driver import referee_games
from tools.soak import soak

STAND_INS = load_game(GAME).pack
TEAM = ["kid", "plain", "timid", "copycat"]


def test_the_stand_ins_are_labelled_and_cover_every_scare_type():
    leaders = sum(figure.is_leader for figure in STAND_INS.figures)
    assert leaders >= 4
    assert len(STAND_INS.figures) - leaders >= 24
    assert {figure.scare for figure in STAND_INS.figures} == set(SCARE_TYPES)
    assert {picture for figure in STAND_INS.figures for picture in figure.weaknesses.values()} == set(ORDINARY_TYPES)
    assert "not the publisher's" in STAND_INS.credit


def test_the_stand_ins_include_what_is_known_of_real_monsters():
    monsters = [figure for figure in STAND_INS.figures if not figure.is_leader]
    assert any(len(figure.bars) == 4 for figure in monsters)
    assert any(figure.clicks == 6 and set(figure.weaknesses) == {2, 4} for figure in monsters)


def test_there_is_a_starter_team_of_every_size():
    assert sorted(map(len, STAND_INS.starter_teams)) == list(range(4, 17))


def test_the_smallest_starter_team_has_a_copy_figure_and_weaknesses_that_matter_against_itself():
    team = [STAND_INS.figures[kind] for kind in STAND_INS.team_of(min(STAND_INS.starter_teams, key=len))]
    scares = {figure.scare for figure in team}
    assert "copy" in scares
    assert len(scares & set(ORDINARY_TYPES)) > 1
    for figure in team:
        assert any(circle > 1 and picture in scares for circle, picture in figure.weaknesses.items())


def test_every_stand_in_can_get_from_any_square_to_any_other():
    squares = [(file, row) for file in range(8) for row in range(8)]
    for figure in STAND_INS.figures:
        steps = {(0, 0), *(BARS[bar] for bar in figure.bars)}
        reaches = np.array([[(end[0] - start[0], end[1] - start[1]) in steps for end in squares] for start in squares])
        assert np.linalg.matrix_power(reaches, 64).all(), figure.name


def test_the_default_pack_retyped_loosely_gives_the_same_game(tmp_path):
    game = load_game(GAME, teams="random")
    header, figures = game.default_pack_path().read_text().split("[[figures]]", 1)
    figures = re.sub(r'"(.*?)"', lambda word: f'" {word[1].upper().replace("-", " ")} "', figures)
    (tmp_path / "mine.toml").write_bytes(f"{header}[[figures]]{figures}".replace("\n", "\r\n").encode("utf-16"))
    for teams in ("starter", "random"):
        mine, default = (load_game(GAME, teams=teams, content=each) for each in (tmp_path / "mine.toml", None))
        np.testing.assert_array_equal(mine.setups, default.setups)


def test_the_game_line_in_another_spelling_gives_the_same_pack():
    pack = STAND_INS.model_dump(mode="json") | {"game": "Creepy Freaks"}
    assert load_game(GAME, content=pack).pack == STAND_INS


def test_a_pack_at_every_capacity_plays_within_the_default_layout():
    pictures = {circle: ORDINARY_TYPES[circle] for circle in range(1, MAX_DIAL)}
    figures = [
        printed(f"figure {kind}", SCARE_TYPES[kind % 14], DIRECTIONS, MAX_DIAL, pictures) for kind in range(MAX_KINDS)
    ]
    options = {"content": {**PACK, "figures": figures}, "teams": "random", "team_size": 16, "max_turns": 100}
    assert load_game(GAME, **options).layout == load_game(GAME, team_size=16).layout
    assert referee_games(GAME, referee, 2, **options)["event freak_out"]
    assert soak(GAME, 20, 0.3, options)[0] == 20


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scare": "snott"}, "scare: unknown scare type 'snott'; did you mean 'snot'"),
        ({"bars": []}, "bars: .*at least 1"),
        ({"bars": ["forward", "north"]}, "bars #2: unknown direction 'north'"),
        ({"bars": ["back-left", "Back Left"]}, "the bar 'back-left' is given twice"),
        ({"clicks": 0}, "clicks: .*1"),
        ({"clicks": MAX_DIAL + 1}, f"clicks: .*{MAX_DIAL}"),
        ({"weaknesses": {"0": "eye"}}, "click 0 is not between"),
        ({"weaknesses": {"6": "eye"}}, "click 6 is not between"),
        ({"weaknesses": {"2": "star"}}, "unknown weakness 'star'"),
        ({"weaknesses": {"2": "copy"}}, "unknown weakness 'copy'"),
        ({"weaknesses": {"2": "eye", "02": "snot"}}, "the click '2' is given twice"),
        ({"weaknesses": {"eye": 2}}, "weaknesses, eye"),
        ({"weakness": {}}, "did you mean 'weaknesses'"),
    ],
    ids=str,
)
def test_a_bad_figure_is_refused_by_its_number_and_name(change, message):
    with pytest.raises(ContentError, match=rf"figures #10 \(Mud Mummy\).*{message}"):
        load_game(GAME, content={**PACK, "figures": [*FIGURES, {**printed("Mud Mummy", "eye"), **change}]})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"figures": FIGURES[1:]}, "needs a leader"),
        ({"figures": [*FIGURES, printed("\x1b[2J", "eye")]}, "printable"),
        ({"figures": FIGURES[:1]}, "and a monster"),
        ({"figures": [*FIGURES, printed(" KID", "eye")]}, "the figure 'KID' is given twice"),
        ({"figures": [printed(str(kind), "eye") for kind in range(MAX_KINDS + 1)]}, f"at most {MAX_KINDS}"),
        ({}, 'no team of 4 figures; add one, or use teams="mirror"'),
        ({"starter_teams": [TEAM, TEAM]}, "a starter team of size '4' is given twice"),
        ({"starter_teams": [TEAM, TEAM[:3]]}, "starter_teams #2: a team has 4 to 16 figures, not 3"),
        ({"starter_teams": [[*TEAM, "kid"]]}, "starter_teams #1: .*exactly one leader"),
        ({"starter_teams": [[*TEAM, "timmid"]]}, "starter_teams #1: .*did you mean 'timid'"),
    ],
    ids=lambda each: str(each)[:40],
)
def test_a_pack_that_makes_no_teams_is_refused(change, message):
    with pytest.raises(ContentError, match=message):
        load_game(GAME, content={**PACK, **change})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_players": 3}, "2 or 4, not 3"),
        ({"placement": "fixed"}, "'players' or 'random'"),
        ({"teams": "miror"}, "did you mean 'mirror'"),
        ({"teams": TEAM}, "a list of figure names for each player"),
        ({"teams": []}, "0 teams for 2 players"),
        ({"teams": [TEAM] * 2, "num_players": 4}, "2 teams for 4 players"),
        ({"teams": [TEAM] * 2, "team_size": 5}, "team_size = 5"),
        ({"teams": [TEAM[:3]] * 2}, r"these have \[3, 3\]"),
        ({"teams": [[*TEAM, "plane"]] * 2}, "teams: unknown figure 'plane'; did you mean 'plain'"),
        ({"teamsize": 5}, "did you mean 'team_size'"),
    ],
    ids=str,
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(OptionError, match=message):
        load_game(GAME, content=PACK, **options)


def test_listed_teams_set_the_size_and_may_be_spelt_loosely():
    env = started(GAME, content=PACK, teams=[[*TEAM, " Spinner"], [*TEAM, "QUEASY"]])
    joined = [FIGURES[event["kind"]]["name"] for event in env.events]
    assert (env.game.options.team_size, joined) == (5, [*TEAM, "spinner", *TEAM, "queasy"])
    assert load_game(**env.game.spec()).options == env.game.options


@pytest.mark.parametrize(("teams", "alike"), [("mirror", 1), ("random", 0)])
def test_drawn_teams_use_every_figure_and_are_alike_only_when_mirrored(teams, alike):
    batch = make_batch(GAME, 200, seed=0, teams=teams, num_players=4)
    batch.reset()
    kinds = batch.states["kind"][:, :16].reshape(200, 4, 4)
    assert set(kinds.flat) == set(range(len(STAND_INS.figures)))
    assert (kinds == kinds[:, :1]).all(axis=(1, 2)).mean() == alike
