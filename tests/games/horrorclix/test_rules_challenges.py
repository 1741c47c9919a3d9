"""The Physical Challenges."""

import math

import numpy as np
import pytest

from freaks_env.games.horrorclix.darts import AIM_POINTS, score_at
from tests.games.horrorclix.positions import cards, challenging, dealing, deeds, kinds, land, off_by, only, part
from tests.playing import legal_names, play

THREE = {"challenge to darts", "challenge to titles", "challenge to hangman"}
TO_ORIENTAL = deeds(6)


def attacker_won(env):
    owned = env.position.owned[:2].tolist()
    assert (owned, cards(env)) in (([TO_ORIENTAL, 0], [1, 0]), ([0, TO_ORIENTAL], [0, 0]))
    return owned[0] == TO_ORIENTAL


def test_a_challenge_for_an_opponents_property_is_optional_and_the_attacker_picks_the_kind():
    env = challenging()
    assert (env.agent_selection, legal_names(env)) == ("player_0", {"pass", *THREE})
    assert play(env, "pass") == []
    assert not attacker_won(env)


def test_only_the_challenges_agreed_on_are_played():
    env = challenging(challenges="quiz, titles")
    assert legal_names(env) == {"pass", "challenge to titles", "challenge to contest 2"}


@pytest.mark.parametrize("space", [2, 7, 17, 22, 33, 36])
def test_chance_and_community_chest_allow_a_challenge_for_any_property_of_any_opponent(space):
    env = land(space, num_players=3, owned={0: [1], 1: [6], 2: [39]})
    assert legal_names(env) == {"pass", "claim Oriental Avenue", "claim Boardwalk"}
    play(env, "claim Boardwalk")
    assert legal_names(env) == THREE
    assert play(env, "challenge to darts")[0].values == {"property": 27, "defender": 2, "challenge": 0}


def test_nobody_is_asked_on_chance_if_no_opponent_owns_anything():
    assert land(7, owned={0: [1]}).position.turns == 1


def test_the_loser_of_a_property_keeps_their_cards_and_a_monopolist_draws_two():
    env = land(6, owned={0: [1, 3], 1: [6]}, hands={1: [4, 5]}, challenges="quoits")
    play(env, "challenge to contest 1", dice=[0.0])
    assert (cards(env), env.position.owned[:2].tolist()) == ([2, 2], [deeds(1, 3, 6), 0])


def test_after_a_failed_challenge_the_player_stays_and_may_still_attack():
    env = challenging(challenges="quoits", fields={"space": [0, 7]})
    play(env, "challenge to contest 1", dice=[0.9])
    assert (env.position.space[0], legal_names(env)) == (6, {"pass", "attack seat +1"})


def test_a_jailed_player_still_defends():
    env = challenging(fields={"space": [0, 10], "jailed": [0, 1]})
    play(env, "challenge to hangman")
    assert env.agent_selection == "player_1"


# Darts


def throw_all(env, attackers_aims, defenders_aims):
    aims, events = {"player_0": iter(attackers_aims), "player_1": iter(defenders_aims)}, []
    play(env, "challenge to darts")
    for _ in range(18):
        events += play(env, f"aim at {next(aims[env.agent_selection])}", dice=off_by(0, 0))
    return only(events, "dart")


def test_darts_are_three_rounds_of_three_each_attacker_first_and_the_higher_total_wins():
    env = challenging()
    darts = throw_all(env, ["treble 20"] * 9, ["the bull"] * 9)
    assert [dart.player for dart in darts] == [0, 0, 0, 1, 1, 1] * 3
    assert (darts[14]["total"], darts[17]["total"]) == (540, 450)
    assert attacker_won(env)


@pytest.mark.parametrize(("last", "won"), [("single 4", True), ("single 5", False), ("single 6", False)])
def test_the_defender_wins_a_tie_at_darts(last, won):
    env = challenging()
    throw_all(env, ["single 5"] * 9, ["single 5"] * 8 + [last])
    assert attacker_won(env) == won


def test_the_aims_are_the_bull_every_treble_and_every_inner_single_at_55_mm():
    assert score_at(*AIM_POINTS.T).tolist() == [50, *range(3, 61, 3), *range(1, 21)]
    assert np.hypot(*AIM_POINTS.T) / 1000 == pytest.approx([0] + [103] * 20 + [55] * 20, abs=0.01)


@pytest.mark.parametrize(
    ("edge", "inside", "outside"),
    [(6.35, 50, 25), (15.9, 25, 20), (99, 20, 60), (107, 60, 20), (162, 20, 40), (170, 40, 0)],
)
def test_the_rings_are_a_regulation_boards(edge, inside, outside):
    assert [score_at(0, round(edge * 1000) + beyond) for beyond in (0, 1)] == [inside, outside]


def test_the_sectors_run_clockwise_from_twenty():
    for lean in (-8.9, 8.9):
        turns = [math.radians(18 * sector + lean) for sector in range(20)]
        scores = [score_at(int(130e3 * math.sin(turn)), int(130e3 * math.cos(turn))) for turn in turns]
        assert scores == [20, 1, 18, 4, 13, 6, 10, 15, 2, 17, 3, 19, 7, 16, 8, 11, 14, 9, 12, 5]


def test_a_darts_error_grows_with_its_throwers_spread():
    env = challenging(dart_skill=["wild", "sharp"])
    play(env, "challenge to darts")
    darts = [play(env, "aim at treble 20", dice=off_by(10, -5))[0] for _ in range(4)]
    assert (darts[0]["x"], darts[0]["y"], darts[0]["score"]) == pytest.approx((20_000, 93_000, 1), abs=1)
    assert (darts[3]["x"], darts[3]["y"], darts[3]["score"]) == pytest.approx((10_000, 98_000, 20), abs=1)


# Titles


@pytest.mark.parametrize(("attacker", "defender", "won"), [(3, 2, True), (2, 2, False), (0, 1, False)])
def test_more_titles_of_the_letter_rolled_wins_with_no_decision_and_the_defender_wins_ties(attacker, defender, won):
    env = challenging(film_knowledge=["casual", "buff"])
    listed = len(env.game.film_titles[19])
    memory = [0.19] * attacker + [0.21] * (listed - attacker) + [0.49] * defender + [0.51] * (listed - defender)
    events = play(env, "challenge to titles", dice=[19, *memory])
    assert [(event["titles"], event.seen_by) for event in only(events, "title_count")] == [
        (attacker, None),
        (defender, None),
    ]
    assert attacker_won(env) == won
    assert "player_0 rolls the letter W." in env.transcript()
    assert ('player_0 writes "The Wailing".' in env.transcript()) == (attacker > 0)


# Hangman


def hangman(word="moon", other="cat"):
    env = challenging()
    play(env, "challenge to hangman", dice=dealing(env, other, word))
    play(env, "pick word 2")
    return env


def test_the_defender_picks_one_of_two_words_and_shows_its_blanks():
    env = challenging()
    play(env, "challenge to hangman", dice=dealing(env, "cat", "moon"))
    assert (env.agent_selection, legal_names(env)) == ("player_1", {"pick word 1", "pick word 2"})
    assert only(play(env, "pick word 1"), "blanks")[0]["length"] == 3
    assert (env.agent_selection, len(legal_names(env))) == ("player_0", 26)


def test_the_two_words_dealt_are_never_the_same():
    env = challenging()
    assert only(play(env, "challenge to hangman", dice=[3, 3]), "words_dealt")[0].values == {"first": 3, "second": 4}


def test_a_right_guess_fills_every_place_and_no_letter_is_guessed_twice():
    env = hangman()
    assert play(env, "guess O", "guess Z")[0].values == {"letter": 14, "places": 0b0110, "misses": 0}
    assert "_ O O _   1 of 6 misses: Z" in env.view("player_0")
    assert not {"guess O", "guess Z"} & legal_names(env)


def test_the_attacker_sees_each_letters_frequency_among_the_words_still_possible():
    env = hangman()

    def frequencies():
        return {chr(97 + letter): share for letter, share in enumerate(part(env, "player_0", "letters")[:, 0]) if share}

    assert frequencies() == {"o": 1, "m": 0.5, "n": 0.5, "d": 0.25, "b": 0.25, "k": 0.25}
    play(env, "guess K")
    assert frequencies() == pytest.approx({"o": 1, "m": 2 / 3, "n": 2 / 3, "d": 1 / 3})
    play(env, "guess N")  # rules out "noon", which has another
    assert frequencies() == {"o": 1, "m": 1}


def test_finding_the_word_after_five_misses_wins():
    env = hangman()
    play(env, *(f"guess {letter}" for letter in "ABCDEMON"))
    assert attacker_won(env)


def test_the_sixth_miss_completes_the_stickman_and_loses():
    env = hangman()
    events = play(env, *(f"guess {letter}" for letter in "AMBCODEF"))
    drawn = [line.partition(": the ")[2] for line in env.transcript() if "misses" in line]
    assert drawn == [f"{each} is drawn." for each in ("head", "body", "right arm", "left arm", "right leg", "left leg")]
    assert kinds(events)[-1] == "result"
    assert not attacker_won(env)


# A pack's own


@pytest.mark.parametrize(("contest", "number", "odds"), [("quoits", 1, 0.8), ("quiz", 2, 0.7)])
def test_a_packs_own_contest_is_settled_by_its_table_and_the_two_levels(contest, number, odds):
    for luck, won in ((odds - 0.01, True), (odds + 0.01, False)):
        env = challenging(challenges=contest, dart_skill=["sharp", "wild"], film_knowledge=["buff", "casual"])
        play(env, f"challenge to contest {number}", dice=[luck])
        assert attacker_won(env) == won
        assert f"player_0 challenges player_1 to {contest} for Oriental Avenue." in env.transcript()
