"""Positions as JSON: what the example means, and what is refused."""

import pytest

from tests.games.examples import assert_refused, at_example
from tests.playing import started

GAME = "creepy_freaks"
FRAN, LURKER = "players.0.figures.0", "players.0.figures.1"
TEAM = ("Flashlight Fran", "Sock Lurker", "Drip Goblin", "Mirror Mite")


def placing(*squares_by_seat):
    players = [
        {"figures": [{"name": name, "square": at} for name, at in zip(TEAM, [*own, *["waiting"] * 4], strict=False)]}
        for own in squares_by_seat
    ]
    return {"players": players, "turns": 0, "die": None}


def test_the_example_can_be_won_at_once():
    env = at_example(GAME)
    assert (env.agent_selection, env.position.die, len(env.choices())) == ("player_1", 3, 2)
    assert [figure["square"] for figure in env.export_position()["players"][0]["figures"]] == [
        "d4",
        "b2",
        *["gone"] * 2,
    ]
    env.step(min(env.choices()))
    (to_d5,) = (action for action, words in env.choices().items() if "d5" in words)
    env.step(to_d5)
    assert env.rewards == {"player_0": -1, "player_1": 1}


def test_a_die_that_is_left_out_is_rolled_from_the_seed():
    assert {int(at_example(GAME, {"die": None}, seed).position.die) for seed in range(40)} == {1, 2, 3, 4, 5, 6}


def test_a_game_that_was_forfeited_while_placing_can_be_read():
    env, other = (started(GAME, on_illegal="forfeit") for _ in range(2))
    env.step(env.game.num_actions - 1)
    other.reset(options={"position": env.export_position()})
    assert other.export_position() == env.export_position()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({f"{LURKER}.name": "Sock Lurcher"}, "players #1, figures #2: unknown figure 'Sock Lurcher'"),
        ({f"{LURKER}.square": "i9"}, "square: unknown square 'i9'"),
        ({f"{LURKER}.square": "d4"}, "players #1, figures #2, square: two figures are on d4"),
        ({f"{LURKER}.square": "gone"}, "players #1, figures: a figure that is left alone runs away"),
        ({f"{LURKER}.name": "Nightlight Nia"}, "players #1, figures: a team has exactly one leader, not 2"),
        ({f"{FRAN}.clicks_left": 12}, "players #1, figures #1, clicks_left: is 12, and the whole dial has"),
        ({f"{FRAN}.clicks_left": 0}, "clicks_left: is 0, so the figure would be gone"),
        ({"players.1.figures.1.clicks_left": 1}, "players #2, figures: only the last of a team is gone with clicks"),
        ({"players.0.figures": []}, "result: is missing, though a team is out"),
        ({"players.1.figures": []}, "turn_player: has no figure on the board"),
        ({"phase": "place"}, "phase: figures are placed for just as long as any is waiting"),
        ({"phase": "move"}, "chosen: goes with the phases"),
        ({"phase": "move", "chosen": "B"}, "chosen: is gone"),
        ({"phase": "move", "chosen": "E"}, "chosen: a team has no figure E"),
        ({"phase": "copy", "chosen": "A"}, "chosen: only a Copy figure that points at an opponent"),
        ({**placing(["a1"], []), "die": 2}, "die: is not rolled until every figure is placed"),
        ({**placing(["a1"], []), "turns": 1}, "turns: no turn is played while a figure is waiting"),
        (placing(["a1"], ["a8"]), "turn_player: figures are placed in turn, so it is player_0"),
        (placing([], ["a8"]), "players #1, figures: figures are placed in turn"),
        (placing(["a2"], []), "players #1, figures: they are placed on their own back row"),
    ],
)
def test_an_impossible_position_is_refused(changes, message):
    assert_refused(GAME, changes, message)
