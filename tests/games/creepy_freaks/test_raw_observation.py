import numpy as np
import pytest

from freaks_env import load_game
from freaks_env.games.creepy_freaks.state import GONE, ORDINARY_TYPES, SCARE_TYPES, WAITING, Phase
from tests.games.creepy_freaks.positions import GAME, PACK, position, printed, take_turn
from tests.games.raw import LeftOut, Used, assert_raw_is_complete, in_phases, up_to
from tests.playing import play

BARS, SCARE, WEAKNESSES = slice(5, 13), slice(13, 27), slice(27, 39)


def is_in_play(cell):
    return cell.index[0] < cell.game.num_players * cell.game.options.team_size and cell.state.square[cell.index] != GONE


def the_deciders_figures(cell):
    size = cell.game.options.team_size
    return range(cell.state.decider * size, (cell.state.decider + 1) * size)


def fresh_enough_kinds(cell):
    return [kind for kind, figure in enumerate(cell.game.pack.figures) if figure.clicks > cell.state.clicks[cell.index]]


FIELDS = {
    "phase": Used(lambda cell: Phase),
    "turn_player": LeftOut("it is always the decider"),
    "is_out": LeftOut("a team is out when it has no figure"),
    "die": Used(up_to(6, least=1)),
    "chosen": Used(the_deciders_figures, when=in_phases(Phase.PLACE, Phase.MOVE, Phase.COPY)),
    "placed": LeftOut("it counts the figures that no longer wait"),
    **dict.fromkeys(("occupied", "held", "board"), LeftOut("it follows from the figures' squares")),
    "bars": LeftOut("they follow from a figure's kind and its owner's edge"),
    "kind": Used(fresh_enough_kinds, when=is_in_play),
    "square": Used(up_to(63, least=WAITING), when=is_in_play),
    "clicks": Used(lambda cell: range(cell.game.pack.figures[cell.state.kind[cell.index]].clicks), when=is_in_play),
}


def seen(env, seat=0):
    return env.observation_layout.split(env.observe(f"player_{seat}")["observation"])


@pytest.mark.parametrize("players", [2, 4])
def test_positions_that_differ_look_different(players):
    assert_raw_is_complete("creepy_freaks-v0", FIELDS, Phase, num_players=players, teams="random")


def test_each_player_sees_the_board_from_their_own_edge_with_their_team_first():
    env = position("lopsided b1, kid c1", "plain a4, kid a5", "plain d8, kid e8", "plain h3, kid h2", observation="raw")
    play(env, "pick figure A")
    assert np.argwhere(seen(env)["board"][:2]).tolist() == [[0, 0, 1], [0, 0, 2], [1, 3, 0], [1, 4, 0]]
    assert np.argwhere(seen(env, 1)["board"][[0, 3]]).tolist() == [[0, 0, 3], [0, 0, 4], [1, 1, 7], [1, 2, 7]]
    row = seen(env, 1)["figures"][3, 0]
    np.testing.assert_allclose(row[:5], [1, 1, 1, 1 / 7, 6 / 12])
    assert (row[BARS].tolist(), SCARE_TYPES[row[SCARE].argmax()]) == ([1, 1, 0, 0, 0, 0, 0, 0], "eye")


def test_a_row_shows_every_weakness_ahead_by_its_distance():
    row = seen(position("timid d4 1, kid a1", "plain h8, kid g8", observation="raw"))["figures"][0, 0]
    shown = {weakness: value for weakness, value in zip(ORDINARY_TYPES, row[WEAKNESSES], strict=True) if value}
    assert shown == {"snot": 1 / 2 + 1 / 32, "stink": 1 / 8}


def test_the_longest_dials_differ_by_their_last_circle():
    dials = [dict.fromkeys(range(1, last), "eye") for last in (11, 12)]
    figures = [printed(str(len(dial)), "eye", clicks=12, weaknesses=dial) for dial in dials]
    game = load_game(GAME, content={**PACK, "figures": [*figures, printed("kid", "star")]}, teams="mirror")
    assert not np.array_equal(*game.setup.raw_traits[:2, 0])


def test_figures_that_have_run_away_are_all_zero_even_a_teams_last():
    env = position("plain d4, kid h1", "plain d5 5, kid f8", observation="raw")
    take_turn(env)
    assert seen(env)["figures"].any(axis=2).tolist() == [[True, True, False, False], [False] * 4]


def test_the_state_is_the_first_seats_raw_observation():
    env = position("timid d4 1, kid a1", "plain h8, kid g8", observation="raw")
    np.testing.assert_array_equal(env.batch.state()[0], env.observe("player_0")["observation"])
