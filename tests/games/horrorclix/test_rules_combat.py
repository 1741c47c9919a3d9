"""The Combat Challenge. Unless a test says otherwise, attack 10 and damage 2 meet defence 17 and four clicks."""

import pytest

from tests.games.horrorclix.positions import cards, deeds, kinds, land, only, table
from tests.playing import legal_names, play

ATTACK = "attack seat +1"
FEEBLE, MIGHTY = 1, 2


def face_off(owned=None, hands=None, **fields):
    return land(10, owned=owned, hands=hands, fields={"space": [0, 10], **fields})


def test_one_monster_on_the_same_or_a_neighbouring_space_may_be_attacked():
    env = land(10, num_players=6, fields={"space": [0, 8, 9, 10, 11, 12]})
    assert legal_names(env) == {"pass", "attack seat +2", "attack seat +3", "attack seat +4"}
    assert only(play(env, "attack seat +4", dice=[1, 2]), "attack")[0]["target"] == 4
    assert env.position.turns == 1


@pytest.mark.parametrize(("own", "other"), [(0, 39), (39, 0)])
def test_spaces_39_and_0_are_neighbours(own, other):
    assert ATTACK in legal_names(land(own, fields={"space": [0, other]}))


@pytest.mark.parametrize("space", [4, 6, 7, 20])
def test_combat_comes_after_whatever_the_space_does(space):
    assert ATTACK in legal_names(land(space, fields={"space": [0, space + 1]}))


def test_an_attack_is_optional():
    assert play(face_off(), "pass") == []


@pytest.mark.parametrize(("dice", "clicks"), [([3, 4], 2), ([3, 3], 0)])
def test_it_hits_for_the_attackers_damage_if_the_dice_and_attack_reach_the_defence(dice, clicks):
    env = face_off()
    play(env, ATTACK, dice=dice)
    assert env.position.clicks[:2].tolist() == [0, clicks]


@pytest.mark.parametrize(("dice", "clicks"), [([4, 4], 2), ([3, 4], 1)])
def test_values_are_those_of_the_current_click(dice, clicks):
    env = face_off(clicks=[2, 1])
    play(env, ATTACK, dice=dice)
    assert env.position.clicks[1] == clicks


def test_double_six_always_hits_for_one_more():
    env = face_off(monster=[FEEBLE, 0])
    play(env, ATTACK, dice=[6, 6])
    assert env.position.clicks[1] == 1


def test_double_one_always_misses_and_clicks_the_attacker():
    env = face_off(monster=[MIGHTY, MIGHTY])
    play(env, ATTACK, dice=[1, 1])
    assert env.position.clicks[:2].tolist() == [1, 0]


def test_a_monster_on_its_last_click_lives():
    assert "death" not in kinds(play(face_off(clicks=[0, 1]), ATTACK, dice=[5, 5]))


def test_a_dead_monster_returns_its_properties_and_starts_again_on_go_out_of_jail():
    env = face_off(owned={0: [1, 3], 1: [6, 39]}, hands={1: [1, 2]}, clicks=[0, 2], jailed=[0, 1])
    play(env, ATTACK, dice=[5, 5])
    state = env.position
    assert (state.space[1], state.clicks[1], state.jailed[1]) == (0, 0, 0)
    assert state.owned[:2].tolist() == [deeds(1, 3), 0]
    assert cards(env) == [3, 2]


def test_a_monster_that_kills_itself_gives_nobody_cards():
    env = face_off(owned={0: [6]}, clicks=[3, 0])
    assert kinds(play(env, ATTACK, dice=[1, 1])) == ["attack", "damage", "death"]
    assert (env.position.space[0], env.position.owned[0], cards(env)) == (0, 0, [0, 0])


def test_a_kill_can_end_the_game_on_the_last_turn_without_a_cut_off():
    env = face_off(hands={1: range(38)}, clicks=[0, 3])
    play(env, ATTACK, dice=[5, 5])
    assert (cards(env), env.terminations["player_0"], env.truncations["player_0"]) == ([2, 38], True, False)


def test_a_skipped_turn_has_no_combat():
    env = table(fields={"space": [10, 10], "jailed": [1, 0]})
    env.play_on()
    assert (kinds(env.events), env.position.turns) == (["skip_turn"], 1)
